import pytest

from playbench.agents.general import play_game
from playbench.agents.rectangle import RECTANGLE_AGENTS, Planner
from playbench.envs.general import Status
from playbench.envs.ptsp import Ptsp
from playbench.envs.rectangle import Rectangle
from playbench.errors import InputError
from playbench.levels import RectangleLevel
from support import SHARED, needs_shared


def play(name, level, **settings):
    game = Rectangle(level)
    return play_game(game, RECTANGLE_AGENTS[name](game, None), **settings)


@pytest.mark.parametrize("number", range(1, 9))
def test_the_planner_finishes_every_builtin_level_within_a_small_budget(number):
    game = play("planner", number, budget=2000)
    assert game.status == Status.WON and max(game.simulated) <= 2000


@needs_shared
def test_the_planner_beats_the_best_known_score_on_a_fifth_of_its_budget():
    levels = RectangleLevel.load_all(SHARED / "general/geometry-friends/rectangle-2014.xml")
    assert sum(play("planner", level, budget=2000).score for level in levels) > 8733


def test_the_planner_repeats_itself_and_names_its_aims():
    one, other = play("planner", 1), play("planner", 1, seed=5)
    assert one.actions == other.actions
    assert list(dict.fromkeys(move.goal for move in one.moves)) == [
        "find a route",
        *(f"take diamond {number}" for number in (1, 2, 3)),
    ]


def test_the_planner_takes_what_it_can_of_a_level_that_cannot_be_finished():
    level = RectangleLevel((640, 710), [(300, 700), (640, 80), (900, 700)], time_limit=15)
    game = play("planner", level, budget=1000)
    assert (game.status, game.score) == (Status.OVER, 200)


@pytest.mark.parametrize("name", RECTANGLE_AGENTS)
def test_the_near_diamond_waits_if_there_is_no_way_back(name):
    level = RectangleLevel((700, 250), [(900, 710), (100, 250)], [(40, 300, 760, 40)], time_limit=30)
    game = play(name, level, budget=2000)
    assert game.status == Status.WON
    assert next(move.goal for move in game.moves if move.goal.startswith("take")) == "take diamond 2"


@pytest.mark.parametrize("name", RECTANGLE_AGENTS)
@pytest.mark.parametrize("seconds", [0.01, 0.3, 1])
def test_sixteen_diamonds_and_hardly_any_time(name, seconds):
    level = RectangleLevel((100, 710), [(200 + 64 * step, 700) for step in range(16)], time_limit=seconds)
    assert play(name, level, budget=100).status == Status.OVER


@pytest.mark.parametrize("number", [1, 2, 4, 5, 8])
def test_the_thesiss_agent_crawls_leaps_and_drops_without_simulating(number):
    game = play("thesis-rectangle", number)
    assert game.status == Status.WON and not any(game.simulated)


def test_mistakes_are_named():
    with pytest.raises(InputError, match="only the rectangle"):
        play_game(Ptsp(), Planner)
    with pytest.raises(InputError, match="learns nothing"):
        RECTANGLE_AGENTS["planner"](Rectangle(), "learnt.json")
    with pytest.raises(InputError, match="budget of 100"):
        play("planner", 1, budget=99)
