"""The score still to come, as a linear function of random rectified mixtures of a state's data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from playbench.envs.general.simulator import Datum, Floats

Key = tuple[str, int, str]

UNITS = 256
MAX_INPUTS = 128


@dataclass(frozen=True)
class Value:
    """Only `weights` are fitted, which takes one linear solve.

    Attributes:
        inputs: The data that it reads. What is absent counts as `means`.
        mixing: A row for each input, and a last one of offsets.
    """

    inputs: tuple[Key, ...]
    means: tuple[float, ...]
    mixing: tuple[tuple[float, ...], ...]
    weights: tuple[float, ...]

    @classmethod
    def blank(cls, inputs: Sequence[Key], seen: Floats, rng: np.random.Generator) -> "Value":
        """`seen` has a column for each input. Each unit bends at one of its rows, and the first is constant."""
        means = np.nanmean(seen, axis=0).round(6)
        centred = np.nan_to_num(seen - means)
        slopes = rng.normal(size=(len(inputs), UNITS)) / np.maximum(centred.std(axis=0), 1e-9)[:, np.newaxis]
        # Most units read few inputs, so that many inputs do not blur one another.
        slopes *= rng.random(slopes.shape) < 3 / max(len(inputs), 1)
        offsets = -(centred[rng.integers(len(seen), size=UNITS)] * slopes.T).sum(axis=1)
        slopes[:, 0], offsets[0] = 0, 1
        mixing = tuple(tuple(float(f"{number:.4g}") for number in row) for row in np.vstack([slopes, offsets]))
        return cls(tuple(inputs), tuple(means.tolist()), mixing, (0.0,) * UNITS)

    def check(self) -> None:
        count = len(self.inputs)
        shapes = [np.array(part, float).shape for part in (self.means, self.mixing, self.weights)]
        if shapes != [(count,), (count + 1, len(self.weights)), (len(self.weights),)] or len(set(self.inputs)) < count:
            raise ValueError


class Valuer:
    """A `Value` on one content's columns."""

    def __init__(self, value: Value, data: Sequence[Datum]) -> None:
        places = {datum[:3]: column for column, datum in enumerate(data)}
        known = [row for row, key in enumerate(value.inputs) if key in places]
        mixing = np.array(value.mixing)
        self._columns = np.array([places[value.inputs[row]] for row in known], np.intp)
        self._means, self._slopes, self._offsets = np.array(value.means)[known], mixing[known], mixing[-1]
        self.weights = np.array(value.weights)

    def units(self, data: Floats) -> Floats:
        centred = data[:, self._columns] - self._means
        centred[np.isnan(centred)] = 0
        units: Floats = centred @ self._slopes
        units += self._offsets
        np.maximum(units, 0, out=units)
        return units

    def __call__(self, data: Floats) -> Floats:
        values: Floats = self.units(data) @ self.weights
        return values
