import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.agents import rollout, solve
from playbench.envs.mario import EventKind, Game, Kind, Status
from playbench.errors import InputError, LimitError
from support import level_of, levels, replayed

FLAT = level_of("M" + "-" * 39, "X" * 40)
held_buttons = st.lists(st.tuples(st.integers(0, 31), st.integers(1, 25)), max_size=20).map(
    lambda holds: [action for action, ticks in holds for _ in range(ticks)]
)


def snapshot(game):
    return game.x, game.y, game.xa, game.ya, game.sprites(), game.events(), game.result(), game.tiles().tobytes()


@given(
    levels(),
    st.integers(0, 2),
    held_buttons,
    st.sampled_from([Game.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]),
)
def test_a_copy_plays_on_alike_and_apart(level, mode, actions, clone):
    game, half = Game(level, mode), len(actions) // 2
    for action in actions[:half]:
        game.step(action)
    twin, before = clone(game), snapshot(game)
    assert snapshot(twin) == before
    for action in actions[half:]:
        twin.step(action)
    assert snapshot(game) == before
    for action in actions[half:]:
        game.step(action)
    assert snapshot(game) == snapshot(twin)


@given(levels(), st.integers(0, 2), held_buttons)
def test_the_tallies_are_the_events(level, mode, actions):
    game = Game(level, mode)
    events = game.events()
    for action in actions:
        game.step(action)
        events += game.events()
    kinds, result = [event.kind for event in events], game.result()
    assert (result.jumps, result.hurts) == (kinds.count(EventKind.JUMP), kinds.count(EventKind.HURT))
    assert result.kills == sum(EventKind.STOMP_KILL <= kind <= EventKind.FALL_KILL for kind in kinds)
    assert result.blocks_bumped + result.bricks_broken == kinds.count(EventKind.BUMP)


@pytest.mark.parametrize(("camera_width", "last_column"), [(256, 17), (320, 21)])
def test_the_cameras_width_decides_what_spawns(camera_width, last_column):
    game = Game(level_of("M--" + "g" * 37, "X" * 40), camera_width=camera_width)
    assert len(game.sprites()) == last_column - 2


def test_in_a_packed_screen_each_walker_moves_as_it_would_alone():
    width, rng = 22, np.random.default_rng(0)
    enemies = rng.choice(list("gGkKrRyY"), (13, width))
    cage = ["X" * width, "M" + "-" * (width - 1), "X" * width]

    def sprites_after_a_while(rows):
        level = level_of(*map("".join, rows), *cage)
        return replayed(level, [0] * 60, camera_width=16 * width).sprites()

    alone = []
    for column in range(width):
        for row in range(len(enemies)):
            rows = np.full_like(enemies, "-")
            rows[row, column] = enemies[row, column]
            alone += sprites_after_a_while(rows)
    assert len(alone) > 200
    assert sprites_after_a_while(enemies) == alone


def test_too_many_sprites_is_an_error_and_not_a_wrong_game():
    # The walkers fit, but not the bullets that join them in tick 100.
    rows = [*["-" + "g" * 255] * 13, *["B" * 256] * 2, "M" + "-" * 9 + "B" * 246, "B" * 256]
    level = level_of(*(row + "X" * 9 for row in rows))
    assert 3000 < len(Game(level, camera_width=4096).sprites()) < 4096
    with pytest.raises(LimitError, match="4,096 sprites"):
        replayed(level, [0] * 100, camera_width=4096)
    with pytest.raises(LimitError, match="4,096 sprites"):
        rollout(level, "scared", camera_width=4096)


def test_the_planner_reports_too_many_sprites():
    # The player falls, and the camera too, which brings more rows of walkers into view.
    row = "X" + "g" * 200 + "X---X-"
    level = level_of(*[row] * 8, row.replace("---", "-M-"), *[row] * 30, "X" * len(row))
    assert len(Game(level, camera_width=4096).sprites()) < 4096
    with pytest.raises(LimitError, match="4,096 sprites"):
        solve(level, camera_width=4096)


def test_an_exit_in_column_0_is_won_at_once():
    result = Game(level_of("-", "X")).result()
    assert (result.status, result.completion) == (Status.WIN, 1)


def test_the_default_timer_grows_with_the_level():
    assert Game(FLAT).time_left_ms == 29_970
    assert Game(level_of("-" * 1000, "X" * 1000)).time_left_ms == 149_970


def test_marks_tiles_and_start():
    game = Game(level_of("-oTt-", "MKtt-", "XXXXX"))
    assert game.marks().tolist()[:2] == [[0, 0, Kind.PLANT, 0, 0], [0, Kind.WINGED_GREEN_KOOPA, 0, 0, 0]]
    assert game.tiles(1, 4).tolist() == [[15, 18, 19], [0, 20, 21], [1, 1, 1]]
    assert (game.start, game.exit_column) == ((0, 1), 4)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Game("level.txt"), "expected a Level"),
        (lambda: Game(FLAT, mode=3), "mode must be"),
        (lambda: Game(FLAT, timer=float("nan")), "timer must be"),
        (lambda: Game(FLAT, timer=10**9), "timer must be"),
        (lambda: Game(FLAT, camera_width=0), "camera_width must be"),
        (lambda: Game(FLAT).step(32), "an action must be"),
        (lambda: Game(FLAT).step(1.0), "an action must be"),
        (lambda: Game(FLAT).observe(detail=3), "detail must be"),
        (lambda: Game(FLAT).observe("merge"), "did you mean 'merged'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
