"""From vector to value with the published weights, against what the GBEA's own code gave."""

import gzip
import json

import pytest
from scipy.stats import spearmanr

from playbench.suites import problem
from support import SHARED, needs_shared

pytestmark = needs_shared
TILES = ["enemyDistribution", "positionDistribution", "decorationFrequency", "negativeSpace", "leniency", "density"]
ASTAR_PROGRESS, SCARED_PROGRESS = 6, 10  # G and K


def value(record, measure):
    """Of the measure with this index, for a record's vector."""
    level_set, latent_size, _ = record["checkpoint"].split("-", 2)
    number = 1 + ["overworld", "underground", "overworlds"].index(level_set) + 3 * measure + 42 * (latent_size == "5")
    function = problem(
        "mario-gan", number, record.get("instance", 1), len(record["x"]), generators=SHARED / "gbea/generators"
    )
    return function(record["x"])


def simulated():
    return json.loads((SHARED / "gbea/mario-sim.json").read_text())["records"]


def test_tile_functions_equal_the_corrected_release():
    records = json.loads(gzip.decompress((SHARED / "gbea/mario-decode.json.gz").read_bytes()))["records"]
    # No problem has 5 dimensions. test_measures.py has the grids of those vectors too.
    records = [record for record in records if len(record["x"]) in (10, 20, 30, 40)]
    assert len(records) == 174
    for record in records:
        ours = {name: value(record, index) for index, name in enumerate(TILES)}
        assert ours == pytest.approx(record["corrected"], abs=1e-12), record["id"]


@pytest.mark.parametrize(
    ("offset", "name", "least"),
    [(0, "progress", 0.95), (1, "basicFitness", 0.9), (2, "airTime", 0.9), (3, "timeTaken", 0.9)],
)
def test_scared_ranks_levels_as_in_the_release(offset, name, least):
    pairs = [(value(record, SCARED_PROGRESS + offset), record["scared"][name]) for record in simulated()]
    assert spearmanr(pairs).statistic >= least


def test_astar_wins_every_level_that_the_release_always_won():
    always = [record for record in simulated() if record["astar"]["win_rate"] == 1]
    assert [value(record, ASTAR_PROGRESS) for record in always] == [0] * 24
