"""The figures of a landscape. docs/walk.md defines them. None stands for undefined."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playbench.optim.arrays import Floats, Indices

_RESAMPLES = 1000
_FEWEST_OFF_PLATEAU = 10  # with fewer, resamples cannot show how much the correlation varies
_MOST_TREND_VARIABLES = 500


@dataclass(frozen=True)
class Landscape:
    """The figures of one objective or stand-in.

    Attributes:
        flat_steps: The share of neighbouring points on the lines that have equal values.
        flat_lines: The share of lines with one value.
        commonest_share: The share of random vectors that have the commonest value; 0 if none recurs.
        autocorrelation: Between neighbouring points. The median of the lines that vary and are finite throughout.
        correlation_length: The share of a line at which its autocorrelation falls to 1/e; the same median.
        local_minima: Inside a line, on average. A plateau counts once.
        trend: The adjusted R² of a quadratic without cross terms, fitted to the ranks of the random vectors' values.
        not_finite: The share of all values that are NaN or infinite.
    """

    flat_steps: float | None
    flat_lines: float | None
    commonest_share: float | None
    autocorrelation: float | None
    correlation_length: float | None
    local_minima: float | None
    trend: float | None
    not_finite: float


@dataclass(frozen=True)
class Correlation:
    """Spearman's, over the random `vectors` that give no NaN, with a 95% interval by the percentile bootstrap."""

    value: float | None
    interval: tuple[float, float] | None
    vectors: int

    def __str__(self) -> str:
        if self.value is None:
            return "undefined"
        return f"{self.value:.2f} " + (
            "({:.2f} to {:.2f})".format(*self.interval) if self.interval else "(no interval)"
        )


def landscape(lines: Sequence[Floats], unit_sample: Floats, sampled: Floats) -> Landscape:
    """From one curve's values on each line, and at random vectors of the unit cube."""
    before, after = (np.concatenate([line[part] for line in lines]) for part in (np.s_[:-1], np.s_[1:]))
    numbers = [kept for line in lines if len(kept := line[~np.isnan(line)]) > 1]
    varying = [_autocorrelations(line) for line in lines if np.isfinite(line).all() and line.min() < line.max()]
    known = ~np.isnan(sampled)
    most = np.unique(sampled[known], return_counts=True)[1].max(initial=0)
    return Landscape(
        flat_steps=_of(np.mean, (before == after)[~np.isnan(before) & ~np.isnan(after)]),
        flat_lines=_of(np.mean, [line.min() == line.max() for line in numbers]),
        commonest_share=float(most / known.sum() * (most > 1)) if known.sum() > 1 else None,
        autocorrelation=_of(np.median, [by_lag[1] for by_lag in varying]),
        correlation_length=_of(np.median, [_length(by_lag) for by_lag in varying]),
        local_minima=_of(np.mean, [_minima(line) for line in numbers]),
        trend=_trend(unit_sample[known], sampled[known]),
        not_finite=float(np.mean(~np.isfinite(np.concatenate([*lines, sampled])))),
    )


def rank_correlation(pairs: Floats, rng: np.random.Generator) -> Correlation:
    first, second = map(_codes, pairs[~np.isnan(pairs).any(axis=1)].T)
    count = len(first)
    if not (first.any() and second.any()):
        return Correlation(None, None, count)
    value = _spearman(first, second)
    if count - max(np.bincount(first).max(), np.bincount(second).max()) < _FEWEST_OFF_PLATEAU:
        return Correlation(value, None, count)
    draws = (rng.integers(count, size=count) for _ in range(_RESAMPLES))
    low, high = np.quantile([_spearman(first[rows], second[rows]) for rows in draws], [0.025, 0.975])
    return Correlation(value, (float(low), float(high)), count)


def _of(statistic: Callable[[Any], Any], values: Any) -> float | None:
    return float(statistic(values)) if len(values) else None


def _autocorrelations(line: Floats) -> Floats:
    """At each lag from 0."""
    scaled = np.ldexp(line, -np.frexp(np.abs(line).max())[1])  # exactly, and so that no square overflows
    scaled -= scaled[0]  # a mean's rounding would swamp differences in the last digits
    spectrum = np.fft.rfft(scaled - scaled.mean(), 2 * len(line))
    sums: Floats = np.fft.irfft(np.abs(spectrum) ** 2)[: len(line)]
    return sums / float(sums[0])


def _length(by_lag: Floats) -> float:
    lag = np.argmax(by_lag < 1 / np.e)  # there is one, as those after lag 0 sum to -1/2
    return float(lag - (1 / np.e - by_lag[lag]) / (by_lag[lag - 1] - by_lag[lag])) / (len(by_lag) - 1)


def _minima(line: Floats) -> int:
    rises = (line[1:] > line[:-1])[line[1:] != line[:-1]]
    return int(np.sum(~rises[:-1] & rises[1:]))


def _trend(unit: Floats, values: Floats) -> float | None:
    count, variables = unit.shape
    terms, codes = 1 + 2 * variables, _codes(values)
    if count < 2 * terms or variables > _MOST_TREND_VARIABLES or not codes.any():
        return None
    ranks, design = _centred_ranks(codes), np.column_stack([np.ones(count), unit - 0.5, (unit - 0.5) ** 2])
    residuals = ranks - design @ np.linalg.lstsq(design, ranks, rcond=None)[0]
    return float(1 - (residuals @ residuals / (count - terms)) / (ranks @ ranks / (count - 1)))


def _codes(values: Floats) -> Indices:
    """Each value's place among the distinct ones, from which a resample is ranked without sorting."""
    return np.unique(values, return_inverse=True)[1]


def _centred_ranks(codes: Indices) -> Floats:
    """Equal values share their mean rank."""
    counts = np.bincount(codes)
    ranks: Floats = (counts.cumsum() - counts / 2 - len(codes) / 2)[codes]
    return ranks


def _spearman(first: Indices, second: Indices) -> float:
    a, b = _centred_ranks(first), _centred_ranks(second)
    scale = np.sqrt((a @ a) * (b @ b))
    return float(np.clip(a @ b / scale, -1, 1)) if scale else 0.0
