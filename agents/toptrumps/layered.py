"""The general agent "layered" in the first seat of TopTrumps."""

from collections.abc import Iterator, Sequence

import numpy as np

from playbench.agents.general.playing import turns
from playbench.agents.general.roster import general_agent
from playbench.envs.toptrumps.batch import Batch
from playbench.envs.toptrumps.general import TopTrumps
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import PLAYERS
from playbench.envs.toptrumps.stepping import Numbers, Observations
from playbench.errors import InputError
from playbench.levels.deck import Deck


class LayeredPlayer:
    """It learns the deck once. Its simulator holds the opponents, so they must be one built-in agent."""

    def __init__(self, deck: Deck, rules: Rules, players: Sequence[object]) -> None:
        first, opponent, *others = players
        if first != "layered" or opponent not in PLAYERS or any(other != opponent for other in others):
            raise InputError(f"layered takes the first seat, with one of {', '.join(PLAYERS)} in all others")
        self._simulator = TopTrumps(deck, rules, str(opponent))
        self._agent = general_agent("layered", self._simulator)

    def seated(self, batch: Batch, seed: int, episode: int) -> "LayeredSeat":
        """For the one game of a batch."""

        def choices() -> Iterator[int]:
            # From the first choice on, a copy of the game goes just as the game does.
            state = self._simulator.states_of(batch)
            for turn in turns(self._simulator, self._agent, state, seed=seed, episode=episode):
                yield turn.move.action

        return LayeredSeat(choices())


class LayeredSeat:
    """It answers as a policy's Actor does."""

    def __init__(self, choices: Iterator[int]) -> None:
        self._choices = choices

    def act(self, games: Numbers, observations: Observations) -> Numbers:
        return np.array([next(self._choices)])
