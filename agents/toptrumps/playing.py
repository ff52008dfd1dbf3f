"""Letting agents and users' policies play a deck."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from gymnasium import spaces

from playbench.agents.policies.actor import Actor
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.global_chance import Check, play_reproducibly
from playbench.agents.policies.policy import Policy
from playbench.agents.streams import seat_streams
from playbench.agents.toptrumps.match import Match
from playbench.agents.toptrumps.simulation import Records, block_size, simulate
from playbench.chance import STRIDE, stream_of
from playbench.envs.toptrumps.batch import NO_TALLY, Batch, prepare
from playbench.envs.toptrumps.rules import MAX_PLAYERS, Rules
from playbench.envs.toptrumps.seats import PLAYERS, Player, Tally, empty_tally, seats_of
from playbench.envs.toptrumps.stepping import DEAL, RUNNING, WAIT
from playbench.envs.toptrumps.table import HEADER
from playbench.errors import InputError, whole_number
from playbench.levels.deck import Deck
from playbench.parallel import spread

MAX_GAMES = 10_000_000
_LOOKAHEAD_EFFORT = 1000  # times p4's, for a trick


def play_deck(
    deck: Deck,
    players: Sequence[Agent] = ("p4", "p0"),
    rules: Rules | None = None,
    *,
    episodes: int = 2000,
    seed: int = 0,
    detailed: bool = False,
    workers: int | None = None,
) -> Match:
    """Play many games. A seed gives the same deals to all players, and to all decks of one size.

    >>> deck = Deck(np.random.default_rng(0).normal(size=(32, 4)))
    >>> play_deck(deck, ["p4", "random"]).win_rate(0).mean > 0.8
    True

    Args:
        players: For each seat "p0", "p4", "random", "lookahead", "file.py:name", "model.zip", a Policy, or a function,
            module or model for one.
        rules: The default is the thesis's, for as many players as are given.
        detailed: Also count changes of the lead, and how each card and category fared. It takes longer.
        workers: Threads. The default is one a core. Policies run in the caller's thread.
    """
    if not isinstance(players, Sequence | np.ndarray) or isinstance(players, str):
        raise InputError(f'players is a list with one for each seat, such as ["p4", "p0"], not {players!r:.60}')
    rules = rules or Rules(players=len(players))
    pack, setup = prepare(deck, rules)
    if rules.players != len(players):
        raise InputError(f"the rules are for {rules.players} players, but {len(players)} are given")
    found = [find_agent(player, PLAYERS) for player in players]
    seats = seats_of([player if isinstance(player, str) else None for player in found])
    policies = {seat: player for seat, player in enumerate(found) if isinstance(player, Policy)}
    ends = np.empty(whole_number("episodes", episodes, 1, MAX_GAMES), HEADER)
    seed = whole_number("seed", seed, 0)
    looking = Player.LOOKAHEAD in seats.tolist()
    size = max(block_size(setup) // (_LOOKAHEAD_EFFORT if looking else 1), 1)
    total = empty_tally(setup) if detailed else NO_TALLY

    def play_block(numbers: range, check: Check) -> Tally:
        block, tally = ends[numbers.start : numbers.stop], empty_tally(setup) if detailed else NO_TALLY
        if looking or policies:
            batch = Batch(pack, setup, seats, len(block))
            actors = {seat: seated(policy, batch, seat, seed, numbers, check) for seat, policy in policies.items()}
            _step_through(batch, actors, seed, numbers.start, block, tally)
        else:
            simulate(pack, setup, seats, seed, numbers.start, block, tally)
        return tally

    def play_all(numbers: range, check: Check = lambda: None) -> None:
        blocks = [numbers[first : first + size] for first in range(0, len(numbers), size)]
        tallies = spread(lambda block: play_block(block, check), blocks, 1 if policies else workers)
        for counts, *parts in zip(total, *tallies, strict=True) if detailed else ():
            # Games that are played anew from the first are counted anew.
            counts[:] = sum(parts, counts if numbers.start else 0)

    if policies:
        play_reproducibly(policies.values(), seat_streams(seed, range(len(ends)), MAX_PLAYERS), play_all)
    else:
        play_all(range(len(ends)))
    return Match(ends, setup, total)


def seated(policy: Policy, batch: Batch, seat: int, seed: int, numbers: range, check: Check) -> Actor:
    """A policy in one seat of a batch, at the start of the seed's games of these numbers."""
    if policy.sees_game:
        raise InputError('observation="game" is for Mario; a game of TopTrumps would show the hidden cards')
    actor = Actor(policy, len(numbers), _seen(batch.observation_size), batch.setup.categories, check)
    actor.begin(np.arange(len(numbers)), seat_streams(seed, numbers, seat))
    return actor


@functools.cache
def _seen(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.float32)


def _step_through(
    batch: Batch, actors: Mapping[int, Actor], seed: int, first: int, ends: Records, tally: Tally
) -> None:
    count, games = len(ends), batch.tables.games
    batch.tables.streams[:] = np.arange(first, first + count, dtype=np.uint64) * STRIDE + np.uint64(stream_of(seed))
    actions, winners = np.full(count, DEAL), batch.tables.winners
    observations = np.empty((count, batch.observation_size), np.float32)
    while True:
        # A few tricks at a time, so that Ctrl-C is heard.
        batch.play(actions, tricks=16, tally=tally)
        if not (running := winners == RUNNING).any():
            break
        choosers = games["chooser"].astype(np.int64)
        actions[:] = WAIT
        if actors:
            batch.observe(choosers, observations)
        for seat, actor in actors.items():
            if len(asked := np.flatnonzero(running & (choosers == seat))):
                actions[asked] = actor.act(asked, observations[asked])
    ends[:] = games
