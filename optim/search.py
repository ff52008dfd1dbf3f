"""`minimize`: a loop over the ask/tell object."""

import os
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, one_line
from playbench.files import PathLike
from playbench.optim.algorithms import Algorithm
from playbench.optim.arrays import describe
from playbench.optim.batch import Batch
from playbench.optim.convergence import Convergence
from playbench.optim.evaluation import EvaluationError, Function, Interrupted, OnlyNaNError
from playbench.optim.journal import Journal
from playbench.optim.optimizer import Optimizer
from playbench.optim.result import Result
from playbench.optim.surrogates.log import Log
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar


def minimize(
    function: Function,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    *,
    integers: ArrayLike | None = None,
    directions: int | None = None,
    objectives: int | None = None,
    algorithm: Algorithm = "auto",
    budget: int,
    seed: int = 0,
    workers: int | None = None,
    target: ArrayLike | None = None,
    population: int | None = None,
    convergence: str | Convergence | None = None,
    progress: Progress = False,
    log: Log | None = None,
    callback: Callable[[Result], object] | None = None,
    checkpoint: PathLike | None = None,
    label: str = "",
) -> Result:
    """Search between the bounds for the point where `function` is lowest, or for the front of its several values.

    Args:
        function: Takes a vector and returns a number, or one for each objective. Infinity is legal, and NaN ranks
            below it. If the function has a method `evaluate(X)`, that gets each whole batch instead, a point a row.
        lower, upper: Finite bounds, both included. A single number stands for every variable. If None, the
            function's attributes of these names, which playbench's problems have.
        integers: The variables that take only whole values: True for all, a boolean mask, or a list of indices.
            If None, the function's attribute `integers`, if it has one.
        directions: A hint that of each group of this many variables in turn only the direction from 0 matters.
            0 gives no hint. If None, the function's attribute `directions`, if that is a number.
        objectives: How many values it returns. If None, its attribute `objectives` or else its first values say.
        algorithm: One of `ALGORITHMS`, or an algorithm's settings.
        budget: The most points to evaluate.
        seed: Decides the whole run.
        workers: Threads for a function with no `evaluate`. If None, it runs in the caller's thread.
        target: Stop after the batch that finds this value or a lower one, in every objective at once.
        population: Points in a generation, before restarts double it.
        convergence: "stop" or "restart" when progress has ceased, or a `Convergence` that also says when that is.
        progress: True for a bar on a terminal, or a function of the evaluations made and the budget.
        log: Records what the algorithm evaluated, predicted and ranked.
        callback: Gets the result so far after each batch, and stops the search by returning True.
        checkpoint: A file that stores each evaluation. The same call resumes from it, also with a larger budget.
        label: Identifies the function in the checkpoint, so that another one cannot inherit its values.

    Raises:
        InputError: An argument or the checkpoint cannot be used.
        EvaluationError: The function raised, returned no number, only NaN or too many values. See its `result`.
        Interrupted: Ctrl-C. It is a `KeyboardInterrupt`, and has a `result` too.
    """
    if not callable(function) and not callable(getattr(function, "evaluate", None)):
        raise InputError(f"the objective must be a function, not {describe(function)}")
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function, not {describe(callback)}")
    if not isinstance(checkpoint, str | os.PathLike | None):
        raise InputError(f"checkpoint must be a path, not {describe(checkpoint)}")
    if not isinstance(label, str):
        raise InputError(f"label must be a string, not {describe(label)}")
    workers = 1 if workers is None else worker_count(workers)
    if integers is None:
        integers = getattr(function, "integers", None)
    optimizer = Optimizer(
        _bound(function, "lower") if lower is None else lower,
        _bound(function, "upper") if upper is None else upper,
        integers=integers,
        directions=_declared(function, "directions") if directions is None else directions,
        objectives=_declared(function, "objectives") if objectives is None else objectives,
        algorithm=algorithm,
        budget=budget,
        seed=seed,
        target=target,
        population=population,
        convergence=convergence,
        log=log,
    )
    result = optimizer.result
    journal = None if checkpoint is None else Journal(checkpoint, {"label": label, **optimizer.settings})

    batch = None
    try:
        with journal or nullcontext(), progress_bar("Searching", wanted=progress) as report:
            while not optimizer.done:
                batch = Batch(result, optimizer.ask(), optimizer.objectives)
                batch.fill(function, workers, journal, lambda done: report(done, budget))
                try:
                    optimizer.tell(batch.table())
                except InputError as refusal:
                    # Only now is the number of objectives known, and the algorithm may not take it.
                    raise EvaluationError(str(refusal)) from refusal
                result, batch = optimizer.result, None
                # Only True itself stops: a callback that ends in file.write() returns a count by accident.
                if callback is not None and ((stop := _call_back(callback, result)) is True or stop is np.True_):
                    break
        if result.best is None:
            raise OnlyNaNError(f"the objective returned NaN at all {result.evaluations} points")
    except EvaluationError as error:
        error.result = batch.salvage() if batch else result
        raise
    except KeyboardInterrupt as cause:
        interrupted = Interrupted()
        interrupted.result = batch.salvage() if batch else result
        raise interrupted.with_traceback(cause.__traceback__) from None
    return result


def _bound(function: Function, name: str) -> ArrayLike:
    bound: ArrayLike | None = getattr(function, name, None)
    if bound is None:
        raise InputError(f"give the bound {name}, since the objective has no attribute of that name")
    return bound


def _declared(function: Function, name: str) -> int | None:
    # An attribute of that name may as well be a list, or a method.
    count = getattr(function, name, None)
    return int(count) if isinstance(count, int | np.integer) else None


def _call_back(callback: Callable[[Result], object], result: Result) -> object:
    try:
        return callback(result)
    except Exception as error:
        raise EvaluationError(f"the callback failed with {one_line(error)}") from error
