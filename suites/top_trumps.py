"""The numbered problems of the suites "top-trumps" and "top-trumps-biobj" (Volz, section 4.3.3.1)."""

import numpy as np
from numpy.typing import ArrayLike

from playbench.envs.mario.state import Words
from playbench.envs.toptrumps.rules import Rules
from playbench.levels.deck import Deck
from playbench.optim.arrays import Floats
from playbench.suites.deck_measures import DeckMeasure
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.suite_problem import Problem, Settings
from playbench.suites.vectors import checked_vectors

_INPUTS = {1: "CODE", 2: "CODE", 3: "OUT", 4: "PLAY", 5: "OUT"}  # what each function reads (table 4.2)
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

# For each function of each suite, its objectives as functions of "top-trumps".
FUNCTIONS: dict[str, dict[int, tuple[int, ...]]] = {
    "top-trumps": {number: (number,) for number in _INPUTS},
    "top-trumps-biobj": dict(enumerate(((1, 2), (3, 4), (3, 5), (1, 3), (1, 4), (1, 5)), 1)),
}
DIMENSIONS = (88, 128, 168, 208)  # 4 for each card
INSTANCES = range(1, len(_BOUNDS) + 1)


class TopTrumpsProblem(Problem):
    """Vector -> deck -> one of its five functions, or two from the same games. A vector lists card after card."""

    integers = True

    def __init__(self, suite: str, function: int, instance: int, dimension: int, settings: Settings) -> None:
        super().__init__(suite, function, instance, dimension, settings)
        numbers = FUNCTIONS[suite][function]
        self.measures = tuple(f"f{number}" for number in numbers)
        self.taxonomy = tuple(f"{_INPUTS[number]}-NONE" for number in numbers)
        lower, upper = _BOUNDS[instance - 1]
        template = Deck(np.tile(lower, (dimension // len(lower), 1)), bounds=(lower, upper))
        measures = list(map(DeckMeasure, self.measures))
        self._decks = DeckProblem(template, measures, Rules(), _GAMES, instance, settings.workers, settings.device)
        self.lower, self.upper = self._decks.lower, self._decks.upper

    def estimate(self, X: ArrayLike) -> tuple[Floats, Floats]:
        """Like `evaluate`, but gives (n, objectives) values and their standard errors."""
        return self._counted(self._estimate, checked_vectors(self._decks.device.get(X), self.dimension, dimensions=2))

    def content(self, x: ArrayLike) -> Deck:
        return self._decks.content(x)

    def _values(self, vectors: Floats, noise: Words | None) -> Floats:
        means, _ = self._estimate(vectors, noise)
        return means

    def _estimate(self, vectors: Floats, noise: Words | None) -> tuple[Floats, Floats]:
        return self._decks.estimate(vectors, None if noise is None else noise.tolist())
