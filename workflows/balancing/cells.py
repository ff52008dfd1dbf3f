"""Which cells may change, and to what."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from playbench.errors import InputError, unknown_name
from playbench.levels.deck import Deck

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Lock = str | tuple[str, str]

_EVEN_RUNGS = 64
_MOST_DIGITS = 9  # of a column's greatest magnitude; any more are the noise of arithmetic


def locked_cells(deck: Deck, locks: str | Iterable[Lock]) -> Mask:
    """From names of cards and categories, and cells as "card:category" or (card, category)."""
    locked = np.zeros(deck.values.shape, bool)
    for lock in [locks] if isinstance(locks, str) else locks:
        if isinstance(lock, str):
            cards, categories = _cards(lock, deck), _matching(lock, deck.categories)
            locked[cards], locked[:, categories] = True, True
            if cards or categories:
                continue
            # Names may hold colons themselves.
            most = 1 + max(category.count(":") for category in deck.categories)
            colons = [at for at, letter in enumerate(lock) if letter == ":"][-most:]
            splits = [(lock[:at], lock[at + 1 :]) for at in colons]
            if not splits:
                hint = 'name a card, a category, or a cell as "card:category"'
                raise unknown_name("card or category", lock, [*deck.names, *deck.categories], hint)
            card, category = next((split for split in splits if _matching(split[1], deck.categories)), splits[-1])
        elif isinstance(lock, tuple) and len(lock) == 2:
            card, category = lock
        else:
            raise InputError(f"a lock is a name, or a card's and a category's, not {lock!r}")
        if not (cards := _cards(str(card), deck)):
            raise unknown_name("card", card, deck.names, "no card has that name")
        locked[cards, deck.category_index(category)] = True
    return locked


def decimals_in(column: Floats) -> int:
    """The fewest decimals that show every value."""
    needed = max(-int(Decimal(repr(value)).normalize().as_tuple().exponent) for value in column.tolist())
    return max(min(needed, _MOST_DIGITS - 1 - Decimal(float(np.abs(column).max())).adjusted()), 0)


def ladder_of(column: Floats, decimals: int) -> Floats:
    """The values worth trying, in order: the cards' own, one step to either side of those, and an even spread."""
    exact = [Decimal(repr(value)).scaleb(decimals) for value in np.unique(column).tolist()]
    step = _round_step(math.gcd(*map(round, exact)))
    lowest, highest = math.ceil(exact[0] / step), math.floor(exact[-1] / step)
    rungs = {round(value / step) + side for value in exact for side in (-1, 0, 1)}
    rungs |= {lowest + (highest - lowest) * part // _EVEN_RUNGS for part in range(_EVEN_RUNGS + 1)}
    values = np.unique([float(Decimal(rung * step).scaleb(-decimals)) for rung in rungs])
    return np.asarray(values[(column.min() <= values) & (values <= column.max())])


def _round_step(divisor: int) -> int:
    """The greatest of 1, 2, 5 and 25 times a power of ten that divides `divisor`."""
    steps: list[int] = [base * 10**power for base in (1, 2, 5, 25) for power in range(len(str(divisor)))]
    return max(step for step in steps if divisor % step == 0)


def _cards(name: str, deck: Deck) -> list[int]:
    return _matching(name, deck.names) or _matching(name, deck.labels)


def _matching(name: str, names: Sequence[str]) -> list[int]:
    exact = [index for index, other in enumerate(names) if other == name]
    return exact or [index for index, other in enumerate(names) if other.casefold() == name.strip().casefold()]
