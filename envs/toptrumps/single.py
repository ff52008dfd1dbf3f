"""One seat of TopTrumps as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium

from playbench.chance import stream_of
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.stepping import DEAL, Observations
from playbench.errors import whole_number
from playbench.files import PathLike
from playbench.levels.deck import Deck


class TopTrumpsEnv(gymnasium.Env[Observations, int]):
    """Seat 0 against built-in players: "playbench/TopTrumps-v0".

    Actions: A category's index. A step plays that trick, and all that follow until the seat chooses again.
    Observation: What the seat knows, and no hidden card. docs/toptrumps.md has the layout.
    Reward: At the end, 1 for the highest score, 0 for a share of it, and else -1.
    Episode end: It terminates with the game. If the seat never gets to choose, the episode has one step, whose action
        is ignored; dealing again instead would flatter every policy.

    Args:
        deck: A Deck or its file. The default is the example deck.
        opponents: One name for all other seats, or a list of names.
    """

    metadata = METADATA

    def __init__(
        self,
        deck: Deck | PathLike | None = None,
        rules: Rules | None = None,
        opponents: str | Sequence[str] = "p0",
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._host = Host(deck, rules, opponents or (), render_mode)
        self.observation_space = self._host.observation_space()
        self.action_space = self._host.action_space()
        self._batch, self._categories = self._host.batch, len(self._host.deck.categories)
        self._rounds = self._batch.setup.rounds
        self._started = self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        if seed is not None or not self._started:
            super().reset(seed=None if seed is None else whole_number("seed", seed, 0))
            self._batch.tables.streams[0] = stream_of(int(self.np_random.integers(2**63)) if seed is None else seed)
        self._started = self._running = True
        observation = self._batch.step_one(DEAL, self._rounds)[0]
        if self.render_mode == "human":
            self.render()
        return observation, {}

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no game is running; call reset first")
        category = whole_number("an action", action, 0, self._categories - 1)
        observation, reward, over, _ = self._batch.step_one(category, self._rounds)
        self._running = not over
        if self.render_mode == "human":
            self.render()
        return observation, reward, over, False, {}

    def render(self) -> Any:
        if not self._started:
            raise gymnasium.error.ResetNeeded("there is no game yet; call reset first")
        return self._host.render(0)

    def close(self) -> None:
        self._host.close()
