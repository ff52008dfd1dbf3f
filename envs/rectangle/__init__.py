"""The rectangle track of Geometry Friends."""

from playbench.envs.rectangle.game import Rectangle
from playbench.envs.rectangle.state import Action

__all__ = ["Action", "Rectangle"]
