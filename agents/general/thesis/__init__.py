"""The agents of Vallade's thesis as its text has them: two implementations, and plain NEAT."""

from playbench.agents.general.thesis.tally import Tally, tally_of
from playbench.agents.general.thesis.trained import DESIGNS, ThesisMind, Trained
from playbench.agents.general.thesis.training import train

__all__ = ["DESIGNS", "Tally", "ThesisMind", "Trained", "tally_of", "train"]
