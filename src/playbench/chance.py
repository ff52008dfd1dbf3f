"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014). Its state is a word that the caller keeps."""

import numpy as np

from playbench.errors import whole_number
from playbench.kernels import inlined, widen

STRIDE = np.uint64(0x9E3779B97F4A7C15)  # added to the state for each number


def stream_of(seed: int) -> int:
    """The state at which a seed's numbers begin. The n-th is drawn from there plus n strides."""
    return int(np.random.SeedSequence(whole_number("seed", seed, 0)).generate_state(1, np.uint64)[0])


@inlined
def scramble(state: np.uint64) -> np.uint64:
    """The 64 random bits of a state."""
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def below(state: np.uint64, count: int) -> int:
    """A state's number from 0 to `count` - 1. The bias is under count / 2 ** 32."""
    return widen((scramble(state) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))
