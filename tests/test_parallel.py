import multiprocessing
import threading

import pytest

from playbench.parallel import spread, unlocked_cached_property


def squares(count):
    return spread(lambda number: number * number, range(count), workers=3)


def test_answers_keep_their_order_also_when_nested():
    assert spread(squares, range(20), workers=4) == [[n * n for n in range(count)] for count in range(20)]


def test_the_workers_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=30)
    assert sorted(spread(lambda _: meeting.wait(), range(3), workers=3)) == [0, 1, 2]


def test_instances_work_out_a_cached_property_at_the_same_time():
    meeting = threading.Barrier(2, timeout=30)

    class Slow:
        value = unlocked_cached_property(lambda self: meeting.wait())

    both = [Slow(), Slow()]
    assert sorted(spread(lambda slow: slow.value, both, workers=2)) == sorted(slow.value for slow in both) == [0, 1]


def test_an_error_in_any_thread_is_raised_and_ends_the_work():
    begun, meeting = [], threading.Barrier(2, timeout=30)

    def fail(number):
        begun.append(number)
        meeting.wait()
        raise KeyError(number)

    with pytest.raises(KeyError):
        spread(fail, range(100), workers=2)
    assert sorted(begun) == [0, 1]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_it_works_after_a_fork():
    squares(10)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(squares, [4]).get(timeout=30) == [0, 1, 4, 9]
