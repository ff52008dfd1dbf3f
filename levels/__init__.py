"""Content: Mario levels, the generators that make them, TopTrumps decks, and the other games' maps."""

from playbench.levels.collection import train_all
from playbench.levels.converting import convert_levels
from playbench.levels.deck import Deck
from playbench.levels.deck_files import DeckFile
from playbench.levels.generated import GeneratedLevels
from playbench.levels.generator import Generator
from playbench.levels.level import Level
from playbench.levels.ptsp_map import PtspMap
from playbench.levels.published import load_published
from playbench.levels.rectangle_level import RectangleLevel
from playbench.levels.sources import load_levels
from playbench.levels.starts import with_sensible_ends
from playbench.levels.training import train
from playbench.levels.writing import LossWarning

__all__ = [
    "Deck",
    "DeckFile",
    "GeneratedLevels",
    "Generator",
    "Level",
    "LossWarning",
    "PtspMap",
    "RectangleLevel",
    "convert_levels",
    "load_levels",
    "load_published",
    "train",
    "train_all",
    "with_sensible_ends",
]
