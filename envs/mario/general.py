"""Mario through the general interface."""

import numpy as np
from numpy.typing import NDArray

from playbench.envs.general.compiled import blank_view, one_for_each
from playbench.envs.general.simulator import Floats, Numbers, Seeds, Simulator, States, View, objects
from playbench.envs.general.simulator import Status as Ending
from playbench.envs.mario.batch import Batch, start_games, too_many_sprites
from playbench.envs.mario.codes import CELL, SCREEN, Button, Status
from playbench.envs.mario.game import checked_level
from playbench.envs.mario.state import (
    HEADER,
    HEADER_WORDS,
    MAX_SPRITES,
    SPRITE_WORDS,
    Records,
    Words,
    copy_words,
    live_words,
    open_world,
)
from playbench.envs.mario.tick import is_running, step
from playbench.errors import InputError
from playbench.kernels import kernel
from playbench.levels.level import Level

_WAYS = {
    "right": Button.RIGHT,
    "run right": Button.RIGHT | Button.SPEED,
    "left": Button.LEFT,
    "run left": Button.LEFT | Button.SPEED,
}
_ACTIONS = {
    **_WAYS,
    **{f"{name} and jump": way | Button.JUMP for name, way in _WAYS.items()},
    "stand": 0,
    "jump": Button.JUMP,
    "duck": Button.DOWN,
}
BUTTONS = np.array(list(_ACTIONS.values()), np.uint8)  # of each action
_SPRITES = 4
# A level may reserve room for thousands, which a search would copy at every step. A copy that outgrows this is over.
_SPRITES_OF_A_COPY = 256
_PLAYER = objects("player", 1, x="number", y="number", xa="number", ya="number", mode="number", coins="number")
_PLAYER += objects("player", 1, may_jump="flag")
_AT = len(_PLAYER)
_ENDINGS = np.zeros(len(Status), np.uint8)
_ENDINGS[[Status.WIN, Status.LOSE, Status.TIMEOUT]] = Ending.WON, Ending.DEAD, Ending.OVER


class Mario(Simulator):
    """The score is the player's column, or after a win the exit's. The oldest four sprites are shown, and no tiles."""

    name, budget, actions = "mario", 5000, tuple(_ACTIONS)
    data = (
        *_PLAYER,
        *objects("sprite", _SPRITES, kind="label", x="number", y="number"),
        *objects("game", 1, tick="number"),
    )

    def __init__(self, level: Level, mode: int = 0, timer: float | None = None, camera_width: int = SCREEN) -> None:
        self._begin(start_games(checked_level(level).symbols[np.newaxis], mode, timer, camera_width))
        if not self._first[0, :HEADER_WORDS].view(HEADER)["time_left_ms"][0]:
            raise InputError("a general game must come to an end, so its timer cannot be 0")

    @classmethod
    def of_batch(cls, batch: Batch) -> "Mario":
        """From where the first of these games stands."""
        made = object.__new__(cls)
        made._begin(batch)
        return made

    def _begin(self, batch: Batch) -> None:
        self._first, self._cells = batch.states[:1].copy(), batch.cells[0]
        header = batch.headers[0]
        self._room = min(int(header["sprite_room"]), _SPRITES_OF_A_COPY)
        self._words = HEADER_WORDS + int(header["change_words"]) + self._room * SPRITE_WORDS

    def start(self, seeds: Seeds) -> States:
        return self._first.repeat(len(seeds), axis=0)

    def copy(self, states: States, rows: Numbers, seeds: Seeds) -> States:
        copies = np.empty((len(rows), self._words), np.uint64)
        if not _copy(states, rows, self._room, copies):
            raise InputError(f"there are only {len(states)} games to copy from")
        return copies

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.zeros(one_for_each(states, actions), np.int64)
        if _step(states, self._cells, actions, hold, played):
            raise too_many_sprites()
        return played

    def view(self, states: States) -> View:
        view = blank_view(self, len(states))
        view.legal.fill(True)
        _view(states, self._cells, view.data, view.scores, view.status)
        return view


@kernel
def _copy(states: Words, rows: Numbers, room: int, copies: Words) -> bool:
    for index in range(len(rows)):
        if not 0 <= rows[index] < len(states):
            return False
        source = states[rows[index]]
        words = min(live_words(source[:HEADER_WORDS].view(HEADER)[0]), copies.shape[1])
        copy_words(source, 0, copies[index], 0, words)
        game = copies[index][:HEADER_WORDS].view(HEADER)[0]
        game.sprite_room = room
        game.overflowed |= game.sprite_count > room
    return True


@kernel
def _step(states: Words, cells: Records, actions: Numbers, hold: int, played: Numbers) -> bool:
    for index in range(len(states)):
        world = open_world(states[index], cells)
        while played[index] < hold and is_running(world.game) and 0 <= actions[index] < len(BUTTONS):
            step(world, np.int64(BUTTONS[actions[index]]))  # type: ignore[arg-type]
            played[index] += 1
        if world.game.overflowed and world.game.sprite_room == MAX_SPRITES:
            return True
    return False


@kernel
def _view(states: Words, cells: Records, data: Floats, scores: Floats, status: NDArray[np.uint8]) -> None:
    for index in range(len(states)):
        world, row = open_world(states[index], cells), data[index]
        game = world.game
        row[0], row[1], row[2], row[3] = game.player.x, game.player.y, game.xa, game.player.ya
        row[4], row[5], row[6] = game.mode, game.coins, game.may_jump
        for number in range(_SPRITES):
            at = _AT + 3 * number
            if number < game.sprite_count:
                sprite = world.sprites[number]
                row[at], row[at + 1], row[at + 2] = sprite.kind, sprite.x, sprite.y
            else:
                row[at] = row[at + 1] = row[at + 2] = np.nan
        row[_AT + 3 * _SPRITES] = game.tick
        scores[index] = game.exit_column if game.status == Status.WIN else game.player.x / CELL
        status[index] = _ENDINGS[Status.TIMEOUT.value if game.overflowed else game.status]
