"""What is to be played, and by whom."""

import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from playbench.agents.general.mind import Agent, Move
from playbench.agents.general.playing import Playthrough, play_out, start_of, turns
from playbench.agents.general.roster import GENERAL_AGENTS
from playbench.agents.policies.finding import find_agent
from playbench.agents.policies.global_chance import play_reproducibly
from playbench.agents.policies.policy import Policy
from playbench.agents.rectangle import RECTANGLE_AGENTS
from playbench.envs.general import PlainGame, Simulator
from playbench.envs.general.simulator import MAX_BUDGET
from playbench.envs.general.staging import Staging
from playbench.errors import InputError, checked_seed, whole_number
from playbench.workflows.playing import MAX_EPISODES
from playbench.workflows.playing.policy import PolicyMind

OWN = "own"

_STAGINGS = {"cards": "CardsStaging", "motif": "MotifStaging", "ptsp": "PtspStaging", "rectangle": "RectangleStaging"}


@dataclass(frozen=True)
class Programme:
    """It holds only names, so that another process can set up the same games.

    Attributes:
        content: A map or level by name or file; for the game OWN, FILE.py:CLASS.
        agent: Without one, a person plays.
    """

    game: str
    content: str | None = None
    agent: str | None = None
    learnt: Path | None = None
    budget: int | None = None
    episodes: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        checked_seed(self.seed)
        if self.episodes is not None:
            whole_number("episodes", self.episodes, 1, MAX_EPISODES)
        if self.budget is not None:
            whole_number("budget", self.budget, 1, MAX_BUDGET)

    def staging(self) -> Staging:
        stage = pkgutil.resolve_name(f"playbench.envs.{self.game}.staging:{_STAGINGS[self.game]}")
        return stage() if self.content is None else stage(self.content)  # type: ignore[no-any-return]

    def simulator(self) -> Simulator:
        if self.game != OWN:
            return self.staging().game
        from playbench.workflows.studies.own_code import OwnCode

        return PlainGame(OwnCode.named("the game", self.content, Path.cwd()).load())


class Player:
    """A programme's agent, ready to play."""

    def __init__(self, programme: Programme) -> None:
        self.programme = programme
        staging = None if programme.game == OWN else programme.staging()
        self.game = staging.game if staging else programme.simulator()
        roster = GENERAL_AGENTS | (RECTANGLE_AGENTS if programme.game == "rectangle" else {})
        found = find_agent(programme.agent, list(roster))
        self._policy = found if isinstance(found, Policy) else None
        self.budget = None if self._policy else programme.budget or self.game.budget
        self._agent: Agent
        if isinstance(found, str):
            self._agent = roster[found](self.game, programme.learnt)
            next(self.moves(0), None)  # loads the kernels, whose time is no move's
        elif not staging:
            raise InputError(f"a game of your own has no observations for a policy; choose from {', '.join(roster)}")
        elif programme.learnt or programme.budget:
            raise InputError(f"--learnt and --budget are for {', '.join(roster)}, and not for a policy")
        else:
            self._agent = lambda imagination: PolicyMind(found, staging, imagination)

    def moves(self, episode: int) -> Iterator[Move]:
        """Each is thought out when it is asked for."""
        seed, budget = self.programme.seed, self.programme.budget
        state = start_of(self.game, seed, episode)
        return (turn.move for turn in turns(self.game, self._agent, state, seed=seed, episode=episode, budget=budget))

    def play(self, episode: int) -> Playthrough:
        seed, played = self.programme.seed, []

        def play(*_: object) -> None:
            played.append(play_out(self.game, self._agent, seed=seed, episode=episode, budget=self.programme.budget))

        if self._policy:
            play_reproducibly([self._policy], np.random.PCG64([seed, episode]).random_raw(1), play)
        else:
            play()
        return played[-1]
