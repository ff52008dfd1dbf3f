"""Letting agents and users' policies play a deck."""

from collections.abc import Callable, Sequence

import numpy as np

from playbench.agents.toptrumps.match import Match
from playbench.agents.toptrumps.simulation import Records, block_size, simulate
from playbench.chance import STRIDE, stream_of
from playbench.envs.toptrumps.batch import DEAL, NO_TALLY, RUNNING, WAIT, Batch, Observations, prepare
from playbench.envs.toptrumps.rules import Rules
from playbench.envs.toptrumps.seats import Player, Tally, empty_tally, seats_of
from playbench.envs.toptrumps.table import HEADER
from playbench.errors import InputError, whole_number
from playbench.levels.deck import Deck
from playbench.parallel import spread

CardPolicy = Callable[[Observations], int]

MAX_GAMES = 10_000_000
_LOOKAHEAD_EFFORT = 1000  # times p4's, for a trick


def play_deck(
    deck: Deck,
    players: Sequence[str | CardPolicy] = ("p4", "p0"),
    rules: Rules | None = None,
    *,
    games: int = 2000,
    seed: int = 0,
    detailed: bool = False,
    workers: int | None = None,
) -> Match:
    """Play many games. A seed gives the same deals to all players, and to all decks of one size.

    >>> deck = Deck(np.random.default_rng(0).normal(size=(32, 4)))
    >>> play_deck(deck, ["p4", "random"]).win_rate(0).mean > 0.8
    True

    Args:
        players: For each seat "p0", "p4", "random", "lookahead", or a function from an observation to a category.
        rules: The default is the thesis's, for as many players as are given.
        detailed: Also count changes of the lead, and how each card and category fared. It takes longer.
        workers: Threads. The default is one a core. Functions run in the caller's thread.
    """
    if isinstance(players, str) or callable(players):
        raise InputError(f'players is a list with one for each seat, such as ["p4", "p0"], not {players!r}')
    rules = rules or Rules(players=len(players))
    pack, setup = prepare(deck, rules)
    if rules.players != len(players):
        raise InputError(f"the rules are for {rules.players} players, but {len(players)} are given")
    seats = seats_of([None if callable(player) else str(player) for player in players])
    ends = np.empty(whole_number("games", games, 1, MAX_GAMES), HEADER)
    seed = whole_number("seed", seed, 0)
    kinds = set(seats.tolist())
    stepped = bool(kinds & {Player.LOOKAHEAD, Player.OUTSIDE})
    size = max(block_size(setup) // (_LOOKAHEAD_EFFORT if Player.LOOKAHEAD in kinds else 1), 1)

    def play_block(first: int) -> Tally:
        block, tally = ends[first : first + size], empty_tally(setup) if detailed else NO_TALLY
        if stepped:
            _step_through(Batch(pack, setup, seats, len(block)), players, seed, first, block, tally)
        else:
            simulate(pack, setup, seats, seed, first, block, tally)
        return tally

    tallies = spread(play_block, range(0, len(ends), size), 1 if Player.OUTSIDE in kinds else workers)
    return Match(ends, setup, Tally(*map(sum, zip(*tallies, strict=True))) if detailed else NO_TALLY)  # type: ignore[arg-type]


def _step_through(
    batch: Batch, players: Sequence[str | CardPolicy], seed: int, first: int, ends: Records, tally: Tally
) -> None:
    count, games = len(ends), batch.tables.games
    batch.tables.streams[:] = np.arange(first, first + count, dtype=np.uint64) * STRIDE + np.uint64(stream_of(seed))
    actions, winners = np.full(count, DEAL), batch.tables.winners
    observations = np.empty((count, batch.observation_size), np.float32)
    while True:
        # A few tricks at a time, so that Ctrl-C is heard.
        batch.play(actions, tricks=16, tally=tally)
        if not (winners == RUNNING).any():
            break
        choosers = games["chooser"].astype(np.int64)
        actions[:] = WAIT
        if len(asked := np.flatnonzero((winners == RUNNING) & (batch.seats[choosers] == Player.OUTSIDE))):
            batch.observe(choosers, observations)
            for index, observation in zip(asked.tolist(), observations[asked], strict=True):
                choice = players[choosers[index]](observation)
                actions[index] = whole_number("a policy's category", choice, 0, batch.setup.categories - 1)
    ends[:] = games
