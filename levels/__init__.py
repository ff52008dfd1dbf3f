"""Content: Mario levels, the generators that make them, and TopTrumps decks."""

from playbench.levels.deck import Deck
from playbench.levels.generator import Generator
from playbench.levels.level import Level
from playbench.levels.rectangle_level import RectangleLevel
from playbench.levels.sources import GeneratedLevels, load_levels
from playbench.levels.training import train
from playbench.levels.writing import LossWarning

__all__ = ["Deck", "GeneratedLevels", "Generator", "Level", "LossWarning", "RectangleLevel", "load_levels", "train"]
