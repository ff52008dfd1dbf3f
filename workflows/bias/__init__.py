"""How sources of playthroughs differ, and how far what is learned on one holds on another."""

from playbench.workflows.bias.job import bias
from playbench.workflows.bias.playing import deck_table, mario_table
from playbench.workflows.bias.result import BiasReport

__all__ = ["BiasReport", "bias", "deck_table", "mario_table"]
