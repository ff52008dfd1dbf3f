"""The start and the exit that a level's maker means, where the file marks none and the defaults make no sense.

`with_sensible_ends` mends both. docs/levels.md has the rules. Columns and rows count from 0, at the top left.
"""

import re

from playbench.levels.grid import Bytes
from playbench.levels.level import Level

_FLOOR = "X#SCUDQ!?@B%tT<>[]"  # what the framework looks for under a default start or exit
_SOLID = "X#SCUDQ!?@BtT<>[]Lb*"
_DEFAULT_PLACE = re.compile(f".*([^{re.escape(_FLOOR)}])[{re.escape(_FLOOR)}]")
_FREE_PLACE = re.compile(f".*(?<![{re.escape(_SOLID)}])([-|])[%{re.escape(_SOLID)}]")
_SCREEN = 16  # columns; no mark is put further than this from its edge
_THIN_WALL = 3  # columns
_JUMP = 4  # rows
_ABOVE = -1


def with_sensible_ends(level: Level) -> tuple[Level, str | None]:
    """The level with a sensible start and exit, and a note if either had to be marked."""
    level, start_note = with_sensible_start(level)
    level, exit_note = with_sensible_exit(level)
    return level, "; ".join(filter(None, (start_note, exit_note))) or None


def with_sensible_start(level: Level) -> tuple[Level, str | None]:
    """The level with an M where a player would begin and a note that says so, or else the same level and None.

    >>> with_sensible_start(Level.parse("-----\\n--XXX"))[1]
    'started at column 2, row 0, as the default start is over a pit'
    """
    if b"M" in level.symbols.tobytes():
        return level, None
    columns = _columns(level.symbols)
    row = _lowest(_DEFAULT_PLACE, columns[0])
    if row == _ABOVE and columns[0][0] not in _SOLID + _FLOOR:
        # What the framework takes for no floor may still carry the player, who drops in from above.
        fault = None if any(symbol in _SOLID for symbol in columns[0]) else "over a pit"
    elif _is_on_wall(columns, 0, row):
        fault = "on top of a wall"
    else:
        fault = "inside a tile" if columns[0][row] in _SOLID else None
    if fault:
        for column, symbols in enumerate(columns[:_SCREEN]):
            row = _lowest(_FREE_PLACE, symbols)
            if not _is_on_wall(columns, column, row):
                note = f"started at column {column}, row {row}, as the default start is {fault}"
                return _marked(level, "M", column, row), note
    return level, None


def with_sensible_exit(level: Level) -> tuple[Level, str | None]:
    """The level with an F before the wall that closes it and a note that says so, or else the same level and None."""
    if b"F" in level.symbols.tobytes():
        return level, None
    columns = _columns(level.symbols[:, ::-1])
    for back, symbols in enumerate(columns[:_SCREEN]):
        if symbols[-1] in _SOLID and _is_on_wall(columns, back, _lowest(_DEFAULT_PLACE, symbols)):
            continue
        column, row = level.width - 1 - back, _lowest(_FREE_PLACE, symbols)
        if back == 0 or row == _ABOVE or column <= _start_column(level):
            break
        note = f"ended at column {column}, row {row}, as the default exit is in the level's end wall"
        return _marked(level, "F", column, row), note
    return level, None


def _columns(symbols: Bytes) -> list[str]:
    """The first two screens, each column from the top down."""
    text, height = symbols[:, : 2 * _SCREEN].T.tobytes().decode(), len(symbols)
    return [text[first : first + height] for first in range(0, len(text), height)]


def _lowest(place: re.Pattern[str], column: str) -> int:
    found = place.match(column)
    return found.start(1) if found else _ABOVE


def _is_on_wall(columns: list[str], column: int, row: int) -> bool:
    """Whether a place is above the level, or far above its floor on a thin wall or on a wall that carries a ceiling."""
    if row == _ABOVE:
        return True
    far_below = row + max(_JUMP, len(columns[0]) // 2)
    if far_below >= len(columns[0]):
        return False
    for distance, symbols in enumerate(columns[column + 1 : column + _SCREEN], 1):
        roofed = symbols[row + 1] in _SOLID
        if _lowest(_FREE_PLACE, symbols) > far_below and (roofed or distance <= _THIN_WALL):
            return True
        if not roofed and distance >= _THIN_WALL:
            break
    return False


def _start_column(level: Level) -> int:
    return max(level.symbols.tobytes().rfind(b"M"), 0) % level.width


def _marked(level: Level, mark: str, column: int, row: int) -> Level:
    symbols = level.symbols.copy()
    symbols[row, column] = ord(mark)
    return Level(symbols)
