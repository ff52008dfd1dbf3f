"""The one interface through which a general agent plays any game (Vallade, section 3.2)."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
Seeds = NDArray[np.uint64]
# Copies of a game along the first axis. Agents may store and index them, but never look inside.
States = NDArray[Any]

Sort = Literal["number", "flag", "label"]

MAX_BUDGET = 10**9  # steps that an agent may simulate for a move


class Status(IntEnum):
    RUNNING = 0
    WON = 1
    DEAD = 2
    OVER = 3  # the time or the turns ran out, or a match was lost


class Datum(NamedTuple):
    """One value of one object. What belongs to no object, such as the time, is of the kind "game"."""

    kind: str
    number: int  # among the objects of its kind, from 0
    name: str
    sort: Sort = "number"  # a flag is 0 or 1, and labels are numbers that have no order


class View(NamedTuple):
    """What a player sees of n copies."""

    data: Floats  # (n, data); NaN where an object is absent
    legal: NDArray[np.bool_]  # (n, actions); at least one while the game runs
    scores: Floats  # higher is better; 0 until the end, if the game tells it only then
    status: NDArray[np.uint8]


class Simulator(ABC):
    """A game's rules on one piece of content. It keeps nothing between calls, so threads may share it.

    Attributes:
        name: Of the game, whatever its content. What an agent has learnt is filed under it.
        actions: Their names. An action is an index into them.
        data: The columns of a view's data. An object's stand together.
        budget: The steps that an agent may simulate for each move, unless it is given another number.
    """

    name: str
    actions: tuple[str, ...]
    data: tuple[Datum, ...]
    budget: int

    @abstractmethod
    def start(self, seeds: Seeds) -> States:
        """A new game for each seed, which decides all its chance. Every game comes to an end."""

    def copy(self, states: States, rows: Numbers, seeds: Seeds) -> States:
        """A copy of each of these rows to plan on: its chance to come and its hidden parts are drawn from its seed.

        As written, this serves a game that has neither.
        """
        return states.take(rows, axis=0)

    @abstractmethod
    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        """Play each copy's action `hold` times in place, and return how often each was played.

        A copy stops when its game has ended or its action is not legal. An action out of range is not legal.
        """

    @abstractmethod
    def view(self, states: States) -> View:
        """New arrays, which show nothing that is hidden from the player."""


def objects(kind: str, count: int, /, **data: Sort) -> tuple[Datum, ...]:
    """The data of `count` objects of a kind, as in `objects("coin", 3, x="number", taken="flag")`."""
    return tuple(Datum(kind, number, name, sort) for number in range(count) for name, sort in data.items())
