"""A study's report, and the statistics behind it."""

from playbench.workflows.reporting.analysis import Analysis
from playbench.workflows.reporting.findings import Comparison, Match, Ranking, Score
from playbench.workflows.reporting.group import Group, corrected
from playbench.workflows.reporting.job import StudyReport, report_study

__all__ = ["Analysis", "Comparison", "Group", "Match", "Ranking", "Score", "StudyReport", "corrected", "report_study"]
