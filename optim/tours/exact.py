"""The shortest tour, by the dynamic programme of Held and Karp (1962)."""

import numpy as np

from playbench.kernels import kernel
from playbench.optim.tours.run import Cities, Floats

MAX_EXACT = 20  # cities; the table then takes 80 MB


def held_karp(costs: Floats) -> Cities:
    stops = len(costs) - 1
    between, rests = np.ascontiguousarray(costs[1:, 1:]), np.empty((1 << stops, stops))
    rests[0] = costs[1:, 0]
    fill_rests(between, rests, 1, len(rests))
    order, left = [0], len(rests) - 1
    while left:
        lengths = {
            stop: costs[order[-1], stop + 1] + rests[left ^ 1 << stop, stop]
            for stop in range(stops)
            if left >> stop & 1
        }
        stop = min(lengths, key=lengths.__getitem__)
        order.append(stop + 1)
        left ^= 1 << stop
    return np.array(order, np.int64)


@kernel
def fill_rests(costs: Floats, rests: Floats, first: int, end: int) -> None:
    """`rests[left, city]` is the least cost from a city through the set `left`. Fill these rows from those before."""
    for left in range(first, end):
        for city in range(len(costs)):
            rests[left, city] = np.inf
        for stop in range(len(costs)):
            if left >> stop & 1:
                after = rests[left ^ 1 << stop, stop]
                for city in range(len(costs)):
                    rests[left, city] = min(rests[left, city], costs[city, stop] + after)
