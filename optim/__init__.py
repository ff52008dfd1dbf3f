"""Optimisers for any function of a bounded vector. They know no game."""

from playbench.optim.evaluation import EvaluationError
from playbench.optim.optimizer import ALGORITHMS, Optimizer
from playbench.optim.result import Result
from playbench.optim.search import minimize

__all__ = ["ALGORITHMS", "EvaluationError", "Optimizer", "Result", "minimize"]
