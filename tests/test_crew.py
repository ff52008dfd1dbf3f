import math
import os
import signal
import time
from pathlib import Path

import pytest

from playbench.crew import Crew
from playbench.errors import InputError, PlaybenchError, checked_seed


def answers(*arguments, **options):
    with Crew(*arguments, **options) as crew:
        return list(crew)


@pytest.mark.parametrize("patience", [None, 0, 60])
def test_every_item_is_answered_once(patience):
    found = answers(math.isqrt, range(2000), 2, patience=patience)
    assert sorted(found) == [(number, math.isqrt(number)) for number in range(2000)]


def test_no_items_or_no_workers_end_at_once():
    assert answers(abs, [], 2) == answers(abs, [], 0, patience=None) == []


def test_with_weights_the_order_holds_and_few_wait_behind_a_slow_item():
    taken, finished = [], []
    naps = (taken.append(nap) or nap for nap in [1.5, *[0] * 50])
    with Crew(time.sleep, naps, 2, weight=lambda nap: 0.125, finished=lambda nap, _: finished.append(nap)) as crew:
        results = iter(crew)
        assert next(results) == (1.5, None) and len(taken) <= 10
        assert len(list(results)) == 50 and len(finished) == 51


def test_known_answers_are_not_worked_out_again():
    finished = []
    found = answers(abs, [-1, -2, -3], 1, known={-2: 7}.get, finished=lambda *pair: finished.append(pair))
    assert (found, finished) == ([(-1, 1), (-2, 7), (-3, 3)], [(-1, 1), (-3, 3)])


def test_a_crash_costs_one_item_or_is_an_error():
    harmless = [signal.SIGCONT] * 40
    found = answers(signal.raise_signal, [*harmless, signal.SIGKILL, *harmless], 1, patience=None, lost=str)
    assert [answer for _, answer in found] == [None] * 40 + ["was ended by signal 9"] + [None] * 40
    with pytest.raises(PlaybenchError, match="exited with status 3"):
        answers(os._exit, [3], 1, patience=None)


def test_a_users_mistake_and_a_disks_error_come_back_as_they_are(tmp_path):
    with pytest.raises(InputError, match="seed must be"):
        answers(checked_seed, [1, -1], 1, patience=None)
    with pytest.raises(FileNotFoundError) as caught:
        answers(Path.read_text, [tmp_path / "none"], 1, patience=None)
    assert caught.value.filename == str(tmp_path / "none")


def test_an_error_among_the_items_is_raised():
    with pytest.raises(ZeroDivisionError):
        answers(abs, (1 / number for number in (1, 0)), 1, patience=None)


def test_leaving_early_ends_the_processes():
    with Crew(time.sleep, [0, 3600], 1, patience=None) as crew:
        assert next(iter(crew)) == (0, None)
