"""Episodes of Mario on any mix of levels. The environments and the evaluation of policies are thin layers over this."""

import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.batch import check_settings, too_many_sprites
from playbench.envs.mario.codes import SCREEN
from playbench.envs.mario.episodes import (
    ANY_LEVEL,
    EPISODE,
    EPISODE_WORDS,
    OVERFLOW,
    Bytes,
    Numbers,
    paint_many,
    play_many,
)
from playbench.envs.mario.game import Game, resume
from playbench.envs.mario.interface import Interface
from playbench.envs.mario.observation import SIZE, checked_grid
from playbench.envs.mario.pixels import PIXELS
from playbench.envs.mario.senses import PLAYER_STATE
from playbench.envs.mario.shelf import Shelf, shelve
from playbench.envs.mario.state import HEADER, HEADER_WORDS, MAX_SPRITES, SPRITE_WORDS
from playbench.envs.mario.stock import Stock
from playbench.errors import whole_number
from playbench.kernels import Bare
from playbench.levels.generated import GeneratedLevels
from playbench.levels.generator import Generator
from playbench.levels.level import Level
from playbench.levels.sources import Levels, load_levels
from playbench.parallel import cores, spread

Source = list[Level] | GeneratedLevels
AnyLevels = Levels | Generator | GeneratedLevels | None
Observations = dict[str, NDArray[Any]] | Bytes

_NO_LIMIT = 2**62
# The work for which a thread is worth waking, in steps of a game; painting a frame takes about as long as 25.
_STEPS_A_THREAD, _STEPS_A_FRAME = 1500, 25


def source_of(level: AnyLevels) -> Source:
    """What `level=` stands for."""
    if isinstance(level, str | os.PathLike) and Path(level).suffix.lower() in (".npz", ".pth"):
        level = Generator.load(level)
    if isinstance(level, Generator):
        return GeneratedLevels(level)
    return level if isinstance(level, GeneratedLevels) else load_levels(level)


class Outcome(NamedTuple):
    """What came of a command to each of some games. The arrays are new ones, on the arena's device."""

    observations: Observations
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    info: dict[str, NDArray[Any]]
    any_over: bool  # a GPU is not waited for, so there it is always true


class Arena:
    """`count` games. Each needs a source of levels from `assign`, and then the command RESTART.

    Args:
        mode, timer, camera_width: As for Game.
        step_limit: The steps after which an episode is truncated.
    """

    def __init__(
        self,
        count: int,
        interface: Interface,
        mode: int = 0,
        timer: float | None = None,
        camera_width: int = SCREEN,
        step_limit: int | None = None,
        device: Device = CPU,
    ) -> None:
        check_settings(mode, timer, camera_width)
        self.interface, self.rules, self.device = interface, (mode, timer, camera_width), device
        self.rows = device.zeros((count, EPISODE_WORDS + HEADER_WORDS), np.uint64)
        self.stock = Stock(count, device)
        self.everyone = np.arange(count)
        self._everyone = device.put(self.everyone)
        self.generating = False  # whether any game's source is a generator
        self._buttons = device.put(np.array(interface.buttons))
        self._sources = np.empty(count, object)
        episodes = self.episodes
        episodes["frame_skip"], episodes["grid"] = interface.frame_skip, -1
        episodes["step_limit"] = (
            whole_number("max_episode_steps", step_limit, 1, _NO_LIMIT) if step_limit not in (None, -1) else _NO_LIMIT
        )
        self._shown = None
        if not interface.pixels:
            grid, detail, episodes["screen_view"] = checked_grid(
                interface.observation, interface.detail, interface.view
            )
            self._shown = episodes["grid"], episodes["detail"] = grid, detail

    @property
    def episodes(self) -> Array:
        """A view. Its field "stream" is the chance by which a game draws its levels."""
        return self.rows[:, :EPISODE_WORDS].view(EPISODE)[:, 0]

    @property
    def headers(self) -> Array:
        """A view of the games' headers."""
        return self.rows[:, EPISODE_WORDS : EPISODE_WORDS + HEADER_WORDS].view(HEADER)[:, 0]

    def set(self, field: str, games: Numbers, values: int | NDArray[Any]) -> None:
        """Change a field of these games' episodes."""
        self.episodes[field][self.device.put(games)] = self.device.put(values)

    def assign(self, games: Numbers, source: Source, choices: int | Numbers = ANY_LEVEL) -> None:
        """Say where these games get their levels, and of a list perhaps which. Their next command must be RESTART."""
        if isinstance(source, list):
            self.stock.add(games, self._shelve([level.symbols for level in source], np.arange(len(source))))
            self._choose(games, len(source), choices)
        holder = np.empty(1, object)
        holder[0] = source
        self._sources[games] = holder
        self.generating = any(isinstance(source, GeneratedLevels) for source in self._sources)

    def generate(self, games: Numbers) -> None:
        """Make the next level of those among these games whose source is a generator. They must restart next."""
        by_source: dict[GeneratedLevels, list[int]] = {}
        for game, source in zip(games.tolist(), self._sources[games], strict=True):
            if isinstance(source, GeneratedLevels):
                by_source.setdefault(source, []).append(game)
        for source, users in by_source.items():
            games = np.array(users)
            numbers = source.numbers(self.device.get(self.episodes["stream"][self.device.put(games)]) + STRIDE)
            self.stock.deal(games, self._shelve(source.symbols(numbers, self.device), numbers))
            self._choose(games, 1, 0)

    def play(self, games: Numbers, commands: Array) -> Outcome:
        """Give each of `games` an action, RESTART or WAIT. Both are contiguous arrays of int64, and are not checked.

        An action restarts a game whose episode is over. Before any restart on generated levels, call `generate`.
        """
        count, pixels, device, empty = len(games), self.interface.pixels, self.device, self.device.empty
        games, commands = self._everyone if games is self.everyone else device.put(games), device.put(commands)
        grids = empty((count, 0 if pixels else SIZE, SIZE), np.uint8)
        players = empty((count, len(PLAYER_STATE)), np.float32)
        reals, integers, flags = empty((5, count)), empty((2, count), np.int64), empty((3, count), bool)
        frames = empty((count if pixels else 0, PIXELS, PIXELS), np.uint8)
        rows, stock, outputs = self.rows, self.stock.words, (grids, players, reals, integers, flags)

        def play_part(first: int) -> Array:
            end = min(first + size, count)
            over = device.run(play_many, count, rows, stock, self._buttons, games, commands, first, end, *outputs)
            if pixels:
                device.run(paint_many, count, rows, stock, games, first, end, self.atlas, frames)
            return over

        threads = count * (self.interface.frame_skip + _STEPS_A_FRAME * pixels) // _STEPS_A_THREAD
        size = -(-count // min(threads, cores())) if threads > 1 and not device.is_gpu else count
        overs = [play_part(0)] if size == count else spread(play_part, range(0, count, size))
        if device.is_gpu:
            # Only a game with all the room that there is can run out of it.
            overs = [int(overs[0].min()) if rows.shape[1] > MAX_SPRITES * SPRITE_WORDS else 0, 1]
        if OVERFLOW in overs:
            raise too_many_sprites()
        info = {
            "progress_reward": reals[1],
            "time_reward": reals[2],
            "ending_reward": reals[3],
            "completion": reals[4],
            "status": integers[0],
            "level": integers[1],
            "won": flags[0],
        }
        observations: Observations = frames[..., None] if pixels else {"grid": grids, "player": players}
        return Outcome(observations, reals[0], flags[1], flags[2], info, any(overs))

    @functools.cached_property
    def atlas(self) -> Bare:
        from playbench.envs.mario.drawing.atlas import atlas

        return self.device.put(tuple(atlas(self.rules[2])))  # type: ignore[no-any-return]

    def level(self, game: int) -> Level:
        """The level that a game is on."""
        source, label = self._sources[game], int(self.episodes["label"][game])
        return _generated(source, label) if isinstance(source, GeneratedLevels) else source[label]

    def game(self, game: int) -> Game:
        """A copy of a game as it is now."""
        words = int(self.episodes["entry"]["state_words"][game])
        live = self.device.get(self.rows[game, EPISODE_WORDS : EPISODE_WORDS + words])
        return resume(Game(self.level(game), *self.rules), live)

    def _shelve(self, levels: list[Bytes] | Array, labels: NDArray[Any]) -> Shelf:
        shelf = shelve(levels, labels, self.rules, self._shown, self.device)
        if (width := EPISODE_WORDS + shelf.state_words) > self.rows.shape[1]:
            wider = self.device.zeros((len(self.rows), width), np.uint64)
            wider[:, : self.rows.shape[1]] = self.rows
            self.rows = wider
        return shelf

    def _choose(self, games: Numbers, shelf_size: int, choices: int | Numbers) -> None:
        self.episodes["shelf"] = self.device.put(self.stock.places)
        self.set("shelf_size", games, shelf_size)
        self.set("choice", games, choices)


_generated = functools.lru_cache(maxsize=256)(GeneratedLevels.level)
