"""The numbered problems of the suites "top-trumps" and "top-trumps-biobj" (Volz, section 4.3.3.1)."""

import numpy as np

from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError, whole_number
from playbench.levels.deck import Deck
from playbench.suites.deck_measures import DeckMeasure
from playbench.suites.deck_problem import DeckProblem

FUNCTIONS = {
    "top-trumps": ((1,), (2,), (3,), (4,), (5,)),
    "top-trumps-biobj": ((1, 2), (3, 4), (3, 5), (1, 3), (1, 4), (1, 5)),
}
_DIMENSIONS = (88, 128, 168, 208)
_GAMES = 2000
# Each instance's lower and upper bounds, as the GBEA draws them.
_BOUNDS = (
    ((39, 78, 20, 34), (84, 80, 91, 77)),
    ((70, 9, 35, 7), (81, 12, 42, 70)),
    ((22, 39, 14, 56), (56, 44, 29, 86)),
    ((13, 19, 21, 42), (92, 26, 36, 65)),
    ((5, 8, 8, 28), (27, 99, 15, 45)),
    ((14, 40, 9, 25), (96, 80, 81, 65)),
    ((49, 21, 1, 3), (87, 59, 51, 100)),
    ((35, 4, 25, 84), (79, 91, 95, 87)),
    ((21, 20, 46, 63), (70, 36, 88, 72)),
    ((57, 18, 18, 42), (61, 51, 82, 58)),
    ((53, 31, 41, 22), (93, 50, 75, 45)),
    ((44, 12, 13, 31), (79, 82, 69, 52)),
    ((34, 13, 33, 16), (63, 90, 61, 79)),
    ((26, 22, 5, 3), (100, 46, 57, 60)),
    ((35, 28, 78, 39), (67, 52, 98, 39)),
)


def top_trumps(suite: str, function: int, instance: int, dimension: int, workers: int | None) -> DeckProblem:
    numbers = FUNCTIONS[suite][whole_number("function", function, 1, len(FUNCTIONS[suite])) - 1]
    lower, upper = _BOUNDS[whole_number("instance", instance, 1, len(_BOUNDS)) - 1]
    if dimension not in _DIMENSIONS:
        raise InputError(f"dimension must be 88, 128, 168 or 208, which is 4 for each card, not {dimension!r}")
    template = Deck(np.tile(lower, (int(dimension) // len(lower), 1)), bounds=(lower, upper))
    return DeckProblem(template, [DeckMeasure(f"f{number}") for number in numbers], Rules(), _GAMES, instance, workers)
