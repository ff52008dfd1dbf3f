"""One generation of the genetic algorithm over strategies, for many games at once."""

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.envs.general.simulator import Floats, Numbers, Seeds
from playbench.kernels import inlined, kernel


@kernel
def breed(
    parents: Numbers, qualities: Floats, available: NDArray[np.bool_], streams: Seeds, games: Numbers, children: Numbers
) -> None:
    """The best lives on. The others come of tournaments of two and one-point crossover, and one gene mutates in half.

    Strategies go by row, member and place. A row's chance is `streams[games[row]]`.
    """
    _, size, length = parents.shape
    for row, game in enumerate(games):
        stream = streams[game : game + 1]
        for member in range(size):
            mother = father = qualities[row].argmax() if member == 0 else _winner(qualities[row], stream)
            cut = mutant = length
            if member:
                father, cut, mutant = _winner(qualities[row], stream), _draw(stream, length), _draw(stream, 2 * length)
            for place in range(length):
                gene = parents[row, mother if place < cut else father, place]
                if place == mutant:
                    gene = _draw(stream, available.shape[1])
                while not available[row, gene]:
                    gene = _draw(stream, available.shape[1])
                children[row, member, place] = gene


@inlined
def _draw(stream: Seeds, count: int) -> int:
    stream[0] += STRIDE
    return below(np.uint64(stream[0]), count)


@inlined
def _winner(qualities: Floats, stream: Seeds) -> int:
    one, other = _draw(stream, len(qualities)), _draw(stream, len(qualities))
    return one if qualities[one] >= qualities[other] else other
