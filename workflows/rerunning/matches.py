"""The pieces of work: some games of one agent, or its training."""

from pathlib import Path
from typing import NamedTuple

from playbench.agents.general.mind import Imagination, Mind
from playbench.agents.general.playing import start_of, turns
from playbench.agents.general.roster import general_agent, knowledge_of
from playbench.agents.general.subobjectives import identify
from playbench.agents.general.thesis import ThesisMind, Trained, tally_of, train
from playbench.envs.cards import Cards
from playbench.envs.general import Simulator
from playbench.envs.motif import Motif

GAMES: dict[str, Simulator] = {"cards": Cards(), "motif": Motif()}


class Outcome(NamedTuple):
    score: float
    seconds: float  # of a move
    begun: int
    finished: int
    dropped: int


class Match(NamedTuple):
    game: str
    agent: str | Trained
    episodes: range
    seed: int

    def perform(self) -> list[Outcome]:
        simulator, minds = GAMES[self.game], list[Mind]()
        agent = general_agent(self.agent, simulator)
        goals = identify(knowledge_of(simulator).patterns, simulator.data)

        def watched(imagination: Imagination) -> Mind:
            minds.append(agent(imagination))
            return minds[-1]

        def play(episode: int) -> Outcome:
            state = start_of(simulator, self.seed, episode)
            first = simulator.view(state)
            played = list(turns(simulator, watched, state, seed=self.seed, episode=episode))
            if isinstance(mind := minds.pop(), ThesisMind):
                tally = mind.tally(played[-1].view)
            else:
                data = [first.data[0], *(turn.view.data[0] for turn in played)]
                tally = tally_of([turn.move for turn in played], data, goals)
            return Outcome(played[-1].view.scores[0], sum(turn.seconds for turn in played) / len(played), *tally)

        play(0)  # loads the kernels, whose time is no move's
        return [play(episode) for episode in self.episodes]


class Lesson(NamedTuple):
    game: str
    agent: str
    generations: int
    seed: int
    folder: Path

    def perform(self) -> Trained:
        checkpoint = self.folder / f"{self.game}-{self.agent}-{self.generations}-{self.seed}.checkpoint"
        return train(GAMES[self.game], self.agent, seed=self.seed, generations=self.generations, checkpoint=checkpoint)
