import gzip
import json
import statistics

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.agents import rollout
from playbench.errors import InputError
from playbench.levels import Level
from playbench.suites import MEASURES, measure, measure_all
from support import SHARED, level_of, levels, needs_shared


def from_grid(*bottom_rows):
    return Level.parse("\n".join(["-" * len(bottom_rows[0])] * (14 - len(bottom_rows)) + list(bottom_rows)), "gbea")


def by_the_formulas(rows):
    cells = [(tile, row, column) for row, line in enumerate(rows) for column, tile in enumerate(line)]
    total, width = len(cells), len(rows[0])

    def count(tiles):
        return sum(tile in tiles for tile, _, _ in cells)

    def deviation(tiles, axis):
        return statistics.pstdev([cell[axis] for cell in cells if cell[0] in tiles] or [0])

    gaps = "".join("o" if {row[column] for row in rows} <= set("-o") else " " for column in range(width)).split()
    gap_widths = [len(gap) for gap in gaps] or [0]
    v = count("Q") - count("pbgkrs") - sum(gap_widths) / 2 - statistics.mean(gap_widths)
    return {
        "enemyDistribution": 1 - deviation("pbgkrs", 2) / ((width - 1) / 2),
        "positionDistribution": 1 - deviation("XxqQtpb", 1) / 6.5,
        "decorationFrequency": 1 - count("xqQtpbgkrs") / total,
        "negativeSpace": 1 - (count("XxqQb") + 2 * count("tp")) / total,
        "leniency": (v + total) / (2 * total),
        "density": 1 - count("Xx") / total,
    }


@given(st.integers(0, 2**32), st.sampled_from([0, 0.02, 0.3]), st.sampled_from([28, 56]))
def test_tile_measures_follow_their_formulas(seed, filled, width):
    rng = np.random.default_rng(seed)
    level = Level.from_grid(np.where(rng.random((14, width)) < filled, rng.integers(0, 13, (14, width)), 2))
    expected = by_the_formulas(level.to_text("gbea").split())
    assert {name: measure(level, name) for name in expected} == pytest.approx(expected, abs=1e-12)


@needs_shared
def test_tile_measures_equal_the_corrected_release():
    with gzip.open(SHARED / "gbea/mario-decode.json.gz") as file:
        for record in json.load(file)["records"]:
            level = Level.parse("\n".join(record["grid"]), "gbea")
            ours = {name: measure(level, name) for name in record["corrected"]}
            assert ours == pytest.approx(record["corrected"], abs=1e-12), record["id"]


def test_counts_are_of_the_playable_level():
    # The first pipe covers a goomba.
    level = from_grid("t--p--bo-Qx-----", "-g------------ks", "XXXXXXX-XX---XXX")
    expected = {"enemies": 3, "walkers": 2, "plants": 1, "pipes": 2, "cannons": 1, "coins": 1, "bricks": 1}
    expected |= {"power_ups": 1, "gaps": 2, "widest_gap": 3, "ground": 0.75}
    expected |= {"Fground": 0.25, "Fground(0.5)": 0.25, "Fground(0.75)": 0, "F(0.5)": 0.25 + 0.5 * 17}
    assert {name: measure(level, name) for name in expected} == expected


def test_a_platform_on_its_backdrop_is_no_gap():
    level = level_of("%%%----%%--", "|||%%--||-|", "|||||--||-|")
    assert (measure(level, "gaps"), measure(level, "widest_gap")) == (2, 2)


def test_f1_and_f2():
    two_jumps = from_grid("XX----" + "X" * 16 + "----XX")
    assert (measure(two_jumps, "F1"), measure(two_jumps, "F2")) == (-3, 1)
    chasm = from_grid("-" * 28)
    completion = rollout(chasm).result.completion
    assert 0.3 < completion < 0.7
    assert (measure(chasm, "F1"), measure(chasm, "F2")) == (-completion, 60 - completion)


@pytest.mark.parametrize(("segments", "astar_seconds", "scared_seconds"), [(1, 4, 8), (2, 7, 14)])
def test_a_bare_floor_takes_the_seconds_of_the_release(segments, astar_seconds, scared_seconds):
    level, exit_x = from_grid("X" * 28 * segments), 16 * (28 * segments + 16)
    for agent, seconds in (("astar", astar_seconds), ("scared", scared_seconds)):
        score = (exit_x - seconds + 5000) / 5000
        assert measure(level, f"{agent}.progress") == 0
        assert measure(level, f"{agent}.timeTaken") == pytest.approx(1 - seconds / (20 * segments))
        assert measure(level, f"{agent}.basicFitness") == pytest.approx((score + 0.04) / (1.092 + 0.168 * segments))
    assert measure(from_grid("X" * 28), "scared.airTime") == pytest.approx(117 / 133, abs=0.01)


def test_the_suites_give_300_ticks_and_the_worst_value_for_a_loss():
    wall = from_grid(*["X" + "-" * 27] * 13, "X" * 28)
    assert measure(wall, "scared.basicFitness") == pytest.approx(((235 - 20) / 5000 + 0.04) / 1.26, abs=2e-4)
    assert measure(wall, "scared.progress") == pytest.approx(1 - 14 / 44)
    assert [measure(wall, name) for name in ("airTime", "timeTaken", "scared.timed_out", "beatable")] == [1, 1, 1, 0]


@settings(max_examples=15)
@given(levels())
def test_every_measure_is_finite_and_figures_are_the_rollouts(level):
    values, result = measure_all(level), rollout(level, "scared").result
    assert list(values) == list(MEASURES) and np.isfinite(list(values.values())).all()
    assert all(values[f"scared.{name}"] == result[name] for name in ("completion", "jumps", "kills", "coins", "ticks"))


def test_spelling():
    level = level_of("M-g-g--F", "XXXXXXXX")
    assert measure(level, " Enemy_Distribution") == measure(level, "enemyDistribution")
    for name, message in [("jump", "did you mean 'jumps'"), ("F(2)", "from 0 to 1"), ("gaps(1)", "no argument")]:
        with pytest.raises(InputError, match=message):
            measure(level, name)
