import contextlib
import gzip

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import PtspMap
from playbench.levels.ptsp_map import MAX_BYTES

TEXT = "type octile\nheight 3\nwidth 4\nmap\n@T.C\nCS.E\n..C.\n"


def test_a_maps_text():
    course = PtspMap.parse(TEXT)
    assert (course.width, course.height, course.start) == (4, 3, (1, 1))
    assert course.waypoints.tolist() == [[3, 0], [0, 1], [2, 2]]
    assert np.argwhere(course.walls).tolist() == [[0, 0], [0, 1], [1, 3]]
    assert course == PtspMap(course.walls, (1, 1), [(2, 2), (3, 0), (0, 1)]) != PtspMap.parse(TEXT.replace("T", "."))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("text", [TEXT.strip(), TEXT.replace("\n", "\r\n"), "\n" + TEXT.replace("\n", " \r") + "\n\n"])
def test_files_as_editors_save_them(tmp_path, text, encoding, pack):
    (tmp_path / "a").write_bytes(pack(text.encode(encoding)))
    assert PtspMap.load(tmp_path / "a") == PtspMap.parse(TEXT)


@pytest.mark.parametrize("name", ["a.map", "a.map.gz"])
def test_saving(tmp_path, name):
    course = PtspMap.builtin("caves")
    course.save(tmp_path / name)
    assert PtspMap.of(tmp_path / name) == course and ((tmp_path / name).stat().st_size < 9000) == name.endswith("gz")
    with pytest.raises(OverwriteError):
        course.save(tmp_path / name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TEXT, "", "line 1 of a map must be 'type octile'"),
        ("height 3", "height three", "line 2 of a map must be 'height H', not 'height three'"),
        ("height 3", "height 4", "line 2 promises 4 rows, but 3 follow"),
        ("width 4", "width 4000", "from 1 to 2,048 pixels"),
        ("CS.E", "CS.", "line 6 has 3 cells, but the width is 4"),
        ("CS.E", "CS#E", "line 6, column 3: '#'"),
        ("..C.", "..CS", "line 7 has a second start"),
        ("S", ".", "no start"),
        ("C", ".", "from 1 to 50 waypoints"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, old, new, message):
    (tmp_path / "a.map").write_text(TEXT.replace(old, new))
    with pytest.raises(InputError, match=f"a.map: .*{message}"):
        PtspMap.load(tmp_path / "a.map")


def test_what_is_no_map(tmp_path):
    (tmp_path / "cut").write_bytes(gzip.compress(TEXT.encode())[:-12])
    (tmp_path / "huge").write_bytes(gzip.compress(bytes(MAX_BYTES + 1), 1))
    for source in (tmp_path, tmp_path / "cut", tmp_path / "absent.map", 7, TEXT):
        with pytest.raises(InputError, match=r"cannot read|expected a PtspMap"):
            PtspMap.of(source)
    (tmp_path / "wide").write_text(TEXT, encoding="utf-16")
    with pytest.raises(InputError, match="save it as UTF-8"):
        PtspMap.load(tmp_path / "wide")
    with pytest.raises(LimitError):
        PtspMap.load(tmp_path / "huge")
    with pytest.raises(InputError, match="did you mean 'spiral'"):
        PtspMap.of("spirl")
    for start in ((0, 0), (3, 1), (1, 0), (0.5, 1), (1,)):
        with pytest.raises(InputError):
            PtspMap(np.eye(3), start, [(1, 0)])


@settings(deadline=None, derandomize=True)
@given(st.integers(0, len(TEXT)), st.integers(0, 3), st.text(max_size=3))
def test_a_damaged_text_is_read_or_refused(place, cut, added):
    with contextlib.suppress(InputError):
        course = PtspMap.parse(TEXT[:place] + added + TEXT[place + cut :])
        assert PtspMap.parse(course.to_text()) == course
