"""The bound is sound: the engine never takes the player outside it."""

import numpy as np
import pytest

from playbench.agents.mario.bound import bound
from playbench.envs.mario import Interface
from playbench.envs.mario.arena import Arena
from playbench.envs.mario.episodes import RESTART
from support import rough_level


def roam(level, mode, rng, games=96, rounds=25):
    """The places that random players get to, and whether any wins. They keep setting out from the rarest places."""
    arena = Arena(games, Interface(), mode, timer=0)
    arena.assign(arena.everyone, [level])
    arena.play(arena.everyone, np.full(games, RESTART))
    known, places, won = {}, [], False
    for _ in range(rounds):
        actions = np.zeros(games, np.int64)
        for _ in range(24):
            fresh = (rng.random((games, 5)) < [0.35, 0.55, 0.15, 0.6, 0.6]) @ (1 << np.arange(5))
            actions = np.where(rng.random(games) < 0.25, fresh, actions)
            outcome = arena.play(arena.everyone, actions)
            # A winner is put back to the exit, which may be in a wall.
            places.append(arena.headers["player"][["x", "y"]][~outcome.info["won"]])
            won |= outcome.info["won"].any()
        headers = arena.headers
        keys = [headers["player"]["x"] // 8, headers["player"]["y"] // 8, headers["mode"], headers["bricks_broken"]]
        for game, key in enumerate(zip(*(key.tolist() for key in keys), strict=True)):
            if headers["status"][game] == 0:
                known[key] = known.get(key, (0,))[0] + 1, arena.rows[game].copy()
        if known:
            visits, rows = zip(*known.values(), strict=True)
            odds = 1 / np.array(visits) ** 2
            arena.rows[:] = np.array(rows)[rng.choice(len(rows), games, p=odds / odds.sum())]
    places = np.concatenate(places)
    return places["x"], places["y"], won


def escapes(seed):
    """The places outside the bound that players reach on a random level, and how much of the level it rules out."""
    rng = np.random.default_rng(seed)
    level, mode = rough_level(rng), int(rng.choice([0, 0, 1, 2]))
    found = bound(level.symbols, mode, whole=True)
    x, y, won = roam(level, mode, rng)
    assert not (won and found.closed), seed
    # What he does in the tick in which he falls out of the level is of no account.
    outside = ~found.allows(x, y) & (y <= 16 * level.height + 32)
    return list(zip(x[outside].tolist(), y[outside].tolist(), strict=True)), found.closed


@pytest.mark.parametrize("first", [0, 60])
def test_no_player_leaves_the_bound(first):
    outcomes = {seed: escapes(seed) for seed in range(first, first + 60)}
    assert {seed: places[:3] for seed, (places, _) in outcomes.items() if places} == {}
    assert 5 < sum(closed for _, closed in outcomes.values()) < 55
