"""Levels of one size that are measured together. Each agent plays them at most once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.challenge import tightest_windows
from playbench.agents.evaluation import play_episodes
from playbench.agents.playing import ON_ANY_DEVICE, play, play_often
from playbench.agents.policies.policy import Policy
from playbench.agents.solving import solve
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.codes import SCREEN, TICK_MS, Status
from playbench.envs.mario.state import Records, Words
from playbench.levels.grid import RUNWAY, SEGMENT_WIDTH, from_level, nearest_grids, playable, without_runways
from playbench.levels.level import Level
from playbench.optim.arrays import Floats
from playbench.parallel import unlocked_cached_property
from playbench.suites.census import count_grids, count_levels

# The rules of the GBEA's suites, whose engine is older than the framework's.
SUITE_CAMERA_WIDTH = 320  # pixels
SUITE_TICKS_A_SEGMENT = 300
_NOISY_STARTS = 5  # rows and columns, from the top left


def suite_timer(segments: int) -> float:
    """In seconds. The step in which the clock runs out is no tick."""
    return (SUITE_TICKS_A_SEGMENT * segments + 1) * TICK_MS / 1000


class Repeated(NamedTuple):
    """An agent that plays each level so many times."""

    agent: str | Policy
    episodes: int


Player = str | Repeated


class Sample:
    """All is worked out when a measure first asks for it.

    Args:
        symbols: (n, height, width) playable levels, or None for those that are built from `decoded`.
        decoded: The grids that they were built from.
        noise: A random number for each, which moves the start of its games under the suites' rules.
        device: Of the first two. A GPU takes only generated levels, and only agents that play there.
    """

    def __init__(
        self, symbols: Array | None, decoded: Array | None = None, noise: Words | None = None, device: Device = CPU
    ) -> None:
        self._symbols, self.decoded, self.noise, self.device = symbols, decoded, noise, device
        self._games: dict[tuple[Player, bool], Records] = {}

    @unlocked_cached_property
    def symbols(self) -> Array:
        return playable(self.decoded, self.device) if self._symbols is None else self._symbols

    @unlocked_cached_property
    def grids(self) -> Array:
        """(n, 14, columns) tile numbers."""
        if self.decoded is not None:
            return self.decoded
        if self.device.is_gpu:
            return nearest_grids(self.symbols[:, :, RUNWAY:-RUNWAY], self.device)
        return np.array([from_level(level) for level in self.symbols])

    @unlocked_cached_property
    def grid_counts(self) -> Records:
        return count_grids(self.grids, self.device)

    @unlocked_cached_property
    def level_counts(self) -> Records:
        return count_levels(self.symbols, self.device)

    @unlocked_cached_property
    def solved(self) -> Floats:
        """1 where `solve` finds a way."""
        won = self.games("astar")["status"] == Status.WIN
        won[~won] = [bool(solve(Level(symbols))) for symbols in self.symbols[~won]]
        return np.asarray(won, float)

    @unlocked_cached_property
    def windows(self) -> Floats:
        """The ticks of the tightest jump."""
        return np.array([window.ticks for window in tightest_windows(self.symbols)], float)

    @property
    def segments(self) -> int:
        grid = without_runways(self.device.get(self.symbols[0])) if self.decoded is None else self.decoded
        return -(-int(grid.shape[-1]) // SEGMENT_WIDTH)

    def games(self, agent: Player, *, suite_rules: bool = False) -> Records:
        """The headers of the agent's games at their end: one for each level, or if it is Repeated, a row."""
        if (agent, suite_rules) not in self._games:
            symbols, timer, width = self.symbols, None, SCREEN
            if suite_rules:
                timer, width = suite_timer(self.segments), SUITE_CAMERA_WIDTH
                if self.noise is not None:
                    symbols = _with_moved_starts(self.device.get(symbols), self.noise)
            if agent in ON_ANY_DEVICE:
                ends = play_often(symbols, str(agent), [0], 0, (0, timer, width), self.device)[:, 0]
            elif isinstance(agent, str):
                ends = play(symbols, agent, timer=timer, camera_width=width).headers
            else:
                levels = list(map(Level, self.device.get(symbols)))
                ends = play_episodes(
                    levels, agent.agent, (0, timer, width), agent.episodes, workers=1, device=self.device
                )
            self._games[agent, suite_rules] = ends
        return self._games[agent, suite_rules]


def _with_moved_starts(symbols: NDArray[np.uint8], noise: Words) -> NDArray[np.uint8]:
    moved = symbols.copy()
    moved[moved == ord("M")] = ord("-")
    rows, columns = np.divmod(noise % _NOISY_STARTS**2, _NOISY_STARTS)
    moved[np.arange(len(moved)), rows, columns] = ord("M")
    return moved
