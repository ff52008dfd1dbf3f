"""Content: Mario levels and the generators that make them."""

from playbench.levels.generator import Generator
from playbench.levels.level import Level
from playbench.levels.training import train

__all__ = ["Generator", "Level", "train"]
