"""Agents that play any game through `playbench.envs.general`, and know nothing of any."""

from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.layered import Layered
from playbench.agents.general.learning import learn
from playbench.agents.general.mcts import Mcts
from playbench.agents.general.mind import Imagination, Move
from playbench.agents.general.patterns import Pattern, discover
from playbench.agents.general.playing import Playthrough
from playbench.agents.general.roster import GENERAL_AGENTS, play_game
from playbench.agents.general.subobjectives import SubObjective, identify
from playbench.agents.general.thesis import Trained, train

__all__ = [
    "GENERAL_AGENTS",
    "Imagination",
    "Knowledge",
    "Layered",
    "Mcts",
    "Move",
    "Pattern",
    "Playthrough",
    "SubObjective",
    "Trained",
    "discover",
    "identify",
    "learn",
    "play_game",
    "train",
]
