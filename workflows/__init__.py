"""A user's whole jobs. The commands call these."""

from playbench.workflows.balancing import balance
from playbench.workflows.deck_design import DeckDesign, design_deck
from playbench.workflows.level_design import LevelDesign, design_level
from playbench.workflows.ordering import WishReport

__all__ = ["DeckDesign", "LevelDesign", "WishReport", "balance", "design_deck", "design_level"]
