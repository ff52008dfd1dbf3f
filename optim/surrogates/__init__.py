"""Strategies that save evaluations with a model, after Volz's thesis. Section and equation numbers are the thesis's."""
