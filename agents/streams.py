"""An agent's chance in an episode comes from the seed, the episode's number, and its level or seat."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from playbench.chance import stream_of
from playbench.envs.mario.state import Words

_EPISODES_APART = np.uint64(0xD1342543DE82EF95)  # not the stride, or one episode would draw the next one's numbers


def level_keys(levels: Iterable[NDArray[np.uint8]]) -> Words:
    """A hash of each level's symbols."""
    digests = (hashlib.sha256(b"%d " % len(level) + level.tobytes()).digest()[:8] for level in levels)
    return np.frombuffer(b"".join(digests), "<u8")


def episode_streams(levels: Iterable[NDArray[np.uint8]], seed: int, episodes: Sequence[int]) -> Words:
    """(levels, episodes) states of chance."""
    starts = level_keys(levels) ^ np.uint64(stream_of(seed))
    return starts[:, np.newaxis] + np.array(episodes, np.uint64) * _EPISODES_APART


def seat_streams(seed: int, games: range, seat: int) -> Words:
    """The states of chance of a TopTrumps seat, which have nothing to do with the deals."""
    numbers = np.arange(games.start, games.stop, dtype=np.uint64)
    return numbers * _EPISODES_APART + np.uint64(stream_of(stream_of(seed) + seat))
