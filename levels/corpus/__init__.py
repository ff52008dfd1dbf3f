"""The levels that ship with playbench, to play and to train generators on.

They are model-written for this project. Each corpus is a folder of text files in the "gbea" dialect, so it uses only
the generators' 13 tiles.
"""

from pathlib import Path

from playbench.errors import unknown_name
from playbench.levels.level import Level

NAMES = ("overworld",)


def folder(name: str = "overworld") -> Path:
    """The folder that holds a corpus, one level a file."""
    if name not in NAMES:
        raise unknown_name("corpus", name, NAMES)
    return Path(__file__).parent / name


def load(name: str = "overworld") -> list[Level]:
    """The levels of a corpus, in the order of their file names."""
    return [Level.load(path, "gbea") for path in sorted(folder(name).glob("*.txt"))]
