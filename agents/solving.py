"""The verdict on whether a level can be beaten."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from playbench.agents.mario.bound import bound
from playbench.agents.mario.bound.flights import rounding_a_tick
from playbench.agents.mario.planner import Planner
from playbench.agents.playing import MAX_BUDGET
from playbench.agents.rollouts import Rollout
from playbench.envs.mario.batch import Batch, start_games, too_many_sprites
from playbench.envs.mario.codes import CELL, SCREEN, TICK_MS, Status
from playbench.envs.mario.game import checked_level
from playbench.envs.mario.player import TOP_SPEED
from playbench.envs.mario.result import result_of
from playbench.errors import whole_number
from playbench.levels.level import Level

Verdict = Literal["solved", "unsolvable", "unknown"]
Reason = Literal["wall", "gap", "time"]

_PATIENCE = 1_000_000  # moves at one obstacle, unless a budget is given
_UNTIMED_SHARE = 4  # the search with no clock gets this many times fewer nodes
_PRESSED_MS = 3000  # left on the clock at the furthest point


@dataclass(frozen=True)
class Solution(Rollout):
    """A winning route if the verdict is "solved", else the route to the furthest point that was found.

    Attributes:
        verdict: "unsolvable" is proven. "unknown" says that neither a way nor a proof was found.
        reason: For "unsolvable": "wall", "gap" or "time". For "unknown" it is "time" if there
            is a way but none was found within the timer, and else None.
        place: The column and row where the player is stopped: for "wall" and "gap" the last in which he could possibly
            stand, for "time" the furthest point that was found, and else the last footing on the way to that point.
            None if it is solved.
        seconds: What a winning route takes, also one that is too slow. None if there is none.
    """

    verdict: Verdict
    reason: Reason | None = None
    place: tuple[int, int] | None = None
    seconds: float | None = None

    def __bool__(self) -> bool:
        return self.verdict == "solved"

    def __str__(self) -> str:
        if self.place is None:
            return f"solved in {self.seconds:.1f} s"
        where = "column {}, row {}".format(*self.place)
        way = f"; with no clock, a way takes {self.seconds:.1f} s" if self.seconds else ""
        if self.verdict == "unknown":
            lacking = f"in time{way}" if self.reason else f"past {where}, and no proof that there is none"
            return f"unknown: no way was found {lacking}"
        causes = {
            "wall": f"a wall stops the player after {where}",
            "gap": f"nothing past {where} is within reach of a jump",
            "time": f"the exit is too far for the timer even at top speed{way}",
        }
        return f"unsolvable: {causes[str(self.reason)]}"


def solving_budget(width: int) -> int:
    """The nodes that `solve` may try on a level of so many columns."""
    return _PATIENCE + 1_000 * width


def solve(
    level: Level, mode: int = 0, timer: float | None = None, camera_width: int = SCREEN, *, budget: int | None = None
) -> Solution:
    """Find a way to beat a level, or prove that there is none. docs/verdicts.md has the method.

    >>> solve(Level.parse("M------F\\nXXX--XXX")).verdict
    'solved'
    >>> print(solve(Level.parse("M" + "-" * 30 + "F\\nXXX" + "-" * 28 + "X")))
    unsolvable: nothing past column 2, row 0 is within reach of a jump

    Args:
        mode, timer, camera_width: As for Game.
        budget: The moves that may be tried. A larger one never gives a worse verdict. By default they are a million
            and 1,000 for each column, but at most a million at one obstacle.
    """
    symbols = checked_level(level).symbols
    if budget is None:
        budget, patience = solving_budget(level.width), _PATIENCE
    else:
        budget = patience = whole_number("budget", budget, 1, MAX_BUDGET)
    start = start_games(symbols[np.newaxis], mode, timer, camera_width)
    planner = Planner(start, budget)
    planner.hurry()
    if planner.has_ended:
        return _conclude(planner, "solved")

    timed, hopeless = bool(start.headers["time_left_ms"][0]), _is_too_far(start)
    untimed = Planner(start_games(symbols[np.newaxis], mode, 0, camera_width), max(budget // _UNTIMED_SHARE, 1))
    # If it is the clock that stopped the search, a way with no clock spares the proof, which is slow on a long level.
    pressed = timed and (hopeless or planner.end.headers["time_left_ms"][0] < _PRESSED_MS)
    if pressed:
        untimed.hurry()
    if not untimed.has_ended and (limit := bound(symbols, mode, camera_width)) is not None:
        return _conclude(planner, "unsolvable", "wall" if limit.walled else "gap", limit.footing)
    if not hopeless:
        planner.persist(patience)
    if planner.has_ended:
        return _conclude(planner, "solved")

    if timed and not pressed:
        untimed.hurry()
    if timed and (pressed or timer is not None):
        untimed.persist(patience // _UNTIMED_SHARE + 1)
    seconds = _seconds(untimed.end)
    if hopeless or seconds:
        return _conclude(planner, "unsolvable" if hopeless else "unknown", "time", None, seconds)
    return _conclude(planner, "unknown", None, planner.last_footing())


def _is_too_far(start: Batch) -> bool:
    """Whether the clock runs out before a player at top speed gets to the exit. Glitches gain him under a cell."""
    game = start.headers[0]
    ticks, speed = (game.time_left_ms - 1) // TICK_MS, TOP_SPEED + rounding_a_tick(game.width)
    return bool(game.time_left_ms and game.player.x + ticks * speed + CELL < CELL * game.exit_column)


def _seconds(end: Batch) -> float | None:
    game = end.headers[0]
    return int(game.tick) * TICK_MS / 1000 if game.status == Status.WIN else None


def _conclude(
    planner: Planner,
    verdict: Verdict,
    reason: Reason | None = None,
    place: tuple[int, int] | None = None,
    seconds: float | None = None,
) -> Solution:
    headers = planner.end.headers
    if headers[0].overflowed:
        raise too_many_sprites()
    result, player = result_of(headers), headers[0].player
    if verdict == "solved" and not result.won:
        verdict, reason = "unsolvable", "time"  # the clock ran out in the opening tick
    if verdict != "solved":
        place = place or (int(player.x // CELL), int(player.y // CELL))
    return Solution(
        result, planner.route.tolist(), planner.nodes, verdict, reason, place, seconds or _seconds(planner.end)
    )
