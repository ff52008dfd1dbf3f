"""`minimize`: a loop over the ask/tell object."""

import os
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, whole_number
from playbench.files import PathLike
from playbench.optim.arrays import Floats, describe
from playbench.optim.evaluation import EvaluationError, Function, evaluate
from playbench.optim.journal import Journal
from playbench.optim.optimizer import Optimizer
from playbench.optim.result import History, Result
from playbench.parallel import MAX_WORKERS


def minimize(
    function: Function,
    lower: ArrayLike,
    upper: ArrayLike,
    *,
    integers: ArrayLike | None = None,
    algorithm: str = "auto",
    budget: int,
    seed: int | None = None,
    workers: int | None = None,
    target: float | None = None,
    population: int | None = None,
    callback: Callable[[Result], object] | None = None,
    checkpoint: PathLike | None = None,
    label: str = "",
) -> Result:
    """Search between the bounds for the point where `function` is lowest.

    Args:
        function: Takes a vector and returns a number. Infinity is legal, and NaN ranks below it. If the function has
            a method `evaluate(X)`, that gets each whole batch instead, one point a row.
        lower, upper: Finite bounds, both included. A single number stands for every variable.
        integers: The variables that take only whole values: True for all, a boolean mask, or a list of indices.
            If None, the function's attribute `integers`, if it has one.
        algorithm: One of `ALGORITHMS`. "auto" is "cma".
        budget: The most points to evaluate.
        seed: Decides the whole run. If None, it is the checkpoint's or a fresh one, and the result tells which.
        workers: Threads for a function with no `evaluate`. If None, it runs in the caller's thread.
        target: Stop after the batch that finds this value or a lower one.
        population: Points in a generation, before restarts double it.
        callback: Gets the result so far after each batch, and stops the search by returning True.
        checkpoint: A file that stores each evaluation. The same call resumes from it, also with a larger budget.
        label: Identifies the function in the checkpoint, so that another one cannot inherit its values.

    Raises:
        InputError: An argument or the checkpoint cannot be used.
        EvaluationError: The function raised, returned no number, or returned only NaN. See its `result`.
    """
    if not callable(function) and not callable(getattr(function, "evaluate", None)):
        raise InputError(f"the objective must be a function, not {describe(function)}")
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function, not {describe(callback)}")
    if not isinstance(checkpoint, str | os.PathLike | None):
        raise InputError(f"checkpoint must be a path, not {describe(checkpoint)}")
    if not isinstance(label, str):
        raise InputError(f"label must be a string, not {describe(label)}")
    workers = 1 if workers is None else whole_number("workers", workers, 1, MAX_WORKERS)
    journal = None if checkpoint is None else Journal(checkpoint)
    if journal and seed is None:
        seed = journal.seed
    if integers is None:
        integers = getattr(function, "integers", None)
    optimizer = Optimizer(
        lower,
        upper,
        integers=integers,
        algorithm=algorithm,
        budget=budget,
        seed=seed,
        target=target,
        population=population,
    )
    result = optimizer.result
    if journal:
        journal.begin({"label": label, **optimizer.settings}, variables=result.points.shape[1])

    while not optimizer.done:
        optimizer.tell(_values(function, optimizer.ask(), result, workers, journal))
        result = optimizer.result
        # Only True itself stops: a callback that ends in file.write() returns a count by accident.
        if callback is not None and ((stop := callback(result)) is True or stop is np.True_):
            break

    if result.best is None:
        error = EvaluationError(f"the objective returned NaN at all {result.evaluations} points")
        error.result = result
        raise error
    return result


def _values(function: Function, points: Floats, before: Result, workers: int, journal: Journal | None) -> list[float]:
    """The values of the batch that follows `before`: from the journal where it has them, else from the function."""
    first = before.evaluations
    numbers = range(first, first + len(points))
    known = journal.recall(first, points) if journal else {}
    if missing := [number for number in numbers if number not in known]:
        with journal.appending() if journal else nullcontext() as write:

            def keep(number: int, value: float) -> None:
                known[number] = value
                if write:
                    write(number, points[number - first], value)

            try:
                evaluate(function, points[np.subtract(missing, first)], np.array(missing), workers, keep)
            except EvaluationError as error:
                error.result = _salvage(before, points, known)
                raise
    return [known[number] for number in numbers]


def _salvage(before: Result, points: Floats, known: dict[int, float]) -> Result:
    """`before`, and the finished part of the batch that failed."""
    numbers = sorted(known)
    history = History(points.shape[1], before.seed, before.evaluations + len(known))
    history.add(before.points, before.values)
    history.add(points[[number - before.evaluations for number in numbers]], np.array([known[n] for n in numbers]))
    return history.result()
