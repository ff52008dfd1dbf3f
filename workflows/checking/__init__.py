"""Whether levels can be beaten and how hard they are, for one level or 100,000."""

from playbench.workflows.checking.job import check
from playbench.workflows.checking.report import CheckReport
from playbench.workflows.checking.row import CheckedLevel

__all__ = ["CheckReport", "CheckedLevel", "check"]
