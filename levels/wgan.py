"""The published recipe, in torch: a Wasserstein GAN with weight clipping (Arjovsky et al., 2017) on a DCGAN.

The networks, samples and schedule are those behind the GBEA's generators. docs/generators.md lists them.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from playbench.errors import InputError
from playbench.levels.decoder import EPSILON, Floats, Layer, geometry
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH, Bytes, GridTile
from playbench.levels.network import TILES
from playbench.levels.trainer import CPU, Part, Trainer, piece_starts

_EPOCHS = 5000
_BATCH = 32
_FIELD = 32  # the side of the square that the networks see, with a segment in its top left
_CHANNELS = (64, 128, 256)  # from the field inwards
_TAPS = 4
_DEVIATION = 0.02  # of the first weights
_LEAK = 0.2
_CLIP = 0.01
_LEARNING_RATE = 5e-5
_ROUND = 5  # critic updates before each of the generator's
_LONG_ROUND = 100
_FIRST_LONG_ROUNDS = 25
_LONG_ROUND_PERIOD = 500


class WganTrainer(Trainer):
    """A step is one update of the critic, and one of the generator if it ends a round."""

    min_columns = SEGMENT_WIDTH + 2  # the published samples leave out each level's last two windows

    def __init__(
        self, grids: Sequence[Bytes], latent_size: int, steps: int | None, seed: int, device: torch.device = CPU
    ) -> None:
        self._starts = piece_starts(grids, self.min_columns)
        self._batches = len(self._starts) // _BATCH  # in an epoch
        if not self._batches:
            raise InputError(
                f"the recipe wgan needs a batch of {_BATCH} windows, but the levels give {len(self._starts)}; "
                f"add levels, or use one of {self.min_columns + _BATCH - 1} columns or more"
            )
        super().__init__(grids, latent_size, steps or _EPOCHS * self._batches, seed, device)
        self._rounds = self._steps_in_round = 0
        rng = np.random.default_rng(seed)
        self.generator, self.critic = Dcgan(latent_size, rng).to(device), Critic(rng).to(device)
        self._generator_optimiser = torch.optim.RMSprop(self.generator.parameters(), _LEARNING_RATE)
        self._critic_optimiser = torch.optim.RMSprop(self.critic.parameters(), _LEARNING_RATE)

    def step(self) -> None:
        rng = self._step_rng()
        self._update_critic(rng)
        self.done += 1
        self._steps_in_round += 1
        long = self._rounds < _FIRST_LONG_ROUNDS or self._rounds % _LONG_ROUND_PERIOD == 0
        if self._steps_in_round == (_LONG_ROUND if long else _ROUND) or self.done % self._batches == 0:
            _lower(self.critic(self._fakes(rng)), self.generator, self._generator_optimiser)
            self._rounds += 1
            self._steps_in_round = 0

    def layers(self) -> list[Layer]:
        return self.generator.layers()

    def state(self) -> dict[str, Any]:
        return {**super().state(), "rounds": self._rounds, "steps_in_round": self._steps_in_round}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._rounds, self._steps_in_round = state["rounds"], state["steps_in_round"]

    def _parts(self) -> dict[str, Part]:
        return {
            "generator": self.generator,
            "critic": self.critic,
            "generator_optimiser": self._generator_optimiser,
            "critic_optimiser": self._critic_optimiser,
        }

    def _update_critic(self, rng: np.random.Generator) -> None:
        with torch.no_grad():
            # Clipping comes first, as published, so the generator meets a critic one update past the bounds.
            for parameter in self.critic.parameters():
                parameter.clamp_(-_CLIP, _CLIP)
            fakes = self._fakes(rng)
        # Two calls, so that each batch is normalised by its own statistics.
        _lower(self.critic(self._reals()) - self.critic(fakes), self.critic, self._critic_optimiser)

    def _fakes(self, rng: np.random.Generator) -> Tensor:
        return self.generator.forward(self._tensor(rng.standard_normal((_BATCH, self._latent_size), np.float32)))

    def _reals(self) -> Tensor:
        """This step's windows, one-hot, of shape (batch, 13, 32, 32)."""
        epoch, batch = divmod(self.done, self._batches)
        order = np.random.default_rng([self._seed, 0, epoch + 1]).permutation(self._starts)  # no step's seed has the 0
        fields = torch.full((_BATCH, _FIELD, _FIELD), GridTile.EMPTY.value, device=self._device)
        fields[:, :HEIGHT, :SEGMENT_WIDTH] = self._cut(order[batch * _BATCH :][:_BATCH], SEGMENT_WIDTH).mT
        return functional.one_hot(fields, TILES).permute(0, 3, 1, 2).float()


class _Stack(nn.Module):
    """Kernels and batch norms. Torch's own layers would draw their first weights from its global generator."""

    def __init__(self, kernels: Sequence[tuple[int, int]], norms: Sequence[int], rng: np.random.Generator) -> None:
        super().__init__()
        self.weights = nn.ParameterList(_tensor(rng.normal(0, _DEVIATION, (*pair, _TAPS, _TAPS))) for pair in kernels)
        self.scales = nn.ParameterList(_tensor(rng.normal(1, _DEVIATION, channels)) for channels in norms)
        self.shifts = nn.ParameterList(_tensor(np.zeros(channels)) for channels in norms)

    def _normalised(self, image: Tensor, norm: int) -> Tensor:
        """Always by the batch's statistics: the published networks never leave training mode."""
        scale, shift = self.scales[norm], self.shifts[norm]
        return functional.batch_norm(image, None, None, scale, shift, training=True, eps=EPSILON)


class Dcgan(_Stack):
    def __init__(self, latent_size: int, rng: np.random.Generator) -> None:
        hidden = _CHANNELS[::-1]
        super().__init__(list(pairwise((latent_size, *hidden, TILES))), hidden, rng)

    def forward(self, vectors: Tensor) -> Tensor:
        """(n, latent size) -> scores of shape (n, 13, 32, 32)."""
        image = vectors[:, :, None, None]
        for depth, weight in enumerate(self.weights):
            stride, padding, _ = geometry(image.shape[2], _TAPS)
            image = functional.conv_transpose2d(image, weight, stride=stride, padding=padding)
            image = (self._normalised(image, depth) if depth < len(self.scales) else image).relu()
        return image

    def layers(self) -> list[Layer]:
        """For the decoder, whose instance normalisation is batch normalisation of one vector. Nothing is rounded."""
        *weights, last = map(_array, self.weights)
        hidden = map(Layer, weights, map(_array, self.shifts), map(_array, self.scales))
        return [*hidden, Layer(last, np.zeros(TILES, np.float32))]


class Critic(_Stack):
    def __init__(self, rng: np.random.Generator) -> None:
        kernels = [(outputs, inputs) for inputs, outputs in pairwise((TILES, *_CHANNELS, 1))]
        super().__init__(kernels, _CHANNELS[1:], rng)

    def forward(self, image: Tensor) -> Tensor:
        """(n, 13, 32, 32) -> the batch's mean score, which training makes low for real windows."""
        *weights, last = self.weights
        for depth, weight in enumerate(weights):
            image = functional.conv2d(image, weight, stride=2, padding=1)
            image = functional.leaky_relu(self._normalised(image, depth - 1) if depth else image, _LEAK)
        return functional.conv2d(image, last).mean()


def _lower(loss: Tensor, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    optimiser.zero_grad()
    torch.autograd.backward(loss, inputs=list(network.parameters()))
    optimiser.step()


def _tensor(values: NDArray[np.float64]) -> Tensor:
    return torch.from_numpy(values).float()


def _array(values: Tensor) -> Floats:
    return values.numpy(force=True).copy()
