"""The agent "ppo": a small network, trained by tools/train_ppo.py, that plays whole games in a kernel."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.features import ACTIONS, DETAIL, FEATURES, FRAME_SKIP, GRID, Floats, extract
from playbench.chance import STRIDE, below
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.interface import ACTION_SETS
from playbench.envs.mario.observation import GRIDS, SIZE, Bytes, observe
from playbench.envs.mario.senses import PLAYER_STATE, sense_player
from playbench.envs.mario.state import Records, Words, World, f32, open_world
from playbench.envs.mario.tick import is_running, step
from playbench.errors import InputError
from playbench.files import PathLike, writing
from playbench.kernels import Bare, kernel, record, subkernel, widen

Mind = Any

FORMAT, VERSION = "playbench-ppo", 1  # the version changes with the features
WEIGHTS = Path(__file__).with_name("ppo.npz")
HIDDEN = (192, 64)
BUTTONS = np.array(ACTION_SETS[ACTIONS], np.uint8)
PATIENCE = 40  # steps without getting further, after which chance has a say

MIND = record(steps="i8", furthest_step="i8", chance="u8", furthest_x="f4", action="u1")

_GRID = GRIDS.index(GRID)
_WORK_A_CALL, _WORK_OF_NETWORK = 5_000_000, 50  # bodies moved, so that Ctrl-C is heard
# Quantiles of Gumbel's distribution: the best score with this noise added is a draw from the policy. They are
# rounded, since the last bit of a logarithm differs between machines.
_NOISE = (np.round(-64 * np.log(-np.log((np.arange(256) + 0.5) / 256))) / 64).astype(np.float32)
_HEAT_A_STEP, _MAX_HEAT = f32(1 / PATIENCE), f32(3)


class Network(NamedTuple):
    """Three layers with ReLU between them. Each has a row of weights for each input, and then one of biases."""

    first: Floats
    second: Floats
    scores: Floats

    def save(self, path: PathLike, origin: Mapping[str, Any], overwrite: bool = False) -> None:
        """Write the weights in half precision, with how they were made."""
        header = json.dumps({"format": FORMAT, "version": VERSION, "origin": origin})
        arrays: dict[str, Any] = {name: layer.astype(np.float16) for name, layer in self._asdict().items()}
        with writing(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, header=np.frombuffer(header.encode(), np.uint8), **arrays)


@functools.cache
def shipped() -> Network:
    with np.load(WEIGHTS, allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        if (header["format"], header["version"]) != (FORMAT, VERSION):
            raise InputError(f"{WEIGHTS} was not made for this version of playbench; install playbench again")
        return Network(*(arrays[name].astype(np.float32, order="C") for name in Network._fields))


def play_learned(batch: Batch, actions: NDArray[np.uint8], max_steps: int, network: Network | None = None) -> Records:
    """Play each game, by default with the shipped network. Writes `actions`, and returns each game's `steps`."""
    layers = tuple(network or shipped())
    minds = np.zeros(len(actions), MIND)
    grid = np.empty((SIZE, SIZE), np.uint8)
    signals = tuple(np.empty(size, np.float32) for size in (len(PLAYER_STATE), FEATURES, *HIDDEN, len(BUTTONS)))
    played = 0
    while played < len(minds):
        played = _play_games(*batch, actions, minds, played, max_steps, layers, grid, grid.ravel(), signals)
    return minds


@kernel
def _play_games(
    states: Words,
    cells: Records,
    actions: NDArray[np.uint8],
    minds: Records,
    first: int,
    max_steps: int,
    layers: Bare,
    grid: Bytes,
    flat_grid: Bytes,
    signals: Bare,
) -> int:
    """Play the games from `first` on for a while, and return how many are then finished."""
    work = 0
    for index in range(first, len(states)):
        world, mind = open_world(states[index], cells[index]), minds[index]
        while is_running(world.game) and mind.steps < max_steps:
            work += _WORK_OF_NETWORK + world.game.sprite_count
            if work > _WORK_A_CALL:
                return index
            if mind.steps % FRAME_SKIP == 0:
                observe(world, states[index, :0], _GRID, DETAIL, False, grid)
                _choose(world, mind, layers, flat_grid, signals)
            actions[index, mind.steps] = mind.action
            mind.steps += 1
            step(world, widen(mind.action))
    return len(states)


@subkernel
def _choose(world: World, mind: Mind, layers: Bare, grid: Bytes, signals: Bare) -> None:
    sense_player(world.game, 0, signals[0])
    extract(grid, signals[0], signals[1])
    for depth in range(len(layers)):
        _apply(layers[depth], signals[depth + 1], signals[depth + 2])
    scores = signals[-1]

    if world.game.player.x > mind.furthest_x:
        mind.furthest_x, mind.furthest_step = world.game.player.x, mind.steps
    # With no memory, the best action alone could go round in a circle for ever.
    if mind.steps - mind.furthest_step > PATIENCE:
        heat = min(f32(mind.steps - mind.furthest_step) * _HEAT_A_STEP, _MAX_HEAT)
        for action in range(len(scores)):
            mind.chance += STRIDE
            scores[action] += heat * _NOISE[below(mind.chance, len(_NOISE))]
    best = 0
    for action in range(len(scores)):
        if scores[action] > scores[best]:
            best = action
    mind.action = BUTTONS[best]


@subkernel
def _apply(layer: Floats, inputs: Floats, out: Floats) -> None:
    """Passing over inputs that are not positive is the ReLU, and spares most of the work. Sums keep their order."""
    for unit in range(len(out)):
        out[unit] = layer[len(inputs), unit]
    for index in range(len(inputs)):
        value = inputs[index]
        if value > 0:
            for unit in range(len(out)):
                out[unit] += value * layer[index, unit]
