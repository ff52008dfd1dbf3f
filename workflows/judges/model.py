"""A stand-in and its error band as a model for SAPEO."""

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench import stored
from playbench.errors import InputError, checked_seed, whole_number
from playbench.files import PathLike
from playbench.optim import Result, minimize
from playbench.optim.arrays import Floats, describe
from playbench.optim.surrogates.calls import call, call_each
from playbench.typed import typed
from playbench.workflows.judges.band import ALPHA, Coverage, ErrorBand, fewest_pairs

MAX_SAMPLES = 100_000
MAX_BYTES = 10_000_000
_KIND = "stand_in_model"
_FITTING, _CHECKING = 0, 1  # two streams of points from one seed


@dataclass(frozen=True)
class _Stored:
    stand_in: str
    negated: bool
    band: ErrorBand


@dataclass(eq=False)
class StandInModel:
    """A model for `Surrogate(model=...)`. It predicts from the stand-in alone, and pickles if that does.

    Attributes:
        stand_in: A function of a point. If it has a method `evaluate(X)`, that gets whole batches.
        negated: The band is of a measure that is maximised, so the two functions give its negative.
        sample: The judge's evaluations that `fit_stand_in` spent. Their best may beat a short search's.
    """

    stand_in: Any
    band: ErrorBand
    negated: bool = False
    sample: Result | None = field(default=None, repr=False)
    _last: dict[bytes, float] = field(default_factory=dict, init=False, repr=False)

    def __call__(self, points: Floats, *_evaluations: Floats) -> tuple[Floats, Floats, Floats]:
        values = self._recalled(np.asarray(points, float))
        if not self.negated:
            return self.band(values)
        prediction, low, high = self.band(-values)
        return -prediction, -high, -low

    def _recalled(self, points: Floats) -> Floats:
        """SAPEO asks again about the rest of a pool after each batch, and the stand-in need not play that again."""
        keys, known = [point.tobytes() for point in points], dict(self._last)
        if new := [row for row, key in enumerate(keys) if key not in known]:
            known.update(zip((keys[row] for row in new), _values(self.stand_in, points[new]).tolist(), strict=True))
        self._last = {key: known[key] for key in keys}
        return np.array([known[key] for key in keys])

    def coverage(
        self,
        function: Any,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        *,
        samples: int = 200,
        seed: int = 0,
    ) -> Coverage:
        """Evaluate the judge's `function` at new random points, and see how often the intervals hold."""
        sample = _sample(function, lower, upper, whole_number("samples", samples, 2, MAX_SAMPLES), seed, _CHECKING)
        sign = -1 if self.negated else 1
        return self.band.coverage(sign * _values(self.stand_in, sample.points), sign * sample.values)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as JSON, which holds the stand-in's name but not the function."""
        fields = dataclasses.asdict(_Stored(_name(self.stand_in), self.negated, self.band))
        stored.store(path, _KIND, fields, overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike, stand_in: Any) -> "StandInModel":
        """Read what `save` wrote. `stand_in` is the function that it was fitted to; one of another name is refused."""
        found = stored.load(path, "a stand-in's model", {_KIND: functools.partial(typed, _Stored)}, MAX_BYTES)
        if found.stand_in != _name(stand_in):
            raise InputError(f"{path} was fitted to the stand-in {found.stand_in!r:.100}, not {_name(stand_in)!r}")
        return cls(stand_in, found.band, found.negated)


def fit_stand_in(
    function: Any,
    stand_in: Any = None,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    *,
    samples: int = 100,
    alpha: float = ALPHA,
    seed: int = 0,
) -> StandInModel:
    """Evaluate a function and a cheaper one at random points, and fit the interval of the one given the other.

    Args:
        function: As for `minimize`, with one objective.
        stand_in, lower, upper: By default the function's attributes.
        samples: The evaluations of each.
        alpha: The chance that an interval misses, at a point like those.
    """
    stand_in = getattr(function, "stand_in", None) if stand_in is None else stand_in
    if not callable(stand_in) and not hasattr(stand_in, "evaluate"):
        raise InputError(f"stand_in must be a function, unless the problem has one, not {describe(stand_in)}")
    samples = whole_number(f"with alpha={alpha}, samples", samples, fewest_pairs(alpha), MAX_SAMPLES)
    sample = _sample(function, lower, upper, samples, seed, _FITTING)
    band = ErrorBand.fit(_values(stand_in, sample.points), sample.values, alpha, seed)
    return StandInModel(stand_in, band, sample=sample)


def _sample(function: Any, lower: ArrayLike | None, upper: ArrayLike | None, count: int, seed: int, use: int) -> Result:
    lower = getattr(function, "lower", None) if lower is None else lower
    upper = getattr(function, "upper", None) if upper is None else upper
    if lower is None or upper is None:
        raise InputError("give lower and upper, since the function has no bounds of its own")
    if (objectives := getattr(function, "objectives", 1)) != 1:
        raise InputError(f"a stand-in's model is for one objective, not {objectives}")
    stream = int(np.random.SeedSequence([checked_seed(seed), use, 1]).generate_state(1)[0])
    return minimize(function, lower, upper, objectives=1, algorithm="random", budget=count, seed=stream)


def _values(stand_in: Any, points: Floats) -> Floats:
    if not hasattr(stand_in, "evaluate"):
        return call_each("the stand-in", stand_in, points, 1)[:, 0]
    if (values := call("the stand-in", stand_in.evaluate, points)).shape != (len(points),):
        raise InputError(f"the stand-in must give one value for each of {len(points)} points, not {values.shape}")
    return values


def _name(function: Any) -> str:
    return str(getattr(function, "name", getattr(function, "__name__", type(function).__name__)))
