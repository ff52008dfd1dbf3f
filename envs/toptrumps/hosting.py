"""What the PettingZoo and Gymnasium environments share: their settings, spaces, rewards and rendering."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from playbench.devices import CPU, Device
from playbench.envs.rendering import RENDER_MODES, Renderer
from playbench.envs.toptrumps.batch import Batch, prepare
from playbench.envs.toptrumps.game import Game
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import seats_of
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.levels.deck import Deck

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 1}


class Host:
    """Games of one deck. The caller has seat 0, or with no opponents, every seat."""

    def __init__(
        self,
        deck: Deck | PathLike | None,
        rules: Rules | None,
        opponents: str | Sequence[str] | None,
        render_mode: str | None,
        count: int = 1,
        device: Device = CPU,
    ) -> None:
        self._renderer = Renderer(render_mode, "TopTrumps", METADATA["render_fps"])
        if callable(opponents) or (isinstance(opponents, Sequence) and any(map(callable, opponents))):
            raise InputError("opponents are built-in agents by name; for your own policy, use PettingZoo or play_deck")
        listed = opponents is not None and not isinstance(opponents, str)
        self.deck = deck if isinstance(deck, Deck) else Deck.example() if deck is None else Deck.load(deck)
        self.rules = rules or Rules(players=1 + len(opponents) if opponents and listed else 2)
        pack, setup = prepare(self.deck, self.rules)
        others: list[Any] = list(opponents or ()) if listed else [opponents] * (setup.players - 1)
        if len(others) != setup.players - 1 or (listed and None in others):
            raise InputError(f"the rules call for {setup.players - 1} opponents by name, not {opponents!r}")
        self.batch = Batch(pack, setup, seats_of([None, *others]), count, device)

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self.batch.observation_size,), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self.deck.categories))

    def game(self, index: int = 0) -> Game:
        return Game.of_batch(self.deck, self.rules, self.batch.part(slice(index, index + 1)))

    def render(self, seat: int, index: int = 0) -> Any:
        """A game as a seat sees it."""

        def describe() -> str:
            from playbench.envs.toptrumps.text import describe_table

            return describe_table(self.game(index), seat)

        def draw() -> Any:
            from playbench.envs.toptrumps.drawing import draw_table

            return draw_table(self.game(index), seat)

        return self._renderer.render(describe, draw)

    def close(self) -> None:
        self._renderer.close()
