"""A deck as the kernels need it: only the order of its values matters to a game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.devices import CPU, Array, Device
from playbench.kernels import kernel
from playbench.sharing import share

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Words = NDArray[np.uint64]


class Pack(NamedTuple):
    """Flat arrays, indexed by card x categories + category."""

    ranks: NDArray[np.int32]  # how many cards are worse
    rivals: Words  # for each: the set of better cards, then the set of better or equal ones
    shares: Floats  # the value within its bounds, from 0 to 1
    naive_choice: Bytes  # by card alone: the category with the highest share


def packs_of(strengths: Array, shares: Array, device: Device = CPU) -> Pack:
    """From (decks, cards, categories) arrays like a Deck's of these names. Each part has a row for each deck."""
    decks, cards, categories = strengths.shape
    ranks, choices = device.empty((decks, cards * categories), np.int32), device.empty((decks, cards), np.uint8)
    rivals = device.empty((decks, cards * categories * 2 * -(-cards // 64)), np.uint64)
    by_category = device.contiguous(strengths.swapaxes(1, 2), np.float64)
    device.run(_compare, decks * cards, by_category, device.contiguous(shares, np.float64), ranks, rivals, choices)
    return Pack(ranks, rivals, shares.reshape(decks, -1), choices)


@kernel
def _compare(strengths: Floats, shares: Floats, ranks: NDArray[np.int32], rivals: Words, choices: Bytes) -> None:
    decks, categories, cards = strengths.shape
    words = (cards + 63) // 64
    for number in share(0, decks * cards):
        deck, card = divmod(number, cards)
        choice = 0
        for category in range(categories):
            at, others, worse = card * categories + category, strengths[deck, category], 0
            own = others[card]
            for word in range(words):
                better = at_least = np.uint64(0)
                for other in range(np.uint64(64 * word), np.uint64(min(64 * word + 64, cards))):
                    better |= np.uint64(others[other] > own) << (other & np.uint64(63))
                    at_least |= np.uint64(others[other] >= own) << (other & np.uint64(63))
                    worse += others[other] < own
                rivals[deck, 2 * words * at + word], rivals[deck, 2 * words * at + words + word] = better, at_least
            ranks[deck, at] = worse
            choice = category if shares[deck, card, category] > shares[deck, card, choice] else choice
        choices[deck, card] = choice
