import pytest
from hypothesis import given

from playbench.agents import solve
from playbench.envs.mario import Game
from playbench.levels import Level
from playbench.levels.starts import with_sensible_ends, with_sensible_exit, with_sensible_start
from support import SHARED, level_of, levels, needs_shared

CAVE = ["----------", "SSSSSSSSSS", *["S--------S"] * 8, "XXXXXXXXXX"]


@pytest.mark.parametrize(
    ("rows", "place", "why"),
    [
        (CAVE, (1, 9), "on top of a wall"),
        (CAVE[1:], (1, 8), "on top of a wall"),
        (["-----", *["XX---"] * 8, "XXXXX"], (2, 8), "on top of a wall"),
        (["------", "--g---", "--XXXX"], (3, 1), "over a pit"),
        (["B---", "b---", "XXXX"], (1, 1), "inside a tile"),
        (["----", "SS--", "-S--", "XXXX"], (2, 2), "walled in"),
    ],
)
def test_a_senseless_start_is_moved(rows, place, why):
    level, note = with_sensible_start(level_of(*rows))
    assert f"column {place[0]}, row {place[1]}, as the default start is {why}" in note
    assert level.symbols[place[::-1]] == ord("M") and solve(with_sensible_exit(level)[0]).verdict == "solved"


@pytest.mark.parametrize(
    "rows",
    [
        ["----", "X---", "X---", "XXXX"],
        ["--------", *["XXXXX---"] * 8, "XXXXXXXX"],  # a plateau
        ["------", "SS----", *["------"] * 8, "-XXXXX"],  # bricks in the air
        ["M-----", "--XXXX"],
        ["----", "SS--", "-S-F", "XXXX"],  # made for the framework, and sealed
        ["-" * 20, "-" * 17 + "XXX"],
        ["---------", *["----X----"] * 8, "XXXXXXXXX"],  # a wall in the middle is the level's own fault
    ],
)
def test_other_levels_stay_as_they_are(rows):
    level = level_of(*rows)
    assert with_sensible_ends(level) == (level, None)


def test_an_exit_in_the_end_wall_is_moved():
    level, note = with_sensible_ends(level_of(*CAVE))
    assert level.to_text().split()[9] == "SM------FS" and "ended at column 8, row 9" in note
    assert solve(with_sensible_start(level_of(*CAVE))[0]).verdict != "solved"


@given(levels("-XSLb*%|og<B1"))
def test_only_an_empty_cell_changes_and_the_player_stands_there(level):
    marked, note = with_sensible_start(level)
    changed = level.symbols[marked.symbols != level.symbols].tobytes()
    assert changed in ((b"-", b"|") if note else (b"",))
    assert with_sensible_start(marked)[1] is None
    if note:
        game = Game(Level.parse(marked.to_text().replace("g", "-")))
        y = game.y
        for _ in range(3):
            game.step(0)
        assert game.y == y


@needs_shared
def test_the_published_levels_that_need_a_mark():
    moved = {path.name for path in SHARED.glob("vglc/*/*.txt") if with_sensible_ends(Level.load(path))[1]}
    assert moved == {
        *(f"mario-{number}.txt" for number in ("1-2", "4-2")),
        *(f"SuperMarioBros2(J)-World{number}.txt" for number in ("1-2", "5-1", "5-2", "A-1")),
        *(f"super_mario_land_{number}.png.txt" for number in (12, 21, 22, 33, 42)),
    }
    for number in (7, 12, 16):
        assert with_sensible_ends(Level.load(SHARED / f"mario/levels/patternOccur/lvl-{number}.txt"))[1] is None
