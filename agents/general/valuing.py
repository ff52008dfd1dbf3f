"""Learning the score still to come, from games that the value itself steers (Watkins's Q(lambda), in batches)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents.general.experience import Experience
from playbench.agents.general.knowledge import Knowledge
from playbench.agents.general.mind import Imagination, any_legal
from playbench.agents.general.sampling import Prospects
from playbench.agents.general.value import MAX_INPUTS, UNITS, Value
from playbench.envs.general.simulator import Floats, Status

_ROUNDS = 12
_MAX_GAMES, _MAX_PUSHES, _MAX_STATES = 4096, 200, 50_000  # of a round
_NOISY_SAMPLES = 4
_CURIOSITY = 0.15
_TRACE = 0.6
_MEMORY = 0.4  # the weight of the rounds before
_RIDGE = 1e-4
_NOISE = 0.5  # the luck above which a datum beyond the player's control is drawn afresh, and tells nothing of later


def learn_value(
    knowledge: Knowledge, experiences: Sequence[Experience], steps: int, tick: Callable[[], None]
) -> Knowledge:
    """`knowledge` with the method "sample", after about so many simulated steps."""
    first = experiences[0]
    seen, roles = np.vstack([game.data for game in first.games]), knowledge.roles_of(first.data)
    varying = np.fmax.reduce(seen) > np.fmin.reduce(seen)
    columns = [column for column, role in enumerate(roles) if varying[column] and (role.control or role.luck < _NOISE)]
    columns = sorted(columns, key=lambda column: -roles[column].control)[:MAX_INPUTS]
    value = Value.blank([first.data[column][:3] for column in columns], seen[:, columns], first.imagination.rng)
    knowledge = replace(knowledge, method="sample", value=value)
    gram, moments, weights = np.zeros((UNITS, UNITS)), np.zeros(UNITS), np.zeros(UNITS)
    pushes = min(_MAX_PUSHES, 1 + int(np.mean([len(game.scores) for game in first.games])) // knowledge.hold)
    for number in range(_ROUNDS):
        imagination = experiences[number % len(experiences)].imagination
        prospects = Prospects(knowledge, imagination.simulator)
        prospects.valuer.weights = weights
        samples = _NOISY_SAMPLES if prospects.is_noisy else 1
        states = min(steps // _ROUNDS // (knowledge.hold * (1 + samples * len(knowledge.actions))), _MAX_STATES)
        games = min(max(states // pushes, 2), _MAX_GAMES)
        data, targets = _round(imagination, prospects, knowledge.hold, games, samples, 2 * max(states, pushes))
        units = prospects.valuer.units(data)
        gram, moments = _MEMORY * gram + units.T @ units, _MEMORY * moments + units.T @ targets
        weights[:] = np.linalg.solve(gram + _RIDGE * max(gram[0, 0], 1) * np.eye(UNITS), moments)
        tick()
    return replace(knowledge, value=replace(value, weights=tuple(float(f"{weight:.6g}") for weight in weights)))


def _round(
    imagination: Imagination, prospects: Prospects, hold: int, games: int, samples: int, most: int
) -> tuple[Floats, Floats]:
    """At most about `most` states' data, and for each the score that was still to come."""
    rng = imagination.rng
    states = imagination.simulator.start(rng.bit_generator.random_raw(games))
    history: list[tuple[NDArray[Any], ...]] = []
    view, count = imagination.view(states), 0
    while len(rows := np.flatnonzero(view.status == Status.RUNNING)) and len(history) < _MAX_PUSHES and count < most:
        expected = prospects.sample(imagination, states, rows, samples)[2]
        curious, actions = rng.random(len(rows)) < _CURIOSITY, np.full(games, -1)
        actions[rows] = np.where(curious, any_legal(view.legal[rows], rng), expected.argmax(axis=1))
        history.append((rows, view.data[rows], prospects.standing(view)[rows], curious, expected.max(axis=1)))
        imagination.step(states, actions, hold)
        view, count = imagination.view(states), count + len(rows)
    returns, targets = prospects(view), [np.zeros(0)]
    for rows, _, standings, curious, best in reversed(history):
        # What follows a random action says nothing of good play.
        returns[rows] = np.where(curious, best, _TRACE * returns[rows] + (1 - _TRACE) * best)
        targets.append(returns[rows] - standings)
    return np.vstack([view.data[:0], *(step[1] for step in reversed(history))]), np.concatenate(targets)
