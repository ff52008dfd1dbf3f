import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from playbench.agents import Policy, rollout
from playbench.envs.mario import Button, Status
from playbench.errors import InputError
from playbench.levels import corpus
from support import SHARED, level_of, levels, needs_shared, replayed

FLAT = level_of("M" + "-" * 39, "X" * 40)


class ScaredInPython:
    """The agent as the GBEA describes it, on what a Game shows."""

    def __init__(self):
        self.jumping, self.counter = False, 0

    def __call__(self, game):
        column, row, tiles = math.floor(game.x / 16), math.floor(game.y / 16), game.tiles()

        def solid(row):
            return 0 <= row < len(tiles) and tiles[row, min(column + 1, game.level.width - 1)] not in (0, 15, 39, 40)

        near = any(body["last_row"] == row and body["last_column"] - column in (1, 2) for body in game.bodies())
        if solid(row) or not solid(row + 1) or near:
            self.counter += 1
            self.jumping |= game.may_jump
        else:
            self.jumping, self.counter = False, 0
        if self.counter > 46:
            self.jumping, self.counter = False, 0
        return Button.RIGHT + Button.JUMP * self.jumping


@given(levels("XXXS!@oB<>gkryGK"))
def test_scared_follows_its_description(level):
    assert rollout(level, "scared", timer=6) == rollout(level, Policy(ScaredInPython(), observation="game"), timer=6)


@needs_shared
def test_scared_gets_about_as_far_as_in_the_older_engine():
    records = json.loads((SHARED / "gbea/mario-sim.json").read_text())["records"]
    ours = [rollout(level_of(*record["level"]), "scared", camera_width=320, timer=9.03) for record in records]
    theirs = [record["scared"]["runs"][0]["x"] / (16 * (len(record["grid"][0]) + 16)) for record in records]
    assert spearmanr([run.result.completion for run in ours], theirs).statistic >= 0.95


@given(levels(), st.sampled_from(["scared", "random"]), st.integers(0, 2), st.integers(0, 2**64 - 1))
def test_a_timed_game_is_played_to_its_end_and_replays(level, agent, mode, seed):
    run = rollout(level, agent, mode=mode, timer=5, seed=seed)
    assert run.result.status != Status.RUNNING
    assert replayed(level, run.actions, mode=mode, timer=5).result() == run.result


def test_the_seed_decides_random_play():
    level = corpus.load()[0]
    first, again, other = (rollout(level, "random", seed=seed).actions for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("agent", ["scared", "random", lambda observation: 0])
def test_a_game_with_no_time_limit_is_given_up_at_last(agent):
    run = rollout(level_of(*["-X-"] * 12, "XXX"), agent, timer=0)
    assert (run.result.status, len(run.actions)) == (Status.RUNNING, 10_000)


def test_a_policy_may_look_ahead_on_its_copy():
    def meddler(game):
        game.step(Button.LEFT)
        return Button.RIGHT

    assert rollout(FLAT, Policy(meddler, observation="game")) == rollout(FLAT, lambda observation: Button.RIGHT)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agent": "scard"}, "did you mean 'scared'"),
        ({"agent": lambda observation: None}, "an action must be"),
        ({"budget": 0}, "budget must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        rollout(FLAT, **settings)
