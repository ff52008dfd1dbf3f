import json
import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playbench.cli.main import main
from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import Level, LossWarning, convert_levels, load_levels
from playbench.levels.dialects import DIALECTS
from playbench.levels.level import levels_in
from playbench.levels.sources import named_levels
from support import SHARED, level_of, levels, needs_shared

NAMES = [name for name in DIALECTS if name != "pcg_slices"]
NUMBERS = {"dagstuhl": 13, "pcg_benchmark": 10, "gbea": 13}
SEGMENT = [[2] * 28] * 12 + [[2] * 9 + [5] + [2] * 18, [0] * 28]


def rows(level):
    return level.to_text().split()


@pytest.mark.parametrize(
    ("dialect", "text", "meant"),
    [
        ("vglc", "x?QE<>oB\nXS--[]-b", "-?QE<>oB XS--[]-b"),
        ("mariogpt", "xxEY\nXXXX", "--E- XXXX"),
        ("vglc_smb2", "B?egpPc\n#---pPc", "SQEEtt* X---tt*"),
        ("pcg_benchmark", "[[0,1,2,3,4],[5,6,7,8,9],[1,1,0,1,1]]", "-M--X#SQ-F- XXXtogkyXXX XXXXX-XXXXX"),
        ("pcg_benchmark", '{"content": [[0], [7], [1]], "info": null}', "-M---F- XXXgXXX XXXXXXX"),
        (
            "dagstuhl",
            "[[[0,1,2,3,4,5,6],[7,8,9,10,11,12,2]]]",
            f"--M{'-' * 12}XS-?QE<-F{'-' * 13} {'X' * 15}>[]oBb-{'X' * 15}",
        ),
    ],
)
def test_what_symbols_and_numbers_mean(dialect, text, meant):
    assert rows(Level.parse(text, dialect)) == meant.split()


@given(st.sampled_from(list(NUMBERS)), st.integers(0, 2**32))
def test_numbers_survive_a_round_trip_without_a_warning(dialect, seed):
    rng = np.random.default_rng(seed)
    array = rng.integers(NUMBERS[dialect], size=(14 if dialect == "gbea" else rng.integers(2, 20), rng.integers(1, 40)))
    level = Level.from_array(array, dialect)
    with warnings.catch_warnings(action="error"):
        assert np.array_equal(level.to_array(dialect), array)
        assert Level.parse(level.to_text(dialect), dialect) == level
    assert Level.from_array(array.tolist(), dialect) == Level.from_array(array.astype(float), dialect) == level


@given(levels(), st.sampled_from([name for name in NAMES if name != "gbea"]))
def test_a_second_export_loses_nothing_more(level, dialect):
    with warnings.catch_warnings(action="ignore", category=LossWarning):
        once = Level.parse(level.to_text(dialect), dialect)
    with warnings.catch_warnings(action="error"):
        assert Level.parse(once.to_text(dialect), dialect) == once


@given(levels("XS-?QE<>[]oBb") | levels("XS-Qk%"), st.sampled_from(["vglc", "mariogpt"]))
def test_there_is_a_warning_exactly_if_the_level_changes(level, dialect):
    with warnings.catch_warnings(record=True, action="always") as caught:
        back = Level.parse(level.to_text(dialect), dialect)
    assert bool(caught) == (back != level)


def test_an_export_says_what_it_loses():
    with pytest.warns(LossWarning) as caught:
        text = level_of("-Tt-*!-", "Mtt-*rr", "XXXXXXX").to_text("vglc")
    assert text.split() == ["-<>-BQ-", "-[]-bEE", "XXXXXXX"]
    lost = "red koopa to goomba (2), pipe with plant to pipe (1), start to empty (1)"
    assert str(caught[0].message).endswith(lost) and caught[0].filename == __file__


@pytest.mark.parametrize(
    ("dialect", "text", "message"),
    [
        ("framework", "\n---\n-x-", "line 3, column 2: 'x' .* the 'vglc', 'mariogpt' and 'gbea' dialects have it"),
        ("vglc", "--\n-M", "line 2, column 2: 'M' .* the 'framework' dialect has it"),
        ("pcg_benchmark", "[[0,0],[12,0]]", "row 2, column 1: 12 .* the 'gbea' and 'dagstuhl' dialects have it"),
        ("dagstuhl", "[[0,0.5],[1,0]]", "row 1, column 2: 0.5 is not a number"),
        ("dagstuhl", "[[0,0],[1],[1,1]]", "row 2, column 2: this row has 1"),
        ("dagstuhl", "[[0,0],\n[1,]]", "line 2, column [34]: this is not JSON"),
        ("dagstuhl", "[" * 100_000, "nested too deeply"),
        ("dagstuhl", "[[[0],[0]],[[0],[0]]]", "a list of 2 levels"),
        ("dagstuhl", " \n", "the level is empty"),
        ("pcg_benchmark", "[0,1,2]", "'pcg_slices'"),
        ("mario-gpt", "--\nXX", "did you mean 'mariogpt'"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_are_placed(dialect, text, message):
    with pytest.raises(InputError, match=message):
        Level.parse(text, dialect)


def test_unknown_numbers_can_be_read_as_empty_and_margins_count_towards_the_limit():
    assert Level.from_array([[-1], [99]], "dagstuhl", unknown_as_empty=True) == Level.from_array([[2], [2]], "dagstuhl")
    with pytest.raises(LimitError):
        Level.from_array(np.zeros((2, 49_990), int), "dagstuhl")


ATOMS = st.integers(-1, 14) | st.integers() | st.floats() | st.none() | st.booleans() | st.text("X-x\n é", max_size=3)
NESTS = st.recursive(ATOMS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("content"), inner))


@given(NESTS | st.lists(st.lists(ATOMS, min_size=2, max_size=2)), st.sampled_from(NAMES), st.booleans())
def test_any_object_is_a_level_or_our_own_error(content, dialect, lenient):
    for read, source in ((Level.from_array, content), (Level.parse, json.dumps(content))):
        try:
            assert read(source, dialect, unknown_as_empty=lenient).height >= 2
        except InputError as error:
            assert "\n" not in str(error)


@pytest.mark.filterwarnings("ignore")  # NumPy's, about damaged headers
@pytest.mark.parametrize("suffix", [".npy", ".json"])
def test_damaged_files_give_only_our_own_errors(tmp_path, suffix):
    rng, path = np.random.default_rng(0), tmp_path / f"level{suffix}"
    Level.from_array(SEGMENT, "dagstuhl").save(path, "dagstuhl")
    whole, refused = path.read_bytes(), 0
    for _ in range(300):
        data = bytearray(whole[: rng.choice([len(whole), rng.integers(1, len(whole))])])
        data[rng.integers(min(len(data), 128))] = rng.choice(list(b"\0\xff019-.,[](){}'OUVSfb "))
        path.write_bytes(data)
        refused += any(isinstance(level, InputError) for _, level in levels_in(path, "dagstuhl"))
    assert 100 < refused < 300


@pytest.mark.parametrize(
    ("shape", "kind", "cause"),
    [((10**15, 0), "u1", "empty"), ((10**15,), "U0", "empty"), ((10**8, 2), "u1", "rows"), ((10**8,), "U1", "rows")],
)
def test_a_vast_array_is_refused_without_a_pass_over_it(tmp_path, shape, kind, cause):
    with (tmp_path / "vast.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": kind, "fortran_order": False, "shape": shape})
        file.truncate(500_000_000)  # a hole, which takes no room
    with pytest.raises(InputError, match=cause):
        Level.load(tmp_path / "vast.npy", "gbea")


def test_a_json_list_reads_the_same_wherever_its_pieces_end(monkeypatch, tmp_path):
    monkeypatch.setattr("playbench.levels.reading._STRIDE", 3)
    grids = [[[number % 10, 0, 1], [1, 1, 1]] for number in range(20)]
    text = json.dumps([{"note": "a, [b]: {c}", "content": grid} for grid in grids])
    (path := tmp_path / "set.json").write_text(text)
    for marks in range(16, 50):
        monkeypatch.setattr("playbench.levels.reading._MOST_MARKS", marks)
        assert load_levels(path, "pcg_benchmark") == [Level.from_array(grid, "pcg_benchmark") for grid in grids]
        with pytest.raises(InputError, match=f"column {len(text) - 3}: this is not JSON"):
            Level.parse(text[:-4] + "?]}]", "pcg_benchmark")
    monkeypatch.setattr("playbench.levels.reading._MOST_MARKS", 9)
    with pytest.raises(LimitError, match="2,000,000 cells"):
        load_levels(path, "pcg_benchmark")


def test_json_has_limits_and_a_list_must_end_as_json_does(monkeypatch):
    monkeypatch.setattr("playbench.levels.reading.MAX_JSON_LEVELS", 2)
    one = "[[0],[0]]"
    assert Level.parse(f" [\n{one} ]\n", "dagstuhl") == Level.parse(one, "dagstuhl")
    for text in (f"[{one}", f"[{one},]", f"[{one} {one}]", f"[{one}]]"):
        with pytest.raises(InputError, match="not JSON"):
            Level.parse(text, "dagstuhl")
    with pytest.raises(LimitError, match="at most 2 levels"):
        Level.parse(f"[{one},{one},{one}]", "dagstuhl")
    with pytest.raises(LimitError, match="characters"):
        Level.parse("\n" * 9_000_000, "gbea")


def test_a_pickled_level_keeps_its_grid_and_stays_read_only():
    level = pickle.loads(pickle.dumps(Level.from_grid([[6, 9]] + [[2, 2]] * 13)))
    assert level.grid[0].tolist() == [6, 9] and not level.symbols.flags.writeable and not level.grid.flags.writeable


def test_pickled_arrays_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array(SEGMENT, object))
    with pytest.raises(InputError, match=r"objects\.npy: this is not a \.npy file of numbers"):
        Level.load(tmp_path / "objects.npy", "dagstuhl")


def test_lists_are_named_and_folders_find_the_dialects_files(tmp_path):
    (tmp_path / "a.json").write_text("\ufeff\r\n" + json.dumps([SEGMENT, SEGMENT[1:]], indent=1))
    np.save(tmp_path / "b.npy", np.array([SEGMENT] * 2))
    np.save(tmp_path / "c.npy", np.array(SEGMENT))
    (tmp_path / "notes.txt").write_text("not a level")
    named = dict(named_levels(tmp_path, "dagstuhl"))
    assert list(named) == [str(tmp_path / name) for name in ("a.json#1", "a.json#2", "b.npy#1", "b.npy#2", "c.npy")]
    assert [level.height for level in named.values()] == [14, 13, 14, 14, 14]
    assert all(Level.load(name, "dagstuhl") == level for name, level in named.items())
    for name, dialect, message in [
        ("a.json", "dagstuhl", "holds several levels"),
        ("a.json#3", "dagstuhl", "#1 to #2"),
        ("a.json#0", "dagstuhl", "#1 to #2"),
        ("c.npy#1", "dagstuhl", "holds no list"),
        ("c.npy", "framework", "name one of gbea, dagstuhl"),
    ]:
        with pytest.raises(InputError, match=message):
            Level.load(tmp_path / name, dialect)


def test_a_bad_level_does_not_hide_the_rest_of_its_file(tmp_path):
    (tmp_path / "set.json").write_text(json.dumps([[[99], [0]], SEGMENT]))
    (_, bad), (_, good) = levels_in(tmp_path / "set.json", "dagstuhl")
    assert "set.json#1: row 1, column 1" in str(bad) and good.width == 58


def test_slices_come_from_the_installed_package(tmp_path, monkeypatch):
    monkeypatch.setitem(DIALECTS, "pcg_slices", type(DIALECTS["pcg_slices"])("pcg_slices", "-X#SQtogkyr"))
    (folder := tmp_path / "pcg_benchmark/probs/smb").mkdir(parents=True)
    (tmp_path / "pcg_benchmark/__init__.py").touch()
    (folder / "slices.txt").write_text("--XX\n----\n-gXX\nQ-XX")
    monkeypatch.syspath_prepend(tmp_path)
    level = Level.from_array([3, 1, 2], "pcg_slices")
    assert rows(level) == ["---Q-----", "-M---g-F-", "XXXX-XXXX", "XXXX-XXXX"]
    assert level.to_text("pcg_slices") == "[3,1,2]\n"
    with pytest.warns(LossWarning, match="coin to empty"):
        assert level_of("-o", "X-", "X-").to_array("pcg_slices").tolist() == [0, 1]
    with pytest.raises(InputError, match="column 2: 4 is not"):
        Level.from_array([0, 4], "pcg_slices")


def test_a_hanging_pipe_stays_solid_and_leaves_the_way_open():
    grid = level_of("-[]--", "-<>--", "-----", "---[]", "XXXXX").grid
    assert grid[-5:].tolist() == [[2, 0, 0, 2, 2]] * 2 + [[2] * 5, [2, 2, 2, 0, 0], [0] * 5]


def test_convert_and_the_commands_that_read_its_files(tmp_path, monkeypatch, capsys):
    def run(command):
        return main(command.split()), *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    level_of("-r-", "XXX").save("in/a.txt")
    level_of("-o--", "XXXX").save("in/b.txt")
    _, out, err = run("convert in --to dagstuhl --out set.json")
    assert out == "Wrote 2 levels to set.json\n" and err.endswith("a.txt loses: red koopa to goomba (1)\n")
    assert json.loads((tmp_path / "set.json").read_text()) == [[[2, 5, 2], [0] * 3], [[2, 10, 2, 2], [0] * 4]]
    report = json.loads(run("convert set.json --dialect dagstuhl --out back --json")[1])["levels"]
    assert [Level.load(level["path"]) for level in report] == load_levels("set.json", "dagstuhl")
    assert run("render set.json#1 --dialect dagstuhl")[:2] == (0, "set.png\n")

    before = sorted(tmp_path.rglob("*"))
    for command, message in [
        ("in --to dagstuhl --out set.json", "exists already"),
        ("in --out one.txt", "give --out a folder"),
        ("in in --out twice", "would both be written"),
        ("in --to dagstuhl --out set.npy", "of one size"),
        ("in --to vglc --out set.npy", "ends in .txt"),
        ("in --out set.csv", "ends in .txt"),
        ("in missing.txt --out some", "missing.txt"),
    ]:
        status, _, err = run(f"convert {command}")
        assert status == 2 and message in err
    assert sorted(tmp_path.rglob("*")) == before


def test_convert_keeps_folders_and_goes_on_after_a_stop(tmp_path, monkeypatch):
    def stop(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    names = ["a/1.txt", "b/1.txt", "b/2.txt", "b/10.txt"]
    for width, name in enumerate(names, 2):
        level_of("-" * width, "X" * width).save(name)
    with pytest.raises(KeyboardInterrupt):
        convert_levels(".", "out", to="vglc", progress=stop)
    assert len(load_levels("out")) == 2
    assert [level.path for level in convert_levels(".", "out", to="vglc")] == [f"out/{name}" for name in names]
    assert load_levels("out") == load_levels("?/*.txt") == load_levels(names)
    with pytest.raises(OverwriteError):
        convert_levels("?/**", "out", to="vglc_smb2")


@needs_shared
@pytest.mark.parametrize(
    ("folder", "dialect", "count"),
    [("vglc", "framework", 46), ("vglc", "vglc", 46), ("gbea/levels", "gbea", 33), ("mario/levels", "framework", 195)],
)
def test_every_published_level_loads_and_is_written_as_it_was(folder, dialect, count):
    named = list(named_levels(filter(lambda path: path.is_dir(), (SHARED / folder).iterdir()), dialect))
    assert len(named) == count
    for name, level in named:
        assert level.to_text(dialect).split() == (SHARED / name).read_text().split()
        assert level.grid.shape[0] == 14 and (level.grid != 2).any()
