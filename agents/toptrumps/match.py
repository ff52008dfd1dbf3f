"""The figures of many games, each with its standard error."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents.estimates import Estimate
from playbench.envs.toptrumps.rules import Setup
from playbench.envs.toptrumps.seats import ONE_PICK, Tally
from playbench.envs.toptrumps.table import NOBODY
from playbench.errors import InputError, whole_number

Floats = NDArray[np.float64]
Counts = NDArray[np.int32]


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """What came of many games. Plural names are arrays with a row for each game."""

    _games: NDArray[Any]
    _setup: Setup
    _tally: Tally

    @property
    def scores(self) -> Counts:
        """(games, seats): the tricks won, or the cards held at the end if cards are kept."""
        return self._games["scores"][:, : self._setup.players]

    @cached_property
    def margins(self) -> Counts:
        """The highest score less the second."""
        best, second = self.scores[:, 0], np.zeros(len(self._games), np.int32)
        for scores in self.scores.T[1:]:
            best, second = np.maximum(best, scores), np.maximum(second, np.minimum(best, scores))
        return best - second

    @property
    def winners(self) -> Counts:
        """The winning seat, or -1 for a draw."""
        return np.where(self.margins > 0, self.scores.argmax(axis=1), NOBODY)

    def win_rate(self, seat: int = 0) -> Estimate:
        """The share of games in which a seat alone has the highest score."""
        others = list(self.scores.T)
        return Estimate.of(others.pop(self._seat(seat)) > reduce(np.maximum, others))

    def score(self, seat: int = 0) -> Estimate:
        """A seat's mean score."""
        return Estimate.of(self.scores[:, self._seat(seat)])

    @property
    def draw_rate(self) -> Estimate:
        """The share of games that nobody wins."""
        return Estimate.of(self.margins == 0)

    @property
    def margin(self) -> Estimate:
        """The mean of `margins`."""
        return Estimate.of(self.margins)

    @property
    def chooser_changes(self) -> Estimate:
        """The tricks in a game that the chooser lost."""
        return Estimate.of(self._games["changes"])

    @property
    def change_share(self) -> Estimate:
        """The share of a game's tricks that the chooser lost."""
        return Estimate.of(self._games["changes"] / self._games["tricks"])

    @property
    def lead_changes(self) -> Estimate:
        """How often in a game a player overtook the one who last had the highest score alone."""
        self._check_detailed()
        return Estimate.of(self._games["lead_changes"])

    @property
    def rounds(self) -> Estimate:
        """The tricks in a game."""
        return Estimate.of(self._games["tricks"])

    @property
    def card_shares(self) -> Floats:
        """By card: the share of its tricks that it took."""
        self._check_detailed()
        return np.asarray(self._tally.taken / np.maximum(self._tally.shown, 1))

    @property
    def category_shares(self) -> Floats:
        """(seats, categories): the share of a seat's choices that fell on each. Those that p4 finds equal share one."""
        self._check_detailed()
        picks = self._tally.picks.reshape(self._setup.players, -1)
        return np.asarray(picks / np.maximum(picks.sum(axis=1, keepdims=True), 1))

    def card_share(self, card: int) -> Estimate:
        """One of `card_shares`, with its standard error."""
        self._check_detailed()
        return Estimate.of_share(int(self._tally.taken[card]), int(self._tally.shown[card]))

    def category_share(self, category: int, seat: int = 0) -> Estimate:
        """One of `category_shares`, with its standard error."""
        self._check_detailed()
        picks = self._tally.picks.reshape(self._setup.players, -1)[self._seat(seat)]
        return Estimate.of_share(float(picks[category] / ONE_PICK), float(picks.sum() / ONE_PICK))

    def _seat(self, seat: int) -> int:
        return whole_number("a seat", seat, 0, self._setup.players - 1)

    def _check_detailed(self) -> None:
        if not len(self._tally.picks):
            raise InputError("leads, cards and categories were not counted; play the games with detailed=True")

    def __repr__(self) -> str:
        rates = ", ".join(str(self.win_rate(seat)) for seat in range(self._setup.players))
        return f"<Match of {len(self._games):,} games; win rates {rates}>"
