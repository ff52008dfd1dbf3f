"""A user's game in plain Python, as a `Simulator`."""

import copy
import functools
import math
import numbers
import random
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np

from playbench.envs.general.honesty import check_copies
from playbench.envs.general.simulator import MAX_BUDGET, Datum, Numbers, Seeds, Simulator, Sort, States, Status, View
from playbench.errors import InputError, LimitError, ObjectiveError, PlaybenchError, one_line, whole_number

MAX_DATA = 2000
MAX_ACTIONS = 1000
_SURVEY_GAMES, _SURVEY_STEPS = 20, 500
_ENDS = {None: Status.RUNNING, "won": Status.WON, "dead": Status.DEAD, "over": Status.OVER}
_NEEDS = ("actions", "objects", "step", "score", "end")


class _Copy:
    __slots__ = ("chance", "game", "status", "steps")

    def __init__(self, game: Any, seed: int, steps: int, status: Status) -> None:
        self.game, self.steps, self.status = game, steps, status
        self.chance = _Chance(seed)


class _Chance:
    """A `random.Random` that is made only when it is first used, as seeding one takes longer than most steps."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @functools.cached_property
    def _random(self) -> random.Random:
        return random.Random(self._seed)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._random, name)

    def __reduce__(self) -> Any:
        raise InputError("a game must not keep its chance, or its copies would see the future; use the one step() gets")


class PlainGame(Simulator):
    """Wraps `make(chance)`, which starts a game. docs/general.md says what that must have.

    Args:
        budget: The steps that an agent may simulate for each move.
        max_steps: After these a game is over.
    """

    def __init__(self, make: Callable[[Any], Any], *, budget: int = 300, max_steps: int = 10_000) -> None:
        if not callable(make):
            raise InputError(f"expected a game's class, or a function that starts a game, not {make!r:.60}")
        self._make, self.name = make, getattr(make, "__name__", "game")
        self.budget = whole_number("budget", budget, 1, MAX_BUDGET)
        self._max_steps = whole_number("max_steps", max_steps, 1)
        self._columns: dict[tuple[str, int, str], int] = {}
        with self._their_code():
            first = make(_Chance(0))
            if missing := [name for name in _NEEDS if not hasattr(first, name)]:
                raise InputError(f"the game {self.name} has no {' and no '.join(missing)}")
            self._actions = list(islice(first.actions, MAX_ACTIONS + 1))
            if not 0 < len(self._actions) <= MAX_ACTIONS:
                found = "more" if self._actions else "none"
                raise LimitError(f"a game has from 1 to {MAX_ACTIONS:,} actions, and this has {found}")
            self.actions = tuple(map(str, self._actions))
            self.data = self._survey()
        self._columns = {datum[:3]: column for column, datum in enumerate(self.data)}
        check_copies(self, deals_anew=hasattr(first, "copy"))

    def start(self, seeds: Seeds) -> States:
        states = np.empty(len(seeds), object)
        with self._their_code():
            for row, seed in enumerate(seeds.tolist()):
                states[row] = state = _Copy(None, seed, 0, Status.RUNNING)
                state.game = self._make(state.chance)
                state.status = self._status(state)
        return states

    def copy(self, states: States, rows: Numbers, seeds: Seeds) -> States:
        copies = np.empty(len(rows), object)
        with self._their_code():
            for row, (old, seed) in enumerate(zip(states[rows], seeds.tolist(), strict=True)):
                copies[row] = new = _Copy(None, seed, old.steps, old.status)
                new.game = old.game.copy(new.chance) if hasattr(old.game, "copy") else copy.deepcopy(old.game)
        return copies

    def step(self, states: States, actions: Numbers, hold: int = 1) -> Numbers:
        played = np.zeros(len(states), np.int64)
        with self._their_code():
            for row, (state, action) in enumerate(zip(states, actions.tolist(), strict=True)):
                before = state.steps
                while state.steps < before + hold and not state.status and action in self._legal(state.game):
                    state.game.step(self._actions[action], state.chance)
                    state.steps += 1
                    state.status = self._status(state)
                played[row] = state.steps - before
        return played

    def view(self, states: States) -> View:
        data = np.full((len(states), len(self.data) + 1), np.nan)  # the last column takes what has no other
        legal, scores = np.zeros((len(states), len(self.actions)), bool), np.zeros(len(states))
        with self._their_code():
            for row, state in enumerate(states):
                for key, value in self._values(state.game):
                    data[row, self._columns.get(key, -1)] = _number(value)
                legal[row, [] if state.status else list(self._legal(state.game))] = True
                if not isinstance(score := state.game.score, numbers.Real | np.bool_) or not math.isfinite(score):
                    raise InputError(f"the score of {self.name} must be a finite number, not {score!r:.60}")
                scores[row] = score
        data[np.isinf(data)] = np.nan
        status = np.array([state.status for state in states], np.uint8)
        return View(np.ascontiguousarray(data[:, :-1]), legal, scores, status)

    def _status(self, state: _Copy) -> Status:
        end = state.game.end
        if not isinstance(end, str | None) or end not in _ENDS:
            raise InputError(f'the end of {self.name} must be None, "won", "dead" or "over", not {end!r:.60}')
        return _ENDS[end] or (Status.OVER if state.steps >= self._max_steps else Status.RUNNING)

    def _legal(self, game: Any) -> list[int] | range:
        if not hasattr(game, "legal"):
            return range(len(self._actions))
        offered = list(game.legal())
        if not offered or any(action not in self._actions for action in offered) or self._is_mask(offered):
            raise InputError(f"while {self.name} runs, legal() must give some of its actions, not {offered!r:.60}")
        return [self._actions.index(action) for action in offered]

    def _is_mask(self, offered: list[Any]) -> bool:
        """True and False would pass for the actions 1 and 0."""
        return _is_flag(offered[0]) and not any(map(_is_flag, self._actions))

    def _values(self, game: Any) -> Iterator[tuple[tuple[str, int, str], Any]]:
        kinds = game.objects()
        try:
            for kind, things in kinds.items():
                for number, thing in enumerate([things] if isinstance(things, Mapping | None) else things):
                    for name, value in () if thing is None else thing.items():
                        yield (kind, number, name), value
        except (AttributeError, TypeError):
            example = '{"player": {"x": 1}, "coin": [{"x": 3}, {"x": 5}]}'
            raise InputError(f"objects() must give data by kind, as in {example}, not {kinds!r:.80}") from None

    def _survey(self) -> tuple[Datum, ...]:
        """The data that random games show. A kind whose number grows gets room for twice the most that were seen."""
        sorts: dict[str, dict[str, Sort]] = {}
        most: dict[str, int] = {}
        at_first: dict[str, int] = {}
        chooser = random.Random(0)
        for state in self.start(np.arange(_SURVEY_GAMES, dtype=np.uint64)):
            for step in range(_SURVEY_STEPS):
                for (kind, number, name), value in self._values(state.game):
                    if not isinstance(value, numbers.Real | np.bool_ | str | None):
                        raise InputError(f"a {kind}'s {name} must be a number, a bool or a string, not {value!r:.60}")
                    if value is not None:
                        sorts.setdefault(kind, {})[name] = (
                            "label" if isinstance(value, str) else "flag" if _is_flag(value) else "number"
                        )
                    most[kind] = max(most.get(kind, 0), number + 1)
                    if not step:
                        at_first[kind] = max(at_first.get(kind, 0), number + 1)
                if sum(most[kind] * len(names) for kind, names in sorts.items()) > MAX_DATA:
                    raise LimitError(f"a game shows at most {MAX_DATA:,} data at once")
                if state.status:
                    break
                self.step(np.array([state]), np.array([chooser.choice(self._legal(state.game))]))
        if not sorts:
            raise InputError(f"the game {self.name} shows no data in objects()")
        room = {kind: most[kind] * (1 if most[kind] in (1, at_first.get(kind)) else 2) for kind in sorts}
        return tuple(
            Datum(kind, number, name, sort)
            for kind, names in sorts.items()
            for number in range(room[kind])
            for name, sort in names.items()
        )

    @contextmanager
    def _their_code(self) -> Iterator[None]:
        try:
            yield
        except PlaybenchError:
            raise
        except Exception as error:
            raise ObjectiveError(f"the game {self.name} failed with {one_line(error)}") from error


def _is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _number(value: Any) -> Any:
    return zlib.crc32(value.encode()) if isinstance(value, str) else value
