"""Many playthroughs of many levels, and what they say of an agent."""

import functools
import math
import textwrap
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.estimates import Interval
from playbench.agents.mario.following import follow
from playbench.agents.playing import AGENTS, CHANCY, ON_ANY_DEVICE, Rules, play, play_often
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.policy import Policy
from playbench.agents.streams import level_keys
from playbench.crew import Crew
from playbench.devices import CPU, Device, find_device
from playbench.envs.mario.arena import AnyLevels, source_of
from playbench.envs.mario.batch import check_settings
from playbench.envs.mario.codes import SCREEN, Status
from playbench.envs.mario.interface import Interface
from playbench.envs.mario.result import FIGURES, Result, figure, result_of
from playbench.envs.mario.state import HEADER, Records
from playbench.errors import InputError, LimitError, checked_seed, unknown_name, whole_number
from playbench.levels.generated import GeneratedLevels
from playbench.levels.level import Level
from playbench.parallel import spread, worker_count
from playbench.progress import Progress, Report, progress_bar

MAX_PLAYTHROUGHS = 2_000_000
MAX_BATCH_SIZE = 65_536
ENDINGS = {"won": Status.WIN, "died": Status.LOSE, "timed_out": Status.TIMEOUT}
NUMBERS = tuple(name for name in FIGURES if name not in ("status", "kills_by_type"))

_FORMAT = 1
_GENERATED = 100
_CELLS_ON_GPU, _EPISODES_ON_GPU = 100_000_000, 1024  # at once; a cell takes about 16 bytes
_LEVELS_A_CHUNK = 16
_EPISODES_A_CHUNK = 32  # a level is made ready, and studied, once for them all
_PATIENCE = 2.0  # seconds of play, after which other processes are worth their start


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What came of an agent's episodes. `evaluation["won"]` is a figure's Interval.

    With several levels, an interval is for levels like these; with one, it is for the agent's chance on that level.

    Attributes:
        interface: What a policy saw, and what its actions meant. None for a built-in agent.
    """

    agent: str
    levels: list[Level]
    seed: int
    _ends: Records  # (levels, episodes)
    interface: Interface | None = None

    @property
    def episodes(self) -> int:
        """On each level."""
        return int(self._ends.shape[1])

    @functools.cached_property
    def figures(self) -> Mapping[str, NDArray[Any]]:
        """Each figure as a (levels, episodes) array."""
        endings = {name: self._ends["status"] == status for name, status in ENDINGS.items()}
        return endings | {name: np.array(figure(self._ends, name)) for name in NUMBERS}

    def result(self, level: int = 0, episode: int = 0) -> Result:
        """One playthrough, by the index of its level and its number."""
        level = whole_number("level", level, 0, len(self.levels) - 1)
        return result_of(self._ends[level, whole_number("episode", episode, 0, self.episodes - 1) :])

    def __getitem__(self, name: str) -> Interval:
        if name not in self.figures:
            raise unknown_name("figure", name, self.figures)
        samples = self.figures[name][self._distinct]
        if len(samples) == 1:
            samples = samples.T if self._varied else samples[:, :1]
        return Interval.of(samples, 1 if name == "completion" else math.inf)

    def __iter__(self) -> Iterator[str]:
        return iter(self.figures)

    def summary(self, *, playthroughs: bool = False) -> dict[str, Any]:
        """For JSON, in which an unbounded end is None. With `playthroughs`, it also has `figures` as lists."""
        estimates = {
            name: {part: value if math.isfinite(value) else None for part, value in self[name]._asdict().items()}
            for name in self
        }
        settings: dict[str, Any] = {
            "agent": self.agent,
            "levels": len(self.levels),
            "episodes": self.episodes,
            "seed": self.seed,
        }
        settings["interface"] = self.interface and asdict(self.interface)
        lists = {"figures": {name: values.tolist() for name, values in self.figures.items()}} if playthroughs else {}
        return {"format": _FORMAT, **settings, "estimates": estimates, **lists}

    @functools.cached_property
    def _distinct(self) -> NDArray[np.intp]:
        """A level that is listed twice has the same episodes twice, so it counts once."""
        return np.sort(np.unique(level_keys(level.symbols for level in self.levels), return_index=True)[1])

    @functools.cached_property
    def _varied(self) -> bool:
        return bool((self._ends[0] != self._ends[0, :1]).any())

    def __str__(self) -> str:
        shown = [name for name in self if name in ENDINGS or self.figures[name].any()]
        rows = ["{:<16}{:>10}   {} to {}".format(name, *self[name].rounded()) for name in shown]
        if zeros := ", ".join(name for name in self if name not in shown):
            rows += textwrap.wrap(f"Always 0: {zeros}", 80)
        return "\n".join([self._title, f"{'':<16}{'mean':>10}   95% interval", *rows])

    def __repr__(self) -> str:
        return f"<Evaluation of {self._title}; won {self['won']}>"

    @property
    def _title(self) -> str:
        levels, episodes = len(self.levels), self.episodes
        player = f"{self.agent} ({self.interface.controls})" if self.interface else self.agent
        return f"{player} on {levels:,} level{'s' * (levels > 1)}, {episodes:,} episode{'s' * (episodes > 1)} each"


def evaluate(
    levels: AnyLevels,
    agent: Agent = "astar",
    episodes: int = 1,
    seed: int = 0,
    *,
    count: int | None = None,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    budget: int | None = None,
    batch_size: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    progress: Progress = False,
) -> Evaluation:
    """Let an agent play each level so many times. An episode depends only on the seed, its level and its number.

    >>> evaluate(Level.parse("M------F\\nXXX--XXX"), "random", episodes=20).figures["won"].shape
    (1, 20)

    Args:
        levels: A Level, a file, a folder or a list; None for the shipped corpus; or GeneratedLevels. A Generator
            stands for its "test" split.
        agent, mode, timer, camera_width, budget: As for `rollout`.
        count: How many generated levels; the default is 100. The seed picks them.
        batch_size: The most games that a policy plays at once. The default is 1024, and on a GPU 65,536.
        workers: Cores for a built-in agent. The default is all. A policy runs in the caller's thread.
        device: "cuda" plays on a GPU: Scared, random, the agents with human limits, and torch's modules and models.
    """
    agent, episodes = find_agent(agent, AGENTS), whole_number("episodes", episodes, 1)
    seed, where = checked_seed(seed), find_device(device)
    batch_size = None if batch_size is None else whole_number("batch_size", batch_size, 1, MAX_BATCH_SIZE)
    if where.is_gpu and not plays_on_gpu(agent):
        raise InputError(
            f"the agent {agent if isinstance(agent, str) else agent.name} plays only on the CPU; a GPU takes "
            f"{', '.join(ON_ANY_DEVICE)}, and torch's modules and models without normalize, transform or masks"
        )
    check_settings(mode, timer, camera_width)
    source = source_of(levels)
    if isinstance(source, list) and count is not None:
        raise InputError("count is for generated levels; of a list, pass the part that is to be played")
    count = (
        len(source) if isinstance(source, list) else whole_number("count", _GENERATED if count is None else count, 1)
    )
    if count * episodes > MAX_PLAYTHROUGHS:
        raise LimitError(f"{count * episodes:,} playthroughs are past the limit of {MAX_PLAYTHROUGHS:,} in one call")
    if isinstance(source, GeneratedLevels):
        source = (source if source is levels else GeneratedLevels(source.generator, split="test")).take(count, seed)
    rules, workers = (mode, timer, camera_width), worker_count(workers)
    with progress_bar("Playing", wanted=progress) as report:
        ends = play_episodes(source, agent, rules, episodes, seed, budget, batch_size, workers, where, report)
    name, interface = (agent, None) if isinstance(agent, str) else (agent.name, agent.interface)
    return Evaluation(name, source, seed, ends, interface)


def gpu_levels(cells: int) -> int:
    """How many levels of so many cells a GPU takes at once."""
    return max(_CELLS_ON_GPU // cells, 1)


def plays_on_gpu(agent: str | Policy) -> bool:
    return agent in ON_ANY_DEVICE if isinstance(agent, str) else agent.takes_tensors


def play_episodes(
    levels: Sequence[Level],
    agent: str | Policy,
    rules: Rules,
    episodes: int,
    seed: int = 0,
    budget: int | None = None,
    batch_size: int | None = None,
    workers: int | None = None,
    device: Device = CPU,
    report: Report = lambda done, total: None,
) -> Records:
    """The (levels, episodes) headers of the games at their end."""
    if isinstance(agent, Policy):
        return follow(levels, agent, rules, seed, episodes, batch_size, device, report)
    ends = np.zeros((len(levels), episodes if agent in CHANCY else 1), HEADER)
    jobs = _jobs(levels, agent, ends.shape[1], device)
    play_job, lock, done = functools.partial(_play_job, agent, rules, seed, budget, device), threading.Lock(), 0

    def keep(job: _Job, headers: Records) -> None:
        nonlocal done
        ends[job.places, job.episodes.start : job.episodes.stop] = headers
        with lock:
            report(done := done + headers.size, ends.size)

    if agent == "layered":  # it holds the GIL
        with Crew(play_job, jobs, min(worker_count(workers), len(jobs)), patience=_PATIENCE) as crew:
            for job, headers in crew:
                keep(job, headers)
    else:
        spread(lambda job: keep(job, play_job(job)), jobs, 1 if device.is_gpu else workers)
    return np.broadcast_to(ends, (len(levels), episodes))


class _Job(NamedTuple):
    places: list[int]
    levels: list[NDArray[np.uint8]]  # of one size
    episodes: range


def _jobs(levels: Sequence[Level], agent: str, episodes: int, device: Device) -> list[_Job]:
    together = min(episodes, _EPISODES_ON_GPU if device.is_gpu else _EPISODES_A_CHUNK if agent in ON_ANY_DEVICE else 1)
    by_shape, jobs = defaultdict(list), []
    for place, level in enumerate(levels):
        by_shape[level.symbols.shape].append(place)
    for shape, group in by_shape.items():
        size = 1 if agent == "layered" else _LEVELS_A_CHUNK
        if device.is_gpu:
            size = max(gpu_levels(math.prod(shape)) // together, 1)
        for places in (group[first : first + size] for first in range(0, len(group), size)):
            symbols = [levels[place].symbols for place in places]
            jobs += [
                _Job(places, symbols, range(episodes)[first:][:together]) for first in range(0, episodes, together)
            ]
    return jobs


def _play_job(agent: str, rules: Rules, seed: int, budget: int | None, device: Device, job: _Job) -> Records:
    symbols, (mode, timer, width), episode = np.array(job.levels), rules, job.episodes.start
    if agent in ON_ANY_DEVICE:
        return play_often(symbols, agent, job.episodes, seed, rules, device)
    played = play(symbols, agent, mode=mode, timer=timer, camera_width=width, seed=seed, episode=episode, budget=budget)
    return played.headers[:, np.newaxis]
