"""TopTrumps as a PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from playbench.envs.toptrumps.batch import Observations
from playbench.envs.toptrumps.game import Game
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import whole_number
from playbench.files import PathLike
from playbench.levels.deck import Deck


class TopTrumpsAEC(AECEnv[str, Observations, int | None]):  # type: ignore[misc]
    """Every seat is the caller's: "player_0", "player_1" and so on. The one whose turn it is chooses the category.

    Actions: A category's index.
    Observation: What the seat knows, and no hidden card. docs/toptrumps.md has the layout.
    Reward: At the end, 1 for the highest score, 0 for a share of it, and else -1.
    Episode end: All terminate together, when the game is over. A player with no cards left is passed over until then.
    Rendering: The table as the chooser sees it.
    """

    metadata = METADATA | {"name": "toptrumps_v0", "is_parallelizable": False}

    def __init__(
        self, deck: Deck | PathLike | None = None, rules: Rules | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        self.render_mode = render_mode
        self._host = Host(deck, rules, None, render_mode)
        self.game = Game.of_batch(self._host.deck, self._host.rules, self._host.batch)
        self.possible_agents = [f"player_{seat}" for seat in range(self._host.rules.players)]
        self.observation_spaces = {agent: self._host.observation_space() for agent in self.possible_agents}
        self.action_spaces = {agent: self._host.action_space() for agent in self.possible_agents}
        self._seeded = False

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is None and not self._seeded:
            seed = int(np.random.default_rng().integers(2**63))
        self.game.deal(seed)
        self._seeded = True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._pass_turn()

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.game.step(whole_number("an action", action, 0, len(self.game.deck.categories) - 1))
        if self.game.over:
            self.rewards = {agent: float(self._host.batch.rewards(seat)[0]) for seat, agent in enumerate(self.agents)}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        self._pass_turn()

    def observe(self, agent: str) -> Observations:
        return self.game.observe(self.possible_agents.index(agent))

    def render(self) -> Any:
        return self._host.render(self.game.chooser)

    def close(self) -> None:
        self._host.close()

    def _pass_turn(self) -> None:
        self.agent_selection = self.possible_agents[self.game.chooser]
        if self.render_mode == "human":
            self.render()


def env(
    deck: Deck | PathLike | None = None, rules: Rules | None = None, render_mode: str | None = None
) -> AECEnv[str, Observations, int | None]:
    """TopTrumps for PettingZoo, with calls out of order refused. The default deck is the example."""
    return OrderEnforcingWrapper(TopTrumpsAEC(deck, rules, render_mode))
