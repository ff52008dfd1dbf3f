"""Mario without a window: an agent's playthroughs, their figures, and the file that records them."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playbench.agents import AGENTS, Evaluation, Rollout, evaluate, rollout
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.policy import Policy
from playbench.crew import Crew
from playbench.envs.mario.interface import Interface
from playbench.envs.mario.recording import SUFFIX, Playthrough, Recording, check_size
from playbench.envs.mario.result import Result
from playbench.envs.pictures import check_suffix
from playbench.errors import checked_seed, whole_number
from playbench.files import PathLike, check_free
from playbench.levels import Level
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.playing import MAX_EPISODES, PATIENCE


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

    @property
    def assumption(self) -> str | None:
        """For a policy with the default controls, as one that was written for others would play nonsense."""
        found = None if self.agent is None else find_agent(self.agent, AGENTS)
        if not isinstance(found, Policy) or found.interface.controls != Interface().controls:
            return None
        return (
            f"{found.name} plays with {found.interface.controls}; for others, wrap it as in Policy(it, actions='right')"
        )

    def evaluation(self, *, workers: int | None = None, progress: Progress = False) -> Evaluation:
        settings: dict[str, Any] = {"mode": self.mode, "timer": self.timer, "workers": workers, "progress": progress}
        return evaluate(self.levels, self.agent, self.episodes or 1, self.seed, **settings)

    def route(self, level: Level, episode: int) -> Rollout:
        """The agent's play of a level's episode, counted from 0."""
        return rollout(level, self.agent, mode=self.mode, timer=self.timer, seed=self.seed, episode=episode)

    def playthrough(self, level: Level, actions: Sequence[int]) -> Playthrough:
        return Playthrough.of(level, actions, self.player, mode=self.mode, timer=self.timer)

    def play(self, number: int) -> tuple[Playthrough, list[str]]:
        """One of the agent's playthroughs, counted level by level, with its aim at each step if it tells them."""
        place, episode = divmod(number, self.episodes or 1)
        route = self.route(self.levels[place], episode)
        return self.playthrough(self.levels[place], route.actions), route.aims


def play_unseen(
    programme: Programme, *, workers: int | None = None, progress: Progress = False
) -> list[tuple[Playthrough, list[str]]]:
    """All that `Programme.play` gives, if a recording can hold it. For several workers, the agent must be a name."""
    total, played, steps = len(programme.levels) * (programme.episodes or 1), {}, 0
    check_size(total)
    with (
        progress_bar("Playing", wanted=progress) as report,
        Crew(programme.play, range(total), min(worker_count(workers), total), patience=PATIENCE) as crew,
    ):
        for number, (playthrough, aims) in crew:
            played[number] = playthrough, aims
            check_size(total, steps := steps + len(playthrough.actions))
            report(len(played), total)
    return [played[number] for number in range(total)]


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


def by_level(evaluation: Evaluation, names: Sequence[str]) -> list[dict[str, Any]]:
    scores, wins = (evaluation.figures[figure].mean(axis=1, dtype=float).tolist() for figure in ("completion", "won"))
    rows = zip(names, scores, wins, strict=True)
    return [{"level": name, "mean_score": score, "win_rate": won} for name, score, won in rows]


def figures_of(programme: Programme, evaluation: Evaluation) -> dict[str, Any]:
    """The evaluation's summary, led by `mean_score`, which is the mean completion, and `win_rate`."""
    summary = evaluation.summary()
    figures: dict[str, Any] = {}
    for name, figure in (("mean_score", "completion"), ("win_rate", "won")):
        estimate = summary["estimates"][figure]
        figures |= {name: estimate["mean"], f"{name}_interval": [estimate["low"], estimate["high"]]}
    return figures | {"game": "mario", "mode": programme.mode, "timer": programme.timer} | summary
