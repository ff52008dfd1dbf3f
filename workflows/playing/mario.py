"""Mario without a window: an agent's playthroughs, their figures, and the file that records them."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playbench.agents import AGENTS, Rollout, evaluate, rollout
from playbench.agents.policies.finding import Agent, find_agent
from playbench.envs.mario.recording import SUFFIX, Playthrough, Recording
from playbench.envs.mario.result import Result
from playbench.envs.pictures import check_suffix
from playbench.errors import checked_seed, whole_number
from playbench.files import PathLike, check_free
from playbench.levels import Level
from playbench.progress import progress_bar

MAX_EPISODES = 1_000_000


@dataclass(frozen=True)
class Programme:
    """What is to be played, and by whom. Without an agent, it is a person."""

    levels: Sequence[Level]
    agent: Agent = None
    episodes: int | None = None  # on each level
    mode: int = 0
    timer: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        whole_number("the number of levels", len(self.levels), 1)
        checked_seed(self.seed)
        if self.episodes is not None:
            whole_number("episodes", self.episodes, 1, MAX_EPISODES)

    @property
    def player(self) -> str:
        if self.agent is None:
            return "person"
        found = find_agent(self.agent, AGENTS)
        return found if isinstance(found, str) else found.name

    def route(self, level: Level, episode: int) -> Rollout:
        """The agent's play of a level's episode, counted from 0."""
        return rollout(level, self.agent, mode=self.mode, timer=self.timer, seed=self.seed, episode=episode)

    def playthrough(self, level: Level, actions: Sequence[int]) -> Playthrough:
        return Playthrough.of(level, actions, self.player, mode=self.mode, timer=self.timer)


def play_unseen(programme: Programme, *, progress: bool = False) -> Iterator[tuple[Playthrough, list[str]]]:
    """The agent's playthroughs, level by level, each with the agent's aim at each step if it tells them."""
    each = programme.episodes or 1
    total = each * len(programme.levels)
    with progress_bar("Playing", wanted=progress) as report:
        for done in range(total):
            level = programme.levels[done // each]
            route = programme.route(level, done % each)
            yield programme.playthrough(level, route.actions), route.aims
            report(done + 1, total)


def in_words(player: str, result: Result) -> str:
    ending = ("stopped", "won", "died", "ran out of time")[result.status]
    return f"{player} {ending}, at {result.completion:.0%} of the level"


class Recorder:
    """A recording's file, which grows during play. Whatever would keep it from being written is raised at once."""

    def __init__(self, path: PathLike, *, overwrite: bool = False) -> None:
        check_suffix(path, SUFFIX)
        self._path, self._overwrite = check_free(path, overwrite=overwrite), overwrite
        self._path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=self._path.parent).close()

    def save(self, playthroughs: Sequence[Playthrough]) -> None:
        """All so far."""
        Recording(playthroughs).save(self._path, overwrite=self._overwrite)
        self._overwrite = True


def figures_of(programme: Programme) -> dict[str, Any]:
    """The summary of `evaluate`, led by `mean_score`, which is the mean completion, and `win_rate`."""
    settings: dict[str, Any] = {"mode": programme.mode, "timer": programme.timer}
    summary = evaluate(programme.levels, programme.agent, programme.episodes or 1, programme.seed, **settings).summary()
    figures: dict[str, Any] = {}
    for name, figure in (("mean_score", "completion"), ("win_rate", "won")):
        estimate = summary["estimates"][figure]
        figures |= {name: estimate["mean"], f"{name}_interval": [estimate["low"], estimate["high"]]}
    return figures | {"game": "mario"} | settings | summary
