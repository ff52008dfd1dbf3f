"""The general agents by name, and `play_game`."""

from collections.abc import Callable
from typing import Any

from playbench.agents.general.baselines import RandomMind
from playbench.agents.general.mind import Agent
from playbench.agents.general.playing import Playthrough, play_out
from playbench.envs.general import PlainGame, Simulator
from playbench.errors import unknown_name
from playbench.files import PathLike

# Each makes an agent for a game, from the file of what it has learnt, or else from what is shipped or learnt at once.
GENERAL_AGENTS: dict[str, Callable[[Simulator, PathLike | None], Agent]] = {
    "random": lambda simulator, learnt: RandomMind,
}


def general_agent(agent: str | Agent, simulator: Simulator, learnt: PathLike | None = None) -> Agent:
    if callable(agent):
        return agent
    if not isinstance(agent, str) or agent not in GENERAL_AGENTS:
        raise unknown_name("agent", agent, GENERAL_AGENTS)
    return GENERAL_AGENTS[agent](simulator, learnt)


def play_game(
    game: Simulator | Callable[[Any], Any],
    agent: str | Agent = "layered",
    *,
    seed: int = 0,
    episode: int = 0,
    budget: int | None = None,
) -> Playthrough:
    """One game. `budget` is the steps that the agent may simulate for each move, by default the game's own number."""
    simulator = game if isinstance(game, Simulator) else PlainGame(game)
    return play_out(simulator, general_agent(agent, simulator), seed=seed, episode=episode, budget=budget)
