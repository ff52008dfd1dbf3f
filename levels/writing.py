"""From a dialect's tile numbers to the bytes of a file, and what a level loses on the way."""

import io
import json
from collections import Counter
from collections.abc import Sequence

import numpy as np

from playbench.errors import InputError
from playbench.levels.dialects import ARRAY_SUFFIXES, FRAMEWORK, Dialect
from playbench.levels.grid import Bytes, codes, spelled_out

# Symbols that share a name play alike.
_NAMES = {
    "-": "empty", "X": "ground", "#": "stair", "D": "used block", "S": "brick", "C": "coin brick", "o": "coin",
    "U": "power-up brick", "L": "1-up brick", "Q!": "coin block", "?@": "power-up block",
    "1": "hidden 1-up", "2": "hidden coin",
    "%": "platform", "|": "backdrop", "B": "cannon", "b": "cannon base", "<>[]": "pipe", "T": "pipe with plant",
    "M": "start", "F": "exit", "gE": "goomba", "k": "green koopa", "r": "red koopa", "y": "spiny",
    "G": "winged goomba", "K": "winged green koopa", "R": "winged red koopa", "Y": "winged spiny",
}  # fmt: skip
_NAME_OF_CODE = {code: name for symbols, name in _NAMES.items() for code in symbols.encode()}


class LossWarning(UserWarning):
    """A level was written in a dialect that cannot hold all of it. The message says what was lost."""


def losses(symbols: Bytes, numbers: Bytes, dialect: Dialect) -> list[str]:
    """How the level that `numbers` build differs from `symbols`, such as "stair to ground (12)". Commonest first."""
    if dialect is FRAMEWORK:
        return []
    before, after = spelled_out(symbols), spelled_out(dialect.build(numbers))
    if before.shape != after.shape:
        before, after = dialect.part(before), after[:, dialect.margin : after.shape[1] - dialect.margin]
    changed = before != after
    pairs = zip(*(map(_NAME_OF_CODE.get, cells[changed].tobytes()) for cells in (before, after)), strict=True)
    lost = [f"{old} to {new} ({count:,})" for (old, new), count in Counter(pairs).most_common() if old != new]
    rows = len(symbols) - len(before)
    return [f"{rows} of its {len(symbols)} rows", *lost] if rows > 0 else lost


def holds_several(dialect: Dialect, suffix: str) -> bool:
    """Whether a file with this suffix is written as numbers."""
    return dialect.has_arrays and (not dialect.has_text or suffix.lower() in ARRAY_SUFFIXES)


def file_bytes(levels: Sequence[Bytes], dialect: Dialect, suffix: str) -> bytes:
    """A file of these levels' numbers. Text holds only one."""
    if not holds_several(dialect, suffix):
        (numbers,) = levels
        return b"".join(row.tobytes() + b"\n" for row in codes(dialect.letters)[numbers])
    if suffix.lower() != ".npy":
        lists = [numbers.tolist() for numbers in levels]
        content = lists if len(lists) > 1 or dialect.always_a_list else lists[0]
        return json.dumps(content, separators=(",", ":")).encode() + b"\n"
    if len({numbers.shape for numbers in levels}) > 1:
        raise InputError("the levels of a .npy file must be of one size; write a .json file or a folder")
    file = io.BytesIO()
    np.save(file, np.stack(levels) if len(levels) > 1 else levels[0])
    return file.getvalue()
