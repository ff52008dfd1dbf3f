"""One game of Mario, stepped from Python."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.envs.mario.batch import Batch, start_games, too_many_sprites
from playbench.envs.mario.codes import SCREEN, Button, EventKind
from playbench.envs.mario.observation import SIZE, checked_grid, observe_game, read_tiles
from playbench.envs.mario.result import Result, result_of
from playbench.envs.mario.state import EVENT, HEADER, HEADER_WORDS, SPRITE, SPRITE_WORDS, Records, Words
from playbench.envs.mario.tick import step_games
from playbench.errors import InputError, whole_number
from playbench.levels.level import Level

ALL_BUTTONS = sum(Button)


class Event(NamedTuple):
    """Something that happened in a step, such as a jump or a kill."""

    kind: EventKind
    parameter: int
    tick: int
    x: float  # the player's, at that instant


def _field(*path: str) -> Any:
    """A read-only attribute that is a field of the header, read straight from the state's bytes."""
    dtype, offset = HEADER, 0
    for name in path:
        dtype, inner = dtype.fields[name][:2]  # type: ignore[index]
        offset += inner
    unpack = struct.Struct(dtype.char).unpack_from
    return property(lambda game: unpack(game._states, offset)[0])


class Game:
    """A game that plays exactly as the Mario AI Framework's does. It has no chance in it.

    >>> game = Game(Level.parse("M--F\\nXXXX"))
    >>> while game.status == 0:
    ...     game.step(Button.RIGHT | Button.SPEED)
    >>> game.result().won
    True

    Args:
        mode: The player starts small (0), large (1) or with fire (2).
        timer: Seconds, of which a tick takes 0.03; 0 is no limit. The default is 30, and more from 200 columns on.
        camera_width: In pixels. It decides when enemies appear.
    """

    __slots__ = ("_cells", "_states", "level")

    x: float = _field("player", "x")
    y: float = _field("player", "y")
    xa: float = _field("xa")
    ya: float = _field("player", "ya")
    facing: int = _field("player", "facing")
    grounded: bool = _field("player", "grounded")
    may_jump: bool = _field("may_jump")
    ducking: bool = _field("ducking")
    invulnerable: int = _field("invulnerable")
    paused: int = _field("pause")
    mode: int = _field("mode")
    coins: int = _field("coins")
    status: int = _field("status")
    tick: int = _field("tick")
    time_left_ms: int = _field("time_left_ms")
    camera_x: float = _field("camera_x")
    camera_y: float = _field("camera_y")
    camera_width: int = _field("camera_width")
    exit_column: int = _field("exit_column")
    _start_column: int = _field("start_column")
    _start_row: int = _field("start_row")
    _change_words: int = _field("change_words")
    _sprite_room: int = _field("sprite_room")
    _sprite_count: int = _field("sprite_count")
    _event_count: int = _field("event_count")

    def __init__(self, level: Level, mode: int = 0, timer: float | None = None, camera_width: int = SCREEN) -> None:
        self.level = checked_level(level)
        self._states, self._cells = start_games(level.symbols[np.newaxis], mode, timer, camera_width, events=True)

    def step(self, action: int) -> None:
        """Hold buttons for one step: the sum of 1 left, 2 right, 4 down, 8 speed and 16 jump."""
        if type(action) is not int or not 0 <= action <= ALL_BUTTONS:
            action = whole_number("an action", action, 0, ALL_BUTTONS)
        if step_games(self._states, self._cells, action):
            raise too_many_sprites()

    def copy(self) -> Game:
        """An exact copy, with the tallies so far and the latest step's events."""
        twin = object.__new__(type(self))
        twin.level, twin._cells, twin._states = self.level, self._cells, self._states.copy()
        return twin

    __copy__ = copy

    def result(self) -> Result:
        """The figures of the game so far."""
        return result_of(Batch(self._states, self._cells).headers)

    @property
    def start(self) -> tuple[int, int]:
        """The column and row in which the player began."""
        return self._start_column, self._start_row

    def sprites(self) -> list[tuple[int, float, float]]:
        """(type, x, y) of every sprite but the player, youngest first."""
        return self.bodies()[["kind", "x", "y"]].tolist()  # type: ignore[no-any-return]

    def bodies(self) -> Records:
        """The same sprites as an array with the fields kind, x, y, facing and winged, among others."""
        first = HEADER_WORDS + self._change_words
        return self._states[0, first : first + self._sprite_count * SPRITE_WORDS].view(SPRITE)[::-1].copy()

    def events(self) -> list[Event]:
        """What happened in the latest step, in order."""
        if not self._event_count:
            return []
        first = HEADER_WORDS + self._change_words + self._sprite_room * SPRITE_WORDS
        events = self._states[0, first : first + self._event_count].view(EVENT).tolist()
        return [Event(EventKind(kind), parameter, self.tick, x) for x, kind, parameter in events]

    def observe(self, grid: str = "merged", detail: int = 1, view: str = "player") -> NDArray[np.uint8]:
        """One of the framework's 16 x 16 grids, indexed [column, row].

        Args:
            grid: "scene" for tiles, "sprites", or "merged" for both.
            detail: From 0, the finest, to 2.
            view: Centred on the "player" or on the "screen".
        """
        out = np.empty((SIZE, SIZE), np.uint8)
        observe_game(self._states[0], self._cells[0], *checked_grid(grid, detail, view), out)
        return out

    def tiles(self, first: int = 0, last: int | None = None) -> NDArray[np.uint8]:
        """The codes of the tiles as they are now, indexed [row, column], for the columns from `first` to `last` - 1."""
        columns = range(self.level.width)[first:last]
        out = np.empty((self.level.height, len(columns)), np.uint8)
        read_tiles(self._states[0], self._cells[0], columns.start, out)
        return out

    def marks(self) -> NDArray[np.uint8]:
        """The type of enemy that spawns in each cell, or 0, indexed [row, column]."""
        return np.array(self._cells[0]["mark"].reshape(self.level.width, self.level.height).T, order="C")


def resume(game: Game, live: Words) -> Game:
    """Make a game go on from the live words of a batch's game on the same level. It has no events yet."""
    game._states[0, : len(live)] = live
    Batch(game._states, game._cells).headers["event_count"] = 0
    return game


def checked_level(level: object) -> Level:
    if not isinstance(level, Level):
        raise InputError(f"expected a Level, not a {type(level).__name__}; use Level.load(path) or Level.parse(text)")
    return level
