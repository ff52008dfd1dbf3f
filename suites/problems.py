"""The numbered benchmark problems, by suite."""

from playbench.errors import InputError, unknown_name
from playbench.files import PathLike
from playbench.suites.deck_problem import DeckProblem
from playbench.suites.level_problem import LevelProblem
from playbench.suites.mario_gan import mario_gan
from playbench.suites.top_trumps import FUNCTIONS, top_trumps

SUITES = ("mario-gan", *FUNCTIONS)


def problem(
    suite: str,
    function: int,
    instance: int = 1,
    dimension: int | None = None,
    *,
    generators: PathLike | None = None,
    workers: int | None = None,
) -> LevelProblem | DeckProblem:
    """A problem of the Game-Benchmark for Evolutionary Algorithms, in the numbering of Volz's thesis.

    >>> problem("top-trumps", function=3, instance=1, dimension=88).lower[:5].tolist()
    [39.0, 78.0, 20.0, 34.0, 39.0]

    Args:
        dimension: The default is the suite's smallest.
        generators: For Mario, a folder of published checkpoints, laid out as published, in place of the built-in ones.
        workers: Threads for a batch. The default is one a core.
    """
    if suite not in SUITES:
        raise unknown_name("suite", suite, SUITES)
    if suite == "mario-gan":
        return mario_gan(function, instance, 10 if dimension is None else dimension, generators, workers)
    if generators is not None:
        raise InputError(f"the suite {suite} uses no generators")
    return top_trumps(suite, function, instance, 88 if dimension is None else dimension, workers)
