"""What all recipes share, and the steps of "transport", in torch. docs/generators.md describes the recipes.

A Wasserstein GAN (Arjovsky et al., 2017) trains a critic to estimate the cost of the best transport from generated to
real samples. Patches of a few columns are small enough to solve for that transport directly, in each batch.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from playbench.levels.decoder import Layer
from playbench.levels.grid import HEIGHT, SEGMENT_WIDTH, Bytes, GridTile
from playbench.levels.network import TILES, Network

Part = torch.nn.Module | torch.optim.Optimizer

CPU = torch.device("cpu")
DEFAULT_STEPS = 6500
_WARM_SHARE = 0.25  # of the steps, which fit anchors: windows of the corpus, each with a latent code
_ANCHORS = 400
_ANCHOR_BATCH = 24
_STEPS_PER_SPREAD = 4
_ANCHOR_NOISE = 0.3  # beside codes whose numbers are about 1
_BATCH = 24
_PATCH_WIDTH = 6
_ZONES = 4  # each is matched apart, or the network would learn to put all its pipes in one column
_PATCHES_PER_ZONE = 3  # from each segment
_REAL_PATCHES = 384  # for each zone; with fewer, a generated patch's partner keeps changing, and it blurs
_MOST_CANDIDATES = 10_000  # patches among which a step picks those, so that it takes no longer on a large corpus
_OVERHANG = 2  # offsets past either end count as the end, whose columns would else be in few patches
_WALL_ROWS = slice(-5, -1)  # blocks in all of these make a wall that a jump from the floor barely clears
_MARGIN = 8.0  # by which the right tile's score should lead
_MAX_CELL_COST = 30.0  # one wrong cell must not outweigh its patch; with much less, enemies smear into rows
_TEMPERATURE = 1.0
_SINKHORN_TURNS = 10
_LEARNING_RATE = 8e-3
_CODE_LEARNING_RATE = 1e-2
_BALANCE_RATE = 0.005
_BOOST_RANGE = (0.25, 8.0)
_AVERAGING = 0.01


class Trainer(ABC):
    """All that changes in training. A step's chance comes from the seed and its number, so resuming is exact."""

    revision = 1  # raise a recipe's when its network or steps change, so that older checkpoints are refused
    min_columns = SEGMENT_WIDTH

    def __init__(self, grids: Sequence[Bytes], latent_size: int, steps: int, seed: int, device: torch.device) -> None:
        self.done, self.steps = 0, steps
        self.origin = {} if device.type == "cpu" else {"device": device.type}  # kept if the CPU finishes a card's run
        self._latent_size, self._seed, self._device = latent_size, seed, device
        self._columns = np.hstack(grids).T

    @abstractmethod
    def step(self) -> None:
        """Do a fraction of a second's work, and count it in `done`."""

    @abstractmethod
    def layers(self) -> list[Layer]:
        """The generator so far, for the decoder."""

    def state(self) -> dict[str, Any]:
        parts = {name: part.state_dict() for name, part in self._parts().items()}
        return {"done": self.done, "origin": self.origin, **parts}

    def restore(self, state: dict[str, Any]) -> None:
        self.done = state["done"]
        self.origin |= state.get("origin", {})
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    @abstractmethod
    def _parts(self) -> dict[str, Part]:
        """The networks and optimisers, by their names in a checkpoint."""

    def _step_rng(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, self.done + 1])

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self._device)

    def _cut(self, starts: NDArray[np.int64], width: int) -> Tensor:
        """Pieces of the corpus, of shape (*starts.shape, width, 14)."""
        return self._tensor(self._columns[starts[..., np.newaxis] + np.arange(width)]).long()


class TransportTrainer(Trainer):
    revision = 2

    def __init__(
        self,
        grids: Sequence[Bytes],
        latent_size: int,
        steps: int | None,
        seed: int,
        wall_odds: float,
        device: torch.device = CPU,
    ) -> None:
        super().__init__(grids, latent_size, steps or DEFAULT_STEPS, seed, device)
        self._patch_starts = piece_starts(grids, _PATCH_WIDTH)
        row_rates = np.stack([(self._columns == tile).mean(0, np.float32) for tile in range(TILES)])
        self._rates = self._tensor(row_rates.mean(1))
        self._usual_weights = (self._rates.max() / self._rates.clamp(min=1e-4)) ** 0.2
        self._boosts = torch.ones_like(self._rates)
        by_rarity = np.argsort(row_rates.mean(1), kind="stable")
        ranks = sliding_window_view(np.argsort(by_rarity)[self._columns].min(1), _PATCH_WIDTH).min(1)
        self._rarest_tiles = by_rarity[ranks[self._patch_starts]]  # of each patch
        # A segment is entered from a bare floor, so a wall at the start of its first zone may bar the way.
        walled = np.isin(self._columns[self._patch_starts, _WALL_ROWS], (GridTile.STONE, GridTile.BRICK)).all(1)
        self._opening_odds = np.where(walled, wall_odds, 1)

        rng = np.random.default_rng(seed)
        starts = piece_starts(grids, SEGMENT_WIDTH)
        evenly = (np.arange(_ANCHORS) + rng.random(_ANCHORS)) * len(starts) / _ANCHORS
        self._anchors = self._cut(starts[evenly.astype(int)], SEGMENT_WIDTH)
        self._codes = _spread(self._tensor(rng.standard_normal((_ANCHORS, latent_size), np.float32)))
        self._network = Network(latent_size, row_rates, rng).to(device)
        self._average = copy.deepcopy(self._network)
        groups = [{"params": tensors} for tensors in (self._network.parameters(), [self._codes.requires_grad_()])]
        self._optimiser = torch.optim.Adam(groups, _CODE_LEARNING_RATE, betas=(0.9, 0.99), fused=True)
        self._averaged = list(zip(self._average.parameters(), self._network.parameters(), strict=True))
        # Once glibc has freed a block this large it keeps smaller ones, and spares each step a thousand page faults.
        np.empty(30_000_000, np.uint8)

    def step(self) -> None:
        rng = self._step_rng()
        warming = self.done < _WARM_SHARE * self.steps
        self._optimiser.zero_grad()
        if warming:
            self._fit_anchors(rng)
        else:
            self._fit_partners(rng)
        self._optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1, 2 * (1 - self.done / self.steps))
        self._optimiser.step()
        self.done += 1
        with torch.no_grad():
            if warming and self.done % _STEPS_PER_SPREAD == 0:
                self._codes.copy_(_spread(self._codes))
            for mean, latest in self._averaged:
                mean.lerp_(latest, max(_AVERAGING, 10 / (self.done + 9)))

    def layers(self) -> list[Layer]:
        return self._average.layers()

    def state(self) -> dict[str, Any]:
        return {**super().state(), "codes": self._codes.detach(), "boosts": self._boosts}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._codes.detach().copy_(state["codes"])
        self._boosts.copy_(state["boosts"])

    def _parts(self) -> dict[str, Part]:
        return {"network": self._network, "average": self._average, "optimiser": self._optimiser}

    def _fit_anchors(self, rng: np.random.Generator) -> None:
        """Learn to draw the anchors from codes that move too (Bojanowski et al., 2018). It gives variety."""
        chosen = self._tensor(rng.choice(_ANCHORS, _ANCHOR_BATCH, replace=False))
        noise = self._tensor(rng.standard_normal((_ANCHOR_BATCH, self._latent_size), np.float32))
        scores = self._network(self._codes[chosen] * self._latent_size**0.5 + _ANCHOR_NOISE * noise)
        shares = _shares(scores)
        places = torch.arange(shares.shape[2], device=self._device)
        gradient = _gradient(shares, self._tile_weights(), self._anchors[chosen], places)
        torch.autograd.backward(scores, gradient.view_as(scores))

    def _fit_partners(self, rng: np.random.Generator) -> None:
        """Lower the cost of turning generated patches into the real ones that they are matched with."""
        scores = self._network(self._tensor(2 * rng.random((_BATCH, self._latent_size), np.float32) - 1))
        self._balance(scores.detach())
        shares, weights, places = _shares(scores), self._tile_weights(), _patch_places(rng, self._device)
        real = self._real_patches(rng)
        partners = _match(_patch_costs(_costs(shares, weights), places, real))
        matched = real[torch.arange(_ZONES, device=self._device)[:, None], partners]
        torch.autograd.backward(scores, _gradient(shares, weights, matched, places).view_as(scores))

    def _real_patches(self, rng: np.random.Generator) -> Tensor:
        """A sample of the corpus for each zone: (zone, patch, patch width, 14)."""
        count = len(self._patch_starts)
        among = rng.integers(count, size=_MOST_CANDIDATES) if count > _MOST_CANDIDATES else np.arange(count)
        odds = self._boosts.cpu().double().numpy()[self._rarest_tiles[among]]
        starts = [
            rng.choice(self._patch_starts[among], (zones, _REAL_PATCHES), p=chances / chances.sum())
            for zones, chances in ((1, odds * self._opening_odds[among]), (_ZONES - 1, odds))
        ]
        return self._cut(np.vstack(starts), _PATCH_WIDTH)

    def _tile_weights(self) -> Tensor:
        return self._usual_weights * self._boosts

    def _balance(self, scores: Tensor) -> None:
        """Boost the weight and the real patches of tiles that are drawn too seldom. Rare ones would else die out."""
        drawn = (scores == scores.amax(0)).mean((1, 2, 3), dtype=torch.float32)
        shortfall = torch.where(self._rates > 0, 1 - drawn / self._rates, 0).clamp(min=-3)
        boosts = self._boosts * torch.exp(_BALANCE_RATE * (shortfall - shortfall[GridTile.EMPTY.value]))
        self._boosts = boosts.clamp(*_BOOST_RANGE)


def piece_starts(grids: Sequence[Bytes], width: int) -> NDArray[np.int64]:
    """The columns of the joined grids at which a piece of this width lies within one level."""
    widths = [grid.shape[1] for grid in grids]
    ends = np.cumsum(widths)
    return np.concatenate([np.arange(end - size, end - width + 1) for size, end in zip(widths, ends, strict=True)])


def _spread(codes: Tensor) -> Tensor:
    """Centre and whiten the codes and put them on the unit sphere, so that they cover every direction."""
    left, _, right = torch.linalg.svd(codes - codes.mean(0), full_matrices=False)
    return functional.normalize(left @ right)


def _shares(scores: Tensor) -> Tensor:
    """Scores as shares of each cell, which sum to 1: (13, 14, the columns of all segments)."""
    scores = scores.detach().flatten(2)
    return torch.add(1 / TILES - scores.mean(0) / _MARGIN, scores, alpha=1 / _MARGIN)


def _costs(shares: Tensor, weights: Tensor) -> Tensor:
    """Were each cell to be each tile, its weighted squared error.

    Cross-entropy leaves more debris. Here every cell wins by one margin, so between two designs all flip together.
    """
    errors = torch.add((shares * shares).sum(0) + 1, shares, alpha=-2)
    return errors.mul_(weights[:, None, None] * (_MARGIN / 2))


def _gradient(shares: Tensor, weights: Tensor, tiles: Tensor, places: Tensor) -> Tensor:
    """Of the mean `_costs` of having `tiles`, of shape (..., 14), in the columns `places`, by the scores.

    Autograd would pass over all cells three times as often.
    """
    rows = torch.arange(HEIGHT, device=tiles.device)
    cells = (tiles.reshape(-1, HEIGHT) * HEIGHT + rows) * shares.shape[2] + places.reshape(-1, 1)
    pulls = torch.zeros_like(shares)
    pulls.view(-1).index_add_(0, cells.flatten(), (weights / -len(cells)).take(tiles).flatten())
    return pulls.addcmul_(shares, pulls.sum(0), value=-1)


def _patch_places(rng: np.random.Generator, device: torch.device) -> Tensor:
    """Random patches of a batch, as (zone, patch, patch width) numbers of its columns."""
    slots = np.arange(_ZONES * _PATCHES_PER_ZONE).reshape(_ZONES, -1, 1)
    shares = (slots + rng.random((_ZONES, _PATCHES_PER_ZONE, _BATCH))) / slots.size
    last = SEGMENT_WIDTH - _PATCH_WIDTH
    offsets = (shares * (last + 1 + 2 * _OVERHANG)).astype(np.int64) - _OVERHANG
    starts = offsets.clip(0, last) + SEGMENT_WIDTH * np.arange(_BATCH)
    return torch.from_numpy(starts.reshape(_ZONES, -1, 1) + np.arange(_PATCH_WIDTH)).to(device)


def _patch_costs(costs: Tensor, places: Tensor, real: Tensor) -> Tensor:
    """(zone, real patch, generated patch): the cost of turning the second into the first."""
    zones, patches, width = places.shape
    # A real patch picks one row of this table for each of its cells, and the rows' sum covers all generated patches.
    table = costs.flatten(0, 1).index_select(1, places.mT.flatten()).clamp_(max=_MAX_CELL_COST).view(-1, patches)
    strips = torch.arange(zones * width, device=real.device).view(zones, 1, width, 1)
    rows = (real * HEIGHT + torch.arange(HEIGHT, device=real.device)) * (zones * width) + strips
    return functional.embedding_bag(rows.view(-1, width * HEIGHT), table, mode="sum").view(zones, -1, patches)


def _match(costs: Tensor) -> Tensor:
    """Each generated patch's partner in the cheapest transport that uses all real ones alike (Cuturi, 2013)."""
    costs = costs - costs.amin(2, keepdim=True)
    costs = costs - costs.amin(1, keepdim=True)
    affinity = (costs / -_TEMPERATURE).clamp(min=-40).exp()  # the floor keeps denormals away, which are slow
    transposed = affinity.mT.contiguous()
    real = torch.ones_like(transposed[:, :1])
    for _ in range(_SINKHORN_TURNS):
        real = 1 / (1 / (real @ affinity) @ transposed)
    # The likeliest partner alone: a blend of several would teach the network to blur.
    return (transposed * real).argmax(2)
