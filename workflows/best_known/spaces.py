"""Which problems share a space, and which spaces can learn from each other."""

import functools
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from playbench.errors import InputError
from playbench.suites import mario_gan, suite, top_trumps
from playbench.suites.best_known_file import BestKnown, Key
from playbench.suites.problems import Numbers
from playbench.workflows.best_known.deck_space import DeckSpace
from playbench.workflows.best_known.level_space import LevelSpace
from playbench.workflows.best_known.space import Space

STORED_SUITES = ("mario-gan", "mario-gan-biobj", "top-trumps", "top-trumps-biobj")
_LEVEL_SETS, _SINGLE_FUNCTIONS = 3, 42  # function = 1 + set + 3 measure + 42 joined


class Place(NamedTuple):
    """Names a space."""

    content: str  # "segment", "joined" or "deck"
    level_set: int
    instance: int
    dimension: int

    @property
    def family(self) -> list["Place"]:
        """The spaces that have its generator."""
        return [self._replace(dimension=it) for it in mario_gan.DIMENSIONS] if self.content == "joined" else [self]


def chosen_keys(name: str | None, functions: Numbers, instances: Numbers, dimensions: Numbers) -> list[Key]:
    """The problems with these numbers in one suite, or with no name and no numbers, all that a table holds."""
    if name is None and not all(numbers is None for numbers in (functions, instances, dimensions)):
        raise InputError("functions, instances and dimensions need a suite")
    names = STORED_SUITES if name is None else [name]
    return [Key(each, *numbers) for each in names for numbers in suite(each, functions, instances, dimensions).keys]


def space_at(place: Place, known: Mapping[Key, BestKnown], check: Callable[[], None] = lambda: None) -> Space:
    return (DeckSpace if place.content == "deck" else LevelSpace)(_places()[place], known, check)


def place_of(key: Key) -> Place:
    if key.suite in top_trumps.FUNCTIONS:
        return Place("deck", 0, key.instance, key.dimension)
    function = mario_gan.FUNCTIONS[key.suite][key.function][0]
    content = "joined" if function > _SINGLE_FUNCTIONS else "segment"
    return Place(content, (function - 1) % _LEVEL_SETS, key.instance, key.dimension)


@functools.cache
def _places() -> dict[Place, list[Key]]:
    """The problems of each space."""
    grouped = defaultdict(list)
    for key in chosen_keys(None, None, None, None):
        grouped[place_of(key)].append(key)
    return dict(grouped)
