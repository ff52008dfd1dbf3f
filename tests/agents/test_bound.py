"""The bound is sound: the engine never takes the player outside it."""

from unittest import mock

import numpy as np
import pytest

from playbench.agents.mario import explorer
from playbench.agents.mario.bound import bound, fixpoint
from playbench.agents.mario.bound.launches import TRACED
from playbench.agents.mario.bound.zones import DOUBTFUL, PER_CELL, SKY_ROWS, Field
from playbench.envs.mario import Interface, Kind
from playbench.envs.mario.arena import Arena
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.episodes import RESTART
from playbench.envs.mario.state import HEADER, HEADER_WORDS, SPRITE, SPRITE_WORDS
from support import level_of, on_floor, rough_level


def roam(level, mode, rng, games=96, rounds=15):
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
            # One who passes the exit is put back to it, which may be in a wall, and may still die in that tick.
            players = arena.headers["player"][["x", "y"]]
            places.append(players[~(outcome.terminated & (players["x"] == 16 * arena.headers["exit_column"]))])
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
    """The places outside the bound that players reach on a random level, and whether it rules out the exit."""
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
    assert any(closed for _, closed in outcomes.values())


def cramped_level(rng):
    """A small level full of tiles and closed by a thick wall, where the engine's glitches come into play."""
    height = rng.integers(3, 12) if rng.random() < 0.8 else rng.integers(14, 21)
    width = rng.integers(5, 22) if rng.random() < 0.7 else rng.integers(22, 45)
    share = rng.choice([0.15, 0.35, 0.55, 0.75])
    filled = rng.random((height, width)) < share
    cells = np.where(filled, rng.choice(list(rng.choice(["X", "X", "XXXS", "XX%", "XS%"])), (height, width)), "-")
    if rng.random() < 0.7:
        cells[-1] = "X"
    cells[:, -3:-1] = "X"
    things = rng.choice(list("gGkKrRBU?12C%SyT"), rng.integers(1, 4))
    for _ in range(rng.choice([0, 1, 2, 4, 8])):
        cells[rng.integers(height), rng.integers(width - 3)] = rng.choice(things)
    row, column = rng.integers(height - 1), rng.integers(width - 3)
    if rng.random() < 0.9:
        cells[row, max(column - 2, 0) : column + 1] = "-"
        cells[row, column] = "M"
    return level_of(*map("".join, cells))


def explored(level, mode, seed, nodes, camera_width=256):
    """The bound, and the headers of the states that the explorer keeps, which are all within it, with their words."""
    found = bound(level.symbols, mode, camera_width, whole=True)
    start = start_games(level.symbols[None], mode, 0, camera_width)
    with mock.patch.object(explorer, "_explore", wraps=explorer._explore) as kernel:
        way, _ = explorer.explore(start, np.empty(0, np.uint8), 1e9, nodes, seed)
    *_, quests, _, _, spots, _, _, _, arena = kernel.call_args.args
    begins = spots["state"][: quests["spots"][0], None]
    headers = arena[begins + np.arange(HEADER_WORDS)].view(HEADER)[:, 0]
    x, y = headers["player"]["x"], headers["player"]["y"]
    assert found.allows(x, y)[y <= 16 * level.height + 32].all(), seed
    assert way is None or not found.closed, seed
    return found, headers, lambda first, count: arena[begins + first + np.arange(count)]


# On the first of these, a large player breaks bricks or edges out while his head is in a tile.
@pytest.mark.parametrize("seeds", [(305, 891, 1094, 1443, 1830, 2086, 2822), range(100)])
def test_the_explorer_finds_no_glitch_that_leads_outside(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        explored(cramped_level(rng), int(rng.choice([0, 1, 2])), seed, 25_000)


def walkers_met_over_a_pit(seed, nodes=6000):
    """How often the explorer's player was level with a walker that he may have brought forth in mid-air."""
    rng = np.random.default_rng(seed)
    height, edge, far = rng.choice([6, 14, 16, 22]), *np.cumsum([rng.integers(10, 22), rng.integers(11, 20)])
    floor, cells = height - rng.integers(1, height - 3), np.full((height, far + 12), "-")
    cells[floor, :edge], cells[floor - 1, 0] = rng.choice(list("XX%S")), "M"
    cells[rng.integers(max(floor - 5, 1), floor + 1), far + rng.integers(4) :] = "X"
    cells[max(floor - 4, 0), edge - 5 : edge - rng.integers(9)] = rng.choice(list("X%S?"))
    cells[rng.integers(height), far + rng.integers(-3, 4)] = rng.choice(list("gGkKrR"))
    level = level_of(*map("".join, cells))
    found, headers, words = explored(level, seed % 3, seed, nodes, int(rng.choice([256, 256, 320, 128, 32])))
    walkers = words(HEADER_WORDS + headers["change_words"][0], SPRITE_WORDS).view(SPRITE)[:, 0]
    met = (headers["sprite_count"] > 0) & (walkers["kind"] < Kind.SPIKY) & (walkers["y"] <= 16 * height + 32)
    walkers = walkers[met][abs(walkers["x"][met] - headers["player"]["x"][met]) < 12]
    seen = found.seen[PER_CELL * SKY_ROWS + (walkers["y"] // 4).astype(int), (walkers["x"] // 4).astype(int).clip(0)]
    assert np.all((seen | seen >> TRACED | seen << 1) >> walkers["kind"] & 1), seed  # with no wings it is a kind less
    return len(walkers) * found.closed


def test_a_walker_beyond_a_pit_is_wherever_the_player_meets_it():
    assert sum(walkers_met_over_a_pit(seed) > 0 for seed in range(150)) > 10


def test_a_walker_lasts_only_while_the_camera_is_near_it():
    # It would walk into the pit. The usual camera drops it whenever the player is back on the ground.
    level = on_floor("X" * 12 + "-" * 14 + "X" * 14, "-" * 32 + "g" + "-" * 7)
    assert [bound(level.symbols, 0, width, whole=True).closed for width in (256, 640)] == [True, False]


def test_an_enemy_that_is_left_behind_may_come_back_facing_right():
    # The goomba first walks left, off its shelf. The player has to get 152 pixels past it for it to come back.
    cells = np.full((14, 70), "-")
    cells[13], cells[12, 1] = "X", "M"
    cells[:12, [20, 49]] = cells[11, 20:50] = "X"  # a low tunnel, in which the player's reach grows slowly
    cells[3, 31], cells[4, 31:35] = "g", "X"
    seen = bound(level_of(*map("".join, cells)).symbols, whole=True).seen
    on_shelf = seen[PER_CELL * (SKY_ROWS + 3) + 3, PER_CELL * 34]
    assert on_shelf >> TRACED + Kind.GOOMBA & 1


def test_no_consequence_is_left_undrawn(monkeypatch):
    calls, kernel = [], fixpoint._advance
    monkeypatch.setattr(fixpoint, "_advance", lambda *arguments: (calls.append(arguments), kernel(*arguments))[1])
    for seed in range(80):
        level = (rough_level if seed % 2 else cramped_level)(np.random.default_rng(seed))
        seen = bound(level.symbols, seed % 3, whole=True).seen
        before, (parts, air, state, cells, _) = seen.copy(), calls.pop()
        Field(*parts).dirty[:] = DOUBTFUL
        assert kernel(parts, air, state, cells, False) and np.array_equal(seen, before), seed
