"""What a search for tours offers, and the improvement criterion that may end it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

from playbench.errors import InputError, whole_number
from playbench.optim.tours.run import Run

MAX_POPULATION = 10_000
MAX_ITERATIONS = 10**7


@dataclass(frozen=True)
class Criterion:
    """Stop once the best tour is no more than `rate` shorter than it was `patience` iterations before."""

    patience: int = 500
    rate: float = 0.01

    def __post_init__(self) -> None:
        whole_number("patience", self.patience, 1, MAX_ITERATIONS)
        check_within(self, 0, 0.99, "rate")


@dataclass(frozen=True)
class Method(ABC):
    population: int = 100

    def __post_init__(self) -> None:
        whole_number("population", self.population, 2, MAX_POPULATION)

    @abstractmethod
    def begin(self, run: Run) -> Callable[[int], bool]:
        """A function that goes on until so many iterations are done in all, and returns whether it stalled first."""


def check_within(settings: object, lowest: float, highest: float, *names: str) -> None:
    for name in names:
        value = getattr(settings, name)
        if not (isinstance(value, Real) and lowest <= float(value) <= highest):
            raise InputError(f"{name} must be a number from {lowest:g} to {highest:g}, not {value!r}")
