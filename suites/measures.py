"""The measures of a level, by name."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np

from playbench.agents.challenge import death_focus
from playbench.agents.evaluation import plays_on_gpu
from playbench.agents.mario.human.skills import SKILLS
from playbench.agents.playing import AGENTS
from playbench.agents.policies.policy import Policy
from playbench.envs.mario.game import checked_level
from playbench.errors import InputError, whole_number
from playbench.levels.level import Level
from playbench.optim.arrays import Floats
from playbench.suites.names import Names, OwnMeasure
from playbench.suites.own_agents import Agents, named_agents
from playbench.suites.play_measures import PLAY_MEASURES, SUITE_PLAY_MEASURES
from playbench.suites.sample import Repeated, Sample
from playbench.suites.tile_measures import GROUND_MEASURES, TILE_MEASURES

LevelFunction = Callable[[Level], float]

MAX_EPISODES = 256
SKILL_EPISODES = 20

_PLAIN_AGENTS = tuple(agent for agent in AGENTS if agent not in SKILLS)
_USUAL = tuple(name for name in PLAY_MEASURES if name not in SUITE_PLAY_MEASURES)
# The names as they are shown: those that need no agent, and then under a title, agents and the measures of each.
OF_LEVEL: tuple[str, ...] = ("beatable", "tightest_jump", *TILE_MEASURES)
PLAYED = (
    ("By the usual rules", _PLAIN_AGENTS, _USUAL),
    ("By the GBEA's rules", _PLAIN_AGENTS, tuple(SUITE_PLAY_MEASURES)),
    ("With human limits", tuple(SKILLS), (*_USUAL, "death_focus")),
)

_WITH_ARGUMENT = re.compile(r"(\w+)\s*\((.*)\)")


@dataclass(frozen=True)
class Measure:
    """A built-in measure. Several spellings may name one, such as "jumps" and "astar.jumps"."""

    name: str
    of_sample: Callable[[Sample], Floats] = field(compare=False)
    agent: str | Policy | None = None  # if the user has named it
    on_gpu: bool = field(default=True, compare=False)  # it can be taken there


def _once(function: Callable[[Sample, str], Floats], agent: str, sample: Sample) -> Floats:
    return function(sample, agent)


def _mean(function: Callable[[Sample, Repeated], Floats], player: Repeated, sample: Sample) -> Floats:
    return np.asarray(function(sample, player).mean(axis=1))


def _death_focus(player: Repeated, sample: Sample) -> Floats:
    return np.array([death_focus(ends) for ends in sample.games(player)])


def _of_skills() -> dict[str, Callable[[Sample], Floats]]:
    """The measures of the agents with human limits, over the same seeded episodes for every level."""
    measures: dict[str, Callable[[Sample], Floats]] = {}
    for skill in SKILLS:
        player = Repeated(skill, SKILL_EPISODES)
        measures |= {f"{skill}.{name}": partial(_mean, PLAY_MEASURES[name], player) for name in _USUAL}
        measures[f"{skill}.death_focus"] = partial(_death_focus, player)
    return measures


def _catalogue() -> dict[str, Measure]:
    played = {
        f"{agent}.{name}": Measure(f"{agent}.{name}", partial(_once, function, agent), None, plays_on_gpu(agent))
        for agent in _PLAIN_AGENTS
        for name, function in PLAY_MEASURES.items()
    }
    # With no agent named, A* plays; but "coins" are those that lie in the level.
    by_astar = {name: played[f"astar.{name}"] for name in PLAY_MEASURES}
    tiles = {name: Measure(name, function) for name, function in TILE_MEASURES.items()}
    searched = {
        name: Measure(name, attrgetter(part), on_gpu=False)
        for name, part in {"beatable": "solved", "tightest_jump": "windows"}.items()
    }
    skilled = {name: Measure(name, function) for name, function in _of_skills().items()}
    return searched | skilled | by_astar | tiles | played


_CATALOGUE = _catalogue()
_NAMES = Names(_CATALOGUE)
MEASURES = tuple(_CATALOGUE)


def agent_measures(agents: Agents | None, episodes: int = 1) -> dict[str, Measure]:
    """The measures of users' agents, such as "mine.won". Each is a mean over so many episodes."""
    episodes = whole_number("episodes", episodes, 1, MAX_EPISODES)
    return {
        f"{label}.{name}": Measure(
            f"{label}.{name}", partial(_mean, function, Repeated(agent, episodes)), agent, plays_on_gpu(agent)
        )
        for label, agent in named_agents(agents, AGENTS).items()
        for name, function in PLAY_MEASURES.items()
    }


def find_measure(
    what: str | LevelFunction,
    own: Mapping[str, LevelFunction] | None = None,
    played: Mapping[str, Measure] | None = None,
) -> Measure | OwnMeasure:
    """The measure for a function, or for a name among `own`, the built-in ones, or those from `agent_measures`."""
    if isinstance(what, str) and (call := _WITH_ARGUMENT.fullmatch(what.strip())):
        return _aimed_at_ground(find_measure(call[1]).name, call[2])
    return (Names({**_CATALOGUE, **played}) if played else _NAMES).find(what, own)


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


def measure(level: Level, name: str, agents: Agents | None = None, episodes: int = 1) -> float:
    """One named measure of one level. docs/objectives.md lists them, and `Objective` has the other arguments.

    >>> measure(Level.parse("M--g---F\\nXXXX--XX"), "widest_gap")
    2.0
    """
    found, sample = find_measure(name, played=agent_measures(agents, episodes)), _alone(level)
    return found.of(level) if isinstance(found, OwnMeasure) else float(found.of_sample(sample)[0])


def measure_all(level: Level, agents: Agents | None = None, episodes: int = 1) -> dict[str, float]:
    """Every named measure of one level."""
    sample, catalogue = _alone(level), _CATALOGUE | agent_measures(agents, episodes)
    return {name: float(found.of_sample(sample)[0]) for name, found in catalogue.items()}


def _alone(level: Level) -> Sample:
    return Sample(checked_level(level).symbols[np.newaxis], level.grid[np.newaxis])
