"""TopTrumps."""

from playbench.envs.toptrumps.aec import env
from playbench.envs.toptrumps.game import Game, Trick
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import PLAYERS

__all__ = ["PLAYERS", "Game", "Rules", "Trick", "env"]
