import json

import numpy as np
import pytest

from playbench.errors import InputError
from playbench.workflows import study_tours
from playbench.workflows.tour_study import THESIS_SIZES


def untimed(study):
    return [{name: value for name, value in row.items() if "seconds" not in name} for row in study.rows]


def test_rows_set_each_search_beside_the_optimum():
    study = study_tours(sizes=[3, 12, 16], runs=3, workers=1)
    rows = {(row["cities"], row["algorithm"]): row for row in json.loads(json.dumps(study.rows))}
    assert len(rows) == 7 + 7 + 6 and len(THESIS_SIZES) == 31
    assert rows[16, "ga"]["excess"] is rows[16, "ga"]["optimal"] is None
    assert rows[12, "exact"]["optimal"] == rows[3, "dpso"]["optimal"] == 1
    assert all(row["excess"] >= 0 for row in study.rows if row["cities"] < 16)
    assert rows[12, "ga"]["iterations"] == 2000 > rows[12, "ga-ic"]["iterations"] > 500
    # Three times the mean distance of two points in the unit square.
    assert rows[3, "exact"]["length_low"] < 3 * 0.5214 < rows[3, "exact"]["length_high"]


def test_an_interval_is_students():
    one, two = (study_tours(sizes=[5], runs=runs, workers=1).rows[-1] for runs in (1, 2))
    assert one["length_low"] is None
    assert two["length_high"] - two["length"] == pytest.approx(12.706 * np.abs(two["length"] - one["length"]), 1e-4)


def test_a_torn_checkpoint_is_resumed(tmp_path):
    checkpoint, settings = tmp_path / "deep" / "tours.log", {"sizes": [6, 9], "runs": 2}
    whole = study_tours(**settings, checkpoint=checkpoint, workers=1)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-200])
    resumed = study_tours(**settings, checkpoint=checkpoint, workers=3)
    assert untimed(resumed) == untimed(whole)
    assert resumed.rows[0]["seconds"] == whole.rows[0]["seconds"]
    assert untimed(study_tours(**settings, checkpoint=checkpoint, seed=1)) != untimed(whole)


def test_a_users_file_is_no_checkpoint(tmp_path):
    (path := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a checkpoint"):
        study_tours(sizes=[5], checkpoint=path)
    assert path.read_text() == "mine"
