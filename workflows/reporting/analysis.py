"""A study's results, measured against their yardsticks."""

from collections.abc import Iterable

from playbench.errors import InputError, checked_seed, unknown_name
from playbench.files import PathLike
from playbench.progress import Progress, progress_bar
from playbench.workflows.reporting.group import Group, split
from playbench.workflows.reporting.measuring import Block, blocks_of
from playbench.workflows.studies.results import Results

Numbers = int | Iterable[int] | None


class Analysis:
    """Reads a study's folder once, for any number of comparisons.

    Args:
        known: A file of best-known values, to use in place of the shipped one.
        seed: Of the bootstrap and the simulated restarts.

    Attributes:
        groups: One for each suite and kind of target, with all its dimensions.
    """

    def __init__(
        self, folder: PathLike, *, known: PathLike | None = None, seed: int = 0, progress: Progress = False
    ) -> None:
        self.results, self.known, self.seed = Results(folder), known, checked_seed(seed)
        if known is not None:
            from playbench.suites.best_known import table_at

            table_at(known)  # refuses a bad file, also if no problem needs it
        with progress_bar("Reading runs", wanted=progress) as report:
            self.blocks = list(blocks_of(self.results, known, report))
        self.groups = list(map(self._group, split(self.blocks, lambda block: (block.suite, block.kind)).values()))

    def select(
        self,
        *suites: str,
        functions: Numbers = None,
        instances: Numbers = None,
        dimensions: Numbers = None,
        objectives: Numbers = None,
        source: str | None = None,
    ) -> Group:
        """Pool these suites, or all. The keywords leave problems out; `source` is that of a `Yardstick`."""
        names = dict.fromkeys(block.suite for block in self.blocks)
        for name in suites:
            if name not in names:
                raise unknown_name("suite", name, names)
        blocks = [it for it in self.blocks if it.suite in (suites or names) and source in (None, it.yardstick.source)]
        filters = {"function": functions, "instance": instances, "dimension": dimensions, "objectives": objectives}
        for field, given in filters.items():
            if given is not None:
                wanted = set(given) if isinstance(given, Iterable) else {given}
                blocks = [block for block in blocks if getattr(block.case, field) in wanted]
        if not blocks:
            raise InputError("no run of these problems is done")
        if len(kinds := split(blocks, lambda block: block.kind)) > 1:
            listed = "; ".join(
                f"{it[0].suite} has source={kind[0]!r}, objectives={kind[1]}" for kind, it in kinds.items()
            )
            raise InputError(f"targets of different kinds cannot be pooled, so select one: {listed}")
        return self._group(blocks)

    def _group(self, blocks: list[Block]) -> Group:
        return Group(blocks, self.results.plan.algorithms, self.seed)
