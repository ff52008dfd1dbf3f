import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.agents import evaluate, rollout, solve
from playbench.agents.mario.bound import bound
from playbench.agents.mario.explorer import explore
from playbench.agents.mario.planner import Planner
from playbench.agents.solving import solving_budget
from playbench.envs.mario import Status
from playbench.envs.mario.batch import start_games
from playbench.levels import Level, corpus
from support import ROOT, SHARED, episodes, levels, needs_shared, on_floor, replayed, rough_level

PUZZLES = ROOT / "tests/data/puzzles"


def gap(width):
    return on_floor("X" * 20 + "-" * width + "X" * 5)


def wall(height, thing="-"):
    return on_floor(
        "X" * 40, *["-" * 30 + "XX" + "-" * 8] * (height - 1), "-" * 19 + "X-------" + thing + "--XX" + "-" * 8
    )


@given(levels(), st.integers(0, 2), st.sampled_from([0, 0.03, 2, 30]))
def test_the_actions_replay_to_the_result(level, mode, timer):
    found = solve(level, mode, timer, budget=30_000)
    game = replayed(level, found.actions, mode=mode, timer=timer)
    assert game.result() == found.result
    assert (found.verdict == "solved") == (game.status == Status.WIN) == (found.place is None)
    assert found.verdict in str(found)


@pytest.mark.parametrize("name", ["going-left", "power-up-far-behind", "shell-through-bricks"])
def test_a_larger_budget_never_does_worse(name):
    level = Level.load(PUZZLES / f"{name}.txt")
    found = [solve(level, budget=int(nodes)) for nodes in np.geomspace(1, 200_000, 40)]
    completions = [each.result.completion for each in found]
    assert np.all(np.diff(np.floor(np.array(completions) * 16 * (level.width - 1) + 0.01)) >= 0)
    assert [each.verdict for each in found] == sorted((each.verdict for each in found), reverse=True)
    assert (found[0].verdict, found[-1].verdict) == ("unknown", "solved")


@pytest.mark.parametrize("path", sorted(PUZZLES.iterdir()), ids=lambda path: path.stem)
def test_puzzles(path):
    level, mode = Level.load(path), int(path.stem.endswith("-large"))
    assert replayed(level, solve(level, mode).actions, mode=mode).status == Status.WIN


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("hidden-blocks", "2"),
        ("power-up-far-behind", "?"),
        ("shell-through-bricks", "k"),
        ("waiting-for-a-bullet", "B"),
        ("bouncing-over-a-wall", "K"),
        ("bouncing-over-a-pit", "g"),
        ("breaking-bricks-large", "the mode"),
    ],
)
def test_a_puzzle_without_its_key_is_unsolvable(name, needed):
    level = Level.parse((PUZZLES / f"{name}.txt").read_text().replace(needed, "-"))
    assert solve(level).verdict == "unsolvable"


def test_the_proof_begins_just_where_the_solutions_end():
    assert [solve(gap(width)).verdict for width in (11, 12)] == ["solved", "unsolvable"]
    assert [solve(wall(height)).verdict for height in (4, 5)] == ["solved", "unsolvable"]
    # A bounce off a koopa, which is taller, goes a little higher than one off a goomba.
    assert [solve(wall(5, enemy)).verdict for enemy in "kg"] == ["solved", "unsolvable"]


def test_it_names_what_stops_the_player():
    assert [(found.reason, found.place) for found in (solve(gap(20)), solve(wall(6)))] == [
        ("gap", (19, 12)),
        ("wall", (29, 12)),
    ]


def test_an_unknown_level_is_given_up_at_the_last_footing_and_after_a_million_moves_there():
    # Bullets can be bounced off, which rules out a proof.
    level = on_floor("X" * 900 + "-" * 60 + "X" * 5, "-" * 890 + "B" + "-" * 74)
    found = solve(level)
    assert found.verdict == "unknown" and 890 <= found.place[0] <= 900 and found.nodes < solving_budget(level.width)


def test_the_explorer_soon_tunes_a_run_up_to_the_pixel():
    start = start_games(gap(11).symbols[np.newaxis])
    assert all(explore(start, np.empty(0, np.uint8), 16 * 32, 6000, seed)[0] is not None for seed in range(8))


def test_lack_of_time_is_a_reason_of_its_own():
    level = on_floor("X" * 100)
    quickest = rollout(level).result.ticks * 0.03
    hopeless, close = solve(level, timer=2), solve(level, timer=quickest - 0.03)
    assert (hopeless.verdict, hopeless.reason) == ("unsolvable", "time")
    assert (close.verdict, close.reason) == ("unknown", "time")
    assert hopeless.seconds == close.seconds == pytest.approx(quickest)
    assert solve(level, timer=quickest + 0.03)


@pytest.mark.parametrize("first", [0, 1000])
def test_no_level_that_is_won_is_called_unsolvable(first):
    closed = 0
    for seed in range(first, first + 1000):
        rng = np.random.default_rng(seed)
        level, mode = rough_level(rng), seed % 3
        if bound(level.symbols, mode):
            closed += 1
            planner = Planner(start_games(level.symbols[np.newaxis], mode, 0), 40_000)
            planner.hurry()
            assert not planner.has_ended, seed
            assert not any(
                evaluate(level, agent, mode=mode, timer=5)["won"].mean for agent in ("astar", "scared", "random", "ppo")
            ), seed
    assert closed > 50


def test_a_level_of_10_000_columns():
    grid = np.hstack([level.grid for level in corpus.load()] * 4)[:, :9_970]
    level = Level.from_grid(grid)
    assert replayed(level, solve(level).actions).status == Status.WIN


def won_episodes(path):
    for episode in episodes(path):
        if episode["result"]["status"] == Status.WIN:
            yield (
                episode["name"],
                Level.parse(episode["level"], unknown_as_empty=True),
                episode["mode"],
                episode["timer"],
            )


@pytest.mark.parametrize(
    "path",
    [ROOT / "tests/data/synthetic.jsonl.gz", pytest.param(SHARED / "mario/traces/corpus.jsonl.gz", marks=needs_shared)],
)
def test_it_solves_the_recorded_levels_that_were_won(path):
    won = list(won_episodes(path))
    assert len(won) > 20
    assert [name for name, *game in won if not solve(*game)] == []


def test_recorded_players_stay_within_the_bound():
    for episode in (episode for episode in episodes() if not episode["name"].startswith("mixed")):
        level = Level.parse(episode["level"], unknown_as_empty=True)
        places = np.array([tick[:2] for tick in episode["ticks"] if tick[6] == Status.RUNNING]).reshape(-1, 2)
        x, y = places[places[:, 1] <= 16 * level.height + 32].T
        assert bound(level.symbols, episode["mode"], whole=True).allows(x, y).all(), episode["name"]


@needs_shared
def test_the_frameworks_levels():
    with (SHARED / "mario/levels/peer.tsv").open() as file:
        won = [row["level"] for row in csv.DictReader(file, delimiter="\t") if row["won"] == "1"]
    assert len(won) == 184
    assert [name for name in won if not solve(Level.load(SHARED / "mario/levels" / name), timer=30)] == []
    sealed = [solve(Level.load(SHARED / f"mario/levels/patternOccur/lvl-{number}.txt")) for number in (7, 12, 16)]
    assert {(found.verdict, found.reason) for found in sealed} == {("unsolvable", "wall")}
