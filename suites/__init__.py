"""Measures of content and playthroughs, objectives made of them, and the numbered benchmark problems."""

from playbench.suites.best_known import best_known
from playbench.suites.best_known_file import BestKnown
from playbench.suites.deck_measures import DECK_MEASURES, DeckFitness, measure_deck
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.level_problem import LevelProblem
from playbench.suites.measures import MEASURES, measure, measure_all
from playbench.suites.objective import Objective
from playbench.suites.problems import SUITES, Suite, check_comparable, problem, suite
from playbench.suites.release import RELEASE_SUITES, from_release, to_release
from playbench.suites.suite_problem import SUITES_VERSION, Problem

__all__ = [
    "DECK_MEASURES",
    "MEASURES",
    "RELEASE_SUITES",
    "SUITES",
    "SUITES_VERSION",
    "BestKnown",
    "DeckFitness",
    "DeckProblem",
    "LevelProblem",
    "Objective",
    "Problem",
    "Suite",
    "best_known",
    "check_comparable",
    "from_release",
    "measure",
    "measure_all",
    "measure_deck",
    "problem",
    "suite",
    "to_release",
]
