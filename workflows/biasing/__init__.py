"""How sources of playthroughs differ, and how far what is learned on one holds on another."""

from playbench.workflows.biasing.job import bias
from playbench.workflows.biasing.result import BiasReport

__all__ = ["BiasReport", "bias"]
