"""Sample values, pinned to the suites' version.

If they change on purpose, raise SUITES_VERSION and run: python tests/suites/test_version.py
"""

import json
from pathlib import Path

import numpy as np
import pytest

from playbench.suites import SUITES, SUITES_VERSION, suite

PINNED = Path(__file__).parents[1] / "data/suite-values.json"


def sample_values(name):
    """For each function, its values at one vector in each dimension, for instances 1 and 2."""
    values = {}
    for function in suite(name, instances=[1, 2]):
        shares = (np.arange(function.dimension) + function.function) ** 2 * 37 % 101 / 100
        x = function.lower + shares * (function.upper - function.lower)
        values.setdefault(f"{name} {function.function}", []).extend(np.atleast_1d(function(x)).round(9).tolist())
    return values


@pytest.mark.parametrize("name", SUITES)
def test_values_change_only_with_the_version(name):
    pinned = json.loads(PINNED.read_text())
    assert pinned["version"] == SUITES_VERSION
    for key, values in sample_values(name).items():
        assert values == pytest.approx(pinned[key], abs=2e-9), key


if __name__ == "__main__":
    table = {"version": SUITES_VERSION} | {key: row for name in SUITES for key, row in sample_values(name).items()}
    PINNED.write_text("{\n" + ",\n".join(f'"{key}": {json.dumps(row)}' for key, row in table.items()) + "\n}\n")
