"""`bias`: from tables to a report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, count
from math import comb
from numbers import Real
from typing import Any, Literal

import scipy

from playbench.errors import InputError, checked_seed, whole_number
from playbench.optim.blas import one_blas_thread
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.biasing.copies import join_copies
from playbench.workflows.biasing.correlations import correlate
from playbench.workflows.biasing.headers import Choice
from playbench.workflows.biasing.opening import open_sources
from playbench.workflows.biasing.outcomes import WIN
from playbench.workflows.biasing.predictor import cross_predict, find_giveaways
from playbench.workflows.biasing.result import BiasReport
from playbench.workflows.biasing.samples import Sample, Samples, align
from playbench.workflows.biasing.shifts import BY_GROUP, FEW_GROUPS, WITHIN, find_shifts, unit_of

MAX_FOLDS = 30
LEAST_ALPHA = 0.001


def bias(
    tables: Sequence[Any] | Mapping[str, Any],
    outcome: str | None = None,
    group: str | Literal[False] | None = None,
    *,
    features: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    winners_only: bool = False,
    alpha: float = 0.05,
    folds: int = 10,
    seed: int = 0,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    workers: int | None = None,
    progress: Progress = False,
) -> BiasReport:
    """Compare tables of playthroughs by their features, correlations and predicted outcomes, as `playbench bias` does.

    >>> bias([{"jumps": range(30)}, {"jumps": range(20, 50)}]).shifted
    ['jumps']

    Args:
        tables: A list, or a dict by name. Each is a CSV or xlsx file, a DataFrame, a dict of columns, an Evaluation,
            a Recording or its file, a folder of recordings, or StarCraft II replays or their folder.
        outcome: The column to predict. The default is one named won, win, result, outcome, winner or victory.
        group: The column that tells which rows belong together. By default it is found by its name. False declares
            all rows independent.
        features: The columns to compare. The default is all that the tables share, but for identifiers.
        ignore: Columns to leave out.
        winners_only: Test the distributions and correlations on the winners' rows alone, as the thesis does.
        alpha: The chance of any false alarm among all the tests of distributions.
        folds: The predictor is trained so many times a table. With 0 there is none.
        decimal, encoding, sheet: For files, as for a deck's.
    """
    if not isinstance(alpha, Real) or not LEAST_ALPHA <= alpha < 1:
        raise InputError(f"alpha must be at least {LEAST_ALPHA} and below 1, not {alpha!r}")
    folds, seed = 0 if folds == 0 else whole_number("folds", folds, 2, MAX_FOLDS), checked_seed(seed)
    choice, workers = Choice(outcome, group, _listed(features), _listed(ignore)), worker_count(workers)
    reading = {"decimal": decimal, "encoding": encoding, "sheet": sheet}
    with progress_bar("Comparing", wanted=progress) as report:
        samples = align(open_sources(tables, choice, workers, report, **reading), choice, seed)
        tested = _winners(samples) if winners_only else samples
        predictors = folds * len(samples.tables) * bool(samples.outcome)
        done, total = count(1), comb(len(samples.tables), 2) * len(samples.features) + predictors

        def tick() -> None:
            report(next(done), total)

        joined, on_copies = join_copies(samples)
        # The matrices are too small to gain from BLAS's threads, and sums must not depend on how many there are.
        with one_blas_thread():
            shifts = find_shifts(tested.tables, list(samples.categories), alpha, seed, workers, tick)
            correlations = correlate(tested, alpha)
        accuracies, lacking = cross_predict(joined, folds, seed, workers, tick) if predictors else ([], [])
    notes = [*samples.notes, *_on_groups(tested.tables, group is False), *_on_sizes(tested, alpha), *on_copies]
    if folds and not samples.outcome:
        lacking = ["No predictor was trained: name the column of outcomes with --outcome (in Python, outcome=)."]
    giveaways = find_giveaways(samples)
    return BiasReport(
        shifts, correlations, accuracies, giveaways, notes + lacking, winners_only, float(alpha), seed, samples, tested
    )


def _listed(names: Sequence[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _winners(samples: Samples) -> Samples:
    for table in samples.tables:
        if not (table.outcomes == WIN).any():
            cause = f"no {samples.outcome} in it is 1, true, yes or win" if samples.outcome else "no outcome is named"
            raise InputError(f"only winners are to be tested, but {table.name} has none: {cause}")
    return replace(samples, tables=[table[table.outcomes == WIN] for table in samples.tables])


def _on_sizes(samples: Samples, alpha: float) -> Iterator[str]:
    pairs = list(combinations(samples.tables, 2))
    for first, second in pairs:
        # Rows that do not overlap at all are two of all their orders.
        if 2 * len(pairs) * len(samples.features) / alpha > scipy.special.binom(len(first) + len(second), len(first)):
            yield (
                f"{first.name} and {second.name} have too few rows ({len(first):,} and {len(second):,}) "
                "to show even a complete shift."
            )


def _on_groups(tables: Sequence[Sample], declared: bool) -> Iterator[str]:
    fix = "If a column tells which rows share a game or level, name it with --group (in Python, group=)."
    loose = [table for table in tables if table.groups.column is None and not declared]
    if alone := [table.name for table in loose if not table.groups.block]:
        yield f"No grouping column was found in {', '.join(alone)}, so each row counts as independent. {fix}"
    if runs := [f"{table.groups.block} in {table.name}" for table in loose if table.groups.block]:
        yield (
            "No grouping column was found, but neighbouring rows are related, "
            f"so runs of rows stand in for groups ({', '.join(runs)}). {fix}"
        )
    weak: dict[str, int] = {}
    for first, second in combinations(tables, 2):
        unit = unit_of(first.groups, second.groups)
        if unit == WITHIN:
            yield (
                f"{first.name} and {second.name} share too few levels to speak for others, "
                "so they are tested within each shared level, and the tests hold for those alone."
            )
        elif unit == BY_GROUP:
            weak |= {table.name: table.groups.count for table in (first, second) if table.groups.count < FEW_GROUPS}
    for name, groups in weak.items():
        yield (
            f"{name} has too few groups ({groups}) for the tests to find much. "
            "If its rows are independent, pass --independent (in Python, group=False)."
        )
