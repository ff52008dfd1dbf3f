"""Balancing from start to end."""

import os
from collections.abc import Iterable
from numbers import Real

import numpy as np

from playbench.envs.toptrumps.batch import checked
from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError, whole_number
from playbench.files import PathLike
from playbench.levels.deck import Deck
from playbench.levels.deck_files import DeckFile
from playbench.progress import Progress, Report, progress_bar
from playbench.workflows.balancing.cells import Floats, Lock, decimals_in, ladder_of, locked_cells
from playbench.workflows.balancing.checkpoint import Checkpoint
from playbench.workflows.balancing.goals import goals_for, unmet_by
from playbench.workflows.balancing.model import Model
from playbench.workflows.balancing.report import DeckReport, default_episodes, report_on
from playbench.workflows.balancing.result import Balance
from playbench.workflows.balancing.search import MOST_ROUNDS, Search

_FEWEST_GAMES = 100


def balance(
    deck: Deck | DeckFile | PathLike,
    *,
    require: str | Iterable[str] = (),
    lock: str | Iterable[Lock] = (),
    rules: Rules | None = None,
    max_changes: int | None = None,
    max_move: float | None = None,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
) -> Balance:
    """Report how a deck plays, and find few and small changes after which it meets some goals.

    >>> result = balance(Deck.example())
    >>> result.unmet, result.deck.valid
    ([], True)

    Args:
        deck: A Deck, a CSV or xlsx file, or a DeckFile, which has the options for reading one.
        require: Goals such as "skill >= 0.6". Each replaces the default goal for its figure; docs/balance.md has both.
        lock: What must not change: names of cards and of categories, and cells as (card, category) or "card:category".
        max_changes: The most cells to change. With 0, the deck is only reported on, and `save` writes no deck.
        max_move: The most that a value may change, as a share of itself, such as 0.3.
        episodes: Games for each report and each round of the search. By default up to 60,000, and fewer if long.
        workers: Threads. The default is one a core, and the result does not depend on it.
        checkpoint: A file from which the same call resumes after an interruption. Remove it once the result is saved.
        progress: True for a bar, or a function of the work done and its total.
    """
    source = DeckFile.load(deck) if isinstance(deck, str | os.PathLike) else deck
    file = source if isinstance(source, DeckFile) else None
    given, rules = checked(source.deck if isinstance(source, DeckFile) else source, rules)
    original = _as_loaded(given, given.values)
    goals = goals_for(original, rules.players, require)
    free = ~locked_cells(original, lock)
    limit = free.size if max_changes is None else whole_number("max_changes", max_changes, 0)
    count = default_episodes(original, rules) if episodes is None else whole_number("episodes", episodes, _FEWEST_GAMES)
    if max_move is not None and not (isinstance(max_move, Real) and 0 < max_move < 1e100):
        raise InputError(f"max_move must be a share above 0, such as 0.3, not {max_move!r}")
    # The search never sees the games of the reports.
    fresh_seed = 2 * whole_number("seed", seed, 0)
    search_seed = fresh_seed + 1

    decimals = list(file.decimals) if file else [decimals_in(column) for column in original.values.T]
    ladders = [ladder_of(column, int(places)) for column, places in zip(original.values.T, decimals, strict=True)]
    model = Model(original, ladders, rules, max_move)
    free &= model.movable
    if file:
        free &= ~file.fixed

    def report_of(values: Floats, seed: int = search_seed) -> DeckReport:
        return report_on(_as_loaded(original, values), rules, count, seed, workers)

    with progress_bar("Balancing", wanted=progress) as report:
        before = after = report_of(original.values, fresh_seed)
        if unmet_by(before, goals) and limit and free.any():
            search = Search(model, free, goals, limit, search_seed, report_of)
            arrays = [array.tobytes() for array in (original.values, original.lower_wins, free, *ladders)]
            inputs = arrays, goals, rules, limit, max_move, count, search_seed
            _run(search, None if checkpoint is None else Checkpoint(checkpoint, *inputs), report)
            edited = _as_loaded(original, search.values)
            if edited.valid and edited != original:
                after = report_of(edited.values, fresh_seed)
    return Balance(before, after, goals, rules, int(seed), file, report_only=limit == 0)


def _run(search: Search, saved: Checkpoint | None, report: Report) -> None:
    if saved:
        search.state = saved.load()
    while not search.state.done:
        search.advance()
        if saved:
            saved.save(search.state)
        report(search.progress, MOST_ROUNDS)


def _as_loaded(deck: Deck, values: Floats) -> Deck:
    """A file holds no bounds, so a beginner judges by each column's least and greatest value."""
    lower_wins = np.flatnonzero(deck.lower_wins).tolist()
    return Deck(values, deck.names, deck.categories, lower_wins=lower_wins, origin=deck.origin)
