"""The options of the strategies that use a model. Each is checked when it is made."""

import dataclasses
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self, get_args

from numpy.typing import ArrayLike

from playbench.errors import InputError, unknown_name, whole_number
from playbench.optim.arrays import Floats, describe
from playbench.optim.bases import BaseName

Criterion = Literal["mean", "poi", "exi", "lb"]
Sampling = Literal["near", "close", "fit", "recent", "random", "all"]
Transformation = Literal["none", "log", "inverse"]
Data = Literal["location", "cheap", "both"]
Critical = Literal["selection", "front"]

# (points, evaluated points, their values) -> (prediction, lower end, upper end)
OwnModel = Callable[[Floats, Floats, Floats], tuple[ArrayLike, ArrayLike, ArrayLike]]

MAX_SAMPLE = 1000
ALPHA = 0.05  # table 5.2
# SAPEO's alpha and rounds with Kriging, for the bases with parents.
_TUNED: dict[str, tuple[float, float]] = {"sms-emoa": (0.3, 1), "mo-cma": (0.3, 1), "ga": (0.003, 1)}


def _choice(kind: str, given: object, choices: object) -> None:
    if not isinstance(given, str) or given not in get_args(choices):
        raise unknown_name(kind, given, get_args(choices))


def _within(name: str, given: object, lowest: float, highest: float) -> None:
    if not isinstance(given, numbers.Real) or not lowest <= float(given) <= highest:
        raise InputError(f"{name} must be a number from {lowest:g} to {highest:g}, not {describe(given)}")


@dataclass(frozen=True, kw_only=True)
class Surrogate:
    """The model that stands in for the objective (section 4.4.3): Kriging, unless `model` is given.

    Attributes:
        sampling: Which evaluations it learns from: those "near" the pool as a whole, those "close" to each point
            (a model for each), the "fit"test, the most "recent", "random" ones, or "all".
        size: How many. If None, 11 a variable less one, but from 30 to 300; for directions, 140.
        transformation: Of the values, before Kriging: "none", "log" or "inverse".
        data: Kriging's input: a point's "location", its value of the function `cheap`, or "both".
        cheap: Takes a point and returns one number or several. Its calls are not counted.
        whiten: Measure distances by the covariance of CMA-ES, where that is the base.
        quadratic: Give Kriging a quadratic trend.
        directional: Use the hint `directions`, where the search has it.
        model: Your own. It takes the points to predict, then the sampled points and their values, and returns the
            predictions and the lower and upper ends of their intervals.
    """

    sampling: Sampling = "near"
    size: int | None = None
    transformation: Transformation = "none"
    data: Data = "location"
    cheap: Callable[[Floats], ArrayLike] | None = None
    whiten: bool = True
    quadratic: bool = True
    directional: bool = True
    model: OwnModel | None = None

    def __post_init__(self) -> None:
        _choice("sampling method", self.sampling, Sampling)
        _choice("transformation", self.transformation, Transformation)
        _choice("surrogate data", self.data, Data)
        if self.size is not None:
            whole_number("size", self.size, 2, MAX_SAMPLE)
        for name, function in (("cheap", self.cheap), ("model", self.model)):
            if function is not None and not callable(function):
                raise InputError(f"{name} must be a function, not {describe(function)}")
        if self.cheap is None and self.data != "location":
            raise InputError(f"data={self.data!r} needs a cheap function; give Surrogate(cheap=...)")
        if self.cheap is not None and self.data == "location":
            raise InputError("a cheap function is used only with data='cheap' or data='both'")
        if self.model is not None and (self.cheap is not None or self.transformation != "none"):
            raise InputError("cheap and transformation apply to Kriging, not to a model of your own")


@dataclass(frozen=True, kw_only=True)
class Assisted:
    """What every strategy with a model has.

    Attributes:
        base: If None, "cma" for one objective and "sms-emoa" for several; but "ga" for the usual SAPEO on directions.
        alpha: The chance that an interval misses the true value. If None, 0.05, or what `Sapeo.tuned` says.
    """

    base: BaseName | None = None
    surrogate: Surrogate = Surrogate()
    alpha: float | None = None

    def __post_init__(self) -> None:
        if self.base is not None:
            _choice("base", self.base, BaseName)
        if not isinstance(self.surrogate, Surrogate):
            raise InputError(f"surrogate must be a Surrogate, not {describe(self.surrogate)}")
        if self.alpha is not None:
            _within("alpha", self.alpha, 1e-9, 0.999)

    def with_cheap(self, cheap: Callable[[Floats], ArrayLike], data: Data = "both") -> Self:
        """These settings with a cheap function, as in table 5.8."""
        return dataclasses.replace(self, surrogate=dataclasses.replace(self.surrogate, cheap=cheap, data=data))


@dataclass(frozen=True, kw_only=True)
class Sapeo(Assisted):
    """Lazy evaluation (section 4.2): only where the intervals leave the selection in doubt.

    Attributes:
        cutoff: A model whose mean standard error reaches this is not believed. Infinity turns validation off.
        critical: Who is in doubt: those whose "selection" changes when the selected take the upper ends of their
            intervals and the others the lower ends, or, as in the thesis, the whole "front" that selection cuts.
        batch: The share of the pool that is evaluated before the model is asked again; at least one point.
            If None, 4 points over "ga", and otherwise one for each 25 variables.
        rounds: The most batches in a generation, or infinity. Doubt that outlasts them is settled by the predictions,
            or by their upper ends if the base has parents. If None, what `tuned` says.
        confirm: First evaluate the point that may improve the result most, since only evaluations count in it.
        finish: Keep the end of the budget for the selected points that were only predicted. The run then depends on
            its budget, so that its checkpoint resumes with no other.
        patience: The most generations in a row with no evaluation.
    """

    cutoff: float = 3.0
    critical: Critical = "selection"
    batch: float | None = None
    rounds: float | None = None
    confirm: bool = True
    finish: bool = False
    patience: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _within("cutoff", self.cutoff, 0, math.inf)
        _choice("rule for critical points", self.critical, Critical)
        if self.batch is not None:
            _within("batch", self.batch, 0, 1)
        if self.rounds not in (None, math.inf):
            whole_number("rounds", self.rounds, 1)
        whole_number("patience", self.patience, 0, 1000)

    def tuned(self, base: BaseName) -> "Sapeo":
        """With `alpha` and `rounds` filled in.

        Kriging's errors at nearby points are much alike, so its intervals overstate the doubt about their order.
        """
        alpha, rounds = _TUNED.get(base, (0.95, math.inf))
        if self.surrogate.model:
            alpha, rounds = ALPHA, 1 if base == "ga" else math.inf
        return dataclasses.replace(self, alpha=self.alpha or alpha, rounds=self.rounds or rounds)


@dataclass(frozen=True, kw_only=True)
class Prescreening(Assisted):
    """Only the offspring that the model would select are evaluated (section 3.2.2).

    Attributes:
        criterion: What makes a point promising: its predicted "mean", its probability of improvement ("poi"), its
            expected improvement ("exi"), or its lower bound ("lb").
        patience: The most generations in a row with no evaluation.
    """

    criterion: Criterion = "mean"
    patience: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        _choice("criterion", self.criterion, Criterion)
        whole_number("patience", self.patience, 0, 1000)


@dataclass(frozen=True, kw_only=True)
class Ego(Assisted):
    """Iterative sampling (section 3.2.1): after a design, always the point with the best criterion.

    Attributes:
        base: Searches the model. If None, "cma". With several objectives, "cma" or "random" makes it ParEGO.
        criterion: As for `Prescreening`.
        design: Points in the first design, or "sample" for the model's sample size. If None, 2 a variable and 4 more.
    """

    surrogate: Surrogate = Surrogate(sampling="fit")
    criterion: Criterion = "exi"
    design: int | Literal["sample"] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _choice("criterion", self.criterion, Criterion)
        if self.design not in (None, "sample"):
            whole_number("design", self.design, 2, MAX_SAMPLE)
        if self.surrogate.sampling == "close":
            raise InputError("EGO searches one model, so it cannot sample 'close' to each point; use 'near' or 'fit'")


def as_json(setting: object) -> object:
    """Settings in plain types. Of a function, only its name can be told."""
    if isinstance(setting, Assisted | Surrogate):
        fields = {field.name: as_json(getattr(setting, field.name)) for field in dataclasses.fields(setting)}
        return {"kind": type(setting).__name__, **fields}
    if callable(setting):
        return getattr(setting, "__qualname__", type(setting).__qualname__)
    if isinstance(setting, bool):
        return setting
    if isinstance(setting, numbers.Real) and math.isfinite(setting):
        return float(setting)
    return None if setting is None else str(setting)
