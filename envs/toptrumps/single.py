"""One seat of TopTrumps as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from playbench.chance import stream_of
from playbench.envs.toptrumps.batch import DEAL, RUNNING, Observations
from playbench.envs.toptrumps.hosting import METADATA, Host
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import whole_number
from playbench.files import PathLike
from playbench.levels.deck import Deck

_SEAT = np.zeros(1, np.int64)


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
        self._action = np.zeros(1, np.int64)
        self._seeded = self._running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._seeded:
            self._host.batch.tables.streams[0] = stream_of(
                int(self.np_random.integers(2**63)) if seed is None else seed
            )
        self._seeded = self._running = True
        return self._play(DEAL), {}

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no game is running; call reset first")
        observation = self._play(whole_number("an action", action, 0, len(self._host.deck.categories) - 1))
        self._running = bool(self._host.batch.tables.winners[0] == RUNNING)
        return (
            observation,
            0.0 if self._running else float(self._host.batch.rewards(0)[0]),
            not self._running,
            False,
            {},
        )

    def render(self) -> Any:
        return self._host.render(0)

    def close(self) -> None:
        self._host.close()

    def _play(self, action: int) -> Observations:
        batch = self._host.batch
        observations = np.empty((1, batch.observation_size), np.float32)
        self._action[0] = action
        batch.play(self._action)
        batch.observe(_SEAT, observations)
        if self.render_mode == "human":
            self.render()
        return observations[0]  # type: ignore[no-any-return]
