"""Players, and their playthroughs."""

from playbench.agents.playing import AGENTS
from playbench.agents.rollouts import Policy, Rollout, Solution, rollout, solve

__all__ = ["AGENTS", "Policy", "Rollout", "Solution", "rollout", "solve"]
