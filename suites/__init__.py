"""Measures of content and playthroughs, objectives made of them, and the numbered benchmark problems."""

from playbench.suites.level_problem import LevelProblem
from playbench.suites.mario_gan import problem
from playbench.suites.measures import MEASURES, measure, measure_all
from playbench.suites.objective import Objective

__all__ = ["MEASURES", "LevelProblem", "Objective", "measure", "measure_all", "problem"]
