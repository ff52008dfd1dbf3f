"""The thesis's winner predictor (appendix B.3), trained on each table and tested on each."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from playbench.optim.arrays import Floats
from playbench.optim.blas import one_blas_thread
from playbench.parallel import spread
from playbench.workflows.biasing.grouping import Codes
from playbench.workflows.biasing.samples import Sample, Samples
from playbench.workflows.biasing.sources import Values

MAX_CLASSES = 10
MAX_TRAINING_ROWS = 5000

_NEURONS, _PENALTY, _ITERATIONS = 10, 1.0, 200
_SHARED_LESSONS = 0.5  # the variance that is added, as each fold's rows have also trained the other folds' networks
_GIVEN_AWAY = 0.99  # of the rows of a class, and of the others
_LEAST_ROWS = 8  # of each, below which chance alone could part them


@dataclass(frozen=True)
class Accuracy:
    """The share of `tested`'s outcomes that networks trained on `trained` got right, with its 95% interval.

    Attributes:
        baseline: The share of `tested`'s commonest outcome, which is what the best constant guess gets.
        rows, groups: That were tested.
    """

    trained: str
    tested: str
    accuracy: float
    low: float
    high: float
    baseline: float
    rows: int
    groups: int


@dataclass(frozen=True)
class Giveaway:
    """A feature that alone tells one outcome from the others."""

    feature: str
    table: str
    outcome: str


def assign_folds(tables: Sequence[Sample], folds: int) -> Codes:
    """Each group's fold, the same in all tables. Groups that the same tables have are dealt out in turn."""
    owners = np.zeros(max(int(table.groups.codes.max(initial=0)) for table in tables) + 1, int)
    for place, table in enumerate(tables):
        owners[table.groups.codes] |= 1 << place
    fold_of = np.empty(len(owners), np.intp)
    fold_of[np.argsort(owners, kind="stable")] = np.arange(len(owners)) % folds
    return fold_of


def cross_predict(
    samples: Samples, folds: int, seed: int, workers: int, tick: Callable[[], None]
) -> tuple[list[Accuracy], list[str]]:
    """The accuracies, and notes on those that are lacking."""
    tables = [table[table.outcomes != ""] for table in samples.tables]
    classes = np.unique(np.concatenate([table.outcomes for table in tables]))
    if len(classes) > MAX_CLASSES:
        many = f"{samples.outcome} has {len(classes):,} different values, and it tells at most {MAX_CLASSES} apart"
        return [], [f"No predictor was trained: {many}."]
    notes = [f"{table.name} has no row with an outcome." for table in tables if not len(table)]
    if not (tables := [table for table in tables if len(table)]):
        return [], notes
    fold_of = assign_folds(tables, folds)
    accuracies: list[Accuracy] = []
    for place, table in enumerate(tables):
        if (table.outcomes == table.outcomes[0]).all():
            single = f"it has a single class, as {samples.outcome} is {str(table.outcomes[0])!r} in every row"
            notes.append(f"No predictor was trained on {table.name}: {single}.")
        elif len(np.unique(fold_of[table.groups.codes])) < 2:
            notes.append(
                f"No predictor was trained on {table.name}: it has too few groups to hold one back. "
                "To split its rows all the same, pass --independent (in Python, group=False)."
            )
        else:
            accuracies += _train_and_test(place, replace(samples, tables=tables), fold_of, folds, seed, workers, tick)
            for other in tables:
                if not np.isin(other.outcomes, table.outcomes).any():
                    notes.append(f"No outcome of {other.name} occurs in {table.name}; are they spelled alike?")
    return accuracies, notes


def _inputs(table: Sample, rows: Codes, categories: dict[str, list[str]]) -> Floats:
    """A text has an input for each category, which is too much room to take for all rows at once."""
    return np.column_stack(
        [
            values[rows, np.newaxis] == np.arange(len(categories[name])) if name in categories else values[rows]
            for name, values in table.features.items()
        ]
    ).astype(float, copy=False)


def _train_and_test(
    place: int, samples: Samples, fold_of: Codes, folds: int, seed: int, workers: int, tick: Callable[[], None]
) -> Iterator[Accuracy]:
    """Each network is tested on all rows of all tables whose groups it cannot have seen."""
    from sklearn.exceptions import ConvergenceWarning

    tables, teacher, rng = samples.tables, samples.tables[place], np.random.default_rng(seed)
    strangers = [~np.isin(table.groups.codes, teacher.groups.codes) for table in tables]
    marks = [np.full((folds, len(table)), np.nan, np.float32) for table in tables]
    jobs = []
    for fold in range(folds):
        tests = [unseen | (fold_of[it.groups.codes] == fold) for it, unseen in zip(tables, strangers, strict=True)]
        if any(rows.any() for rows in tests):
            lessons = rng.permutation(np.flatnonzero(~tests[place]))[:MAX_TRAINING_ROWS]
            jobs.append((fold, tests, lessons, int(rng.integers(2**32))))

    def work(job: tuple[int, list[Values], Codes, int]) -> None:
        fold, tests, lessons, own_seed = job
        predict = _train(_inputs(teacher, lessons, samples.categories), teacher.outcomes[lessons], own_seed)
        for table, tested, mark in zip(tables, map(np.flatnonzero, tests), marks, strict=True):
            for first in range(0, len(tested), MAX_TRAINING_ROWS):
                rows = tested[first : first + MAX_TRAINING_ROWS]
                mark[fold, rows] = predict(_inputs(table, rows, samples.categories)) == table.outcomes[rows]
        tick()

    # Both settings are the whole process's. The limit reaches SciPy's BLAS, as scikit-learn is imported by now.
    with one_blas_thread(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        spread(work, jobs, workers)
    for table, mark, unseen in zip(tables, marks, strangers, strict=True):
        between_networks = float(mark[:, unseen].mean(axis=1).var(ddof=1) * unseen.mean()) if unseen.any() else 0.0
        widening = 1 + _SHARED_LESSONS * float((~unseen).mean())
        estimate = _interval(np.nanmean(mark, axis=0, dtype=float), table.groups.codes, between_networks, widening)
        baseline = float(np.unique(table.outcomes, return_counts=True)[1].max() / len(table))
        yield Accuracy(teacher.name, table.name, *estimate, baseline, len(table), table.groups.count)


def _train(inputs: Floats, outcomes: Values, seed: int) -> Callable[[Floats], Values]:
    """Inputs are standardised by the training rows alone, and a missing one is given their mean."""
    from sklearn.neural_network import MLPClassifier

    classes, labels = np.unique(outcomes, return_inverse=True)
    varied = np.fmax.reduce(inputs) > np.fmin.reduce(inputs)
    if len(classes) < 2 or not varied.any():
        return lambda rows: np.full(len(rows), classes[np.bincount(labels).argmax()])
    mean, deviation = np.nanmean(inputs[:, varied], axis=0), np.nanstd(inputs[:, varied], axis=0)

    def standard(rows: Floats) -> Floats:
        scores: Floats = (rows[:, varied] - mean) / deviation
        return np.nan_to_num(scores, copy=False)

    network = MLPClassifier((_NEURONS,), solver="lbfgs", alpha=_PENALTY, max_iter=_ITERATIONS, random_state=seed)
    network.fit(standard(inputs), labels)
    return lambda rows: classes[network.predict(standard(rows))]


def _interval(marks: Floats, groups: Codes, between_networks: float, widening: float) -> tuple[float, float, float]:
    """Wilson's, for as many independent rows as would vary as much as the groups and the networks do."""
    groups = np.unique(groups, return_inverse=True)[1]
    mean, sizes = float(marks.mean()), np.bincount(groups)
    if len(sizes) < 2:
        return mean, 0.0, 1.0
    variance = np.square(np.bincount(groups, marks - mean)).sum() / len(marks) ** 2 * len(sizes) / (len(sizes) - 1)
    variance += between_networks
    trials = min(mean * (1 - mean) / variance, len(marks)) if variance > 1e-12 else len(sizes)
    trials /= widening
    student = scipy.special.stdtrit(len(sizes) - 1, 0.975)
    pull = student**2 / (trials + student**2)
    centre, half = mean + pull * (0.5 - mean), math.sqrt(pull * (1 - pull) * mean * (1 - mean) + pull**2 / 4)
    return mean, float(np.clip(centre - half, 0, mean)), float(np.clip(centre + half, mean, 1))


def find_giveaways(samples: Samples) -> list[Giveaway]:
    found = []
    for table in samples.tables:
        classes = [name for name in np.unique(table.outcomes).tolist() if name]
        if not 2 <= len(classes) <= MAX_CLASSES:
            continue
        decided = table.outcomes != ""
        members = {name: table.outcomes[decided] == name for name in reversed(classes[len(classes) == 2 :])}
        for feature, values in table.features.items():
            for name, inside in members.items():
                if _tells(values[decided], inside, feature in samples.categories):
                    found.append(Giveaway(feature, table.name, name))
                    break
    return found


def _tells(values: Floats, inside: Values, text: bool) -> bool:
    """Whether one threshold, one set of categories or being missing parts the rows `inside` from the others."""
    if min(inside.sum(), (~inside).sum()) < _LEAST_ROWS:
        return False
    places = np.unique(values, return_inverse=True)[1]
    gaps = np.bincount(places, inside) / inside.sum() - np.bincount(places, ~inside) / (~inside).sum()
    if text and len(gaps) * _LEAST_ROWS <= len(values):
        return bool(abs(gaps).sum() / 2 >= 2 * _GIVEN_AWAY - 1)
    return bool(abs(np.cumsum(gaps)).max() >= 2 * _GIVEN_AWAY - 1)
