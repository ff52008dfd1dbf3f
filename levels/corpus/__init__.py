"""The levels that ship with playbench, to play and to train generators on.

They are model-written for this project. Each style is a folder of text files in the "gbea" dialect, so it uses only
the generators' 13 tiles. A corpus is one style or several.
"""

from pathlib import Path

from playbench.errors import unknown_name
from playbench.levels.level import Level

_STYLES = {"overworld": ("overworld",), "underground": ("underground",), "overworlds": ("overworld", "canopy")}
NAMES = tuple(_STYLES)


def files(name: str = "overworld") -> list[Path]:
    """The files of a corpus, one for each level: style by style, and within a style in the order of their names."""
    if name not in NAMES:
        raise unknown_name("corpus", name, NAMES)
    return [path for style in _STYLES[name] for path in sorted((Path(__file__).parent / style).glob("*.txt"))]


def load(name: str = "overworld") -> list[Level]:
    """The levels of the corpus "overworld", "underground" or "overworlds", in the order of `files`."""
    return [Level.load(path, "gbea") for path in files(name)]
