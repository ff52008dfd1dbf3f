"""Line walks (Volz, section 5.3.1) and figures of a fitness landscape."""

from playbench.workflows.walking.job import survey, walk
from playbench.workflows.walking.landscape import Correlation, Landscape
from playbench.workflows.walking.lines import Line
from playbench.workflows.walking.result import Survey, Walk

__all__ = ["Correlation", "Landscape", "Line", "Survey", "Walk", "survey", "walk"]
