"""A stack of transposed convolutions, and the kernels that turn its latent vectors into grids.

Every sum runs in a fixed order, in float32 and without fused multiply-add, so a vector gives the same grid in any batch
and on any machine. The loops that vectorise, or that a GPU's team of threads shares, run across independent sums, never
along one.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.devices import CPU, Array, Device
from playbench.errors import InputError, LimitError
from playbench.kernels import inlined, kernel, subkernel, widen
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH, SYMBOLS, Bytes
from playbench.sharing import lanes, meet, share, worker

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
Plan = Any  # a record of _PLAN

MAX_LAYERS = 12
MAX_LATENT_SIZE = 1024
EPSILON = 1e-5  # added to the variance, as in torch
_MAX_PRODUCTS = 200_000_000  # for one segment; the published networks have 20 million
_MAX_WEIGHT = 65_504  # the largest float16
_PRODUCTS_PER_CALL = 1_000_000_000  # then Python gets a turn, and hears Ctrl-C
_MOST_TEAMS = 4096  # about as many as a large GPU runs at once
_LINE = 64  # floats in one turn of the widest vectorised loop; padding to it spares the scalar remainder
_GROUP = 8  # input channels added in one pass
_PATCHES = 8  # painted side by side
_BLOCK = 4096  # weights that fit in the nearest cache beside the patches
_ACTIVE, _COUNT, _DONE = range(3)  # the rows of `lists`: each position's channels, their number, and how many are added
_TILES = len(SYMBOLS)

_PLAN_FIELDS = (
    "inputs outputs in_height in_width out_height out_width kernel_width stride_y stride_x pad_y pad_x "
    "bands band_height span block weight_at scale_at shift_at normalised"
)
_PLAN = np.dtype((np.record, [(name, np.int64) for name in _PLAN_FIELDS.split()]), align=True)


@dataclass(frozen=True)
class Layer:
    """A transposed convolution, then instance normalisation if there is a scale, the shift, and ReLU.

    Attributes:
        weight: Of shape (inputs, outputs, kernel height, kernel width), as in torch.
        shift: One number for each output channel.
        scale: Likewise, or None.
    """

    weight: Floats
    shift: Floats
    scale: Floats | None = None


def geometry(size: int, taps: int) -> tuple[int, int, int]:
    """Stride, padding and output size along one axis.

    A single position grows to the kernel's size. Otherwise an even kernel doubles the size, and an odd one keeps it.
    """
    if size == 1:
        return 1, 0, taps
    stride = 2 - taps % 2
    return stride, (taps - stride) // 2, size * stride


class Decoder:
    """Layers, checked and laid out for the kernels. Nothing in it changes, so threads may share it."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        _check_layers(layers)
        self._plans, products = _plan(layers)
        self._numbers = _pack(layers, self._plans)
        self._per_call = _PRODUCTS_PER_CALL // products
        plans = self._plans
        patches = np.minimum(plans["in_height"] * plans["in_width"], _PATCHES) * plans["span"]
        sizes = (plans["out_height"] * plans["out_width"] * plans["outputs"], plans["inputs"], patches)
        self._room = _padded(2 * int(np.max(sizes)))  # twice, for a mean and a gain beside each other

    def decode(self, vectors: Floats, device: Device = CPU) -> Array:
        """(n, latent size) finite numbers in C order -> (n, 14, 28) tile numbers on the device."""
        grids = device.empty((len(vectors), HEIGHT, SEGMENT_WIDTH), np.uint8)
        workers = device.workers(min(len(vectors), _MOST_TEAMS), 24 * self._room, team=True)
        lists = device.empty((workers, 3, self._room), np.int32)
        scratch = device.empty(lists.shape, np.float32) if device.is_gpu else _aligned(lists.size).reshape(lists.shape)
        vectors, plans, numbers = device.put((vectors, self._plans, self._numbers))
        for start in range(0, len(vectors), size := self._per_call * workers):
            part = slice(start, start + size)
            device.run(_decode, workers, vectors[part], plans, numbers, scratch, lists, grids[part], team=True)
        return grids


def _check_layers(layers: Sequence[Layer]) -> None:
    if not 2 <= len(layers) <= MAX_LAYERS:
        raise InputError(f"a generator has 2 to {MAX_LAYERS} layers, not {len(layers)}")
    channels = None
    for number, layer in enumerate(layers, 1):
        shape = layer.weight.shape
        if len(shape) != 4 or 0 in shape:
            raise InputError(f"layer {number} has weights of shape {shape}, not (inputs, outputs, height, width)")
        if channels not in (None, shape[0]):
            raise InputError(f"layer {number} takes {shape[0]} channels, but the one before gives {channels}")
        channels = shape[1]
        per_channel = [layer.shift] if layer.scale is None else [layer.shift, layer.scale]
        if any(array.shape != (channels,) for array in per_channel):
            raise InputError(f"layer {number} needs a shift and a scale of shape ({channels},), to match its weights")
        if not all(np.abs(array).max() <= _MAX_WEIGHT for array in (layer.weight, *per_channel)):
            raise InputError(f"layer {number} has weights that are NaN, infinite or beyond ±{_MAX_WEIGHT:,}")
    if channels != _TILES:
        raise InputError(f"the last layer gives {channels} kinds of tile, but a grid has {_TILES}")
    if len(layers[0].weight) > MAX_LATENT_SIZE:
        raise LimitError(f"the latent size is {len(layers[0].weight):,}; the limit is {MAX_LATENT_SIZE:,}")


def _plan(layers: Sequence[Layer]) -> tuple[NDArray[Any], int]:
    """Each layer's sizes, and the number of multiplications for one segment."""
    plans: NDArray[Any] = np.zeros(len(layers), _PLAN)
    height = width = 1
    products = 0
    for plan, layer in zip(plans, layers, strict=True):
        plan.inputs, plan.outputs, kernel_height, plan.kernel_width = layer.weight.shape
        plan.in_height, plan.in_width = height, width
        # A wide layer takes one kernel row at a time, so that the weights in use stay in the processor's cache.
        plan.band_height = 1 if plan.kernel_width * plan.outputs >= 4 * _LINE else kernel_height
        plan.bands = kernel_height // plan.band_height
        plan.span = _padded(plan.band_height * plan.kernel_width * plan.outputs)
        plan.block = max(_BLOCK // plan.span, _GROUP)
        plan.normalised = layer.scale is not None
        products += height * width * int(plan.inputs * plan.bands * plan.span)
        if products > _MAX_PRODUCTS:
            raise LimitError(f"the network needs more than {_MAX_PRODUCTS:,} multiplications for one segment")
        plan.stride_y, plan.pad_y, height = geometry(height, kernel_height)
        plan.stride_x, plan.pad_x, width = geometry(width, int(plan.kernel_width))
        plan.out_height, plan.out_width = height, width
    if height < HEIGHT or width < SEGMENT_WIDTH:
        raise InputError(f"the network draws {height} x {width} tiles, but a segment has {HEIGHT} x {SEGMENT_WIDTH}")
    if not plans[-1].normalised:
        plans[-1].out_height, plans[-1].out_width = HEIGHT, SEGMENT_WIDTH  # the rest is never looked at
    return plans, products


def _pack(layers: Sequence[Layer], plans: NDArray[Any]) -> Floats:
    """All the numbers in one array, weights as (band, input, kernel row, kernel column, output). Plans get offsets."""
    end = 0
    for plan in plans:
        plan.weight_at = end
        plan.scale_at = plan.weight_at + plan.bands * plan.inputs * plan.span
        plan.shift_at = plan.scale_at + _padded(plan.outputs)
        end = plan.shift_at + _padded(plan.outputs)
    numbers = _aligned(end)
    numbers[:] = 0
    for plan, layer in zip(plans, layers, strict=True):
        rows = layer.weight.transpose(0, 2, 3, 1).reshape(plan.inputs, plan.bands, -1).swapaxes(0, 1)
        numbers[plan.weight_at : plan.scale_at].reshape(plan.bands, plan.inputs, -1)[..., : rows.shape[2]] = rows
        numbers[plan.shift_at :][: plan.outputs] = layer.shift
        if layer.scale is not None:
            numbers[plan.scale_at :][: plan.outputs] = layer.scale
    return numbers


def _padded(size: int) -> int:
    return math.ceil(size / _LINE) * _LINE


def _aligned(size: int) -> Floats:
    """An array that starts on a cache line. A vector load that straddles two lines costs double."""
    spare = np.empty(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // spare.itemsize
    return spare[start : start + size]


@kernel
def _decode(
    vectors: Floats, plans: NDArray[Any], numbers: Floats, all_scratch: Floats, all_lists: Indices, grids: Bytes
) -> None:
    scratch, lists = all_scratch[worker()], all_lists[worker()]
    for index in share(0, len(vectors)):
        for channel in lanes(vectors.shape[1]):
            scratch[0, channel] = vectors[index, channel]
        meet()
        for depth in range(len(plans)):
            plan = plans[depth]
            source, target = scratch[depth % 2], scratch[1 - depth % 2]
            _convolve(plan, numbers, source, target, scratch[2], lists)
            if plan.normalised:
                _normalise(plan, numbers, target, scratch[2])
            _shift_and_rectify(plan, numbers, target)
            meet()
        _choose_tiles(plans[len(plans) - 1], scratch[len(plans) % 2], grids[index])
        meet()


@subkernel
def _convolve(plan: Plan, numbers: Floats, source: Floats, target: Floats, patches: Floats, lists: Indices) -> None:
    """Each input position paints a patch, and overlapping patches add up. Images are (row, column, channel)."""
    for at in lanes(plan.out_height * plan.out_width * plan.outputs):
        target[at] = 0
    _list_active(plan, source, lists)
    meet()
    for band in range(plan.bands):
        weights = numbers[plan.weight_at + band * plan.inputs * plan.span :]
        top = band * plan.band_height - plan.pad_y
        # The positions in the rows whose patches reach the image.
        start = max((-plan.band_height - top) // plan.stride_y + 1, 0) * plan.in_width
        stop = min((plan.out_height - 1 - top) // plan.stride_y + 1, plan.in_height) * plan.in_width
        for first in range(start, stop, _PATCHES):
            end = min(first + _PATCHES, stop)
            _paint(plan, source, weights, patches, lists, first, end)
            y, x = divmod(first, plan.in_width)
            for index in range(end - first):
                patch = patches[index * plan.span :]
                _overlay(plan, patch, target, y * plan.stride_y + top, x * plan.stride_x - plan.pad_x)
                meet()
                y, x = (y, x + 1) if x + 1 < plan.in_width else (y + 1, 0)


@inlined
def _list_active(plan: Plan, source: Floats, lists: Indices) -> None:
    """For each position, the channels that ReLU has not zeroed, and their number."""
    for position in lanes(plan.in_height * plan.in_width):
        values, active = source[position * plan.inputs :], lists[_ACTIVE][position * plan.inputs :]
        count = 0
        for channel in range(plan.inputs):
            active[np.uint64(count)] = channel
            count += int(values[channel] != 0)
        lists[_COUNT, position] = count


@inlined
def _paint(plan: Plan, source: Floats, weights: Floats, patches: Floats, lists: Indices, first: int, end: int) -> None:
    """patches = source[first:end] @ weights. All take a block of weights in turn, while it is in the nearest cache."""
    for at in lanes((end - first) * plan.span):
        patches[at] = 0
    for position in range(first, end):
        lists[_DONE, position] = 0
    for limit in range(plan.block, plan.inputs + plan.block, plan.block):
        for position in range(first, end):
            values, active = source[position * plan.inputs :], lists[_ACTIVE][position * plan.inputs :]
            patch = patches[(position - first) * plan.span :][: plan.span]
            done, count = widen(lists[_DONE, position]), widen(lists[_COUNT, position])
            meet()  # each thread of a team keeps the same count there
            while done < count and active[np.uint64(done)] < limit:
                _add_group(values, weights, patch, active, done, count)
                done += _GROUP
            lists[_DONE, position] = done
    meet()


@inlined
def _add_group(values: Floats, weights: Floats, patch: Floats, active: Indices, first: int, count: int) -> None:
    span = len(patch)
    a, a_row = _term(values, weights, span, active, first, count)
    b, b_row = _term(values, weights, span, active, first + 1, count)
    c, c_row = _term(values, weights, span, active, first + 2, count)
    d, d_row = _term(values, weights, span, active, first + 3, count)
    e, e_row = _term(values, weights, span, active, first + 4, count)
    f, f_row = _term(values, weights, span, active, first + 5, count)
    g, g_row = _term(values, weights, span, active, first + 6, count)
    h, h_row = _term(values, weights, span, active, first + 7, count)
    for at in lanes(span):
        total = patch[at] + ((a * a_row[at] + b * b_row[at]) + (c * c_row[at] + d * d_row[at]))
        patch[at] = total + ((e * e_row[at] + f * f_row[at]) + (g * g_row[at] + h * h_row[at]))


@inlined
def _term(
    values: Floats, weights: Floats, span: int, active: Indices, index: int, count: int
) -> tuple[np.float32, Floats]:
    """An active channel's value and weights. Past the last one, the value is zero."""
    channel = np.uint32(active[np.uint64(min(index, count - 1))])
    return values[channel] if index < count else np.float32(0), weights[int(channel) * span :]


@inlined
def _overlay(plan: Plan, patch: Floats, target: Floats, top: int, left: int) -> None:
    first, end = max(-left, 0), min(plan.kernel_width, plan.out_width - left)
    for row in range(max(-top, 0), min(plan.band_height, plan.out_height - top)):
        part = patch[(row * plan.kernel_width + first) * plan.outputs :]
        image = target[((top + row) * plan.out_width + left + first) * plan.outputs :]
        for at in lanes((end - first) * plan.outputs):
            image[at] += part[at]


@subkernel
def _normalise(plan: Plan, numbers: Floats, image: Floats, spare: Floats) -> None:
    """Give each channel a mean of zero over its positions, and its scale as the deviation."""
    channels, positions = plan.outputs, plan.out_height * plan.out_width
    mean, gain, scale = spare, spare[channels:], numbers[plan.scale_at :]
    for channel in lanes(channels):
        mean[channel] = gain[channel] = 0
    for position in range(positions):
        values = image[position * channels :]
        for channel in lanes(channels):
            mean[channel] += values[channel]
    for channel in lanes(channels):
        mean[channel] /= np.float32(positions)
    for position in range(positions):
        values = image[position * channels :]
        for channel in lanes(channels):
            values[channel] -= mean[channel]
            gain[channel] += values[channel] * values[channel]
    for channel in lanes(channels):
        variance = gain[channel] / np.float32(positions) + np.float32(EPSILON)
        gain[channel] = scale[channel] / np.float32(math.sqrt(variance))
    for position in range(positions):
        values = image[position * channels :]
        for channel in lanes(channels):
            values[channel] *= gain[channel]


@subkernel
def _shift_and_rectify(plan: Plan, numbers: Floats, image: Floats) -> None:
    shift = numbers[plan.shift_at :]
    for position in range(plan.out_height * plan.out_width):
        values = image[position * plan.outputs :]
        for channel in lanes(plan.outputs):
            values[channel] = max(values[channel] + shift[channel], np.float32(0))


@subkernel
def _choose_tiles(plan: Plan, image: Floats, grid: Bytes) -> None:
    """The largest output wins, and the first of equals: stone, where ReLU has zeroed them all."""
    for row in range(HEIGHT):
        for column in lanes(SEGMENT_WIDTH):
            values = image[(row * plan.out_width + column) * _TILES :]
            best, largest = 0, values[0]
            for tile in range(1, _TILES):
                if values[tile] > largest:
                    best, largest = tile, values[tile]
            grid[row, column] = best
