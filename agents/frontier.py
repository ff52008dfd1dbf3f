"""A search's two tables, as arrays and functions: a heap of open nodes, and the cheapest way into each place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.kernels import inlined, record

Keys = NDArray[np.int64]

VISIT = record(place="u4", cost="f4")
NOWHERE = 0
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_INDEX_BITS = 20


@inlined
def key_of(rank: int, index: int) -> int:
    """Orders nodes by rank, and the youngest first among equals."""
    return (rank << _INDEX_BITS) + ((1 << _INDEX_BITS) - 1 - index)


@inlined
def index_of(key: int) -> int:
    return (1 << _INDEX_BITS) - 1 - (key & ((1 << _INDEX_BITS) - 1))


@inlined
def push(heap: Keys, size: int, key: int) -> None:
    """Add a key to a heap that holds `size` keys."""
    at = size
    while at > 0 and heap[(at - 1) >> 1] > key:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = key


@inlined
def replace_least(heap: Keys, size: int, key: int) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = key


@inlined
def mix(digest: np.uint64, value: int) -> np.uint64:
    """Fold one more number into the digest of a place."""
    digest = (digest ^ np.uint64(value & 0xFFFFFFFF)) * _GOLDEN_RATIO
    return digest ^ (digest >> np.uint64(29))


@inlined
def visit(visits: NDArray[Any], digest: np.uint64, cost: np.float32, margin: np.float32) -> bool:
    """Note a visit, and say whether it is the first or beats the best by `margin`. The table's length is 2 ** n."""
    place = np.int64(digest >> np.uint64(32)) | 1
    at = np.int64(digest & np.uint64(len(visits) - 1))
    while visits[at].place != NOWHERE and visits[at].place != place:
        at = (at + 1) & (len(visits) - 1)
    if visits[at].place == place and cost > visits[at].cost - margin:
        return False
    visits[at].place, visits[at].cost = place, cost
    return True
