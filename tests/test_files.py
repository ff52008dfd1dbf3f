import errno
import os

import pytest

from playbench.errors import OverwriteError
from playbench.files import writing, writing_all


def test_a_full_disk_names_the_file_and_leaves_the_old_one(tmp_path):
    path = tmp_path / "level.txt"
    path.write_text("old")
    with pytest.raises(OSError) as caught, writing(path, overwrite=True) as scratch:
        scratch.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_no_file_of_a_set_appears_unless_all_are_made(tmp_path):
    with pytest.raises(KeyboardInterrupt), writing_all(tmp_path, ["a", "b"]) as (first, _):
        first.write_text("made")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_among_several_files_names_their_folder(tmp_path):
    with pytest.raises(OSError) as caught, writing_all(tmp_path, ["a", "b"]):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert caught.value.filename == str(tmp_path)


def test_a_killed_runs_scratch_files_are_cleared_but_not_a_live_ones_or_any_other(tmp_path):
    for name in (".playbench-scratch-killed.mp4", ".playbench-scratch-live.mp4", ".playbench-report.json"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, None if "live" in name else (0, 0))
    with writing(tmp_path / "a") as scratch:
        scratch.touch()
    assert {file.name for file in tmp_path.iterdir()} == {".playbench-scratch-live.mp4", ".playbench-report.json", "a"}


def test_a_file_that_appears_during_the_work_is_not_replaced(tmp_path):
    with pytest.raises(OverwriteError), writing(tmp_path / "a") as scratch:
        scratch.write_text("ours")
        (tmp_path / "a").write_text("theirs")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]
