"""The bound is sound: the engine never takes the player outside it."""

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
from support import level_of, rough_level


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


# On the first of these, a large player breaks bricks or edges out while his head is in a tile.
@pytest.mark.parametrize("seeds", [(305, 891, 1094, 1443, 1830, 2086, 2822), range(100)])
def test_the_explorer_finds_no_glitch_that_leads_outside(seeds, monkeypatch):
    calls, kernel = [], explorer._explore
    monkeypatch.setattr(explorer, "_explore", lambda *arguments: (calls.append(arguments), kernel(*arguments)))
    for seed in seeds:
        rng = np.random.default_rng(seed)
        level, mode = cramped_level(rng), int(rng.choice([0, 1, 2]))
        found = bound(level.symbols, mode, whole=True)
        way, _ = explorer.explore(start_games(level.symbols[None], mode, 0), np.empty(0, np.uint8), 1e9, 25_000, seed)
        *_, quests, _, spots, _, _, _, arena = calls.pop()
        x, y = arena[spots["state"][: quests["spots"][0], None]].view(np.float32).T  # a state's first word
        assert found.allows(x, y)[y <= 16 * level.height + 32].all(), seed
        assert way is None or not found.closed, seed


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
        before, (parts, state, cells, _) = seen.copy(), calls.pop()
        field = Field(*parts)
        field.dirty[:], field.progress["next_chunk"] = DOUBTFUL, 0
        assert kernel(parts, state, cells, False) and np.array_equal(seen, before), seed
