"""Feed-forward networks of any shape, run in batches in which each game may have its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playbench.envs.general.simulator import Floats, Numbers
from playbench.kernels import Bare, kernel

_MAX_WEIGHT = 1e6


class Node(NamedTuple):
    """Its sources count the network's inputs first, and then the nodes before it."""

    bias: float
    sources: Sequence[int]
    weights: Sequence[float]


class Network(NamedTuple):
    """The last nodes are the outputs. A node's value is 0.5 + z / (1 + 2 |z|), a sigmoid that never rounds to 1."""

    inputs: int
    outputs: int
    nodes: Sequence[Node]

    @property
    def is_sound(self) -> bool:
        return len(self.nodes) >= self.outputs and all(
            len(node.sources) == len(node.weights)
            and all(abs(weight) <= _MAX_WEIGHT for weight in (node.bias, *node.weights))
            and all(type(source) is int and 0 <= source < place for source in node.sources)
            for place, node in enumerate(self.nodes, self.inputs)
        )

    def __str__(self) -> str:
        hidden, links = len(self.nodes) - self.outputs, sum(len(node.sources) for node in self.nodes)
        return f"inputs {self.inputs}, hidden nodes {hidden}, outputs {self.outputs}, links {links}"


class Networks:
    """Several with the same inputs and outputs."""

    def __init__(self, networks: Sequence[Network]) -> None:
        nodes = [node for network in networks for node in network.nodes]
        self._inputs, self._outputs = networks[0].inputs, networks[0].outputs
        self._room = self._inputs + max(len(network.nodes) for network in networks)
        self._wiring = (
            np.cumsum([0, *(len(network.nodes) for network in networks)]),
            np.cumsum([0, *(len(node.sources) for node in nodes)], dtype=np.uint64),
            np.array([node.bias for node in nodes], float),
            np.array([source for node in nodes for source in node.sources], np.uint64),
            np.array([weight for node in nodes for weight in node.weights], float),
        )

    def __call__(self, owners: Numbers, states: Floats, strategies: Numbers) -> Floats:
        """The outputs, by game, strategy and output.

        Args:
            owners, states: Each game's network, and its first inputs.
            strategies: By game, strategy and place. Each place has an input for each sub-objective, 1 for its own.
        """
        outputs = np.empty((*strategies.shape[:2], self._outputs))
        _run(self._wiring, self._inputs, owners, states, strategies, np.zeros(self._room), outputs)
        return outputs


@kernel
def _run(
    wiring: Bare, inputs: int, owners: Numbers, states: Floats, strategies: Numbers, values: Floats, outputs: Floats
) -> None:
    first_nodes, first_links, biases, sources, weights = wiring
    known, length = states.shape[1], strategies.shape[2]
    goals = (inputs - known) // max(length, 1)
    for game in range(len(states)):
        first, end = first_nodes[owners[game]], first_nodes[owners[game] + 1]
        for column in range(known):
            values[column] = states[game, column]
        for strategy in range(strategies.shape[1]):
            for place in range(length):
                values[known + place * goals + strategies[game, strategy, place]] = 1
            for node in range(first, end):
                total = biases[node]
                for link in range(first_links[node], first_links[node + 1]):
                    total += weights[link] * values[sources[link]]
                values[inputs + node - first] = 0.5 + total / (1 + 2 * abs(total))
            for output in range(outputs.shape[2]):
                outputs[game, strategy, output] = values[inputs + end - first - outputs.shape[2] + output]
            for place in range(length):
                values[known + place * goals + strategies[game, strategy, place]] = 0
