"""Content: Mario levels and the generators that make them."""

from playbench.levels.generator import Generator
from playbench.levels.level import Level

__all__ = ["Generator", "Level"]
