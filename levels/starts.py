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
_POCKET = 4  # cells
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
    cells = level.symbols.tobytes()
    if b"M" in cells:
        return level, None
    columns = _columns(level.symbols)
    default_row = _lowest(_DEFAULT_PLACE, columns[0])
    highest_row = 0
    if default_row == _ABOVE and columns[0][0] not in _SOLID + _FLOOR:
        if any(symbol in _SOLID for symbol in columns[0]):
            return level, None  # what the framework takes for no floor still carries the player, who drops in
        fault = "over a pit"
    elif _is_on_wall(columns, 0, default_row):
        fault = "on top of a wall or ceiling"
    elif columns[0][default_row] in _SOLID:
        fault = "inside a tile"
    # A file with an F was made for the framework and means its walls. In others, scenery such as a castle is solid.
    elif b"F" not in cells and _is_walled_in(columns, 0, default_row):
        fault, highest_row = "walled in", default_row
    else:
        return level, None
    for column, symbols in enumerate(columns[:_SCREEN]):
        row = _lowest(_FREE_PLACE, symbols)
        if row >= highest_row and not _is_on_wall(columns, column, row) and not _is_walled_in(columns, column, row):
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
    """Whether a place is above the level, or far above its floor on a thin wall or a ceiling."""
    if row == _ABOVE:
        return True
    far_below = row + max(_JUMP, len(columns[0]) // 2)
    if far_below >= len(columns[0]):
        return False
    is_wall = all(symbol in _SOLID for symbol in columns[column][row + 1 : far_below + 1])
    for distance, symbols in enumerate(columns[column + 1 : column + _SCREEN], 1):
        beside_wall = is_wall and distance <= _THIN_WALL
        if not beside_wall and symbols[row + 1] not in _SOLID:
            break
        # A few bricks in the air are neither wall nor ceiling.
        if (is_wall or distance > _THIN_WALL) and _lowest(_FREE_PLACE, symbols) > far_below:
            return True
    return False


def _is_walled_in(columns: list[str], column: int, row: int) -> bool:
    """Whether the space around a place is closed, and no larger than a door or a window."""
    space, waiting = {(column, row)}, [(column, row)]
    while waiting:
        column, row = waiting.pop()
        if row == 0 or column == len(columns) - 1 or len(space) > _POCKET:
            return False
        for x, y in {(column - 1, row), (column + 1, row), (column, row - 1), (column, row + 1)} - space:
            if x >= 0 and y < len(columns[0]) and columns[x][y] not in _SOLID:
                space.add((x, y))
                waiting.append((x, y))
    return True


def _start_column(level: Level) -> int:
    return max(level.symbols.tobytes().rfind(b"M"), 0) % level.width


def _marked(level: Level, mark: str, column: int, row: int) -> Level:
    symbols = level.symbols.copy()
    symbols[row, column] = ord(mark)
    return Level(symbols)
