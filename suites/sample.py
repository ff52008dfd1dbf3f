"""Levels of one size that are measured together. Each agent plays them at most once."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from playbench.agents.playing import play, solving_budget
from playbench.envs.mario.codes import TICK_MS, Status
from playbench.envs.mario.state import Records
from playbench.levels.grid import SEGMENT_WIDTH, from_level
from playbench.parallel import unlocked_cached_property

Floats = NDArray[np.float64]

# The rules of the GBEA's suites, whose engine is older than the framework's.
SUITE_CAMERA_WIDTH = 320  # pixels
SUITE_TICKS_A_SEGMENT = 300


@dataclass
class Sample:
    symbols: NDArray[np.uint8]  # (n, height, width) playable levels
    decoded: NDArray[np.uint8] | None = None  # the grids that they were built from
    _games: dict[tuple[str, bool], Records] = field(default_factory=dict)

    @unlocked_cached_property
    def grids(self) -> NDArray[np.uint8]:
        """(n, 14, columns) tile numbers."""
        return np.array([from_level(level) for level in self.symbols]) if self.decoded is None else self.decoded

    @unlocked_cached_property
    def solved(self) -> Floats:
        """1 where `solve` finds a way."""
        won = self.games("astar")["status"] == Status.WIN
        if not won.all():
            again = play(self.symbols[~won], "astar", budget=solving_budget(self.symbols.shape[2]))
            won[~won] = again.headers["status"] == Status.WIN
        return np.asarray(won, float)

    @property
    def segments(self) -> int:
        return -(-int(self.grids.shape[2]) // SEGMENT_WIDTH)

    def games(self, agent: str, *, suite_rules: bool = False) -> Records:
        """The headers of the agent's games at their end."""
        if (agent, suite_rules) not in self._games:
            if suite_rules:
                # The step in which the clock runs out is no tick.
                timer = (SUITE_TICKS_A_SEGMENT * self.segments + 1) * TICK_MS / 1000
                played = play(self.symbols, agent, timer=timer, camera_width=SUITE_CAMERA_WIDTH)
            else:
                played = play(self.symbols, agent)
            self._games[agent, suite_rules] = played.headers
        return self._games[agent, suite_rules]
