"""The agents that know the rectangle track."""

from playbench.agents.rectangle.planner import Planner
from playbench.agents.rectangle.roster import RECTANGLE_AGENTS
from playbench.agents.rectangle.thesis import ThesisRectangle

__all__ = ["RECTANGLE_AGENTS", "Planner", "ThesisRectangle"]
