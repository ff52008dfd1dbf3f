import errno

import pytest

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
