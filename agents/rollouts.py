"""One playthrough of one level."""

from dataclasses import dataclass, field

import numpy as np

from playbench.agents.mario.following import follow_once
from playbench.agents.playing import AGENTS, play
from playbench.agents.policies.finding import Agent, find_agent
from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.game import checked_level
from playbench.envs.mario.result import Result, result_of
from playbench.errors import checked_seed
from playbench.levels.level import Level


@dataclass(frozen=True)
class Rollout:
    """A playthrough. Its actions, played on a Game with the same settings, give its result.

    Attributes:
        nodes: The moves that were tried by "astar" or `solve`; 0 for the other agents.
        aims: Of the agent "layered", at each step: its sub-objective, or "emergency".
    """

    result: Result
    actions: list[int]
    nodes: int
    aims: list[str] = field(default_factory=list, kw_only=True)


def rollout(
    level: Level,
    agent: Agent = "astar",
    *,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    seed: int = 0,
    episode: int = 0,
    budget: int | None = None,
) -> Rollout:
    """Let an agent play a level.

    >>> rollout(Level.parse("M------F\\nXXX--XXX"), "scared").result.jumps
    1

    Args:
        agent: A name in AGENTS, "file.py:name", "model.zip", a Policy, or a function, module or model for one.
        mode, timer, camera_width: As for Game. With no time limit, an agent gives up after ten default timers.
        seed, episode: Of the agent's chance. This is the episode, counted from 0, that `evaluate` plays with the seed.
        budget: The moves that "astar" may try. The default grows with the level's length. For "layered" it is the
            steps that it may simulate for each move.
    """
    levels, agent = checked_level(level).symbols[np.newaxis], find_agent(agent, AGENTS)
    seed, episode = checked_seed(seed), checked_seed(episode, "episode")
    if not isinstance(agent, str):
        return Rollout(*follow_once(level, agent, (mode, timer, camera_width), seed, episode), 0)
    played = play(
        levels, agent, mode=mode, timer=timer, camera_width=camera_width, seed=seed, episode=episode, budget=budget
    )
    actions, aims = played.actions[0, : played.steps[0]].tolist(), played.aims[0] if played.aims else []
    return Rollout(result_of(played.headers), actions, int(played.nodes[0]), aims=aims)
