"""A user's whole jobs. The commands call these."""

from playbench.workflows.balancing import balance
from playbench.workflows.bias import BiasReport, bias, deck_table, mario_table
from playbench.workflows.checking import CheckedLevel, CheckReport, check
from playbench.workflows.deck_design import DeckDesign, design_deck
from playbench.workflows.judges import JudgeComparison, compare_judges, fit_stand_in
from playbench.workflows.level_design import LevelDesign, design_level
from playbench.workflows.ordering import WishReport
from playbench.workflows.replays import Replays, read_replays
from playbench.workflows.reporting import Analysis, StudyReport, report_study
from playbench.workflows.rerunning import Rerun, rerun_tables
from playbench.workflows.studies import Results, Study, run_study
from playbench.workflows.walking import Walk, survey, walk

__all__ = [
    "Analysis",
    "BiasReport",
    "CheckReport",
    "CheckedLevel",
    "DeckDesign",
    "JudgeComparison",
    "LevelDesign",
    "Replays",
    "Rerun",
    "Results",
    "Study",
    "StudyReport",
    "Walk",
    "WishReport",
    "balance",
    "bias",
    "check",
    "compare_judges",
    "deck_table",
    "design_deck",
    "design_level",
    "fit_stand_in",
    "mario_table",
    "read_replays",
    "report_study",
    "rerun_tables",
    "run_study",
    "survey",
    "walk",
]
