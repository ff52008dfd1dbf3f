"""Letting agents and users' policies play a deck."""

from collections.abc import Mapping, Sequence

import numpy as np

from playbench.agents.policies.finding import Agent
from playbench.agents.policies.global_chance import Check, play_reproducibly
from playbench.agents.streams import seat_streams
from playbench.agents.toptrumps.match import Match
from playbench.agents.toptrumps.seating import Chooser, Seating
from playbench.agents.toptrumps.simulation import Records, block_size, simulate
from playbench.chance import STRIDE, stream_of
from playbench.envs.toptrumps.batch import NO_TALLY, Batch, prepare
from playbench.envs.toptrumps.rules import MAX_PLAYERS, Rules
from playbench.envs.toptrumps.seats import Tally, empty_tally, seats_of
from playbench.envs.toptrumps.stepping import DEAL, RUNNING, WAIT
from playbench.envs.toptrumps.table import HEADER
from playbench.errors import InputError, whole_number
from playbench.levels.deck import Deck
from playbench.parallel import spread, worker_count
from playbench.progress import Progress, progress_bar

MAX_EPISODES = 10_000_000
_LOOKAHEAD_EFFORT = 1000  # times p4's, for a trick
_BLOCKS_A_THREAD = 16  # between two reports of progress


def play_deck(
    deck: Deck,
    players: Sequence[Agent] = ("p4", "p0"),
    rules: Rules | None = None,
    *,
    episodes: int = 2000,
    seed: int = 0,
    detailed: bool = False,
    workers: int | None = None,
    progress: Progress = False,
) -> Match:
    """Play many games. A seed gives the same deals to all players, and to all decks of one size.

    >>> deck = Deck(np.random.default_rng(0).normal(size=(32, 4)))
    >>> play_deck(deck, ["p4", "random"]).win_rate(0).mean > 0.8
    True

    Args:
        players: For each seat "p0", "p4", "random", "lookahead", "file.py:name", "model.zip", a Policy, or a function,
            module or model for one. "layered" can take the first seat, against one of the first four in all others.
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
    ends = np.empty(whole_number("episodes", episodes, 1, MAX_EPISODES), HEADER)
    seed, workers = whole_number("seed", seed, 0), worker_count(workers)
    if any(player is None for player in players):
        raise InputError("every seat needs a player, and None is none")
    seating = Seating(deck, rules, players)
    seats, in_python, looking = seats_of(seating.built_in), None in seating.built_in, "lookahead" in seating.built_in
    size = 1 if seating.layered else max(block_size(setup) // (_LOOKAHEAD_EFFORT if looking else 1), 1)
    total = empty_tally(setup) if detailed else NO_TALLY

    def play_block(numbers: range, check: Check) -> Tally:
        block, tally = ends[numbers.start : numbers.stop], empty_tally(setup) if detailed else NO_TALLY
        if looking or in_python:
            batch = Batch(pack, setup, seats, len(block))
            _step_through(batch, seating.actors(batch, seed, numbers, check), seed, numbers.start, block, tally)
        else:
            simulate(pack, setup, seats, seed, numbers.start, block, tally)
        return tally

    def play_all(numbers: range, check: Check = lambda: None) -> None:
        for counts in total if detailed and numbers.start == 0 else ():  # games that are played anew are counted anew
            counts[:] = 0
        threads = 1 if in_python else workers
        stride = size * (1 if threads == 1 else _BLOCKS_A_THREAD * threads)
        for start in range(0, len(numbers), stride):
            part = numbers[start : start + stride]
            blocks = [part[first : first + size] for first in range(0, len(part), size)]
            tallies = spread(lambda block: play_block(block, check), blocks, threads)
            for counts, *parts in zip(total, *tallies, strict=True) if detailed else ():
                counts += sum(parts)
            report(part.stop, len(ends))

    with progress_bar("Playing", wanted=progress) as report:
        if seating.policies:
            play_reproducibly(seating.policies.values(), seat_streams(seed, range(len(ends)), MAX_PLAYERS), play_all)
        else:
            play_all(range(len(ends)))
    return Match(ends, setup, total)


def _step_through(
    batch: Batch, actors: Mapping[int, Chooser], seed: int, first: int, ends: Records, tally: Tally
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
