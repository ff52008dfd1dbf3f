"""A trained agent of the thesis: it plays, is saved as JSON, and is told in words."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, get_args

import numpy as np

from playbench import stored
from playbench.agents.general.knowledge import MAX_HOLD, check_game
from playbench.agents.general.mind import Imagination, Move
from playbench.agents.general.patterns import Order
from playbench.agents.general.subobjectives import SubObjective
from playbench.agents.general.thesis.first import First
from playbench.agents.general.thesis.networks import Network, Networks, Node
from playbench.agents.general.thesis.players import Players, Reflexes, Seats, Strategists
from playbench.agents.general.thesis.second import Second
from playbench.agents.general.thesis.senses import Input, Senses, Sight
from playbench.agents.general.thesis.tally import Tally
from playbench.envs.general.simulator import Simulator, States, View
from playbench.files import PathLike

MAX_LENGTH = 100
DESIGNS: dict[str, type[Players]] = {"thesis-first": First, "thesis-second": Second, "neat": Reflexes}

_ONLY = np.zeros(1, np.int64)


@dataclass(frozen=True)
class Trained:
    """An agent with networks for one game, on any of its content. `train` makes it, and `print` tells it in words.

    Attributes:
        agent: "thesis-first", "thesis-second" or "neat".
        length: Of a strategy.
        population, games: The networks of a generation, and the games that each played.
        scores: The champion's mean after each generation, in the games that chose it.
        effort: The steps that learning simulated.
    """

    agent: str
    game: str
    actions: tuple[str, ...]
    senses: Senses
    length: int
    networks: Sequence[Network]
    seed: int
    population: int
    games: int
    scores: Sequence[float]
    effort: int

    def __call__(self, imagination: Imagination) -> "ThesisMind":
        self.check(imagination.simulator)
        sight = Sight(self.senses, imagination.simulator.data)
        return ThesisMind(DESIGNS[self.agent](imagination, sight, self.seats, self.length))

    @functools.cached_property
    def seats(self) -> list[Seats]:
        return [Seats(Networks([network]), _ONLY) for network in self.networks]

    def check(self, simulator: Simulator) -> None:
        check_game(self.game, self.actions, simulator)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as JSON."""
        stored.store(path, "trained", asdict(self), overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike) -> "Trained":
        """Read what `save` wrote."""
        return stored.load(path, "what an agent with networks has learnt", {"trained": cls.of})

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Trained":
        # Kernels check no index, so this checks them all.
        inputs, goals, hold = fields["senses"]
        senses = Senses([Input(*each) for each in inputs], [SubObjective(*goal) for goal in goals], hold)
        networks = [Network(ins, outs, [Node(*node) for node in nodes]) for ins, outs, nodes in fields["networks"]]
        parts: dict[str, Any] = {"actions": tuple(fields["actions"]), "senses": senses, "networks": networks}
        made = cls(**fields | parts)
        design = DESIGNS[made.agent]
        sizes = [network[:2] for network in networks]
        is_sound = (
            all(type(number) is int for number in (hold, made.length, *itertools.chain(*sizes)))
            and 1 <= hold <= MAX_HOLD
            and min(design.LENGTH, 1) <= made.length <= MAX_LENGTH * bool(design.LENGTH)
            and sizes == design.shapes(senses, len(made.actions), made.length)
            and all(network.is_sound for network in networks)
            and all(math.isfinite(each.mean) and 0 < each.spread < math.inf for each in senses.inputs)
            and all(type(goal.column) is int and 0 <= goal.column < len(inputs) for goal in senses.goals)
            and all(goal.order in get_args(Order) for goal in senses.goals)
            and (goals or not design.LENGTH)
        )
        if not is_sound:
            raise ValueError
        str(made), Sight(senses, ())  # they read every other field
        return made

    def __str__(self) -> str:
        lines = [f"Learnt of {self.game} for the agent {self.agent} in {self.effort:,} steps"]
        if self.length:
            lines += [f"Sub-objectives, {self.length} to a strategy:", *(f"  {goal}" for goal in self.senses.goals)]
        for purpose, network in zip(DESIGNS[self.agent].PURPOSES, self.networks, strict=True):
            lines.append(f"The network that {purpose}: {network}")
        lines += [f"The agent holds each action for {self.senses.hold} steps."] * (self.senses.hold > 1)
        sizes = f"generations {len(self.scores):,}, networks in each {self.population}, games for each {self.games}"
        scores = f"{self.scores[0]:.3g} at first and {self.scores[-1]:.3g} at last"
        return "\n".join([*lines, f"Training: {sizes}. The champion scored {scores}."])


class ThesisMind:
    def __init__(self, players: Players) -> None:
        self._players, self._move, self._steps = players, Move(0), 0

    def move(self, state: States) -> Move:
        players = self._players
        view, senses = players.imagination.view(state), players.sight.senses
        if not self._steps or not view.legal[0, self._move.action]:
            action = int(players.choose(_ONLY, state, view)[0])
            goal = str(senses.goals[players.goals[0]]) if isinstance(players, Strategists) else None
            self._move, self._steps = Move(action, goal), senses.hold
        self._steps -= 1
        return self._move

    def tally(self, end: View) -> Tally:
        """Once the game is over, given its last view."""
        if not isinstance(self._players, Strategists):
            return Tally(0, 0, 0)
        self._players.review(_ONLY, end.data)
        return self._players.tally
