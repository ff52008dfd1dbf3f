"""A user's whole jobs. The commands call these. Each is imported at first use, so that none waits for the others."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from playbench.workflows.balancing import balance
    from playbench.workflows.biasing import BiasReport, bias, deck_table, mario_table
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

_HOMES = {
    "biasing": "BiasReport bias deck_table mario_table",
    "balancing": "balance",
    "checking": "CheckedLevel CheckReport check",
    "deck_design": "DeckDesign design_deck",
    "judges": "JudgeComparison compare_judges fit_stand_in",
    "level_design": "LevelDesign design_level",
    "ordering": "WishReport",
    "replays": "Replays read_replays",
    "reporting": "Analysis StudyReport report_study",
    "rerunning": "Rerun rerun_tables",
    "studies": "Results Study run_study",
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
