"""How far one judge can stand in for another."""

from playbench.workflows.judges.band import Coverage, ErrorBand
from playbench.workflows.judges.job import compare_judges
from playbench.workflows.judges.model import StandInModel, fit_stand_in
from playbench.workflows.judges.problem import judged_by
from playbench.workflows.judges.result import JudgeComparison

__all__ = ["Coverage", "ErrorBand", "JudgeComparison", "StandInModel", "compare_judges", "fit_stand_in", "judged_by"]
