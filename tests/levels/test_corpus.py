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

PATHS = sorted({path for name in corpus.NAMES for path in corpus.files(name)})
HARD = {"long-leaps", "quarry-benches", "rock-terraces", "sunken-stairs"}  # their leaps need a run-up
every_corpus = pytest.mark.parametrize("name", corpus.NAMES)
every_level = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def holds(level: Level, symbols: str) -> NDArray[np.bool_]:
    """Where the level has one of the symbols, without its runways."""
    return np.isin(level.symbols[:, RUNWAY:-RUNWAY], list(symbols.encode()))


def test_load_gives_the_levels_in_the_order_of_their_names() -> None:
    paths = [path for path in PATHS if path.parent.name == "overworld"]
    assert len(paths) >= 16
    assert corpus.load() == [Level.load(path, "gbea") for path in paths]


def test_overworlds_adds_a_style_and_no_level_is_stored_twice() -> None:
    overworld, overworlds = corpus.load(), corpus.load("overworlds")
    assert overworlds[: len(overworld)] == overworld
    assert len({path.read_text() for path in PATHS}) == len(PATHS) == len(overworlds) + len(corpus.load("underground"))


def test_the_styles_differ() -> None:
    def solid_shares(levels: list[Level], row: int) -> NDArray[np.float64]:
        return np.array([holds(level, "XS")[row].mean() for level in levels])

    overworld, overworlds, underground = corpus.load(), corpus.load("overworlds"), corpus.load("underground")
    assert solid_shares(underground, 0).min() > 0.6 > solid_shares(overworlds, 0).max()
    assert solid_shares(overworlds[len(overworld) :], -1).max() < 0.4 < solid_shares(overworld, -1).mean()


@every_corpus
def test_some_gaps_are_open_to_the_sky(name: str) -> None:
    """Leniency counts no others."""
    assert np.mean([holds(level, "-o").all(axis=0).any() for level in corpus.load(name)]) > 0.5


def test_an_unknown_corpus_is_refused_with_the_nearest_name() -> None:
    with pytest.raises(InputError, match="unknown corpus 'overwold'; did you mean 'overworld'"):
        corpus.load("overwold")


@every_corpus
def test_every_tile_occurs_often_enough_to_be_learnt(name: str) -> None:
    tiles = np.hstack([level.grid for level in corpus.load(name)])
    assert np.bincount(tiles.ravel(), minlength=len(GridTile)).min() >= 12


def test_every_kind_of_enemy_occurs_with_and_without_wings() -> None:
    assert set("gkryGKRY") <= set("".join(level.to_text() for level in corpus.load()))


@every_level
def test_no_screen_is_bare(path: Path) -> None:
    grid = Level.load(path, "gbea").grid
    assert grid.shape[0] == HEIGHT and 130 <= grid.shape[1] <= 200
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
def test_a_player_who_never_runs_and_seldom_changes_buttons_wins_all_but_the_hard_ones(path: Path) -> None:
    assert can_be_walked(path) == (path.stem not in HARD)


def can_be_walked(path: Path) -> bool:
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
                return True
            place = (game.x // 8, game.y // 8, game.may_jump)
            if game.status == Status.RUNNING and place not in seen:
                seen.add(place)
                heapq.heappush(frontier, (-game.x, len(seen), game))
    return False
