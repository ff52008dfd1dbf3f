import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.agents import rollout
from playbench.agents.mario.astar import play_astar
from playbench.agents.playing import play
from playbench.envs.mario import Button, Game, Status
from playbench.envs.mario.batch import start_games
from playbench.levels import Generator, Level, corpus
from playbench.levels.grid import playable
from support import level_of, levels, on_floor, replayed

RUN = Button.RIGHT | Button.SPEED


def ticks_of_a_plain_run(width):
    game = Game(on_floor("X" * width))
    while game.status == Status.RUNNING:
        game.step(RUN)
    return game.tick


@given(levels(), st.integers(1, 3000))
def test_a_larger_budget_never_does_worse(level, budget):
    less, more = (rollout(level, budget=nodes).result for nodes in (budget, 3 * budget))
    assert more.won >= less.won and more.completion >= less.completion


@pytest.mark.parametrize("mode", [0, 1, 2])
def test_it_simply_runs_along_a_bare_floor(mode):
    assert set(rollout(on_floor("X" * 100), mode=mode).actions) == {RUN}


@pytest.mark.parametrize(
    ("floor", "jumps"),
    [
        ("X" * 20 + "---" + "X" * 20, 1),
        ("X" * 20 + "--X--" + "X" * 20, 1),  # one long jump is as quick as two short ones
        ("X" * 20 + "----" + "X" * 20 + "----" + "X" * 20, 2),
    ],
)
def test_gaps_cost_no_time_and_the_fewest_jumps(floor, jumps):
    result = rollout(on_floor(floor)).result
    assert (result.won, result.ticks, result.jumps) == (True, ticks_of_a_plain_run(len(floor)), jumps)


@given(levels("XXS!oB<>gkryGK"))
def test_the_last_jump_of_a_win_is_needed(level):
    run = rollout(level)
    held = [at for at, action in enumerate(run.actions) if action & Button.JUMP]
    if run.result.won and held:
        first = max(at for at in held if at - 1 not in held)
        steady = run.actions[:first] + [action & ~Button.JUMP for action in run.actions[first:]]
        game, twin, same_way = Game(level), Game(level), True
        for action, other in zip(run.actions, steady, strict=True):
            game.step(action)
            twin.step(other)
            same_way &= game.x == twin.x
        assert not (same_way and twin.result().won)


def test_it_stops_at_a_wall_that_it_cannot_pass():
    level = level_of(*["-" * 20 + "X" + "-" * 9] * 13, "X" * 30)
    found = rollout(level)
    game = replayed(level, found.actions)
    assert (game.status, int(game.x), found.result.jumps) == (Status.RUNNING, 315, 0)
    assert game.tick < ticks_of_a_plain_run(22)


def test_at_a_pit_it_stops_within_the_level():
    level = on_floor("X" * 15 + "-" * 30 + "X" * 15)
    found = rollout(level)
    game = replayed(level, found.actions)
    assert game.x > 16 * 20 and game.y < 16 * 14


def test_it_turns_back_from_a_dead_end():
    level = on_floor("X" * 50, "-" * 14 + "X" * 16 + "-" * 20, *["-" * 29 + "X" + "-" * 20] * 2)
    assert rollout(level).result.won


def test_a_level_of_10_000_columns():
    level = Level.from_grid(np.hstack([level.grid for level in corpus.load()] * 4)[:, :9_970])
    found = rollout(level)
    assert replayed(level, found.actions).status == Status.WIN


def test_a_level_plays_alike_alone_and_in_a_batch():
    generator = Generator.builtin()
    symbols = playable(generator.decode(np.random.default_rng(0).uniform(-1, 1, (200, 10))))
    together = play(symbols, "astar")
    for index in reversed(range(200)):
        assert together.actions[index, : together.steps[index]].tolist() == rollout(Level(symbols[index])).actions


def test_a_route_is_never_written_past_the_room_for_it():
    room = np.full((2, 40), 255, np.uint8)
    plan = play_astar(start_games(on_floor("X" * 100).symbols[np.newaxis], timer=0), room[:1], 50_000)[0]
    assert plan.steps <= 40 and (room[1] == 255).all()
