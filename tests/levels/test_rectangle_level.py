import contextlib
import random

import pytest

from playbench.errors import InputError, LimitError
from playbench.levels import RectangleLevel
from playbench.levels.rectangle_level import BUILTIN
from support import SHARED, needs_shared

TEXT = """<Levels><Level1>
<SquareStartingPosition X="100" Y="700" /><Collectibles><Collectible X="500.5" Y="600" /></Collectibles>
<BlackObstacles><Obstacle X="300" Y="700" width="40" height="60" centered="false" /></BlackObstacles>
<GreenObstacles><Obstacle X="800" Y="400" width="100" height="20" centered="true" /></GreenObstacles>
<YellowObstacles><Obstacle X="1" Y="2" width="3" height="4" /></YellowObstacles>
</Level1></Levels>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read(tmp_path, encoding):
    (path := tmp_path / "a.xml").write_text(TEXT, encoding)
    walls = [(300, 700, 40, 60), (750, 390, 100, 20)]
    assert RectangleLevel.load(path) == RectangleLevel((100, 700), [(500.5, 600)], walls, 100, "Level 1")


def test_levels_are_found_by_name():
    third = RectangleLevel.load_all(BUILTIN)[2]
    assert RectangleLevel.named(3) == RectangleLevel.named("3") == RectangleLevel.named(f"{BUILTIN}#3") == third
    assert RectangleLevel.named(BUILTIN) == RectangleLevel.builtin()
    for name in 0, "9", f"{BUILTIN}#9", None:
        with pytest.raises(InputError, match="from 1 to 8"):
            RectangleLevel.named(name)
    with pytest.raises(InputError, match=r"cannot read missing\.xml"):
        RectangleLevel.named("missing.xml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<Levels>", '<!DOCTYPE a [<!ENTITY b "c">]><Levels>', "DOCTYPE"),
        ("<Levels>", '<?xml version="1.0" encoding="none"?><Levels>', "not an XML file"),
        ("</Levels>", "", "line 6"),
        ("Level1", "Stage1", "holds no levels"),
        ("SquareStarting", "BallStarting", "Level1: it has no <SquareStartingPosition>"),
        ("500.5", "500,5", "X of <Collectible> must be a number"),
        ("500.5", "nan", "must be a number"),
        ("500.5", "5000", "outside the world"),
        ('width="40"', "", "<Obstacle> has no width"),
        ('width="40"', 'width="-4"', "at least 1"),
        ('"true"', '"yes"', "true or false"),
        ("<Collectible ", "<Coin ", "at least one diamond"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, cause):
    (path := tmp_path / "a.xml").write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=cause):
        RectangleLevel.load(path)


def test_limits(tmp_path):
    (path := tmp_path / "a.xml").write_text(TEXT + " " * 4_000_000)
    with pytest.raises(LimitError, match="4,000,000 bytes"):
        RectangleLevel.load(path)
    for more in {"diamonds": [(99, 99)] * 17}, {"walls": [(9, 9, 9, 9)] * 201}, {"time_limit": 1001}:
        with pytest.raises(LimitError):
            RectangleLevel(**{"start": (200, 200), "diamonds": [(99, 99)]} | more)


def test_a_damaged_file_is_read_or_refused(tmp_path):
    chance, path = random.Random(0), tmp_path / "a.xml"
    for _ in range(200):
        at, junk = (
            chance.randrange(len(TEXT)),
            chance.choice(["", "\0", "<", '"', "-", "e999", "nan", "&#0;"]),
        )
        path.write_text(TEXT[:at] + junk + TEXT[at + chance.randrange(3) :], "utf-8")
        with contextlib.suppress(InputError):
            RectangleLevel.load(path)


@needs_shared
def test_the_2014_file_has_the_thesiss_limits_and_diamonds():
    levels = RectangleLevel.load_all(SHARED / "general/geometry-friends/rectangle-2014.xml")
    assert [level.time_limit for level in levels] == [40, 25, 80, 20, 90, 40, 50, 60, 35, 35]
    assert [len(level.diamonds) for level in levels] == [2, 2, 3, 2, 5, 3, 3, 3, 3, 3]
