"""The shipped levels are well formed, varied and beatable."""

import heapq
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

from playbench.agents import solve
from playbench.envs.mario import Button, Game, Status
from playbench.errors import InputError
from playbench.levels import Level, corpus
from playbench.levels.grid import HEIGHT, RUNWAY, SEGMENT_WIDTH, GridTile

PATHS = sorted(corpus.folder("overworld").glob("*.txt"))
every_level = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def holds(level: Level, symbols: str) -> NDArray[np.bool_]:
    """Where the level has one of the symbols, without its runways."""
    return np.isin(level.symbols[:, RUNWAY:-RUNWAY], list(symbols.encode()))


def test_load_gives_the_levels_in_the_order_of_their_names() -> None:
    assert len(PATHS) >= 16
    assert corpus.load() == [Level.load(path, "gbea") for path in PATHS]


def test_an_unknown_corpus_is_refused_with_the_nearest_name() -> None:
    with pytest.raises(InputError, match="unknown corpus 'overwold'; did you mean 'overworld'"):
        corpus.load("overwold")


def test_every_tile_occurs_often_enough_to_be_learnt() -> None:
    tiles = np.hstack([level.grid for level in corpus.load()])
    assert np.bincount(tiles.ravel(), minlength=len(GridTile)).min() >= 20


def test_every_kind_of_enemy_occurs_with_and_without_wings() -> None:
    assert set("gkryGKRY") <= set("".join(level.to_text() for level in corpus.load()))


@every_level
def test_no_screen_is_bare(path: Path) -> None:
    grid = Level.load(path, "gbea").grid
    assert grid.shape[0] == HEIGHT and 140 <= grid.shape[1] <= 200
    furnished = (grid[:-1] != GridTile.EMPTY).any(axis=0)
    assert np.lib.stride_tricks.sliding_window_view(furnished, SEGMENT_WIDTH // 2).any(axis=1).all()


@every_level
def test_pipes_and_cannons_stand_on_stone(path: Path) -> None:
    level = Level.load(path, "gbea")
    upright = holds(level, "<>[]TtBb")
    assert not upright[-1].any()
    assert (upright | holds(level, "X"))[1:][upright[:-1]].all()


@every_level
def test_nothing_is_covered(path: Path) -> None:
    level = Level.load(path, "gbea")
    assert np.array_equal(holds(level, "gkryGKRY"), level.grid >= GridTile.GOOMBA)
    assert np.array_equal(holds(level, "T"), level.grid == GridTile.PLANT_PIPE)
    assert (level.grid[holds(level, ">t[]b")] == GridTile.EMPTY).all()


@every_level
def test_a_winning_route_replays(path: Path) -> None:
    level = Level.load(path, "gbea")
    solution = solve(level)
    assert solution.verdict == "solved"
    game = Game(level)
    for action in solution.actions:
        game.step(action)
    assert game.status == Status.WIN


@every_level
def test_a_player_who_never_runs_and_seldom_changes_buttons_can_win(path: Path) -> None:
    ticks_held = 6
    frontier = [(0.0, 0, Game(Level.load(path, "gbea")))]
    seen = set()
    while frontier and len(seen) < 20_000:
        before = heapq.heappop(frontier)[-1]
        for action in (Button.RIGHT, Button.RIGHT | Button.JUMP, Button.JUMP, Button.LEFT, 0):
            game = before.copy()
            for _ in range(ticks_held):
                game.step(action)
            if game.status == Status.WIN:
                return
            place = (game.x // 8, game.y // 8, game.may_jump)
            if game.status == Status.RUNNING and place not in seen:
                seen.add(place)
                heapq.heappush(frontier, (-game.x, len(seen), game))
    pytest.fail("no walking route was found")
