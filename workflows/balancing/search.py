"""The search for few and small changes: rounds of editing by the model, each checked and corrected by real games."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from playbench.workflows.balancing.cells import Floats, Mask
from playbench.workflows.balancing.duels import FAULT_LOSS, Term
from playbench.workflows.balancing.editing import Editor
from playbench.workflows.balancing.goals import Goal, bounds_on, limits_of
from playbench.workflows.balancing.model import Model
from playbench.workflows.balancing.report import FIGURES, DeckReport

MOST_ROUNDS = 100
_REWORKS, _SPARE_REWORKS = 4, 3  # the spare ones are spent while changes still become fewer
_REWORKED_CELLS = 8000  # in all usual reworks; those of a large deck take long, and after the first gain little
_PATIENCE = 5  # rounds without progress
_PROGRESS = 0.97  # of the least loss so far
_CONCESSIONS = 2
# Standard errors between a figure and its bound. The search's games and the fresh ones both err, and many cards may
# lie at a bound.
_SAFETY = 4.5
_WORTHWHILE = 0.02  # the least share of the way to a goal out of reach that a change must cover


@dataclass
class State:
    """All that a search needs to go on, in a form that JSON holds. Changes are pairs of a cell and its strength."""

    round: int = 0
    changes: list[tuple[int, float]] = field(default_factory=list)
    best: list[tuple[int, float]] = field(default_factory=list)
    standard: list[float] = field(default_factory=list)  # the best's loss, number of changes and their size
    idle: int = 0
    reworks: int = 0
    concessions: int = 0
    misses: list[int] = field(default_factory=list)  # the terms that the model took for met and the games did not
    eased: list[tuple[int, float, float]] = field(default_factory=list)  # terms out of reach, with their new bounds
    done: bool = False


class Search:
    """Call `advance` until `state.done`.

    Args:
        play: Reports on a deck's values, from the same deals each time.
    """

    def __init__(
        self, model: Model, free: Mask, goals: list[Goal], limit: int, seed: int, play: Callable[[Floats], DeckReport]
    ) -> None:
        self.state = State()
        self._model, self._free, self._limit, self._seed, self._play = model, free, limit, seed, play
        self._bounds = _bounds_of(goals, model.cards, model.categories)
        self._reworks = min(max(_REWORKED_CELLS // free.size, 1), _REWORKS)
        self._measured: dict[bytes, Floats] = {}

    @property
    def values(self) -> Floats:
        """Of the best deck so far."""
        self._model.restore(dict(self.state.best))
        return self._model.values

    @property
    def progress(self) -> int:
        """Out of MOST_ROUNDS."""
        state = self.state
        share = 1 if state.done else state.reworks / (self._reworks + _SPARE_REWORKS + 1)
        return state.round + int((MOST_ROUNDS - state.round) * share)

    def advance(self) -> None:
        state, model = self.state, self._model
        editor = Editor(model, self._free, np.random.default_rng([self._seed, state.round]))
        model.restore(dict(state.changes))
        state.round += 1
        self._aim(_SAFETY)
        loss, missed = model.loss(), np.flatnonzero(model.gaps()).tolist()
        fewer = bool(state.standard) and len(model.changes) < state.standard[1]
        self._record(loss)
        if loss == 0:
            state.misses.clear()
            state.reworks += 1
            state.done = state.reworks > self._reworks + fewer * _SPARE_REWORKS or not model.changes
            if not state.done:
                model.restore(dict(state.best))
                self._aim(_SAFETY + 1)
                self._spare_what_is_safe()
                editor.rework()
        elif state.idle < (_PATIENCE if state.standard[0] else 2 * _PATIENCE):
            # Aim further inside each time that a term was thought to be met and was not.
            self._aim(_SAFETY + 1 + np.bincount(state.misses, minlength=len(self._bounds[0])).astype(float))
            unfinished = editor.grow(self._limit, max(model.cards // 8, 8))
            if model.loss() == 0:
                state.misses += missed
                editor.shrink([cell for cell, _ in model.changes.items() - dict(state.changes).items()])
            elif not unfinished and len(model.changes) >= self._limit:
                editor.rework()
        else:
            state.done = state.standard[0] == 0 or not self._concede(editor)
        state.changes = sorted(model.changes.items())
        state.done |= state.round >= MOST_ROUNDS

    def _measure(self) -> Floats:
        """By term: the means, and the standard errors."""
        values = self._model.values
        if (key := values.tobytes()) not in self._measured:
            report = self._play(values)
            figures = [report.figures[term.name.lower()] for term in Term]
            self._measured[key] = np.array([*report.cards, *report.categories, *figures]).T
        return self._measured[key]

    def _aim(self, safety: float | Floats) -> None:
        """Set the model by games of its present deck, with bounds so many standard errors inside the goals."""
        means, errors = self._measure()
        low, high = self._bounds.copy()
        for term, eased_low, eased_high in self.state.eased:
            low[term], high[term] = eased_low, eased_high
        # A narrow range keeps its middle.
        margin = np.minimum(safety * errors, np.minimum(high - low, 1e9) * np.minimum(safety / (3 * _SAFETY), 0.45))
        model = self._model
        model.calibrate(means)
        model.terms.low[:], model.terms.high[:] = model.scaled(low + margin), model.scaled(high - margin)

    def _spare_what_is_safe(self) -> None:
        """Widen the bounds to the present deck, which the games have passed."""
        terms = self._model.terms
        self._model.loss()
        values = terms.predicted + terms.offsets
        terms.low[:], terms.high[:] = np.minimum(terms.low, values), np.maximum(terms.high, values)

    def _record(self, loss: float) -> None:
        state, model = self.state, self._model
        standard = [loss, len(model.changes), model.total_size()]
        progressed = not state.standard or loss <= _PROGRESS * state.standard[0]
        state.idle = 0 if progressed or FAULT_LOSS <= loss < state.standard[0] - 1 else state.idle + 1
        if not state.standard or standard < state.standard:
            state.best, state.standard = sorted(model.changes.items()), standard

    def _concede(self, editor: Editor) -> bool:
        """Settle for what a few changes achieve towards goals out of reach. Returns whether to search on."""
        state, model, weights = self.state, self._model, self._model.terms.weights
        model.restore({})
        self._aim(_SAFETY)
        first_gaps = model.gaps()
        model.restore(dict(state.best))
        self._aim(0)
        unmet = model.gaps() > 0
        self._aim(_SAFETY)
        unsafe = model.gaps() > 0
        if len(model.changes) >= self._limit or state.concessions == _CONCESSIONS or model.loss() >= FAULT_LOSS:
            return False
        # Chasing a figure may have cost a card its goal, so figures give way first.
        if unmet[-len(Term) :].any():
            unmet[: -len(Term)] = unsafe[: -len(Term)] = False
        usual = weights.copy()
        # A card that slips is soon mended, but a figure may have taken many slight changes.
        weights[: -len(Term)] *= 10
        weights[-len(Term) :] = FAULT_LOSS
        weights[unmet] = 1 / np.maximum(first_gaps, model.gaps())[unmet]
        if unmet.any():
            editor.prune(list(model.changes), _WORTHWHILE)
        weights[:] = usual
        means, errors = self._measure()
        for term in np.flatnonzero(unsafe).tolist():
            (low, high), slack = self._bounds[:, term], (_SAFETY + 2 * unmet[term]) * errors[term] + 1e-9
            state.eased.append((term, min(low, means[term] - slack), max(high, means[term] + slack)))
        state.concessions += 1
        state.standard, state.misses, state.idle = [], [], 0
        return True


def _bounds_of(goals: list[Goal], cards: int, categories: int) -> Floats:
    """By term: the lower bounds, and the upper ones."""
    limits = limits_of(goals)
    figures = np.array([bounds_on(term.name.lower(), goals) for term in Term])
    # Every card and category has these bounds itself.
    figures[Term.STRONGEST_CARD, 1] = np.inf
    figures[[Term.WEAKEST_CARD, Term.RAREST_CATEGORY], 0] = -np.inf
    low, high = np.array(
        [*[(limits.weakest, limits.strongest)] * cards, *[(limits.rarest, np.inf)] * categories, *figures]
    ).T
    greatest = [1] * (cards + categories) + [1 if FIGURES[term.name.lower()].share else np.inf for term in Term]
    # No change is spent on a bound that always holds, or never can.
    futile = (low > greatest) | (high < 0) | (low > high)
    return np.array([np.where(futile | (low <= 0), -np.inf, low), np.where(futile | (high >= greatest), np.inf, high)])
