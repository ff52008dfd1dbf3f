"""The tables of Vallade's thesis, rerun."""

from playbench.workflows.rerunning.job import rerun_tables
from playbench.workflows.rerunning.result import Rerun

__all__ = ["Rerun", "rerun_tables"]
