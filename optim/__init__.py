"""Optimisers for any function of a bounded vector. They know no game."""

from playbench.optim.algorithms import ALGORITHMS, Algorithm
from playbench.optim.convergence import Convergence
from playbench.optim.evaluation import EvaluationError, Interrupted, OnlyNaNError
from playbench.optim.optimizer import Optimizer
from playbench.optim.result import Result
from playbench.optim.search import minimize
from playbench.optim.surrogates.log import Log
from playbench.optim.surrogates.presets import PRESETS
from playbench.optim.surrogates.settings import Ego, Prescreening, Sapeo, Surrogate

__all__ = [
    "ALGORITHMS",
    "PRESETS",
    "Algorithm",
    "Convergence",
    "Ego",
    "EvaluationError",
    "Interrupted",
    "Log",
    "OnlyNaNError",
    "Optimizer",
    "Prescreening",
    "Result",
    "Sapeo",
    "Surrogate",
    "minimize",
]
