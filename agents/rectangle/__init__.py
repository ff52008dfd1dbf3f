"""The agents that know the rectangle track."""

from playbench.agents.rectangle.roster import RECTANGLE_AGENTS

__all__ = ["RECTANGLE_AGENTS"]
