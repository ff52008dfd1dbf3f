"""Playthroughs that can be played again, and the file that keeps them. docs/play.md has its format."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from playbench.envs.mario.batch import MAX_CAMERA_WIDTH, MAX_TIMER
from playbench.envs.mario.codes import CELL, SCREEN, Mode
from playbench.envs.mario.game import ALL_BUTTONS, Game
from playbench.envs.mario.replay import Actions, replay
from playbench.envs.mario.result import Result
from playbench.errors import InputError, LimitError, whole_number
from playbench.files import PathLike, writing
from playbench.levels.level import Level

FORMAT, VERSION = "playbench-mario-recording", 1
SUFFIX = ".json"
MAX_FILE_BYTES = 32_000_000
MAX_PLAYTHROUGHS = 10_000
MAX_STEPS = 5_000_000  # in all; some 40 hours of play

_OUTCOME = ("status", "ticks", "x", "y", "mode", "coins", "kills", "jumps")
_RUN = re.compile(r"([0-9]{1,2})(?:x([0-9]{1,12}))?")


@dataclass(frozen=True)
class Playthrough:
    """One game: what was played, by whom, and how it ended. `Playthrough.of` makes one."""

    level: Level
    actions: bytes = field(repr=False)  # one a step
    player: str
    mode: int
    timer: float | None
    camera_width: int
    outcome: Mapping[str, float] = field(hash=False)

    @classmethod
    def of(
        cls,
        level: Level,
        actions: Actions,
        player: str = "",
        *,
        mode: int = 0,
        timer: float | None = None,
        camera_width: int = SCREEN,
    ) -> Playthrough:
        """Play the actions, up to the end of the game, and note the outcome. The settings are those of `Game`."""
        game = Game(level, mode, timer, camera_width)
        steps = sum(1 for _ in replay(game, actions)) - 1
        played, timer = bytes(map(int, actions[:steps])), None if timer is None else max(float(timer), 0)
        return cls(level, played, str(player), int(mode), timer, int(camera_width), _outcome(game))

    def replay(self) -> Iterator[Game]:
        """Yield one Game, at the start and again after each action.

        Raises:
            InputError: At the end, if that is not the recorded one.
        """
        game = Game(self.level, self.mode, self.timer, self.camera_width)
        steps = -1
        for _ in replay(game, self.actions):
            steps += 1
            yield game
        recorded = {**self.outcome, "steps": len(self.actions)}
        for name, value in (_outcome(game) | {"steps": steps}).items():
            if value != recorded[name]:
                raise InputError(
                    f"the replay differs from the recording: it ends with {name} {value}, not {recorded[name]}; "
                    "the file was changed, or made under other rules"
                )

    def result(self) -> Result:
        """The figures of a replay."""
        return deque(self.replay(), maxlen=1)[0].result()


class Recording(tuple[Playthrough, ...]):
    """A sequence of playthroughs, which one file holds together with their levels.

    >>> recording = Recording([Playthrough.of(Level.parse("M--F\\nXXXX"), [2] * 100, "me")])
    >>> recording[0].result().won
    True
    """

    def __new__(cls, playthroughs: Iterable[Playthrough]) -> Recording:
        self = super().__new__(cls, islice(playthroughs, MAX_PLAYTHROUGHS + 1))
        if not self or not all(isinstance(item, Playthrough) for item in self):
            raise InputError("a recording needs one Playthrough or more; make each with Playthrough.of(level, actions)")
        check_size(len(self), sum(len(item.actions) for item in self))
        return self

    def replay(self) -> Iterator[Game]:
        """`Playthrough.replay` for each in turn."""
        for playthrough in self:
            yield from playthrough.replay()

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as one JSON file, which needs no other."""
        places = {level: place for place, level in enumerate(dict.fromkeys(item.level for item in self))}
        content = {
            "format": FORMAT,
            "version": VERSION,
            "levels": [level.to_text().splitlines() for level in places],
            "playthroughs": [
                vars(item) | {"level": places[item.level], "actions": _packed(item.actions)} for item in self
            ],
        }
        data = f"{json.dumps(content, indent=1)}\n".encode()
        _check_bytes(data)
        with writing(path, overwrite=overwrite) as scratch:
            scratch.write_bytes(data)

    @classmethod
    def load(cls, path: PathLike) -> Recording:
        """Read a file. Outcomes are checked when its playthroughs are replayed."""
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        try:
            return cls(_read(data))
        except InputError as error:
            raise type(error)(f"{path}: {error}") from None


def check_size(playthroughs: int, steps: int = 0) -> None:
    if playthroughs > MAX_PLAYTHROUGHS or steps > MAX_STEPS:
        raise LimitError(f"a recording may have at most {MAX_PLAYTHROUGHS:,} playthroughs and {MAX_STEPS:,} steps")


def _check_bytes(data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"a recording's file may have at most {MAX_FILE_BYTES:,} bytes")


def _outcome(game: Game) -> dict[str, float]:
    figures = {**game.result(), "status": game.status, "x": game.x, "y": game.y}
    return {name: figures[name] for name in _OUTCOME}


def _packed(actions: bytes) -> str:
    runs = ((action, len(list(run))) for action, run in groupby(actions))
    return " ".join(f"{action}x{count}" if count > 1 else str(action) for action, count in runs)


def _unpacked(text: str, steps_so_far: int) -> bytes:
    actions = bytearray()
    for word in re.finditer(r"\S+", text):
        run = _RUN.fullmatch(word[0])
        if not run or int(run[1]) > ALL_BUTTONS or not (count := int(run[2] or 1)):
            raise InputError(f"{word[0][:20]!r} is not an action from 0 to {ALL_BUTTONS}, or a run such as 10x25")
        check_size(1, steps_so_far + len(actions) + count)
        actions += bytes([int(run[1])]) * count
    return bytes(actions)


def _read(data: bytes) -> Iterator[Playthrough]:
    _check_bytes(data)
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not a recording, or it is damaged: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("this is not a recording; `playbench play mario --record FILE` makes one")
    if (version := whole_number("its version", _part(content, "version", int), 1)) > VERSION:
        raise InputError(f"this recording has version {version}, but this playbench reads {VERSION}; upgrade it")
    texts, entries = _part(content, "levels", list), _part(content, "playthroughs", list)
    check_size(max(len(texts), len(entries)))
    if not texts or not entries or not all(type(rows) is list and {*map(type, rows)} == {str} for rows in texts):
        raise InputError("the recording is damaged: it needs levels, each a list of rows, and playthroughs")
    levels, steps = [Level.parse("\n".join(rows)) for rows in texts], 0
    for number, entry in enumerate(entries, 1):
        try:
            playthrough = _read_playthrough(entry, levels, steps)
        except InputError as error:
            raise type(error)(f"playthrough {number}: {error}") from None
        steps += len(playthrough.actions)
        yield playthrough


def _read_playthrough(entry: object, levels: list[Level], steps_so_far: int) -> Playthrough:
    timer, outcome = _part(entry, "timer", int, float, type(None)), _part(entry, "outcome", dict)
    if timer is not None and not 0 <= timer <= MAX_TIMER:
        raise InputError(f"timer must be from 0 to {MAX_TIMER:,} seconds")
    return Playthrough(
        levels[whole_number("level", _part(entry, "level", int), 0, len(levels) - 1)],
        _unpacked(_part(entry, "actions", str), steps_so_far),
        _part(entry, "player", str),
        whole_number("mode", _part(entry, "mode", int), Mode.SMALL.value, Mode.FIRE.value),
        timer,
        whole_number("camera_width", _part(entry, "camera_width", int), CELL, MAX_CAMERA_WIDTH),
        {name: _part(outcome, name, int, float) for name in _OUTCOME},
    )


def _part(entry: object, name: str, *types: type) -> Any:
    if not isinstance(entry, dict) or name not in entry or type(entry[name]) not in types:
        raise InputError(f"the recording is damaged: {name!r} is missing or of the wrong type")
    return entry[name]
