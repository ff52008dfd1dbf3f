"""The generator that `train` fits, in torch.

It convolves along the level only, and its last layer draws a whole column at once. A column therefore holds together
(ground, an enemy on it, blocks above), at a twentieth of the published network's cost.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from playbench.levels.decoder import EPSILON, Floats, Layer, geometry
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH, SYMBOLS, GridTile

TILES = len(SYMBOLS)
_HIDDEN = ((96, 7), (80, 4), (64, 4), (47, 3))  # channels and kernel width, giving 7, 14, 28 and 28 columns
_STEPS_PER_DEVIATION = 16  # at least, when weights are rounded


class Network(nn.Module):
    def __init__(self, latent_size: int, row_rates: Floats, rng: np.random.Generator) -> None:
        """Start from random weights that draw each tile at about its rate in each row, of shape (13, 14)."""
        super().__init__()
        self.weights, self.scales, self.shifts = nn.ParameterList(), nn.ParameterList(), nn.ParameterList()
        inputs = latent_size
        for outputs, taps in _HIDDEN:
            self.weights.append(_noise(rng, (inputs, outputs, taps), 0.5 / math.sqrt(outputs * taps)))
            self.scales.append(torch.ones(outputs, dtype=torch.float32))
            self.shifts.append(torch.zeros(outputs, dtype=torch.float32))
            inputs = outputs
        self.columns = nn.Parameter(_noise(rng, (TILES * HEIGHT, inputs), 0.5 / math.sqrt(inputs)))
        self.bias = nn.Parameter(torch.from_numpy(np.log(row_rates + 1e-3)).reshape(-1, 1))

    def forward(self, vectors: Tensor) -> Tensor:
        """(n, latent size) -> scores of shape (13, 14, n, 28): with the tiles first, sums over them vectorise."""
        image = vectors[:, :, None]
        for weight, scale, shift in zip(self.weights, self.scales, self.shifts, strict=True):
            stride, padding, _ = geometry(image.shape[2], weight.shape[2])
            image = functional.conv_transpose1d(image, weight, stride=stride, padding=padding)
            image = functional.group_norm(image, len(scale), scale, shift, EPSILON).relu()  # one group a channel
        scores = torch.addmm(self.bias, self.columns, image.transpose(0, 1).flatten(1))
        return scores.view(TILES, HEIGHT, len(vectors), SEGMENT_WIDTH)

    @torch.no_grad()
    def layers(self) -> list[Layer]:
        """The same function for the decoder, rounded so that its file packs to about a byte a weight."""
        hidden = [
            Layer(_coarse(weight[:, :, None]), _halved(shift), _halved(scale))
            for weight, shift, scale in zip(self.weights, self.shifts, self.scales, strict=True)
        ]
        # The decoder has no bias for each row, so an extra channel that is always 1 carries it.
        last = hidden.pop()
        assert last.scale is not None
        weight = np.pad(last.weight, ((0, 0), (0, 1), (0, 0), (0, 0)))
        hidden.append(Layer(weight, np.pad(last.shift, (0, 1), constant_values=1), np.pad(last.scale, (0, 1))))
        columns = torch.hstack([self.columns, self.bias]).T.reshape(-1, TILES, HEIGHT, 1)
        # The decoder's last ReLU makes stone of negative scores. Measured against stone's own, that is only right.
        columns = columns - columns[:, [GridTile.STONE.value]]
        return [*hidden, Layer(_halved(columns), np.zeros(TILES, np.float32))]


def _noise(rng: np.random.Generator, shape: tuple[int, ...], deviation: float) -> Tensor:
    return torch.from_numpy(deviation * rng.standard_normal(shape, np.float32))


def _coarse(weights: Tensor) -> Floats:
    """Multiples of a power of two, which float16 holds exactly."""
    step = 2 ** math.floor(math.log2(float(weights.std()) / _STEPS_PER_DEVIATION))
    return _halved((weights / step).round() * step)


def _halved(values: Tensor) -> Floats:
    return values.half().float().cpu().numpy()
