"""Calling a user's function on a batch, and turning what goes wrong into one line."""

from collections.abc import Callable

import numpy as np

from playbench.errors import ObjectiveError, PlaybenchError
from playbench.optim.arrays import Floats, Indices, as_floats, describe
from playbench.optim.result import Result
from playbench.parallel import spread

Function = Callable[[Floats], object]


class EvaluationError(ObjectiveError):
    """The function failed during `minimize`. `result` holds every evaluation that was finished."""

    result: Result


def evaluate(
    function: Function, points: Floats, numbers: Indices, workers: int, keep: Callable[[int, float], None]
) -> None:
    """Evaluate `points`, whose places in the run are `numbers`, and `keep(number, value)` as each becomes known.

    The function gets copies, which it may change.
    """
    if callable(whole_batch := getattr(function, "evaluate", None)):
        where = f"evaluations {numbers[0] + 1} to {numbers[-1] + 1}"
        answer = _call(whole_batch, points, where)
        values = as_floats(answer)
        if values is None or values.shape not in ((len(points),), (len(points), 1)):
            wrong = describe(answer) if values is None else f"shape {values.shape}"
            raise EvaluationError(f"the objective returned {wrong} at {where}, instead of {len(points)} numbers")
        for number, value in zip(numbers.tolist(), values.ravel().tolist(), strict=True):
            keep(number, value)
        return

    def one(row: int) -> None:
        number = int(numbers[row])
        where = f"evaluation {number + 1}"
        answer = _call(function, points[row], where)
        value = as_floats(answer)
        if value is None or value.size != 1:
            raise EvaluationError(f"the objective returned {describe(answer)} at {where}, instead of a number")
        keep(number, value.item())

    spread(one, range(len(points)), workers)


def _call(function: Function, argument: Floats, where: str) -> object:
    try:
        return function(np.array(argument))
    except PlaybenchError as error:
        raise EvaluationError(str(error)) from error
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
        raise EvaluationError(f"the objective failed at {where} with {cause}") from error
