"""`train`: NEAT on whole games, all of a generation's at once (Vallade, section 4.2.3)."""

import hashlib
import json
import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from playbench import stored
from playbench.agents.general.experience import Experience
from playbench.agents.general.learning import MAX_EFFORT, MIN_EFFORT, Game, as_simulators, learn, usual_effort
from playbench.agents.general.mind import Imagination
from playbench.agents.general.thesis.networks import Network, Networks, Node
from playbench.agents.general.thesis.players import Seats
from playbench.agents.general.thesis.senses import Senses, Sight
from playbench.agents.general.thesis.trained import DESIGNS, MAX_LENGTH, Trained
from playbench.envs.general.simulator import Floats, Seeds, Simulator, View
from playbench.errors import InputError, checked_seed, import_extra, unknown_name, whole_number
from playbench.files import PathLike
from playbench.progress import Progress, progress_bar

POPULATION, GAMES = 200, 10  # the thesis's
MAX_GENERATIONS = 100_000

_DISCOVERY = 5  # it takes 1 / 5 of the effort besides, but no more than of the default
_FEW_GENERATIONS, _FEW_NETWORKS, _FEW_PUSHES = 10, 10, 10  # a small effort shrinks all else before these
_MAX_PUSHES = 300  # of a game, unless the generations are given
_CHALLENGERS, _FINAL = 4, 20  # the best of a generation meet the champion, each in 1 / 20 as many games as all played
_GRAND = 10  # one final in so many has so many times the games
_BATCH_BYTES = 16 << 20
_MAX_CHECKPOINT_BYTES = 500_000_000
_SECONDS_UNSAVED = 5


class Schedule(NamedTuple):
    generations: int
    population: int = POPULATION
    games: int = GAMES
    pushes: int = MAX_EFFORT  # after which a game is cut short


def train(
    game: Game | Iterable[Game],
    agent: str = "thesis-second",
    *,
    seed: int = 0,
    effort: int | None = None,
    generations: int | None = None,
    length: int | None = None,
    targets: bool = False,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> Trained:
    """Evolve the networks of "thesis-first", "thesis-second" or "neat". Two networks take turns, a generation each.

    Args:
        game: As for `learn`.
        effort: About how many steps to simulate; the default is a thousand moves' budgets. Where that is too little
            for the thesis's 200 networks and 10 games for each, there are fewer.
        generations: Instead of an effort, so many of the thesis's size.
        length: Of a strategy. The thesis has 10 in the first implementation and 1 in the second.
        targets: Also use the sub-objectives that name a value.
        checkpoint: A file from which the same call goes on, to the same result. It stays when training is done.
    """
    if not isinstance(agent, str) or agent not in DESIGNS:
        raise unknown_name("agent to train", agent, DESIGNS)
    usual, seed = DESIGNS[agent].LENGTH, checked_seed(seed)
    if not usual and (length is not None or targets):
        raise InputError(f"the agent {agent} has no strategies, so neither a length nor targets")
    length = usual if length is None else whole_number("length", length, 1, MAX_LENGTH)
    if effort is not None and generations is not None:
        raise InputError("give an effort or a number of generations, not both")
    effort = effort if effort is None else whole_number("effort", effort, MIN_EFFORT, MAX_EFFORT)
    generations = generations if generations is None else whole_number("generations", generations, 1, MAX_GENERATIONS)
    import_extra("neat", "neat", f"training the agent {agent}")
    simulators = as_simulators(game)
    default = usual_effort(simulators)
    discovery = max(min(effort or default, default) // _DISCOVERY, MIN_EFFORT)
    untrained, pushes = _untrained(simulators, agent, seed, length, targets, discovery)
    schedule = Schedule(generations) if generations else _afford(untrained, simulators, effort or default, pushes)
    training = _Training(untrained, simulators, schedule)
    if checkpoint and Path(checkpoint).exists():
        training.restore(checkpoint)
    else:
        training.create()
    saved = time.monotonic()
    with progress_bar("Training", wanted=progress) as report:
        for done in range(len(training.champion.scores), schedule.generations):
            report(done, schedule.generations)
            training.advance()
            if checkpoint and (time.monotonic() > saved + _SECONDS_UNSAVED or done + 1 in (1, schedule.generations)):
                training.save(checkpoint)
                saved = time.monotonic()
        report(schedule.generations, schedule.generations)
    return training.champion


def play_batch(
    agent: Trained, imagination: Imagination, seats: Sequence[Seats], seeds: Seeds, pushes: int = MAX_EFFORT
) -> Floats:
    """The scores of the games that start from these seeds, played as `agent` would with the networks in `seats`."""
    simulator, sight = imagination.simulator, Sight(agent.senses, imagination.simulator.data)
    size = (simulator.start(seeds[:1]).nbytes + 8 * len(simulator.data)) * len(simulator.actions)
    size += len(agent.senses.goals) * (len(agent.senses.goals) + 200 + 16 * agent.length)
    scores = np.empty(len(seeds))
    for rows in np.array_split(np.arange(len(seeds)), min(math.ceil(len(seeds) * size / _BATCH_BYTES), len(seeds))):
        own = [Seats(networks, owners[rows]) for networks, owners in seats]
        players = DESIGNS[agent.agent](imagination, sight, own, agent.length)
        games, states = np.arange(len(rows)), simulator.start(seeds[rows])
        for push in range(pushes + 1):
            view = imagination.view(states)
            scores[rows[games]] = view.scores
            if not len(running := np.flatnonzero(view.status == 0)) or push == pushes:
                break
            if len(running) < len(games):
                games, states, view = games[running], states[running], View._make(part[running] for part in view)
            imagination.step(states, players.choose(games, states, view), agent.senses.hold)
    return scores


def _untrained(
    simulators: Sequence[Simulator], agent: str, seed: int, length: int, targets: bool, steps: int
) -> tuple[Trained, int]:
    """With the sub-objectives discovered, and networks that have no links; and the pushes of a long random game."""
    knowledge, rng = learn(simulators, seed=seed, effort=steps), np.random.default_rng(seed)
    steps = max(steps // 6 // len(simulators), 1000)
    games = min(max(steps // 100, 8), 256)
    experiences = [Experience(Imagination(each, each.budget, rng), games, steps) for each in simulators]
    senses = Senses.of(knowledge, experiences, targets=targets)
    if not length:
        senses = senses._replace(goals=[])
    elif not senses.goals:
        raise InputError(f"the agent {agent} needs sub-objectives, and no action changes the data of {knowledge.game}")
    shapes = DESIGNS[agent].shapes(senses, len(knowledge.actions), length)
    if not all(inputs for inputs, _ in shapes):
        raise InputError(f"the agent {agent} needs data that vary, and those of {knowledge.game} never do")
    networks = [Network(inputs, outputs, [Node(0.0, [], [])] * outputs) for inputs, outputs in shapes]
    effort = knowledge.effort + sum(each.imagination.spent for each in experiences)
    pushes = max(len(game.scores) - 1 for each in experiences for game in each.games) // senses.hold
    return Trained(agent, knowledge.game, knowledge.actions, senses, length, networks, seed, 0, 0, [], effort), pushes


def _afford(agent: Trained, simulators: Sequence[Simulator], effort: int, longest: int) -> Schedule:
    """By the cost of one game on each content, or of `longest` pushes, as an untrained agent may die at once."""
    rng = np.random.default_rng(agent.seed)

    def cost(pushes: int) -> float:
        imaginations = [Imagination(each, each.budget, rng) for each in simulators[:GAMES]]
        for imagination in imaginations:
            play_batch(agent, imagination, agent.seats, rng.bit_generator.random_raw(1), pushes)
        return sum(each.spent for each in imaginations) / len(imaginations)

    games = effort / max(cost(_MAX_PUSHES), cost(1) * min(longest, _MAX_PUSHES), 1)
    games /= 1 + 2 * (_CHALLENGERS + 1) / _FINAL
    share = games / _FEW_GENERATIONS
    each = min(max(round(math.sqrt(share * GAMES / POPULATION)), 1), GAMES)
    population = min(max(int(share / each), _FEW_NETWORKS), POPULATION)
    generations = min(max(int(games / each / population), 2), MAX_GENERATIONS)
    # A game that costs more than the effort allows even so is cut shorter.
    pushes = max(int(_MAX_PUSHES * min(games / (generations * population * each), 1)), _FEW_PUSHES)
    return Schedule(generations, population, each, pushes)


class _Training:
    def __init__(self, untrained: Trained, simulators: Sequence[Simulator], schedule: Schedule) -> None:
        from playbench.agents.general.thesis.evolution import Population

        self.champion = replace(untrained, population=schedule.population, games=schedule.games)
        self._simulators, self._schedule = simulators, schedule
        self._populations = [Population(*network[:2], schedule.population) for network in untrained.networks]
        self._identity = _digest([asdict(self.champion), schedule.pushes])

    def create(self) -> None:
        for number, population in enumerate(self._populations):
            population.create(self.champion.seed + number)
        self.champion = replace(self.champion, networks=[population.ask()[0] for population in self._populations])

    def advance(self) -> None:
        """One generation of one network, with the champion's other. All play the same games."""
        champion, (_, size, games, _) = self.champion, self._schedule
        generation = len(champion.scores)
        rng = np.random.default_rng(np.random.SeedSequence(champion.seed, spawn_key=(generation,)))
        imaginations = [Imagination(each, each.budget, rng) for each in self._simulators]
        turn = generation % len(self._populations)
        rivals = self._populations[turn].ask()
        fitnesses = self._means(imaginations, turn, rivals, games)
        # The best of so many in so few games is often just lucky.
        best = np.argsort(-fitnesses, kind="stable")[:_CHALLENGERS]
        finalists = [champion.networks[turn], *(rivals[place] for place in best)]
        grandeur = 1 if (generation + 1) % _GRAND else _GRAND
        finals = self._means(imaginations, turn, finalists, max(size * games * grandeur // _FINAL, 1))
        self._populations[turn].tell(fitnesses.tolist(), int(rng.integers(2**63)))
        networks = list(champion.networks)
        networks[turn] = finalists[finals.argmax()]
        effort = champion.effort + sum(each.spent for each in imaginations)
        scores = [*champion.scores, float(finals.max())]
        self.champion = replace(champion, networks=networks, scores=scores, effort=effort)

    def _means(self, imaginations: Sequence[Imagination], turn: int, rivals: Sequence[Network], games: int) -> Floats:
        rng, packed, totals = imaginations[0].rng, Networks(rivals), np.zeros(len(rivals))
        contents = np.resize(rng.permutation(len(imaginations)), games)
        for content, count in zip(*np.unique(contents, return_counts=True), strict=True):
            owners = np.arange(len(rivals)).repeat(count)
            seats = [Seats(networks, np.zeros_like(owners)) for networks, _ in self.champion.seats]
            seats[turn] = Seats(packed, owners)
            seeds = np.tile(rng.bit_generator.random_raw(count), len(rivals))
            scores = play_batch(self.champion, imaginations[content], seats, seeds, self._schedule.pushes)
            totals += scores.reshape(len(rivals), count).sum(axis=1)
        return totals / games

    def save(self, path: PathLike) -> None:
        state = [asdict(self.champion), [population.state() for population in self._populations]]
        fields = {"of": self._identity, "sha256": _digest(state), "state": state}
        stored.store(path, "training", fields, overwrite=True)

    def restore(self, path: PathLike) -> None:
        if not stored.load(path, "a checkpoint of training", {"training": self._take_up}, _MAX_CHECKPOINT_BYTES):
            raise InputError(f"{path} is the checkpoint of training with other settings; delete it to start anew")

    def _take_up(self, fields: dict[str, Any]) -> bool:
        if fields["sha256"] != _digest(fields["state"]):
            raise ValueError
        champion, populations = fields["state"]
        if fields["of"] != self._identity or len(champion["scores"]) > self._schedule.generations:
            return False
        self.champion = Trained.of(champion)
        for population, state in zip(self._populations, populations, strict=True):
            population.restore(state)
        return True


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
