"""A user's whole jobs. The commands call these. Each is imported at first use, so that none waits for the others."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playbench.workflows.agent_tables import deck_table, mario_table
    from playbench.workflows.balancing import Balance, Change, DeckReport, Goal, balance
    from playbench.workflows.biasing import BiasReport, bias
    from playbench.workflows.checking import CheckedLevel, CheckReport, check
    from playbench.workflows.deck_design import DeckDesign, design_deck
    from playbench.workflows.judges import (
        ErrorBand,
        JudgeComparison,
        StandInModel,
        compare_judges,
        fit_stand_in,
        judged_by,
    )
    from playbench.workflows.level_design import LevelDesign, design_level
    from playbench.workflows.ordering import WishReport
    from playbench.workflows.playthroughs import Playthroughs
    from playbench.workflows.replays import Replays, read_replays
    from playbench.workflows.reporting import Analysis, StudyReport, report_study
    from playbench.workflows.rerunning import Rerun, rerun_tables
    from playbench.workflows.studies import Case, Results, Run, Study, run_study
    from playbench.workflows.tour_study import TourStudy, study_tours
    from playbench.workflows.walking import Walk, survey, walk

__all__ = [
    "Analysis",
    "Balance",
    "BiasReport",
    "Case",
    "Change",
    "CheckReport",
    "CheckedLevel",
    "DeckDesign",
    "DeckReport",
    "ErrorBand",
    "Goal",
    "JudgeComparison",
    "LevelDesign",
    "Playthroughs",
    "Replays",
    "Rerun",
    "Results",
    "Run",
    "StandInModel",
    "Study",
    "StudyReport",
    "TourStudy",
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
    "judged_by",
    "mario_table",
    "read_replays",
    "report_study",
    "rerun_tables",
    "run_study",
    "study_tours",
    "survey",
    "walk",
]

_HOMES = {
    "agent_tables": "deck_table mario_table",
    "biasing": "BiasReport bias",
    "balancing": "Balance Change DeckReport Goal balance",
    "checking": "CheckedLevel CheckReport check",
    "deck_design": "DeckDesign design_deck",
    "judges": "ErrorBand JudgeComparison StandInModel compare_judges fit_stand_in judged_by",
    "level_design": "LevelDesign design_level",
    "ordering": "WishReport",
    "playthroughs": "Playthroughs",
    "replays": "Replays read_replays",
    "reporting": "Analysis StudyReport report_study",
    "rerunning": "Rerun rerun_tables",
    "studies": "Case Results Run Study run_study",
    "tour_study": "TourStudy study_tours",
    "walking": "Walk survey walk",
}

if not TYPE_CHECKING:  # or mypy would take any name for one of these

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
