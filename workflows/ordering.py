"""What making a level and making a deck to order share: the search, the report on the wishes, and the files."""

import json
import marshal
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol

from numpy.typing import ArrayLike

import playbench
from playbench import optim
from playbench.agents import Estimate
from playbench.files import PathLike, writing_all
from playbench.optim.algorithms import Algorithm, describe
from playbench.optim.arrays import Floats
from playbench.progress import Progress
from playbench.suites.names import OwnMeasure
from playbench.suites.own_agents import identity_of_agents
from playbench.suites.scoring import Scoring
from playbench.workflows.front import PICTURED, Content, FrontPoint, front_table, pictured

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
    """What a wish's measure came to.

    Attributes:
        se: The standard error of `value`; 0 for an exact figure.
        met: None for something to maximize or minimize.
    """

    wish: str
    value: float
    se: float
    met: bool | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Design(ABC, Generic[Content]):
    """The best content that a search found."""

    _NOUN: ClassVar[str]
    _FILES: ClassVar[tuple[str, ...]]  # of the content itself, and then of its pictures
    _CAPTION: ClassVar[str]  # of the pictures along a front

    wishes: list[WishReport]
    front: list[FrontPoint[Content]] = field(repr=False)
    search: optim.Result = field(repr=False)
    problem: Order = field(repr=False)
    algorithm: Algorithm = field(repr=False)

    @property
    def unmet(self) -> list[str]:
        """The wishes that are not met."""
        return [report.wish for report in self.wishes if report.met is False]

    def summary(self) -> dict[str, Any]:
        """What result.json holds."""
        return {
            "format": RESULT_FORMAT,
            "playbench": playbench.__version__,
            "met": not self.unmet,
            "unmet": self.unmet,
            "wishes": [asdict(report) for report in self.wishes],
            "algorithm": describe(self.algorithm),
            "seed": self.search.seed,
            "evaluations": self.search.evaluations,
            **self._facts(),
        }

    def save(self, out: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write the content, its pictures, a plot of the search and result.json into a folder, and return the files."""
        # matplotlib takes half a second to import.
        from playbench.workflows.front_plot import plot_front
        from playbench.workflows.search_plot import plot_search

        chosen, names = pictured(self.front), file_names(type(self), front=True)
        count = len(names) - PICTURED + len(chosen)
        with writing_all(out, names[:count], overwrite=overwrite) as (summary, plot, *paths):
            summary.write_text(json.dumps(self.summary()) + "\n")
            self._save_content(*paths[: len(self._FILES)])
            for index, path in zip(chosen, paths[len(self._FILES) :], strict=True):
                self.front[index].content.save(path)
            if self.front:
                pictures = {index: self._picture(self.front[index].content) for index in chosen}
                plot.write_bytes(plot_front([point.values for point in self.front], pictures, self._CAPTION))
            else:
                plot.write_bytes(plot_search(self.problem, self.search, self._NOUN))
        for name in names[count:] if self.front and overwrite else ():  # what is left of a longer front
            Path(out, name).unlink(missing_ok=True)
        return [Path(out, name) for name in sorted(names[:count])]

    def __str__(self) -> str:
        return _wish_table(self.wishes) + front_table(self.front)

    @abstractmethod
    def _facts(self) -> dict[str, Any]:
        """Its own part of the summary."""

    @abstractmethod
    def _save_content(self, *paths: Path) -> None:
        """Write `_FILES`."""

    @abstractmethod
    def _picture(self, content: Content) -> Any:
        """Of a point of the front."""


def file_names(kind: type[Design[Any]], *, front: bool) -> list[str]:
    """All that `save` may write."""
    along = [f"front-{number}{Path(kind._FILES[0]).suffix}" for number in range(1, PICTURED + 1)]
    return ["result.json", "search.png", *kind._FILES, *along * front]


def search(
    order: Order,
    identity: str,
    algorithm: Algorithm,
    population: int | None,
    budget: int,
    seed: int,
    checkpoint: PathLike | None,
    progress: Progress,
    callback: Callable[[optim.Result], object] | None = None,
) -> optim.Result:
    """Minimise the score. `identity` is what decides it beside the wishes, so that no other search resumes this."""
    objective = order.objective
    return optim.minimize(
        order,
        order.lower,
        order.upper,
        algorithm=algorithm,
        budget=budget,
        seed=seed,
        target=objective.best_possible,
        population=population,
        progress=progress,
        callback=callback,
        checkpoint=checkpoint,
        label="" if checkpoint is None else _label(objective, identity),
    )


def report_wishes(objective: Scoring, values: Iterable[Estimate]) -> list[WishReport]:
    return [
        WishReport(wish.text, mean, se, wish.low <= mean <= wish.high if wish.bounded else None)
        for wish, (mean, se) in zip(objective.wishes, values, strict=False)
    ]


def _label(objective: Scoring, identity: str) -> str:
    code = [getattr(own.function, "__code__", None) for own in objective.measures if isinstance(own, OwnMeasure)]
    facts = f"{identity} {objective.front} {identity_of_agents(objective.measures)}"
    # Later versions of marshal give the same code different bytes from one call to the next.
    digest = zlib.crc32(facts.encode(errors="backslashreplace") + marshal.dumps(code, 2))
    return f"{'; '.join(wish.text for wish in objective.wishes)} ({playbench.__version__}, {digest:x})"


def _wish_table(reports: Sequence[WishReport]) -> str:
    verdicts = {None: "", True: "yes", False: "NO"}
    rows = [("wish", "met", "value"), *((r.wish, verdicts[r.met], str(Estimate(r.value, r.se))) for r in reports)]
    width = max(len(wish) for wish, _, _ in rows)
    return "\n".join(f"{wish:<{width}}  {met:<3}  {value}" for wish, met, value in rows)
