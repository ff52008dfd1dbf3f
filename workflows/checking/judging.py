"""What is found out about a level. It is plain JSON, so that it can be journalled."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playbench.agents.challenge import DEFAULT_SKILLS, MAX_EPISODES, Difficulty, Place, difficulty
from playbench.agents.playing import MAX_BUDGET
from playbench.agents.solving import solve
from playbench.envs.mario.batch import check_settings
from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.replay import Actions
from playbench.errors import PlaybenchError, checked_seed, whole_number
from playbench.levels.grid import without_runways
from playbench.levels.level import Level
from playbench.suites.sample import Sample
from playbench.suites.tile_measures import SUITE_TILE_MEASURES, TILE_MEASURES

Findings = dict[str, Any]

_COUNTS = ("enemies", "coins", "power_ups", "gaps", "widest_gap")
OF_TILES = (*_COUNTS, *SUITE_TILE_MEASURES)
OF_PLAY = ("seconds", "jumps")
OF_DIFFICULTY = (*DEFAULT_SKILLS, "tightest_jump")


@dataclass(frozen=True)
class Settings:
    """All that a level's findings depend on, beside the level."""

    mode: int
    timer: float | None
    budget: int | None
    difficulty: bool
    episodes: int
    seed: int

    @classmethod
    def checked(
        cls, mode: int, timer: float | None, budget: int | None, difficulty: bool, episodes: int, seed: int
    ) -> "Settings":
        check_settings(mode, timer, SCREEN)
        return cls(
            int(mode),
            None if timer is None else float(timer),
            None if budget is None else whole_number("budget", budget, 1, MAX_BUDGET),
            bool(difficulty),
            whole_number("episodes", episodes, 1, MAX_EPISODES),
            checked_seed(seed),
        )

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of a level's figures."""
        return (*(OF_DIFFICULTY if self.difficulty else ()), *OF_PLAY, "width", *OF_TILES)

    def difficulty_of(self, level: Level, route: Actions) -> Difficulty:
        return difficulty(
            level, DEFAULT_SKILLS, self.episodes, self.seed, mode=self.mode, timer=self.timer, route=route, workers=1
        )


def judge(levels: Sequence[Level], settings: Settings) -> list[Findings]:
    # Measuring one level takes nearly as long as measuring a dozen of one size.
    alike = itertools.groupby(levels, lambda level: (level.symbols.shape, without_runways(level.symbols).shape))
    measures = [each for _, group in alike for each in _tile_measures(group)]
    return [_played(level, of_tiles, settings) for level, of_tiles in zip(levels, measures, strict=True)]


def _tile_measures(levels: Iterable[Level]) -> list[dict[str, float]]:
    sample = Sample(np.stack([level.symbols for level in levels]))
    counts = [TILE_MEASURES[name](sample).astype(int).tolist() for name in _COUNTS]
    shares = [[round(share, 6) for share in of(sample).tolist()] for of in SUITE_TILE_MEASURES.values()]
    return [dict(zip(OF_TILES, values, strict=True)) for values in zip(*counts, *shares, strict=True)]


def _played(level: Level, of_tiles: dict[str, float], settings: Settings) -> Findings:
    try:
        found = solve(level, settings.mode, settings.timer, budget=settings.budget)
        hardness = _in_brief(settings.difficulty_of(level, found.actions)) if found and settings.difficulty else None
    except PlaybenchError as error:
        return unjudged(str(error))
    return {
        "verdict": found.verdict,
        "reason": found.reason,
        "place": found.place and list(found.place),
        "seconds": found.seconds,
        "message": str(found),
        "difficulty": hardness,
        "measures": {"width": level.width, **({"jumps": found.result.jumps} if found else {}), **of_tiles},
        "route": bytes(found.actions).hex(),
    }


def unjudged(cause: str) -> Findings:
    nothing = dict.fromkeys(("reason", "place", "seconds"))
    return {"verdict": "error", **nothing, "message": cause, "difficulty": None, "measures": {}, "route": ""}


def _in_brief(found: Difficulty) -> Findings:
    skills = {
        name: {
            "win_rate": round(it.win_rate.mean, 6),
            "low": round(it.win_rate.low, 6),
            "high": round(it.win_rate.high, 6),
            "deaths": _by_column(it.deaths),
            "stuck": _by_column(it.gave_up + it.timed_out),
        }
        for name, it in found.skills.items()
    }
    jump = found.tightest_jump
    return {**skills, "tightest_jump": jump and {"window": jump.window, "column": jump.place.column}}


def _by_column(places: Iterable[Place]) -> list[list[int]]:
    return list(map(list, sorted(Counter(place.column for place in places).items())))
