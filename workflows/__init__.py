"""A user's whole jobs. The commands call these."""

from playbench.workflows.level_design import LevelDesign, WishReport, design_level

__all__ = ["LevelDesign", "WishReport", "design_level"]
