"""Which copies a beam search keeps: those nearest to the end of the level, but not many of a kind."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.frontier import index_of, key_of, mix, push, replace_least
from playbench.agents.rectangle.terrain import centre_of, entry
from playbench.envs.general.simulator import Floats, Numbers, States
from playbench.envs.rectangle.shapes import reach
from playbench.envs.rectangle.state import Body
from playbench.kernels import Bare, inlined, kernel, subkernel, widen

# The guess of the time to come, in pixels and seconds.
_ACCELERATION, _CRUISE, _RUN = 150.0, 250.0, 400.0
_DIAMOND_SECONDS = 1.0
_AHEAD = 8  # cells of the path, for its direction
_GRAIN, _NICHE = 6.0, 48.0  # pixels within which states are the same, and of a kind
_REGION, _REGION_WEIGHT = 112.0, 0.2  # a region is a square of the level, with the same diamonds taken
_TICKS = 1000  # of a rank, in a second


class Guide(NamedTuple):
    fields: Floats
    ways: Numbers
    rests: Floats  # [set of diamonds, diamond]: the cost from the one through the set


class Sieve(NamedTuple):
    """What a search remembers. Both tables are indexed by a hash, and their lengths are powers of 2."""

    seen: NDArray[np.uint32]  # the states that were kept, finely told apart
    crowds: NDArray[np.float32]  # how many were kept in each niche, and in each region


@subkernel
def guess(guide: Guide, body: Body) -> tuple[float, int]:
    """The seconds until all diamonds are taken, and the diamond that comes next."""
    left = (len(guide.rests) - 1) ^ widen(body.taken)
    least, first, count = math.inf, 0, 0
    for diamond in range(len(guide.fields)):
        if not left >> diamond & 1:
            continue
        count += 1
        cell, cost = entry(guide.fields[diamond], body.x, body.y)
        run = min(cost, _RUN)
        seconds = (cost - run + guide.rests[left ^ 1 << diamond, diamond]) / _CRUISE
        if seconds >= least:
            continue
        ahead = cell
        for _ in range(_AHEAD):
            ahead = guide.ways[diamond, ahead]
        (x, y), (to_x, to_y) = centre_of(cell), centre_of(ahead)
        speed = (body.vx * (to_x - x) + body.vy * (to_y - y)) / (math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2) + 1e-9)
        seconds += (math.sqrt(speed * speed + 2 * _ACCELERATION * run) - speed) / _ACCELERATION
        if seconds < least:
            least, first = seconds, diamond
    return least + _DIAMOND_SECONDS * count, first


@kernel
def guess_first(bare: Bare, bodies: States) -> tuple[float, int]:
    return guess(Guide(*bare), bodies[0])


@inlined
def _place(body: Body, grain: float) -> np.uint64:
    return mix(mix(mix(np.uint64(1), widen(body.taken)), math.floor(body.x / grain)), math.floor(body.y / grain))


@inlined
def _digest(body: Body, grain: float) -> np.uint64:
    """A hash that is the same for states that differ by much less than `grain` pixels."""
    digest = mix(_place(body, grain), math.floor(body.vx / grain * 0.8 + 0.5))
    digest = mix(digest, math.floor(body.vy / grain * 0.4 + 0.5))
    digest = mix(digest, math.floor(reach(body)[1] / grain * 2))
    tilt = body.sin * body.cos * (body.width - body.height + math.copysign(100, body.width - body.height))
    digest = mix(digest, math.floor(tilt / grain + 0.5))
    return mix(digest, math.floor(body.spin * 30 / grain + 0.5))


@kernel
def select(bare: Bare, bodies: States, weight: float, heap: Numbers, ranks: Numbers, kept: Numbers) -> int:
    """Fill `kept` with the best rows that are new, and return their number. Each counts as `weight` in its niche."""
    guide, sieve = Guide(*bare[0]), Sieve(*bare[1])
    size = count = 0
    for row in range(len(bodies)):
        if not _is_known(sieve, bodies[row], False):
            ranks[row] = widen(_TICKS * guess(guide, bodies[row])[0])
            push(heap, size, key_of(ranks[row], row))
            size += 1
    while size and count < len(kept):
        row = index_of(heap[0])
        last = np.uint64(len(sieve.crowds) - 1)
        niche, region = _digest(bodies[row], _NICHE) & last, _place(bodies[row], _REGION) & last
        key = key_of(ranks[row] + widen(_TICKS * (sieve.crowds[niche] + sieve.crowds[region])), row)
        if key > heap[0]:  # its niche has filled up since it was ranked
            replace_least(heap, size, key)
            continue
        size -= 1
        replace_least(heap, size, heap[size])
        if not _is_known(sieve, bodies[row], True):
            sieve.crowds[niche] += weight
            sieve.crowds[region] += _REGION_WEIGHT * weight
            kept[count] = row
            count += 1
    return count


@subkernel
def _is_known(sieve: Sieve, body: Body, note: bool) -> bool:
    digest = _digest(body, _GRAIN)
    slot, tag = digest & np.uint64(len(sieve.seen) - 1), np.uint32(digest >> np.uint64(32))
    known = sieve.seen[slot] == tag
    if note:
        sieve.seen[slot] = tag
    return bool(known)
