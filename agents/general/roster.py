"""The general agents by name, and `play_game`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playbench import stored
from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.layered import Layered
from playbench.agents.general.learning import Game, as_simulator, learn, learn_hold
from playbench.agents.general.mcts import Mcts
from playbench.agents.general.mind import Agent, Imagination, Move, any_legal
from playbench.agents.general.playing import Playthrough, play_out
from playbench.agents.general.thesis import DESIGNS, Trained, train
from playbench.envs.general import Simulator
from playbench.envs.general.simulator import MAX_BUDGET, States
from playbench.errors import InputError, unknown_name, whole_number
from playbench.files import PathLike

SHIPPED = Path(__file__).with_name("learnt")


class _RandomMind:
    def __init__(self, imagination: Imagination) -> None:
        self._imagination = imagination

    def move(self, state: States) -> Move:
        return Move(int(any_legal(self._imagination.view(state).legal, self._imagination.rng)[0]))


def load_learnt(path: PathLike) -> Knowledge | Trained:
    makers: dict[str, Callable[[Any], Knowledge | Trained]] = {"knowledge": Knowledge.of, "trained": Trained.of}
    return stored.load(path, "what an agent has learnt", makers)


def knowledge_of(simulator: Simulator, learnt: PathLike | None = None) -> Knowledge:
    """From the file `learnt`; or else what is shipped for the game; or else what `learn` finds now."""
    if learnt is None:
        return (_is_ours(simulator) and _shipped(simulator.name)) or learn(simulator)
    if isinstance(knowledge := load_learnt(learnt), Trained):
        raise InputError(f"{learnt} was learnt for the agent {knowledge.agent}, and not for layered")
    knowledge.check(simulator)
    return knowledge


def trained_for(agent: str, simulator: Simulator, learnt: PathLike | None = None) -> Trained:
    """Likewise for the agents that have networks."""
    if learnt is None:
        learnt = SHIPPED / f"{simulator.name}-{agent}.json"
        if not (_is_ours(simulator) and learnt.is_file()):
            return train(simulator, agent)
    trained = load_learnt(learnt)
    if isinstance(trained, Knowledge) or trained.agent != agent:
        theirs = "layered" if isinstance(trained, Knowledge) else trained.agent
        raise InputError(f"{learnt} was learnt for the agent {theirs}, and not for {agent}")
    trained.check(simulator)
    return trained


def _mcts(simulator: Simulator, learnt: PathLike | None) -> Mcts:
    return Mcts(knowledge_of(simulator, learnt).hold if learnt or _is_ours(simulator) else learn_hold(simulator))


def _is_ours(simulator: Simulator) -> bool:
    return type(simulator).__module__.startswith(f"playbench.envs.{simulator.name}")


@functools.cache
def _shipped(game: str) -> Knowledge | None:
    return Knowledge.load(path) if (path := SHIPPED / f"{game}.json").is_file() else None


# Each makes an agent for a game, from the file of what it has learnt, or else from what is shipped or learnt at once.
GENERAL_AGENTS: dict[str, Callable[[Simulator, PathLike | None], Agent]] = {
    "layered": lambda simulator, learnt: Layered(knowledge_of(simulator, learnt)),
    "layered-no-emergency": lambda simulator, learnt: Layered(knowledge_of(simulator, learnt), emergency=False),
    **{name: functools.partial(trained_for, name) for name in DESIGNS},
    "mcts": _mcts,
    "random": lambda simulator, learnt: _RandomMind,
}


def general_agent(agent: str | Agent, simulator: Simulator, learnt: PathLike | None = None) -> Agent:
    if isinstance(agent, Knowledge):
        raise InputError('the agent is "layered", or Layered(knowledge)')
    if callable(agent):
        return agent
    if not isinstance(agent, str) or agent not in GENERAL_AGENTS:
        raise unknown_name("agent", agent, GENERAL_AGENTS)
    return GENERAL_AGENTS[agent](simulator, learnt)


def play_game(
    game: Game, agent: str | Agent = "layered", *, seed: int = 0, episode: int = 0, budget: int | None = None
) -> Playthrough:
    """Let a general agent play one game.

    Args:
        game: A `Simulator`, or a plain game's class.
        agent: One of `GENERAL_AGENTS`, or a function or class that takes an `Imagination` and has `move(state)`.
        seed, episode: They decide the game's chance, which is the same for every agent, and the agent's own.
        budget: The steps that the agent may simulate for each move. The default is the game's own number.
    """
    if budget is not None:
        whole_number("budget", budget, 1, MAX_BUDGET)  # before the agent learns the game
    simulator = as_simulator(game)
    return play_out(simulator, general_agent(agent, simulator), seed=seed, episode=episode, budget=budget)
