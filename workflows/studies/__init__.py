"""Studies: algorithms on problems with seeds, and what is made of their results."""

from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.results import Results, Run
from playbench.workflows.studies.running import run_study
from playbench.workflows.studies.study import Study

__all__ = ["Case", "Results", "Run", "Study", "run_study"]
