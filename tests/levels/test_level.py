import gzip
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import Level, LossWarning
from support import SHARED, level_of, levels, needs_shared

CLEAN = "--o-\nM-gF\nXXXX\n"


def grid_level(*bottom_rows):
    """The middle of the level for a grid that ends in these rows, with the first column of the runway."""
    rows = ["-" * len(bottom_rows[0])] * (14 - len(bottom_rows)) + list(bottom_rows)
    text = Level.parse("\n".join(rows), "gbea").to_text()
    return [row[15:-14] for row in text.split()[-len(bottom_rows) :]]


@given(levels())
def test_text_and_pickles_keep_a_level(level):
    assert Level.parse(level.to_text()) == level == pickle.loads(pickle.dumps(level))


@given(st.text(st.sampled_from("X-gz \t\r\n\0\ufeffé"), max_size=30), st.booleans())
def test_any_text_is_a_rectangle_or_our_own_error(text, lenient):
    try:
        level = Level.parse(text, unknown_as_empty=lenient)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert level.height >= 2 and set(level.to_text()) <= set("X-g\n")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        f"\n \n{CLEAN}\n\n",
        CLEAN.replace("F", "F \t"),
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(tmp_path, text):
    (tmp_path / "level.txt").write_bytes(text.encode())
    assert Level.load(tmp_path / "level.txt").to_text() == CLEAN


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "the level is empty"),
        (b"XXXX\n", "line 1: a level needs at least 2 rows"),
        (b"\n----\n---\nXXXX", "line 3, column 4: this row has 3 symbols, but line 2 has 4"),
        (b"-----\n----\nXXXX", "line 1, column 5: this row has 5 symbols, but line 2 has 4"),
        (b"----\n\nXXXX", "line 2, column 1"),
        ("----\nXXéX".encode(), "line 2, column 3: 'é' is not a symbol"),
        (b"-q--\nXXXX", "line 1, column 2: 'q' .* the 'gbea' dialect has it"),
        (b"----\nXX\xe9X", "line 2, column 3: this is not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_line_and_column(tmp_path, data, message):
    (tmp_path / "bad.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"bad.txt: {message}"):
        Level.load(tmp_path / "bad.txt")


def test_unknown_symbols_can_be_read_as_empty():
    assert Level.parse("~é\nXX", unknown_as_empty=True) == level_of("--", "XX")
    assert Level.parse("   \nM  \nXXX\n", unknown_as_empty=True) == level_of("---", "M--", "XXX")


@pytest.mark.parametrize(("width", "height"), [(50_001, 2), (2, 257), (10_000, 201)])
def test_size_limits(width, height):
    with pytest.raises(LimitError, match="the limits are"):
        level_of(*["-" * width] * height)


def test_save_never_replaces_a_file_unasked(tmp_path):
    path = tmp_path / "level.txt"
    path.write_text("mine")
    with pytest.raises(OverwriteError):
        Level.parse(CLEAN).save(path)
    assert path.read_text() == "mine"
    Level.parse(CLEAN).save(path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [CLEAN]


def test_a_grid_grows_pipes_cannons_and_wings():
    assert grid_level(
        "p--b-k-t",
        "--------",
        "-g-Q-s--",
        "XXXXXX-X",
    ) == [
        "Tt-B-K-<>",
        "[]-b---[]",
        "[]-@-y-[]",
        "XXXXXX-XX",
    ]  # fmt: skip


def test_a_level_becomes_a_grid_of_14_rows():
    level = level_of("-*-Tttt-", "E*?tttt%", "XXX#XXXX", *["XX-XXXXX"] * 14)
    with pytest.warns(LossWarning, match="3 of its 17 rows, platform to ground .1., stair to ground .1.$"):
        assert level.to_text("gbea").split()[:4] == ["-b-p-t--", "g-Q----X", "XXXXXXXX", "XX-XXXXX"]
    assert level_of("M-F", "XXX").grid.shape == (14, 3)


@given(st.integers(0, 2**32))
def test_a_saved_level_gives_back_a_grid_without_pipes(seed):
    grid = np.random.default_rng(seed).choice([0, 1, 2, 2, 2, 2, 3, 4, 5, 8, 9, 10, 11, 12], (14, 28))
    assert np.array_equal(Level.parse(Level.from_grid(grid).to_text()).grid, grid)


@pytest.mark.parametrize("grid", [np.zeros((13, 28), int), np.full((14, 28), 13), np.zeros((14, 28)), []])
def test_bad_grids(grid):
    with pytest.raises(InputError, match="a grid"):
        Level.from_grid(grid)


@needs_shared
def test_grids_become_the_levels_of_the_release():
    with gzip.open(SHARED / "gbea/mario-decode.json.gz") as file:
        for record in json.load(file)["records"]:
            assert Level.parse("\n".join(record["grid"]), "gbea").to_text().split() == record["level"], record["id"]
