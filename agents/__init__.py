"""Players, and their playthroughs."""

from playbench.agents.playing import AGENTS
from playbench.agents.rollouts import Policy, Rollout, Solution, rollout, solve
from playbench.agents.toptrumps.match import Estimate, Match
from playbench.agents.toptrumps.playing import play_deck

__all__ = ["AGENTS", "Estimate", "Match", "Policy", "Rollout", "Solution", "play_deck", "rollout", "solve"]
