"""A walk from start to end."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from playbench.errors import InputError, LimitError, checked_seed, whole_number
from playbench.files import PathLike
from playbench.optim.arrays import Floats
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.checkpoints import checkpoint_at
from playbench.workflows.studies.sections import numbers
from playbench.workflows.walking.evaluating import evaluated
from playbench.workflows.walking.landscape import landscape, rank_correlation
from playbench.workflows.walking.lines import Line, Point, axis_line, point_of, straight_line
from playbench.workflows.walking.result import Survey, Walk
from playbench.workflows.walking.subject import Subject, functions_of, names_code, refuse, subject_of, suite_problem

DEFAULT_VARIABLES = 256
MAX_POINTS, MAX_SAMPLES, MAX_ON_LINES = 10_001, 100_000, 1_000_000
MAX_CELLS = 20_000_000  # of one line's vectors, or of the random ones
_BATCH = 250


def walk(
    problem: Any,
    lower: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    *,
    function: int | None = None,
    instance: int | None = None,
    dimension: int | None = None,
    generators: PathLike | None = None,
    noise_seed: int | None = None,
    integers: ArrayLike | None = None,
    stand_in: Any = None,
    through: Point = "random",
    to: Point | None = None,
    known: PathLike | None = None,
    variables: int | str | Iterable[int] | None = None,
    points: int = 101,
    samples: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> Walk:
    """Evaluate a problem along each axis through one point, and at random vectors.

    >>> walk(lambda x: np.floor(x).sum(), [0, 0], [10, 10]).landscapes[0].flat_steps
    0.9

    Args:
        problem: A suite's name, a problem, any function of a vector, or "FILE.py:NAME".
        lower, upper, integers, stand_in: The defaults are the problem's attributes of those names.
        function, instance, dimension, generators, noise_seed: With a suite's name, as for `problem`. The defaults are
            its first numbers. `dimension` also goes with bounds that are single numbers.
        through: "random", "best" for the best-known vector, or a vector. One number stands for all its variables.
        to: Likewise. A straight line from `through` to here is walked too.
        known: A file of best-known values for "best", to use in place of the shipped one.
        variables: The indices of those to walk, as numbers or as in "0-3, 9". The default is all, or 256 by chance.
        points: On each line.
        samples: How many uniform random vectors to evaluate.
        workers: Threads. The default is one a core for a game suite, and one for a plain function.
        checkpoint: A file that keeps the values as they come, so that the same call goes on where it was stopped.
            Give your own code as "FILE.py:NAME" then, so that no value outlives a change to it.
        progress: True for a bar, or a function of the evaluations done and their total.
    """
    points, samples = whole_number("points", points, 3, MAX_POINTS), whole_number("samples", samples, 0, MAX_SAMPLES)
    seed, threads = checked_seed(seed), 1 if workers is None else worker_count(workers)
    if known is not None and not any(isinstance(point, str) and point == "best" for point in (through, to)):
        raise InputError('known is of use only if through or to is "best"')
    if isinstance(problem, str) and not names_code(problem):
        problem = suite_problem(problem, function, instance, dimension, generators, noise_seed, workers)
    else:
        options = {"function": function, "instance": instance, "generators": generators, "noise_seed": noise_seed}
        refuse("anything but a suite's name", **options)
    subject = subject_of(problem, lower, upper, dimension, integers, stand_in)
    if checkpoint is not None and subject.identity is None:
        raise InputError('a checkpoint must know when your code changes, so give each function as "FILE.py:NAME"')
    box = subject.box
    if max(points, samples) * len(box.lower) > MAX_CELLS:
        raise LimitError(f"with so many variables, points and samples may be at most {MAX_CELLS // len(box.lower):,}")

    # A stream each, so that no option moves what another one drew.
    for_start, for_end, for_variables, for_sample, for_interval = np.random.default_rng(seed).spawn(5)
    start = point_of("through", through, subject, known, for_start)
    chosen = _variables(variables, subject, for_variables)
    if len(chosen) * points > MAX_ON_LINES:
        raise LimitError(f"a walk's lines may have {MAX_ON_LINES:,} points, not {len(chosen):,} times {points:,}")
    lines = [axis_line(box, start, axis, points) for axis in chosen]
    if to is not None:
        lines.append(straight_line(box, start, point_of("to", to, subject, known, for_end), points))
    unit = for_sample.random((samples, box.dimension))
    sample = box.place(unit)

    sizes = [1, *(len(line.positions) for line in lines), samples]
    with checkpoint_at(checkpoint) as kept, progress_bar("Walking", wanted=progress) as report:
        batches = _batches(start, lines, sample)
        labels, table = evaluated(subject, batches, sum(sizes), threads, None if checkpoint is None else kept, report)
    at_start, *on_lines, sampled = np.split(table, np.cumsum(sizes)[:-1])
    return Walk(
        subject=subject,
        labels=labels,
        seed=seed,
        through=start,
        value=at_start[0],
        lines=[replace(line, values=values) for line, values in zip(lines, on_lines, strict=True)],
        sample=sample,
        sample_values=sampled,
        landscapes=[
            landscape([values[:, curve] for values in on_lines[: len(chosen)]], unit, sampled[:, curve])
            for curve in range(len(labels))
        ],
        correlation=rank_correlation(sampled, for_interval) if len(labels) == 2 else None,
    )


def survey(
    suite: str, functions: int | str | Iterable[int] | None = None, *, progress: Progress = False, **options: Any
) -> Survey:
    """Walk several functions of a suite.

    Args:
        functions: Numbers, or text such as "1-5, 9". The default is all.
        progress: True for a bar, or a function of the walks done and their total.
        options: As for `walk`.
    """
    known = functions_of(suite)
    chosen = known if functions is None else _numbers("function", functions)
    for number in chosen:
        if number not in known:
            suite_problem(suite, number)  # its error lists the choices
    walks: list[Walk] = []
    with progress_bar("Walking", wanted=progress) as report:
        for number in chosen:
            walks.append(walk(suite, function=number, **options))
            report(len(walks), len(chosen))
    return Survey(walks)


def _numbers(name: str, given: int | str | Iterable[int]) -> list[int]:
    return numbers(name, list(given) if isinstance(given, Iterable) and not isinstance(given, str) else given)


def _variables(given: int | str | Iterable[int] | None, subject: Subject, rng: np.random.Generator) -> list[int]:
    free = subject.box.lower < subject.box.upper
    if given is None:
        return sorted(rng.permutation(np.flatnonzero(free))[:DEFAULT_VARIABLES].tolist())
    chosen = _numbers("variables", given)
    for axis in chosen:
        if not free[whole_number("a variable's index", axis, 0, len(free) - 1)]:
            raise InputError(f"the bounds of x[{axis}] are equal, so it has no line")
    return chosen


def _batches(start: Floats, lines: list[Line], sample: Floats) -> Iterator[Floats]:
    yield start[np.newaxis]
    for line in (*lines, None):
        vectors = line.vectors if line else sample
        yield from (vectors[first : first + _BATCH] for first in range(0, len(vectors), _BATCH))
