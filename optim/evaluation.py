"""Calling a user's function on a batch, and turning what goes wrong into one line."""

from collections.abc import Callable

import numpy as np

from playbench.errors import ObjectiveError, PlaybenchError, error_text
from playbench.optim.arrays import Floats, Indices, describe
from playbench.optim.result import Result
from playbench.optim.values import as_row, as_table, squeezed
from playbench.parallel import spread

Function = Callable[[Floats], object]


class EvaluationError(ObjectiveError):
    """The function failed during `minimize`. `result` holds every evaluation that was finished."""

    result: Result


class OnlyNaNError(EvaluationError):
    """The function returned NaN at every point, so `minimize` has none to recommend."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `minimize`. `result` holds every evaluation that was finished."""

    result: Result


def evaluate(
    function: Function, points: Floats, numbers: Indices, workers: int, keep: Callable[[int, Floats], None]
) -> None:
    """Evaluate `points`, whose places in the run are `numbers`, and `keep(number, values)` as each becomes known.

    The function gets copies, which it may change.
    """
    if callable(whole_batch := getattr(function, "evaluate", None)):
        where = f"evaluations {numbers[0] + 1} to {numbers[-1] + 1}"
        answer = _call(whole_batch, points, where)
        table = as_table(answer)
        if table is None or len(table) != len(points):
            wrong = describe(answer) if table is None else f"shape {squeezed(table).shape}"
            raise EvaluationError(
                f"the objective returned {wrong} at {where}, instead of {len(points)} numbers or rows"
            )
        for number, values in zip(numbers.tolist(), table, strict=True):
            keep(number, values)
        return

    def one(row: int) -> None:
        number = int(numbers[row])
        where = f"evaluation {number + 1}"
        answer = _call(function, points[row], where)
        values = as_row(answer)
        if values is None:
            raise EvaluationError(f"the objective returned {describe(answer)} at {where}, instead of numbers")
        keep(number, values)

    spread(one, range(len(points)), workers)


def _call(function: Function, argument: Floats, where: str) -> object:
    try:
        return function(np.array(argument))
    except PlaybenchError as error:
        raise EvaluationError(str(error)) from error
    except Exception as error:
        raise EvaluationError(f"the objective failed at {where} with {error_text(error)}") from error
