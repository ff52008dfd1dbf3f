"""The kernels of the environments: starting an episode, holding an action, and what comes of it.

A game is a row of words: its episode's record, and then its state. Its level lies on a shelf in the stock.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, below
from playbench.envs.mario.codes import CELL, Status
from playbench.envs.mario.observation import observe
from playbench.envs.mario.pixels import Atlas, paint
from playbench.envs.mario.senses import completion, sense_player, time_share
from playbench.envs.mario.shelf import ENTRY, ENTRY_WORDS
from playbench.envs.mario.state import (
    HEADER,
    HEADER_WORDS,
    LEVEL_CELL,
    Words,
    World,
    copy_words,
    live_words,
    open_world,
)
from playbench.envs.mario.tick import step
from playbench.kernels import Bare, expanded, inlined, kernel, record, subkernel
from playbench.sharing import share

Episode = Any
Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int64]

COLUMN_REWARD, TICK_REWARD, ENDING_REWARD = 0.1, -0.001, 1.0
RESTART, WAIT = -1, -2  # commands beside the actions
ANY_LEVEL = -1
OVERFLOW = -1

EPISODE = record(
    # What came of the latest command. The single environment unpacks these in one go.
    reward="f8",
    progress_reward="f8",
    time_reward="f8",
    ending_reward="f8",
    completion="f8",
    status="i8",
    label="i8",
    won="?",
    terminated="?",
    truncated="?",
    # The interface
    grid="i1",  # negative for pixels
    detail="u1",
    screen_view="?",
    frame_skip="u1",
    step_limit="i8",
    steps="i8",
    # Where the next level comes from
    stream="u8",
    shelf="i8",  # its place in the stock
    shelf_size="i8",
    choice="i8",  # an index into it, or ANY_LEVEL
    entry=ENTRY,  # of the present level
)
EPISODE_WORDS = EPISODE.itemsize // 8
OUTCOME_FORMAT = "5d2q3?"


@kernel
def play_one(rows: Words, stock: Words, buttons: int, grid: Bytes, player: NDArray[np.float32]) -> bool:
    """Hold buttons or obey a command in the first game, and say whether it has run out of room for sprites."""
    return _play(rows[0], stock, buttons, grid, player)


@kernel
def play_many(
    rows: Words,
    stock: Words,
    buttons: Numbers,
    games: Numbers,
    commands: Numbers,
    first: int,
    end: int,
    grids: Bytes,
    players: NDArray[np.float32],
    reals: NDArray[np.float64],
    integers: Numbers,
    flags: NDArray[np.bool_],
) -> int:
    """Give `games[first:end]` their commands. Returns how many of them are then over, or OVERFLOW.

    An action restarts a game that is over. The last three arrays get the first fields of EPISODE, one in each row.
    """
    over = 0
    for at in share(first, end):
        row, command = rows[games[at]], commands[at]
        episode = _episode(row)
        if command >= 0:
            command = RESTART if episode.terminated or episode.truncated else buttons[command]
        if _play(row, stock, command, grids[at], players[at]):
            return OVERFLOW
        reals[0, at], reals[1, at], reals[2, at] = episode.reward, episode.progress_reward, episode.time_reward
        reals[3, at], reals[4, at] = episode.ending_reward, episode.completion
        integers[0, at], integers[1, at] = episode.status, episode.label
        flags[0, at], flags[1, at], flags[2, at] = episode.won, episode.terminated, episode.truncated
        over += episode.terminated or episode.truncated
    return over


@kernel
def paint_many(rows: Words, stock: Words, games: Numbers, first: int, end: int, atlas: Bare, frames: Bytes) -> None:
    for at in share(first, end):
        row = rows[games[at]]
        world = _world(row, stock)
        paint(world, Atlas(*atlas), time_share(world.game, _episode(row).entry.timer_ms), frames[at])


@expanded
def _episode(row: Words) -> Episode:
    return row[:EPISODE_WORDS].view(EPISODE)[0]


@expanded
def _world(row: Words, stock: Words) -> World:
    episode = _episode(row)
    cells = stock[episode.shelf + episode.entry.cells : episode.shelf + episode.entry.chart].view(LEVEL_CELL)
    return open_world(row[EPISODE_WORDS : EPISODE_WORDS + episode.entry.state_words], cells)


@inlined
def _play(row: Words, stock: Words, command: int, grid: Bytes, player: NDArray[np.float32]) -> bool:
    episode = _episode(row)
    if command == RESTART:
        _restart(episode, row, stock)
    world = _world(row, stock)
    game = world.game
    if command != WAIT:
        _hold(episode, world, command)
    if episode.grid >= 0:
        chart = stock[episode.shelf + episode.entry.chart : episode.shelf + episode.entry.end]
        observe(world, chart, episode.grid, episode.detail, episode.screen_view, grid)
        sense_player(game, episode.entry.timer_ms, player)
    return bool(game.overflowed)


@subkernel
def _restart(episode: Episode, row: Words, stock: Words) -> None:
    episode.stream += STRIDE
    index = below(episode.stream, episode.shelf_size) if episode.choice == ANY_LEVEL else episode.choice
    at = episode.shelf + index * ENTRY_WORDS
    episode.entry = stock[at : at + ENTRY_WORDS].view(ENTRY)[0]
    episode.label, episode.steps = episode.entry.label, 0
    at = episode.shelf + episode.entry.start
    copy_words(stock, at, row, EPISODE_WORDS, live_words(stock[at : at + HEADER_WORDS].view(HEADER)[0]))


@inlined
def _hold(episode: Episode, world: World, buttons: int) -> None:
    """Play one step of the environment, or none after a restart, and note what came of it."""
    game, playing = world.game, buttons != RESTART
    x, tick = np.float64(game.player.x), game.tick
    for _ in range(episode.frame_skip if playing else 0):
        step(world, buttons)
    episode.steps += playing
    # A game that is over in its opening tick is reported a step later, as a reset cannot end an episode.
    episode.terminated = playing and game.status != Status.RUNNING
    episode.truncated = episode.steps >= episode.step_limit
    episode.status, episode.won, episode.completion = game.status, game.status == Status.WIN, completion(game)
    episode.progress_reward = (game.player.x - x) * (COLUMN_REWARD / CELL)
    episode.time_reward = (game.tick - tick) * TICK_REWARD + 0.0
    episode.ending_reward = (ENDING_REWARD if episode.won else -ENDING_REWARD) if episode.terminated else 0.0
    episode.reward = episode.progress_reward + episode.time_reward + episode.ending_reward
