"""Games played to learn from, and trials of what each datum answers to."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playbench.agents.general.knowledge import Role
from playbench.agents.general.mind import Imagination, any_legal
from playbench.agents.general.patterns import Pattern, columns_by_pattern
from playbench.envs.general.simulator import Datum, Floats, Numbers, States, Status, View

_MAX_STEPS = 1000  # of a random game
_SNAPSHOTS = 256
_SELDOM = 0.1  # of the pushes
_LARGE = 0.9  # the quantile of a datum's changes that is its grain
_SIGNIFICANT = 4.0  # standard errors
_SLIGHT = 0.05  # of the score's spread


class Played(NamedTuple):
    """One game, a row for each step."""

    data: Floats
    scores: Floats
    status: int


class Experience:
    """On one content."""

    def __init__(self, imagination: Imagination, games: int, steps: int) -> None:
        """Play at random. Some games change their action at every step and others seldom, which takes them further."""
        self.imagination, self.data, rng = imagination, imagination.simulator.data, imagination.rng
        states = imagination.simulator.start(rng.bit_generator.random_raw(games))
        restlessness = np.where(np.arange(games) % 2, 1, 0.5 ** rng.uniform(0, 5, games))
        views, lengths = [imagination.view(states)], np.zeros(games, np.int64)
        actions, snapshots = np.full(games, -1), []
        for _ in range(min(_MAX_STEPS, steps // games)):
            if not len(running := np.flatnonzero(views[-1].status == Status.RUNNING)):
                break
            legal = views[-1].legal
            snapshots.append(
                imagination.copy(states, rng.choice(running, min(len(running), 1 + 64 // len(views)), replace=False))
            )
            kept = (actions >= 0) & legal[np.arange(games), actions] & (rng.random(games) > restlessness)
            actions = np.where(kept, actions, any_legal(legal, rng))
            lengths += imagination.step(states, actions)
            views.append(imagination.view(states))
        self.games = _games(views, lengths)
        self._snapshots = np.concatenate(snapshots) if snapshots else states
        self._snapshots = self._snapshots[rng.permutation(len(self._snapshots))[:_SNAPSHOTS]]

    def replay(self, state: States, actions: Numbers) -> None:
        """Add a game that was found by a search."""
        state = self.imagination.copy(state, np.zeros(1, np.int64))
        views = [self.imagination.view(state)]
        for action in actions[:, np.newaxis]:
            if self.imagination.step(state, action)[0]:
                views.append(self.imagination.view(state))
        self.games += _games(views, np.array([len(views) - 1]))

    def probe(self, hold: int) -> Floats:
        """The share of states in which the choice of push changes each column, and in a second row, chance does.

        The last two columns are the score and the status.
        """
        imagination, count = self.imagination, len(self._snapshots)
        rng, legal = imagination.rng, imagination.view(self._snapshots).legal
        seeds = rng.bit_generator.random_raw((2, count))

        def outcome(actions: Numbers, chance: int) -> tuple[View, Floats]:
            copies = imagination.simulator.copy(self._snapshots, np.arange(count), seeds[chance])
            imagination.step(copies, actions, hold)
            view = imagination.view(copies)
            return view, np.nan_to_num(np.column_stack([view.data, view.scores, view.status]), nan=np.pi)

        first = any_legal(legal, rng)
        view, usual = outcome(first, 0)
        lucky = outcome(first, 1)[1] != usual
        steered, ending = np.zeros_like(lucky), np.zeros_like(lucky)
        for action in rng.permutation(legal.shape[1])[:16]:
            other_view, other = outcome(np.where(legal[:, action], action, first), 0)
            # All stops at the end of a game, which is no sign of control.
            steered |= (other != usual) & ((view.status | other_view.status) == Status.RUNNING)[:, np.newaxis]
            ending |= other != usual
        # But it is the only sign where each choice is whether to go on.
        shares: Floats = np.mean([steered if steered.any() else ending, lucky], axis=1)
        return shares


def _games(views: Sequence[View], lengths: Numbers) -> list[Played]:
    data, scores = np.stack([view.data for view in views], axis=1), np.stack([view.scores for view in views], axis=1)
    return [
        Played(data[game, : length + 1], scores[game, : length + 1], int(views[-1].status[game]))
        for game, length in enumerate(lengths)
    ]


def roles_from(
    experiences: Sequence[Experience], patterns: Sequence[Pattern], hold: int
) -> tuple[tuple[Role, ...], float | None, bool, bool]:
    """Each pattern's role, the `base` of a hidden score, and whether the game has chance, and gambles."""
    probes = [experience.probe(hold) for experience in experiences]
    groups = [columns_by_pattern(experience.data) for experience in experiences]
    roles = []
    for pattern in patterns:
        parts = [
            (part, group.get((pattern.kind, pattern.name), [])) for part, group in zip(experiences, groups, strict=True)
        ]
        shares = [probe[:, columns] for probe, (_, columns) in zip(probes, parts, strict=True)]
        control, luck = np.hstack(shares).mean(axis=1).tolist()
        moved = np.concatenate(
            [np.diff(game.data[::hold, columns], axis=0).ravel() for part, columns in parts for game in part.games]
        )
        moved = abs(moved[~np.isnan(moved)])
        changes = moved[moved > 0]
        is_discrete = pattern.sort != "number" or (len(changes) and hold == 1 and bool(pattern.targets))
        grain = 1.0
        if len(changes) and pattern.sort == "number":
            grain = float(changes.min() if is_discrete else np.quantile(changes, _LARGE))
        one_way = pattern.rises != pattern.falls or (pattern.vanishes and not pattern.changes)
        milestone = not pattern.independent and one_way and len(changes) <= _SELDOM * len(moved) and luck <= control
        if milestone and len(changes):
            grain = float(changes.min())
        # A rare event may escape the probes, but chance does not explain it.
        roles.append(Role(max(control, 1e-3 * milestone) * (not pattern.independent), luck, grain, milestone))
    worths, base = _worths(experiences, patterns, roles, hold)
    roles = [replace(role, worth=worth) for role, worth in zip(roles, worths, strict=True)]
    return tuple(roles), base, any(probe[1].any() for probe in probes), any(probe[1, -2:].any() for probe in probes)


def _worths(
    experiences: Sequence[Experience], patterns: Sequence[Pattern], roles: Sequence[Role], hold: int
) -> tuple[list[float], float | None]:
    """By least squares: the score's changes on the data's, or if it is hidden, the last score on the last data."""
    games = [
        (game, _totals(experience.data, patterns, game.data)) for experience in experiences for game in experience.games
    ]
    is_hidden = not any(game.scores[:-1].any() for game, _ in games) and any(game.scores[-1] for game, _ in games)
    if is_hidden:
        ended = [(game, totals) for game, totals in games if game.status]
        ended = [each for each in ended if each[0].status != Status.DEAD] or ended
        causes, effects = (
            np.array([totals[-1] for _, totals in ended]),
            np.array([game.scores[-1] for game, _ in ended]),
        )
    else:
        # The last step is left out, as it may bring a bonus.
        causes = np.concatenate([np.diff(totals[:-1:hold], axis=0) for _, totals in games])
        effects = np.concatenate([np.diff(game.scores[:-1:hold]) for game, _ in games])
    worths = np.zeros(len(patterns))
    if len(effects) > 1 and effects.std():
        usable = np.flatnonzero(
            [bool(role.control) and each.sort != "label" for role, each in zip(roles, patterns, strict=True)]
        )
        worths[usable] = _significant_slopes(
            causes[:, usable] - causes[:, usable].mean(axis=0), effects - effects.mean()
        )
    return worths.tolist(), float((effects - causes @ worths).mean()) if is_hidden and len(effects) else None


def _totals(data: Sequence[Datum], patterns: Sequence[Pattern], values: Floats) -> Floats:
    """Each pattern's datum, summed over its objects."""
    groups = columns_by_pattern(data)
    return np.column_stack([np.nansum(values[:, groups.get((each.kind, each.name), [])], axis=1) for each in patterns])


def _significant_slopes(causes: Floats, effects: Floats) -> Floats:
    """Forward selection, so that what explains nothing gets exactly 0."""
    slopes, chosen, misfit = np.zeros(causes.shape[1]), list[int](), float(effects @ effects)
    spread = misfit
    while rest := [column for column in range(len(slopes)) if column not in chosen]:
        fits = [np.linalg.lstsq(causes[:, [*chosen, column]], effects)[0] for column in rest]
        misfits = [
            float(((causes[:, [*chosen, column]] @ fit - effects) ** 2).sum())
            for column, fit in zip(rest, fits, strict=True)
        ]
        best = int(np.argmin(misfits))
        gain = misfit - misfits[best]
        if gain <= _SLIGHT**2 * spread or gain * len(effects) <= _SIGNIFICANT**2 * misfits[best]:
            break
        chosen.append(rest[best])
        slopes[chosen], misfit = fits[best], misfits[best]
    return np.array([float(f"{slope:.6g}") for slope in slopes])
