"""A population of neat-python's, by ask and tell, whose whole state is JSON (Stanley and Miikkulainen, 2002)."""

import functools
import itertools
import os
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import neat

from playbench.agents.general.thesis.networks import Network, Node

_MAX_FIRST_LINKS = 200  # of a network; beyond them each starts with a random part of all
_SPECIES = 6  # the distance that parts them is steered to give about as many
_FIRST_DISTANCE, _STEERING = 2.5, 1.05


def _number(name: str, spread: float, rate: float, mean: float = 0.0) -> dict[str, object]:
    settings = {"init_mean": mean, "init_stdev": spread, "mutate_rate": rate, "replace_rate": rate / 20}
    settings |= {"mutate_power": 1.5, "min_value": -30, "max_value": 30}
    return {f"{name}_{key}": value for key, value in settings.items()}


_GENES = {
    **_number("weight", 2, 0.4),
    **_number("bias", 2, 0.4),
    **_number("response", 0, 0, mean=1),
    "enabled_default": True,
    "enabled_mutate_rate": 0,
    "enabled_rate_to_true_add": 0.05,
    "node_add_prob": 0.2,
    "node_delete_prob": 0.02,
    "conn_add_prob": 1,
    "conn_delete_prob": 0.3,
    "compatibility_disjoint_coefficient": 1,
    "compatibility_weight_coefficient": 0.25,
    "feed_forward": True,
    "num_hidden": 0,
    "single_structural_mutation": False,
    # `Networks` runs them, with its own sigmoid.
    "activation_options": "sigmoid",
    "activation_mutate_rate": 0,
    "aggregation_options": "sum",
    "aggregation_mutate_rate": 0,
}


class _Genome(neat.DefaultGenome):  # type: ignore[misc]
    def configure_crossover(self, one: Any, other: Any, config: Any) -> None:
        # A child has only its fitter parent's links, so the search for cycles, quadratic in them, would find none.
        super().configure_crossover(one, other, SimpleNamespace(feed_forward=False))


class Population:
    """Begin it with `create` or `restore`."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        share = min(_MAX_FIRST_LINKS / max(inputs * outputs, 1), 1)
        genes = _GENES | {"num_inputs": inputs, "num_outputs": outputs, "initial_connection": f"partial_direct {share}"}
        self._genes = _Genome.parse_config({key: str(value) for key, value in genes.items()})
        self._config, self._size = SimpleNamespace(genome_type=_Genome, genome_config=self._genes), size
        quiet = neat.reporting.ReporterSet()
        stagnation = neat.DefaultStagnation.parse_config({"max_stagnation": 20, "species_elitism": 2})
        reproduction = neat.DefaultReproduction.parse_config({"elitism": 1, "survival_threshold": 0.2})
        self._breeder = neat.DefaultReproduction(reproduction, quiet, neat.DefaultStagnation(stagnation, quiet))
        self._parting = SimpleNamespace(compatibility_threshold=_FIRST_DISTANCE)
        self._species = neat.DefaultSpeciesSet(self._parting, quiet)
        self._genomes: dict[int, Any] = {}
        self._generation = 0

    def create(self, seed: int) -> None:
        with _seeded(seed):
            self._genomes = self._breeder.create_new(_Genome, self._genes, self._size)
        self._species.speciate(self._config, self._genomes, 0)

    def ask(self) -> list[Network]:
        return [_network(genome, self._genes.num_inputs, self._genes.num_outputs) for genome in self._genomes.values()]

    def tell(self, fitnesses: list[float], seed: int) -> None:
        genomes, species = self._genomes, self._species
        for genome, fitness in zip(genomes.values(), fitnesses, strict=True):
            genome.fitness = fitness
        # Counters follow from the population, so that a restored one goes on as it would have.
        self._genes.node_indexer = itertools.count(max(max(genome.nodes) for genome in genomes.values()) + 1)
        self._breeder.genome_indexer = itertools.count(max(genomes) + 1)
        species.indexer = itertools.count(max(species.species) + 1)
        self._parting.compatibility_threshold *= _STEERING if len(species.species) >= _SPECIES else 1 / _STEERING
        self._breeder.ancestors.clear()
        with _seeded(seed):
            self._genomes = self._breeder.reproduce(self._config, species, self._size, self._generation)
        self._generation += 1
        species.speciate(self._config, self._genomes, self._generation)

    def state(self) -> list[Any]:
        genomes = [
            [
                key,
                [[node.key, node.bias] for node in genome.nodes.values()],
                [[*link.key, link.innovation, link.weight, link.enabled] for link in genome.connections.values()],
            ]
            for key, genome in self._genomes.items()
        ]
        species = [
            [key, each.last_improved, each.fitness_history, each.representative.key, list(each.members)]
            for key, each in self._species.species.items()
        ]
        innovations = self._breeder.innovation_tracker.global_counter
        return [self._generation, innovations, self._parting.compatibility_threshold, genomes, species]

    def restore(self, state: list[Any]) -> None:
        self._generation, innovations, self._parting.compatibility_threshold, genomes, species = state
        self._breeder.innovation_tracker.global_counter = innovations
        with _seeded(0):
            for key, nodes, links in genomes:
                self._genomes[key] = genome = _Genome(key)
                for node, bias in nodes:
                    genome.nodes[node] = genome.create_node(self._genes, node)
                    genome.nodes[node].bias = bias
                for source, node, innovation, weight, enabled in links:
                    genome.add_connection(self._genes, source, node, weight, enabled, innovation)
        for key, improved, history, representative, members in species:
            self._species.species[key] = each = neat.species.Species(key, improved)
            each.fitness_history = history
            each.update(self._genomes[representative], {member: self._genomes[member] for member in members})


@functools.cache
def _turn(_process: int) -> threading.Lock:
    """One lock a process, since one that another thread holds at a fork is never released."""
    return threading.Lock()


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """neat-python draws from the module `random`, whose state is the user's."""
    with _turn(os.getpid()):
        theirs = random.getstate()
        random.seed(seed)
        try:
            yield
        finally:
            random.setstate(theirs)


def _network(genome: Any, inputs: int, outputs: int) -> Network:
    """Without the nodes that reach no output. A genome's inputs are -1, -2 and so on, and its outputs count from 0."""
    links: dict[int, dict[int, float]] = {key: {} for key in genome.nodes}
    for (source, key), link in genome.connections.items():
        if link.enabled:
            links[key][source] = link.weight
    places: dict[int, int] = {}

    def place_sources(key: int) -> None:
        for source in links[key]:
            if source >= 0 and source not in places:
                place_sources(source)
                places[source] = inputs + len(places)

    for output in range(outputs):
        place_sources(output)
    nodes = [
        Node(genome.nodes[key].bias, [places.get(source, ~source) for source in links[key]], list(links[key].values()))
        for key in (*places, *range(outputs))
    ]
    return Network(inputs, outputs, nodes)
