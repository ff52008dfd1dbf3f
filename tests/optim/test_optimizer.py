"""The ask/tell object."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.errors import InputError
from playbench.optim import Optimizer, minimize


def steps(x):
    return np.floor(x * x).sum(axis=-1)


@settings(max_examples=20)
@given(st.sampled_from(["cma", "random"]), st.integers(0, 99), st.integers(0, 30), st.booleans())
def test_a_pickle_continues_as_minimize_does(algorithm, seed, batches, mid_batch):
    options = {"algorithm": algorithm, "budget": 400, "seed": seed, "population": 6}
    optimizer = Optimizer(-5, [4, 4], **options)
    for _ in range(batches):
        optimizer.tell(steps(optimizer.ask()))
    if mid_batch:
        optimizer.ask()[:] = 0
    optimizer = pickle.loads(pickle.dumps(optimizer))
    while not optimizer.done:
        optimizer.tell(steps(optimizer.ask() if optimizer.pending is None else optimizer.pending))
    np.testing.assert_array_equal(optimizer.result.points, minimize(steps, -5, [4, 4], **options).points)


def test_wrong_calls_are_explained_and_do_no_harm():
    optimizer = Optimizer(0, [1, 1], algorithm="cma", budget=5)
    with pytest.raises(InputError, match=r"call ask\(\) first"):
        optimizer.tell([1])
    optimizer.ask()
    with pytest.raises(InputError, match="called twice"):
        optimizer.ask()
    with pytest.raises(InputError, match=r"takes 5 values, one for each point, not shape \(4,\)"):
        optimizer.tell([1, 2, 3, 4])
    with pytest.raises(InputError, match="takes numbers"):
        optimizer.tell([None] * 5)
    optimizer.tell([5, 4, 3, 2, 6])
    assert (optimizer.done, optimizer.result.f) == (True, 2)
    with pytest.raises(InputError, match="after the search had ended"):
        optimizer.ask()
