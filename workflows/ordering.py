"""What making a level and making a deck to order share: the search, the report on the wishes, and the files."""

import marshal
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from numpy.typing import ArrayLike

import playbench
from playbench import optim
from playbench.agents import Estimate
from playbench.files import PathLike
from playbench.optim.algorithms import Algorithm, describe
from playbench.suites.names import OwnMeasure
from playbench.suites.scoring import Scoring
from playbench.suites.wishes import Floats

Progress = Callable[[int, int], object]

RESULT_FORMAT = 1


def algorithm_for(objective: Scoring, chosen: Algorithm | None) -> Algorithm:
    """By default no model: an evaluation takes less time than fitting one does. docs/speed.md has the figures."""
    return ("mo-cma" if objective.front else "cma") if chosen is None else chosen


class Order(Protocol):
    """A problem whose value is the score of some wishes."""

    lower: Floats
    upper: Floats

    @property
    def objective(self) -> Scoring: ...

    def __call__(self, x: ArrayLike) -> object: ...

    def measure(self, X: ArrayLike) -> Floats: ...


@dataclass(frozen=True)
class WishReport:
    wish: str
    value: float
    se: float  # its standard error; 0 for an exact figure
    met: bool | None  # None for something to maximize or minimize


def search(
    order: Order,
    identity: str,
    algorithm: Algorithm,
    budget: int,
    seed: int,
    population: int | None,
    checkpoint: PathLike | None,
    progress: Progress | None,
) -> optim.Result:
    """Minimise the score. `identity` is what decides it beside the wishes, so that no other search resumes this."""
    objective = order.objective
    code = [getattr(own.function, "__code__", None) for own in objective.measures if isinstance(own, OwnMeasure)]
    # Later versions of marshal give the same code different bytes from one call to the next.
    details = (
        f"{playbench.__version__}, {zlib.crc32(f'{identity}{objective.front}'.encode() + marshal.dumps(code, 2)):x}"
    )

    def report(so_far: optim.Result) -> None:
        if progress:
            progress(so_far.evaluations, budget)

    return optim.minimize(
        order,
        order.lower,
        order.upper,
        algorithm=algorithm,
        budget=budget,
        seed=seed,
        target=objective.best_possible,
        population=population,
        callback=report,
        checkpoint=checkpoint,
        label=f"{'; '.join(wish.text for wish in objective.wishes)} ({details})",
    )


def report_wishes(objective: Scoring, values: Iterable[Estimate]) -> list[WishReport]:
    return [
        WishReport(wish.text, mean, se, wish.low <= mean <= wish.high if wish.bounded else None)
        for wish, (mean, se) in zip(objective.wishes, values, strict=False)
    ]


def unmet(reports: Sequence[WishReport]) -> list[str]:
    return [report.wish for report in reports if report.met is False]


def summary(reports: Sequence[WishReport], result: optim.Result, algorithm: Algorithm) -> dict[str, Any]:
    """The part of result.json that is the same for all content."""
    return {
        "format": RESULT_FORMAT,
        "playbench": playbench.__version__,
        "met": not unmet(reports),
        "unmet": unmet(reports),
        "wishes": [asdict(report) for report in reports],
        "algorithm": describe(algorithm),
        "seed": result.seed,
        "evaluations": result.evaluations,
    }


def wish_table(reports: Sequence[WishReport]) -> str:
    width = max(len(report.wish) for report in reports)
    verdicts = {None: "", True: "met", False: "NOT MET"}
    rows = (f"{r.wish:<{width}}  {verdicts[r.met]:<7}  {Estimate(r.value, r.se)}" for r in reports)
    return "\n".join(rows)
