"""The two loops that all searches are made of."""

from collections.abc import Callable

import numpy as np

from playbench.optim.arrays import Floats
from playbench.suites.best_known_file import Key
from playbench.workflows.best_known.space import Space

# (parents, the share of the run that is over) -> a batch of storable children
Vary = Callable[[Floats, float], Floats]


def evolve(space: Space, key: Key, start: Floats, vary: Vary, evaluations: int, pool: int) -> Floats:
    """Breed from a pool of the best that shrinks to one, and return the best of each stage.

    Children go before equal parents, so that the pool drifts across plateaus.
    """
    points, costs, spent, leaders = start, space.costs(start, key), 0, {}
    while True:
        done = min(spent / evaluations, 1)
        best = costs.argsort(kind="stable")[: round(pool ** (1 - done))]
        points, costs = points[best], costs[best]
        leaders[int(done * 4)] = points[0]
        if done == 1 or space.entries[key].optimal:
            return np.array(list(leaders.values()))
        children = vary(points, done)
        points, costs = np.concatenate([children, points]), np.concatenate([space.costs(children, key), costs])
        spent += len(children)


def widen_front(space: Space, key: Key, vary: Vary, evaluations: int) -> None:
    """Breed from the front as it stands, but not from a lost game, which scores 1 and is dear to play."""
    spent = 0
    while spent < evaluations and not space.entries[key].optimal:
        front = space.entries[key]
        lost = front.values[0, 1] == 1 and len(front.values) > 1
        children = vary(front.points[int(lost) :], spent / evaluations)
        space.evaluate(children, space.goals[key])
        spent += len(children)
