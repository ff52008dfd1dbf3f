"""One round of search for one problem of Mario."""

from functools import partial
from typing import NamedTuple

import numpy as np

from playbench.optim.arrays import Floats
from playbench.suites.best_known_file import Key
from playbench.workflows.best_known.evolution import evolve, widen_front
from playbench.workflows.best_known.level_space import LevelSpace


class _Effort(NamedTuple):
    evaluations: int
    batch: int


# By segments. Long levels are mostly put together from what shorter ones have found.
_QUICK = {1: _Effort(4500, 64), 2: _Effort(3600, 64), 4: _Effort(2400, 64), 6: _Effort(1800, 64), 8: _Effort(1500, 64)}
_BY_ASTAR = {1: _Effort(500, 16), 2: _Effort(400, 12), 4: _Effort(70, 6), 6: _Effort(40, 4), 8: _Effort(30, 3)}
# A step is the length of a change, as a share of the vector's. These are the first and the last of a run.
_WIDE_STEPS, _FINE_STEPS = (0.8, 0.06), (0.3, 0.015)
# Normalisation cancels a vector's length, except near 0, where the generator makes levels unlike any others.
_SHORT_LENGTHS = (-3.3, -1.5)  # powers of ten
_SHORTEST = 3e-4  # below this all give the level of 0
_RESCALED_SHARE = 0.1  # of the changes
_LOST = 0.5  # a basicFitness below this lacks the bonus for a win


def search_level(space: LevelSpace, key: Key, relatives: list[Floats], rng: np.random.Generator) -> None:
    """A run from a fresh start, then one from the best so far.

    Args:
        relatives: The same function's best vectors in other dimensions, if they have the same generator.
    """
    by_astar, rounds = space.goals[key][0].startswith("astar."), space.entries[key].rounds
    evaluations, batch = _effort(space, key)
    size = space.problem.generator.latent_size
    known = np.concatenate([entry.points for entry in space.entries.values()])
    donors = np.concatenate([points.reshape(-1, size) for points in (known, *relatives)])
    wide, fine = (partial(_children, donors, batch, steps, rng) for steps in (_WIDE_STEPS, _FINE_STEPS))
    own = space.entries[key].points
    borrowed = [_resized(rng.permutation(points)[:batch], space.problem.segments, size) for points in relatives]
    if len(space.goals[key]) > 1:
        for points in borrowed:
            space.evaluate(points, space.goals[key])
        for vary in (wide, fine):
            widen_front(space, key, vary, evaluations // 2)
        return
    short = rounds == 1 if rounds < 2 else rng.random() < 0.5
    fresh = _random_starts(space, max(evaluations // 8, 2), short, rng)
    if space.problem.segments == 1 and not by_astar and rng.random() < 0.5:
        leaders = _follow_mean(space, key, fresh, evaluations // 2, batch, rng)
    else:
        leaders = evolve(space, key, fresh, wide, evaluations // 2, pool=batch // 3)
    start = np.concatenate([own, leaders[-1:], np.zeros_like(own), *borrowed])
    refined = evolve(space, key, start, fine, evaluations * 3 // 8, pool=4)
    # What is extreme in one measure is often a good start for another.
    space.offer(np.concatenate([leaders[-2 if space.problem.segments <= 2 else -1 :], refined[-1:]]))


def _effort(space: LevelSpace, key: Key) -> _Effort:
    goal = space.goals[key]
    if not goal[0].startswith("astar."):
        return _QUICK[space.problem.segments]
    evaluations, batch = _BY_ASTAR[space.problem.segments]
    if goal == ("astar.airTime",):  # its levels are easy ones
        evaluations *= 3
    elif goal[0] == "astar.basicFitness" and "astar.airTime" not in goal and space.entries[key].values[0, 0] < _LOST:
        evaluations //= 3  # little is left to gain, and a game that A* loses takes it long
    return _Effort(evaluations, batch)


def _random_starts(space: LevelSpace, count: int, short: bool, rng: np.random.Generator) -> Floats:
    latents = space.uniform(rng, count).reshape(count, space.problem.segments, -1)
    if short:
        latents *= 10 ** rng.uniform(*_SHORT_LENGTHS, (*latents.shape[:2], 1))
    latents[::2] = latents[::2, :1]  # half repeat one segment
    return _on_grid(latents).reshape(count, -1)


def _follow_mean(
    space: LevelSpace, key: Key, start: Floats, evaluations: int, batch: int, rng: np.random.Generator
) -> Floats:
    """An evolution strategy that keeps no parent. It sees past the small hills on which `evolve` stops."""
    mean = best = start[(costs := space.costs(start, key)).argmin()]
    least, weights = costs.min(), np.log((batch // 8 + 0.5) / np.arange(1, batch // 8 + 1))
    for step in np.geomspace(*_WIDE_STEPS, evaluations // batch):
        points = _nudged(np.tile(mean, (batch, 1)), np.full((batch, 1), step), rng)
        order = (costs := space.costs(points, key)).argsort(kind="stable")
        if costs[order[0]] <= least:
            best, least = points[order[0]], costs[order[0]]
        mean = _with_length(weights @ points[order[: len(weights)]], mean)
    return np.array([best])


def _children(
    donors: Floats, count: int, steps: tuple[float, float], rng: np.random.Generator, parents: Floats, done: float
) -> Floats:
    """Each has one new segment, in one place or in several."""
    size, rows = donors.shape[1], np.arange(count)
    chosen, mates, others = parents[rng.integers(len(parents), size=(3, count))].reshape(3, count, -1, size)
    segments = chosen.shape[1]
    place = rng.integers(segments, size=count)
    old = chosen[rows, place]
    source, reach = rng.random((2, count, 1))
    difference = (mates - others)[rows, place] * rng.uniform(0, 0.7, (count, 1)) * (source < 0.3)
    step = steps[0] * (steps[1] / steps[0]) ** done * rng.lognormal(0, 0.7, (count, 1))
    new = _nudged(_with_length(old + difference, old), step, rng)
    new = _on_grid(new * rng.lognormal(0, 1, (count, 1)) ** (rng.random((count, 1)) < _RESCALED_SHARE))
    if segments == 1:
        return new
    new = np.select(
        [source > 0.9, source > 0.8, source > 0.65],
        [
            _on_grid(rng.uniform(-1, 1, (count, size)) * 10 ** np.minimum(rng.uniform(-3, 3, (count, 1)), 0)),
            donors[rng.integers(len(donors), size=count)],
            mates[rows, rng.integers(segments, size=count)],
        ],
        new,
    )
    copies = (chosen == old[:, np.newaxis]).all(axis=2)
    replaced = np.select([reach > 0.9, reach > 0.8, reach > 0.5], [True, rng.random(copies.shape) < 0.5, copies], False)
    replaced[rows, place] = True
    return np.where(replaced[..., np.newaxis], new[:, np.newaxis], chosen).reshape(count, -1)


def _resized(points: Floats, segments: int, size: int) -> Floats:
    """Levels of another length from these: repeated, stretched, and with both ends kept."""
    latents = points.reshape(len(points), -1, size)
    had, places = latents.shape[1], np.arange(segments)
    between_ends = np.r_[0, 1 + places[:-2] % max(had - 2, 1), had - 1]
    return latents[:, [places % had, places * had // segments, between_ends]].reshape(-1, segments * size)


def _nudged(latents: Floats, steps: Floats, rng: np.random.Generator) -> Floats:
    """Turned a little. It is mostly a vector's direction that decides its segment."""
    deviations = steps * np.sqrt((latents**2).mean(axis=-1, keepdims=True) + (_SHORTEST / 10) ** 2)
    return _on_grid(_with_length(latents + deviations * rng.normal(size=latents.shape), latents))


def _with_length(latents: Floats, models: Floats) -> Floats:
    length, wanted = (np.linalg.norm(each, axis=-1, keepdims=True) for each in (latents, models))
    return np.asarray(latents * np.maximum(wanted, _SHORTEST) / np.where(length > 0, length, 1))


def _on_grid(latents: Floats) -> Floats:
    """Shortened to fit the bounds, and in half precision, which halves the file."""
    longest = np.maximum(np.abs(latents).max(axis=-1, keepdims=True), 1)
    return np.asarray((latents / longest).astype(np.float16), float)
