import itertools
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.agents import difficulty, evaluate, rollout, solve
from playbench.envs.mario import Game, Status
from playbench.envs.mario.drawing import draw_difficulty, draw_level
from playbench.errors import InputError
from playbench.levels import Generator, Level
from playbench.suites import LevelProblem, Objective, measure
from support import SHARED, level_of, levels, needs_shared, replayed, run_python

SKILLS = ("novice", "average", "expert")


def on_floor(floor, *above):
    rows = [row.ljust(len(floor), "-") for row in above]
    return level_of(*["-" * len(floor)] * (14 - len(rows)), *rows, floor, floor)


def gap(width):
    return on_floor("X" * 20 + "-" * width + "X" * 12)


def gaps(width):
    return on_floor("X" * 20 + ("-" * width + "X" * 12) * 4)


def landings(width):
    return on_floor("X" * 20 + ("---" + "X" * width) * 5 + "X" * 9)


def enemies(count):
    return on_floor("X" * 100, "-" * 16 + "k".ljust(80 // max(count, 10), "-") * count)


def wins(level, skill):
    return difficulty(level, skill, 80)[skill].win_rate


@pytest.mark.parametrize("mode", range(3))
def test_flat_ground_is_always_won_with_no_jump(mode):
    found = difficulty(on_floor("X" * 200), mode=mode, episodes=10)
    assert [found[skill].win_rate.mean for skill in SKILLS] == [1, 1, 1]
    assert found.tightest_jump is None and found.way_found


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize(("make", "grades"), [(gaps, (2, 6, 8)), (landings, (10, 3, 1)), (enemies, (0, 2, 20))])
def test_harder_levels_are_won_less(skill, make, grades):
    easy, middling, hard = (wins(make(grade), skill) for grade in grades)
    assert easy.low > hard.mean and easy.high >= middling.mean >= hard.low


def test_more_skill_wins_more():
    novice, average, expert = (wins(gaps(7), skill) for skill in SKILLS)
    assert novice.high < average.low and average.mean < expert.low
    assert wins(gaps(7), "flawless").mean == 1


@pytest.mark.parametrize(
    "level",
    [
        pytest.param(gap(9), id="a gap that ends off the screen"),
        pytest.param(on_floor("X" * 40, *["-" * 20 + "#"] * 4), id="the highest wall"),
        pytest.param(on_floor("X" * 40, "-" * 15 + "#" * 12, *["-" * 26 + "#"] * 3), id="a dead end"),
        pytest.param(on_floor("X" * 9 + "-" * 8 + "X" * 9, "-" * 8 + "M"), id="a run-up"),
        pytest.param(on_floor("X" * 40, *["-" * 14 + "TT--TT--TT"] * 3), id="plants"),
    ],
)
def test_with_no_limits_it_finds_the_way(level):
    assert rollout(level, "flawless").result.won


@needs_shared
def test_with_no_limits_it_wins_nearly_all_that_astar_wins():
    found = [Level.load(path) for path in sorted((SHARED / "mario/levels").glob("*/*.txt"))[::2]]
    by_astar, by_flawless = (evaluate(found, agent).figures["won"] for agent in ("astar", "flawless"))
    assert by_flawless[by_astar].mean() > 0.95


def test_what_is_off_the_screen_changes_nothing():
    plain, other = (
        rollout(on_floor("X" * 60 + end, "-" * 62 + "g"), "flawless").actions for end in ("X" * 9, "-XX--XXXX")
    )
    first = next(step for step, pair in enumerate(zip(plain, other, strict=False)) if pair[0] != pair[1])
    assert replayed(on_floor("X" * 69), plain[:first]).x >= (60 - 8) * 16


@settings(max_examples=12, deadline=None)
@given(levels(), st.sampled_from(SKILLS), st.integers(0, 2), st.integers(0, 2**64 - 1))
def test_an_episode_replays_and_is_the_same_in_any_company(level, skill, mode, seed):
    run = rollout(level, skill, mode=mode, seed=seed, timer=5)
    assert replayed(level, run.actions, mode=mode, timer=5).result() == run.result
    many = evaluate([gap(3), level], skill, 3, seed, mode=mode, timer=5)
    assert many.result(1, 0) == run.result
    found = difficulty(level, skill, 3, seed, mode=mode, timer=5)[skill]
    assert found.win_rate.mean == many.figures["won"][1].mean()
    assert len(found.deaths + found.gave_up + found.timed_out) == 3 - many.figures["won"][1].sum()


def test_the_short_cuts_of_imagining_change_nothing():
    level = level_of("-" * 26, "-" * 26, "-------S!--------------K--", "M--------g---k-TT--r----F-", "X" * 26)
    code = f"""
from playbench.agents import rollout
from playbench.agents.mario.human import imagining
from playbench.levels import Level
imagining._is_calm = lambda world: False
print(rollout(Level.parse({level.to_text()!r}), "expert", mode=1).actions)
"""
    assert json.loads(run_python(code, NUMBA_DISABLE_JIT="1")[0]) == rollout(level, "expert", mode=1).actions


def test_episodes_do_not_depend_on_their_number_or_the_workers():
    few, many = (evaluate(gaps(6), "novice", count, workers=workers) for count, workers in ((40, 1), (70, 2)))
    assert np.array_equal(few.figures["ticks"], many.figures["ticks"][:, :40])
    assert not np.array_equal(many.figures["ticks"][0, :32], many.figures["ticks"][0, 32:64])
    reports = []
    found = difficulty(gap(6), "novice", 130, workers=2, progress=lambda *report: reports.append(report))
    assert found["novice"].win_rate.mean == evaluate(gap(6), "novice", 130).figures["won"].mean()
    assert len(reports) == 2 and reports[-1] == (130, 130)


def test_the_places_are_where_the_trouble_is():
    pit = difficulty(gap(8), "novice")["novice"]
    assert pit.deaths and all(19 <= place.column <= 28 and place.y > 256 for place in pit.deaths)
    wall = difficulty(on_floor("X" * 40, *["-" * 20 + "#"] * 8), "expert", 3)
    assert len(wall["expert"].gave_up) == 3 and all(place.column < 20 for place in wall["expert"].gave_up)
    assert {place.y for place in difficulty(gap(10), "novice", 20)["novice"].gave_up} == {223}  # never in the air
    assert wall.tightest_jump is None and not wall.way_found
    assert len(difficulty(on_floor("X" * 99), "expert", 3, timer=1)["expert"].timed_out) == 3


def test_deaths_at_one_gap_are_more_focused_than_at_several():
    assert measure(gap(6), "novice.death_focus") > measure(landings(3), "novice.death_focus") > 0
    assert measure(gap(0), "novice.death_focus") == 0


def crossing_take_offs(level):
    """Of a run from the start, the ticks at which a full jump leads on to the far side."""
    count = 0
    runner = Game(level)
    while runner.y <= 223:
        game, takes_off = runner.copy(), runner.may_jump and runner.grounded
        for _ in range(40 * takes_off):
            game.step(26)
        count += takes_off and game.x > 21 * 16 and game.status != Status.LOSE and game.y <= 223
        runner.step(10)
    return count


def test_the_window_counts_the_take_offs_and_closes_at_the_widest_gap():
    widths = list(itertools.takewhile(lambda width: solve(gap(width), budget=100_000), range(2, 20)))
    jumps = [difficulty(gap(width), ()).tightest_jump for width in widths]
    windows = [jump.window for jump in jumps]
    # The widest takes a run-up measured to the pixel, which only a route shows.
    assert windows[:-1] == [crossing_take_offs(gap(width)) for width in widths[:-1]]
    assert windows == sorted(set(windows), reverse=True) and windows[0] > 10 and windows[-1] <= 2
    assert {jump.place.column for jump in jumps} <= {19, 20}


def test_the_window_is_that_of_the_easiest_way():
    def window(level):
        return difficulty(level, ()).tightest_jump.window

    assert window(landings(8)) > window(landings(3)) > window(landings(1))
    assert window(on_floor("X" * 40, "-" * 20 + "#")) == 20
    assert "no jump is tight" in str(difficulty(on_floor("X" * 40, "-" * 20 + "#"), ()))
    assert window(on_floor("X" * 20 + "-" * 10 + "X" * 12, "-" * 22 + "%" * 6, "")) > window(gap(10)) + 5
    overhang = [row.ljust(6, "-") + "---#" for row in ("", "", "-----#", "", "", "", "----##", "", "", "")]
    assert window(on_floor("X" * 20, *overhang)) > 3
    both = difficulty(on_floor("X" * 20 + "---" + "X" * 20 + "-" * 8 + "X" * 9), ()).tightest_jump
    assert both.place.column in (42, 43)


def test_a_route_serves_where_only_a_hidden_block_leads_on():
    level = on_floor("X" * 30, *["-" * 20 + "#"] * 3, "-" * 18 + "2-#", *["-" * 20 + "#"] * 2)
    found = difficulty(level, (), route=solve(level).actions)
    assert found.way_found and 1 <= found.tightest_jump.window <= 20 and found.tightest_jump.place.column < 20


def test_the_summary_is_json():
    found = difficulty(gap(7), episodes=10)
    summary = json.loads(json.dumps(found.summary()))
    assert summary["tightest_jump"]["window"] == found.tightest_jump.window == measure(gap(7), "tightest_jump")
    assert summary["skills"]["novice"]["deaths"] == [list(place) for place in found["novice"].deaths]


@pytest.mark.parametrize(
    "wrong", [{"skills": "novise"}, {"skills": 3}, {"episodes": 0}, {"seed": -1}, {"mode": 5}, {"route": [10]}]
)
def test_bad_arguments(wrong):
    with pytest.raises(InputError):
        difficulty(gap(3), **wrong)


def test_a_vector_has_the_same_measures_in_any_batch():
    objective = Objective(target=["novice.won = 0.5", "tightest_jump = 5"], maximize="average.death_focus")
    problem = LevelProblem(Generator.builtin(), objective)
    vectors = np.random.default_rng(0).uniform(-1, 1, (12, problem.dimension))
    assert problem.evaluate(vectors).tolist() == [problem(vector) for vector in vectors]


def test_the_picture_is_hot_where_players_died_and_has_a_key():
    level = gap(8)
    found, plain = difficulty(level, "novice"), draw_level(level)
    image = draw_difficulty(level, found).astype(int)
    assert image.shape[1] == plain.shape[1] and len(image) > len(plain)
    red = (image[:256, :, 0] - image[:256, :, 2] > 90) & (image[:256, :, 1] < 120)
    assert red.any() and set(np.nonzero(red)[1] // 16) <= set(range(18, 30))
    tiny = level_of("MF", "XX")
    assert draw_difficulty(tiny, difficulty(tiny, ()), scale=2).shape[1] > 64
