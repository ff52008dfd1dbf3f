"""A deck as the kernels need it: only the order of its values matters to a game."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.kernels import kernel

Floats = NDArray[np.float64]
Words = NDArray[np.uint64]


class Pack(NamedTuple):
    """Flat arrays, indexed by card x categories + category."""

    ranks: NDArray[np.int32]  # how many cards are worse
    rivals: Words  # for each: the set of better cards, then the set of better or equal ones
    shares: Floats  # the value within its bounds, from 0 to 1
    naive_choice: NDArray[np.uint8]  # by card alone: the category with the highest share


def pack_of(strengths: Floats, shares: Floats) -> Pack:
    """From a Deck's two arrays of these names."""
    cards, categories = strengths.shape
    ranks = np.empty(cards * categories, np.int32)
    rivals = np.zeros((cards * categories, 2, -(-cards // 64)), np.uint64)
    _rank(strengths, strengths.argsort(axis=0), ranks, rivals)
    return Pack(ranks, rivals.reshape(-1), shares.reshape(-1), shares.argmax(axis=1).astype(np.uint8))


@kernel
def _rank(strengths: Floats, order: NDArray[np.intp], ranks: NDArray[np.int32], rivals: Words) -> None:
    cards, categories = strengths.shape
    for category in range(categories):
        # From the best down, one run of equal values at a time.
        end = cards
        while end > 0:
            start = end - 1
            while (
                start > 0
                and strengths[order[start - 1, category], category] == strengths[order[start, category], category]
            ):
                start -= 1
            first = rivals[order[start, category] * categories + category]
            if end < cards:
                for word in range(rivals.shape[2]):
                    first[0, word] = first[1, word] = rivals[order[end, category] * categories + category, 1, word]
            for place in range(start, end):
                card = order[place, category]
                first[1, card >> 6] |= np.uint64(1) << np.uint64(card & 63)
            for place in range(start, end):
                at = order[place, category] * categories + category
                ranks[at] = start
                for word in range(rivals.shape[2]):
                    rivals[at, 0, word], rivals[at, 1, word] = first[0, word], first[1, word]
            end = start
