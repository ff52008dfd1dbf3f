"""The file in which `judges`, `tables`, `playthroughs` and the study of tours keep their pieces."""

import random

import pytest

from playbench.errors import InputError
from playbench.workflows.checkpoints import checkpoint_at
from support import full_disk_at


def test_a_damaged_file_is_refused_or_recalls_only_what_is_true(tmp_path):
    path, rng, recalled = tmp_path / "kept", random.Random(0), 0
    with checkpoint_at(path) as kept:
        for number in range(5):
            kept.keep(number, [number / 7])
    whole = path.read_bytes()
    for _ in range(200):
        place = rng.randrange(len(whole))
        path.write_bytes(whole[:place] + rng.randbytes(rng.randrange(3)) + whole[place + rng.choice([1, 9, 999]) :])
        try:
            with checkpoint_at(path) as kept:
                recalled += kept.recall(2) is not None
                assert all(kept.answer(number, lambda it: [it / 7], number) == [number / 7] for number in range(5))
        except InputError:
            continue
        with checkpoint_at(path) as kept:
            assert all(kept.recall(number) == [number / 7] for number in range(5))
    assert 50 < recalled < 200


def test_two_runs_share_a_file_and_one_that_kept_nothing_leaves_none(tmp_path):
    with checkpoint_at(tmp_path / "kept") as one, checkpoint_at(tmp_path / "kept") as other:
        one.keep("a", 1)
        other.keep("b", 2)
    with checkpoint_at(tmp_path / "kept") as kept, checkpoint_at(tmp_path / "unused"):
        assert [kept.recall(piece) for piece in "abc"] == [1, 2, None]
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]


def test_a_full_disk_names_the_file(tmp_path):
    with checkpoint_at(tmp_path / "kept") as kept, pytest.raises(OSError, match="kept"), full_disk_at(50):
        kept.keep("a", 1)
