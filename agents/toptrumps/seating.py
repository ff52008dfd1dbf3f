"""The players of a game, of whom those that no kernel plays need an actor in their seats."""

import functools
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces

from playbench.agents.policies.actor import Actor
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.global_chance import Check
from playbench.agents.policies.policy import Policy
from playbench.agents.streams import seat_streams
from playbench.envs.toptrumps.batch import Batch
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import PLAYERS
from playbench.errors import InputError
from playbench.levels.deck import Deck

AGENTS = (*PLAYERS, "layered")


class Chooser(Protocol):
    def act(self, games: Any, observations: Any, /) -> Any:
        """A category for each of these games of a batch."""


class Seating:
    """Among the players, None is a person.

    Attributes:
        players: Names and policies.
        built_in: By seat, the name of a player that the kernels know, or else None.
    """

    def __init__(self, deck: Deck, rules: Rules, players: Sequence[Agent | None]) -> None:
        self.players = [None if player is None else find_agent(player, AGENTS) for player in players]
        self.built_in = [player if isinstance(player, str) and player in PLAYERS else None for player in self.players]
        self.policies = {seat: player for seat, player in enumerate(self.players) if isinstance(player, Policy)}
        if any(policy.sees_game for policy in self.policies.values()):
            raise InputError('observation="game" is for Mario; a game of TopTrumps would show the hidden cards')
        self.layered = None
        if "layered" in self.players:
            from playbench.agents.toptrumps.layered import LayeredPlayer  # the others need not wait for its modules

            self.layered = LayeredPlayer(deck, rules, self.players)

    def actors(self, batch: Batch, seed: int, numbers: range, check: Check = lambda: None) -> dict[int, Chooser]:
        """By seat, for a batch at the start of the seed's games of these numbers. For "layered" it has one game."""
        actors: dict[int, Chooser] = {0: self.layered.seated(batch, seed, numbers[0])} if self.layered else {}
        for seat, policy in self.policies.items():
            actor = Actor(policy, len(numbers), _seen(batch.observation_size), batch.setup.categories, check)
            actor.begin(np.arange(len(numbers)), seat_streams(seed, numbers, seat))
            actors[seat] = actor
        return actors


@functools.cache
def _seen(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.float32)
