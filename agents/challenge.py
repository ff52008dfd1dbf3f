"""How hard a level is for players with human limits."""

import itertools
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.estimates import Interval
from playbench.agents.mario.human.skills import SKILLS
from playbench.agents.mario.human.windows import NO_JUMP, WIDE_OPEN, Ledges, Window
from playbench.agents.playing import play_often
from playbench.agents.solving import solve
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.codes import CELL, SCREEN, Status
from playbench.envs.mario.game import Game, checked_level
from playbench.envs.mario.replay import Actions, replay
from playbench.envs.mario.state import HEADER, Records
from playbench.errors import InputError, checked_seed, unknown_name, whole_number
from playbench.levels.level import Level
from playbench.parallel import spread
from playbench.progress import Progress, progress_bar

DEFAULT_SKILLS = ("novice", "average", "expert")
MAX_EPISODES = 100_000
SPOT = 5  # columns
_FORMAT = 1
_EPISODES_A_JOB = 100


class Place(NamedTuple):
    """The player's feet, in pixels from the level's top left. A fall ends below the level."""

    x: float
    y: float

    @property
    def column(self) -> int:
        """The level's column that holds it, from 0."""
        return int(self.x // CELL)


@dataclass(frozen=True)
class Jump:
    """A jump that can be made in `window` ticks, of which the last is at `place`."""

    window: int
    place: Place


@dataclass(frozen=True)
class Attempts:
    """What came of one skill's episodes. Each that was not won has its place in one of the lists."""

    win_rate: Interval
    deaths: list[Place]
    gave_up: list[Place]
    timed_out: list[Place]
    death_focus: float  # the largest share of the deaths that lie in 5 columns in a row; 0 with no deaths


@dataclass(frozen=True)
class Difficulty:
    """How players with human limits fared on a level. `found["novice"]` is a skill's Attempts.

    Attributes:
        episodes: Of each skill.
        tightest_jump: None if no jump is needed, or no way to the exit was found.
        way_found: Whether there is a way for which the tightest jump could be worked out.
    """

    episodes: int
    seed: int
    skills: Mapping[str, Attempts]
    tightest_jump: Jump | None
    way_found: bool

    def __getitem__(self, skill: str) -> Attempts:
        if skill not in self.skills:
            raise unknown_name("skill", skill, self.skills)
        return self.skills[skill]

    def summary(self) -> dict[str, Any]:
        """For JSON. A place is [x, y]."""
        skills = {
            name: {
                "win_rate": {"mean": it.win_rate.mean, "low": it.win_rate.low, "high": it.win_rate.high},
                **{part: list(map(list, getattr(it, part))) for part in ("deaths", "gave_up", "timed_out")},
                "death_focus": it.death_focus,
            }
            for name, it in self.skills.items()
        }
        jump = self.tightest_jump
        tightest = jump and {"window": jump.window, "place": list(jump.place)}
        return {"format": _FORMAT, **vars(self), "skills": skills, "tightest_jump": tightest}

    def __str__(self) -> str:
        lines = [
            f"{name:<9}wins {it.win_rate.mean:4.0%} ({it.win_rate.low:.0%} to {it.win_rate.high:.0%})"
            for name, it in self.skills.items()
        ]
        jump = self.tightest_jump
        if jump and jump.window == WIDE_OPEN:
            lines.append(f"no jump is tight: each leaves {WIDE_OPEN} ticks or more")
        elif jump:
            lines.append(f"tightest jump: {jump.window} tick{'s' * (jump.window > 1)}, at column {jump.place.column}")
        else:
            lines.append("no jump is needed" if self.way_found else "no way to the exit was found")
        return "\n".join(lines)


def difficulty(
    level: Level,
    skills: str | Iterable[str] = DEFAULT_SKILLS,
    episodes: int = 50,
    seed: int = 0,
    *,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    route: Actions | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> Difficulty:
    """Let players with human limits try a level many times, and find its tightest jump. See docs/difficulty.md.

    >>> difficulty(Level.parse("M------F\\nXXXXXXXX"))["novice"].win_rate.mean
    1.0

    Args:
        skills: Among "novice", "average", "expert" and "flawless". With none, only the tightest jump is found.
        episodes, seed: The episodes are those that `evaluate` plays.
        mode, timer, camera_width: As for Game.
        route: Actions that win with these settings, as from `solve`. They serve where runs and jumps from ledge to
            ledge do not reach the exit. By default `solve` is then asked.
        workers: Threads; by default one a core. They change no result.
        progress: True for a bar, or a function of the episodes played and their total.
    """
    levels, rules = checked_level(level).symbols[np.newaxis], (mode, timer, camera_width)
    names = list(skills) if isinstance(skills, Iterable) and not isinstance(skills, str) else [skills]
    for name in names:
        if not isinstance(name, str) or name not in SKILLS:
            raise unknown_name("skill", name, SKILLS)
    episodes, seed = whole_number("episodes", episodes, 1, MAX_EPISODES), checked_seed(seed)
    if route is not None:
        *_, end = replay(Game(level, *rules), route)
        if end.status != Status.WIN:
            raise InputError("the route does not win this level with these settings; leave it out if none is known")
    window = tightest_windows(levels, *rules, None if route is None else [list(route)])[0]
    jump = Jump(window.ticks, Place(window.x, window.y)) if 0 < window.ticks < NO_JUMP else None
    ends = {name: np.empty(episodes, HEADER) for name in names}
    done, lock = 0, threading.Lock()

    def play_some(job: tuple[str, int]) -> None:
        nonlocal done
        name, first = job
        some = range(episodes)[first:][:_EPISODES_A_JOB]
        ends[name][first : some.stop] = play_often(levels, name, some, seed, rules)[0]
        with lock:
            report(done := done + len(some), len(ends) * episodes)

    with progress_bar("Playing", wanted=progress) as report:
        spread(play_some, itertools.product(ends, range(0, episodes, _EPISODES_A_JOB)), workers)
    attempts = {name: _attempts(headers) for name, headers in ends.items()}
    return Difficulty(episodes, seed, attempts, jump, window.ticks > 0)


def tightest_windows(
    levels: NDArray[np.uint8],
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    routes: Sequence[Sequence[int]] | None = None,
) -> list[Window]:
    """Of each of (n, height, width) levels."""
    batch, windows = start_games(levels, mode, timer, camera_width), []
    for index in range(len(levels)):
        ledges = Ledges(batch, index)
        window = ledges.tightest()
        if not window.ticks and routes:
            window = ledges.tightest_with(routes[index])
        elif not window.ticks and (solution := solve(Level(levels[index]), mode, timer, camera_width)):
            window = ledges.tightest_with(solution.actions)
        windows.append(window)
    return windows


def death_focus(ends: Records) -> float:
    """The largest share of these games' deaths that lie in SPOT columns in a row, or 0 if there are none."""
    columns = np.sort(ends["player"]["x"][ends["status"] == Status.LOSE] // CELL)
    together = np.searchsorted(columns, columns + SPOT) - np.arange(len(columns))
    return float(together.max(initial=0) / max(len(columns), 1))


def _attempts(ends: Records) -> Attempts:
    def places(status: Status) -> list[Place]:
        return [Place(*place) for place in ends["player"][ends["status"] == status][["x", "y"]].tolist()]

    win_rate = Interval.of((ends["status"] == Status.WIN)[:, np.newaxis])
    return Attempts(win_rate, places(Status.LOSE), places(Status.RUNNING), places(Status.TIMEOUT), death_focus(ends))
