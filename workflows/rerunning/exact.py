"""Exact expectations on Cards, by dynamic programming."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable

from playbench.envs.cards.rules import FIRST_LIFE, GAINS, SHOWN, TURNS

_DRAWS = Counter(itertools.combinations(sorted(GAINS), SHOWN))

# Given the player's gain, and for each shown card its gain and what the game is worth once it is taken.
Choice = Callable[[int, list[tuple[int, float]]], float]


def _best(gain: int, cards: list[tuple[int, float]]) -> float:
    return max(worth for _, worth in cards)


class CardValues:
    """The final score to expect if each turn's worth is what `choice` makes of it. The default is optimal play."""

    def __init__(self, choice: Choice = _best) -> None:
        self._choice, self._before = choice, functools.cache(self._before_draw)

    def at_start(self) -> float:
        return self._before(0, FIRST_LIFE, 0)

    def after(self, turn: int, life: int, gain: int, card: int) -> float:
        return self._before(turn + 1, life - card, max(gain + card, 0))

    def _before_draw(self, turn: int, life: int, gain: int) -> float:
        if life <= 0 or turn == TURNS:
            return gain * (life > 0)
        total = sum(
            count * self._choice(gain, [(card, self.after(turn, life, gain, card)) for card in draw])
            for draw, count in _DRAWS.items()
        )
        return total / _DRAWS.total()
