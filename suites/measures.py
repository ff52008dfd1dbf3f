"""Measures by name, and users' own."""

import math
import numbers
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from playbench.agents.playing import AGENTS
from playbench.envs.mario.game import checked_level
from playbench.errors import InputError, ObjectiveError, unknown_name
from playbench.levels.level import Level
from playbench.suites.play_measures import PLAY_MEASURES
from playbench.suites.sample import Floats, Sample
from playbench.suites.tile_measures import GROUND_MEASURES, TILE_MEASURES

LevelFunction = Callable[[Level], float]

_WITH_ARGUMENT = re.compile(r"(\w+)\s*\((.*)\)")


@dataclass(frozen=True)
class Measure:
    """A built-in measure. Several spellings may name one, such as "jumps" and "astar.jumps"."""

    name: str
    of_sample: Callable[[Sample], Floats] = field(compare=False)


@dataclass(frozen=True)
class OwnMeasure:
    """A user's function of a level."""

    name: str
    function: LevelFunction

    def of_level(self, level: Level) -> float:
        try:
            value = self.function(level)
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
            raise ObjectiveError(f"the measure {self.name} failed with {cause}") from error
        if not isinstance(value, numbers.Real | np.bool_) or not math.isfinite(value):
            raise ObjectiveError(f"the measure {self.name} returned {value!r:.60}, which is not a finite number")
        return float(value)


def _spelling(name: str) -> str:
    return name.replace("_", "").lower()


def _catalogue() -> dict[str, Measure]:
    played = {
        f"{agent}.{name}": Measure(f"{agent}.{name}", partial(function, agent=agent))  # type: ignore[call-arg]
        for agent in AGENTS
        for name, function in PLAY_MEASURES.items()
    }
    # With no agent named, A* plays; but "coins" are those that lie in the level.
    by_astar = {name: played[f"astar.{name}"] for name in PLAY_MEASURES}
    tiles = {name: Measure(name, function) for name, function in TILE_MEASURES.items()}
    return {"beatable": by_astar["won"], **by_astar, **tiles, **played}


_CATALOGUE = _catalogue()
_BY_SPELLING = {_spelling(name): found for name, found in _CATALOGUE.items()}
MEASURES = tuple(_CATALOGUE)


def find_measure(what: str | LevelFunction, own: Mapping[str, LevelFunction] | None = None) -> Measure | OwnMeasure:
    """The measure for a function, or for a name among `own` or the built-in ones."""
    if callable(what):
        return OwnMeasure(getattr(what, "__name__", type(what).__name__), what)
    if not isinstance(what, str):
        raise InputError(f"a measure is a name or a function of a level, not {what!r}")
    name, own = what.strip(), own or {}
    if name in own:
        return OwnMeasure(name, own[name])
    if call := _WITH_ARGUMENT.fullmatch(name):
        return _aimed_at_ground(find_measure(call[1]).name, call[2])
    if _spelling(name) not in _BY_SPELLING:
        raise unknown_name("measure", name, [*own, *MEASURES], otherwise="`playbench measures` lists them")
    return _BY_SPELLING[_spelling(name)]


def _aimed_at_ground(name: str, argument: str) -> Measure:
    if name not in GROUND_MEASURES:
        raise InputError(f"the measure {name} takes no argument; only {' and '.join(GROUND_MEASURES)} do")
    try:
        target = float(argument)
    except ValueError:
        target = math.nan
    if not 0 <= target <= 1:
        raise InputError(f"{name} takes a share of ground from 0 to 1, as in {name}(0.7), not {argument!r}")
    return Measure(f"{name}({target:g})", partial(GROUND_MEASURES[name], target=target))


def measure(level: Level, name: str) -> float:
    """One named measure of one level. docs/objectives.md lists them.

    >>> measure(Level.parse("M--g---F\\nXXXX--XX"), "widest_gap")
    2.0
    """
    found, sample = find_measure(name), _alone(level)
    return found.of_level(level) if isinstance(found, OwnMeasure) else float(found.of_sample(sample)[0])


def measure_all(level: Level) -> dict[str, float]:
    """Every named measure of one level."""
    sample = _alone(level)
    return {name: float(found.of_sample(sample)[0]) for name, found in _CATALOGUE.items()}


def _alone(level: Level) -> Sample:
    return Sample(checked_level(level).grid[np.newaxis], level.symbols[np.newaxis])
