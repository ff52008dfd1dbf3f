"""TopTrumps as a PettingZoo environment."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger

from playbench.envs.toptrumps.game import Game
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.stepping import WAIT, Observations
from playbench.errors import InputError, whole_number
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
        self._batch, self._categories = self._host.batch, len(self._host.deck.categories)
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # PettingZoo's OrderEnforcingWrapper would make the same checks, and take longer than the game.
        self._started = self._moved = False

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is None and not self._started:
            seed = int(np.random.default_rng().integers(2**63))
        self.game.deal(seed)
        self._started = self._moved = True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._pass_turn(self.game.chooser)

    def step(self, action: int | None) -> None:
        if not self._started:
            EnvLogger.error_step_before_reset()
        self._moved = True
        if not self.agents:
            EnvLogger.warn_step_after_terminated_truncated()
        elif self.terminations[self.agent_selection]:
            self._was_dead_step(action)
        else:
            _, _, over, chooser = self._batch.step_one(whole_number("an action", action, 0, self._categories - 1), 1)
            if over:
                self.rewards = {agent: self._batch.step_one(WAIT, 0, seat)[1] for agent, seat in self._seats.items()}
                self.terminations = dict.fromkeys(self.agents, True)
                self._accumulate_rewards()
            self._pass_turn(chooser)

    def observe(self, agent: str) -> Observations:
        if not self._started:
            EnvLogger.error_observe_before_reset()
        return self._batch.step_one(WAIT, 0, self._seats[agent])[0]

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if not self._started:
            EnvLogger.error_agent_iter_before_reset()
        while self.agents and (max_iter := max_iter - 1) >= 0:
            self._moved = False
            yield self.agent_selection
            if not self._moved:
                raise InputError("a loop over agent_iter must call step or reset in each turn")

    def render(self) -> Any:
        if not self._started:
            EnvLogger.error_render_before_reset()
        return self._host.render(self.game.chooser)

    def close(self) -> None:
        self._host.close()

    def _pass_turn(self, chooser: int) -> None:
        self.agent_selection = self.possible_agents[chooser]
        if self.render_mode == "human":
            self.render()


def env(
    deck: Deck | PathLike | None = None, rules: Rules | None = None, render_mode: str | None = None
) -> TopTrumpsAEC:
    """TopTrumps for PettingZoo, in which every seat is the caller's. The default deck is the example."""
    return TopTrumpsAEC(deck, rules, render_mode)
