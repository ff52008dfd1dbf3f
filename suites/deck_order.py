"""What is wanted of a deck, as a problem for an optimiser."""

import dataclasses
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from playbench.envs.toptrumps.rules import Rules
from playbench.levels.deck import Deck
from playbench.optim.arrays import Floats
from playbench.suites.deck_measures import DECK_NAMES, deck_names
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.names import OwnFunctions
from playbench.suites.own_agents import Agents
from playbench.suites.scoring import Scoring, Several, Targets, read_wishes
from playbench.suites.vectors import only_row
from playbench.suites.wishes import requirement

# Standard errors by which a bound must be cleared: the best of many scores is partly luck.
_SAFETY = 3


def deck_objective(
    maximize: Several,
    minimize: Several,
    target: Targets,
    require: Several,
    own: OwnFunctions | None,
    agents: Agents | None,
    front: bool,
) -> Scoring:
    """The wishes, after the first one: that the deck is valid."""
    wishes = read_wishes(partial(deck_names(agents).find, own=own), maximize, minimize, target, require)
    valid = dataclasses.replace(requirement("faults = 0", DECK_NAMES.find), text="valid: no faults")
    return Scoring([*wishes, valid], len(wishes), {}, front)


class DeckOrder(DeckProblem):
    """Vector -> deck -> the objective's score.

    In each category the lowest value is moved to the lower bound and the highest to the upper. A saved deck's bounds
    are its extremes, so only then does it play as it did in the search.
    """

    def __init__(
        self,
        template: Deck,
        objective: Scoring,
        rules: Rules,
        episodes: int,
        seed: int,
        workers: int | None = None,
        device: str = "cpu",
    ) -> None:
        super().__init__(template, objective.measures, rules, episodes, seed, workers, device)
        self.objective = objective

    def __call__(self, x: ArrayLike) -> float | Floats:
        return only_row(self.evaluate(np.asarray(x)[np.newaxis]))

    def evaluate(self, X: ArrayLike) -> Floats:
        values, errors = self.estimate(X)
        for column, wish in enumerate(self.objective.wishes):
            if wish.bounded and wish.aim is None:
                margin = np.minimum(_SAFETY * errors[:, column], (wish.high - wish.low) / 4)
                nearer_low = values[:, column] - wish.low < wish.high - values[:, column]
                values[:, column] += np.where(nearer_low, -margin, margin)
        return self.objective.score(values)

    def measure(self, X: ArrayLike) -> Floats:
        return self.estimate(X)[0]

    def _values(self, vectors: Floats) -> Floats:
        values = super()._values(vectors).copy()
        decks, categories = np.arange(len(values))[:, np.newaxis], np.arange(values.shape[2])
        first_lowest, last_highest = values.argmin(axis=1), -1 - values[:, ::-1].argmax(axis=1)
        values[decks, first_lowest, categories] = self.template.lower
        values[decks, last_highest, categories] = self.template.upper
        return values
