"""Measures of content and playthroughs, objectives made of them, and the numbered benchmark problems."""

from playbench.suites.deck_measures import DECK_MEASURES, DeckFitness, measure_deck
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.level_problem import LevelProblem
from playbench.suites.measures import MEASURES, measure, measure_all
from playbench.suites.objective import Objective
from playbench.suites.problems import SUITES, problem

__all__ = [
    "DECK_MEASURES",
    "MEASURES",
    "SUITES",
    "DeckFitness",
    "DeckProblem",
    "LevelProblem",
    "Objective",
    "measure",
    "measure_all",
    "measure_deck",
    "problem",
]
