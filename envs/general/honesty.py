"""Trials of whether a game's copies are fit to plan on."""

import numpy as np

from playbench.envs.general.simulator import Floats, Numbers, Simulator, States, View
from playbench.errors import InputError

_STARTS, _PAIRS, _STEPS = 200, 20, 50
_DEALS = 16  # fair copies of two games agree within each and differ between them once in 4 ** 16 times


def check_copies(game: Simulator, *, deals_anew: bool) -> None:
    """Refuse a game whose copies change it, do not repeat, or tell an agent what a player cannot know.

    Args:
        deals_anew: Whether it has its own way to copy. Two fair shuffles with one seed may then differ.
    """
    states = game.start(np.arange(_STARTS, dtype=np.uint64))
    seen, firsts = _table(game.view(states)), dict[bytes, int]()
    alike = [(firsts.setdefault(sight.tobytes(), row), row) for row, sight in enumerate(seen)]
    pairs = np.array(sorted(alike, key=lambda pair: pair[0] == pair[1])[:_PAIRS])
    plans = np.arange(_PAIRS)
    these, again, those = (_futures(game, states, rows, plans, plans) for rows in pairs.T[[0, 0, 1]])
    if (_table(game.view(states)) != seen).any():
        raise InputError(
            f"playing a copy of {game.name} changes the game itself; "
            "copy(chance) must make a new game, which shares nothing that step() changes"
        )
    if (these != again).any():
        raise InputError(f"copies of {game.name} do not repeat; draw only from the chance that each method gets")
    suspects = np.flatnonzero((these != those).any(axis=(0, 2)))
    if any(not deals_anew or _is_foretold(game, states, pairs[plan], plan) for plan in suspects[: _PAIRS // 4]):
        raise InputError(
            f"games of {game.name} that look alike go differently, so an agent's copies would know too much; "
            "show in objects() all that the player knows, and deal the rest anew in copy(chance)"
        )


def _is_foretold(game: Simulator, states: States, pair: Numbers, plan: int) -> bool:
    """Whether each game's copies agree on something, whatever their chance, and the two games differ in it."""
    seeds = np.arange(_DEALS)
    these, those = (_futures(game, states, np.full(_DEALS, row), np.full(_DEALS, plan), seeds) for row in pair)
    fixed = ((these == these[:, :1]) & (those == those[:, :1])).all(axis=1)
    return bool((fixed & (these[:, 0] != those[:, 0])).any())


def _futures(game: Simulator, states: States, rows: Numbers, plans: Numbers, seeds: Numbers) -> Floats:
    """By step and row, what copies show. Those with the same plan choose alike."""
    copies, rng = game.copy(states, rows, seeds.astype(np.uint64)), np.random.default_rng(0)
    views = [game.view(copies)]
    for _ in range(_STEPS):
        game.step(copies, (views[-1].legal + rng.random((_PAIRS, len(game.actions)))[plans]).argmax(axis=1))
        views.append(views[-1] if views[-1].status.all() else game.view(copies))
    return np.array([_table(view) for view in views])


def _table(view: View) -> Floats:
    return np.nan_to_num(np.column_stack(view), nan=np.pi)
