"""Players, and their playthroughs."""

from playbench.agents.challenge import Difficulty, difficulty
from playbench.agents.estimates import Estimate, Interval
from playbench.agents.evaluation import Evaluation, evaluate
from playbench.agents.playing import AGENTS
from playbench.agents.policies.policy import Policy
from playbench.agents.rollouts import Rollout, rollout
from playbench.agents.solving import Solution, solve
from playbench.agents.toptrumps.match import Match
from playbench.agents.toptrumps.playing import play_deck

__all__ = [
    "AGENTS",
    "Difficulty",
    "Estimate",
    "Evaluation",
    "Interval",
    "Match",
    "Policy",
    "Rollout",
    "Solution",
    "difficulty",
    "evaluate",
    "play_deck",
    "rollout",
    "solve",
]
