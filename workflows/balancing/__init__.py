"""A designer's deck, made fairer with few and small changes."""

from playbench.workflows.balancing.goals import Goal
from playbench.workflows.balancing.job import balance
from playbench.workflows.balancing.report import DeckReport
from playbench.workflows.balancing.result import Balance, Change

__all__ = ["Balance", "Change", "DeckReport", "Goal", "balance"]
