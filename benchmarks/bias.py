"""Comparing tables of playthroughs.

Run by itself, it prints the rates of errors in docs/bias.md: python benchmarks/bias.py [REPETITIONS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import process_cost, report

ROWS, FEATURES = 100_000, 30


def write_table(path, rows, seed, shift):
    """Two rows a game, with twelve digits a number."""
    import pandas as pd

    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, FEATURES)) + rng.normal(size=(rows // 2, FEATURES)).repeat(2, axis=0)
    table = pd.DataFrame(values + shift * (np.arange(FEATURES) < 3)).add_prefix("feature_")
    table["game"] = [f"{seed}-{row // 2}" for row in range(rows)]
    table["won"] = values[:, :5].sum(axis=1) + rng.normal(size=rows) > 0
    table.to_csv(path, index=False, float_format="%.12g")


def run():
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.csv") for name in "ab"]
        for seed, path in enumerate(paths):
            write_table(path, ROWS, seed, 0.1 * seed)
        command = "-m", "playbench", "bias", *paths, "--outcome", "won", "--out", Path(folder, "out"), "--force"
        seconds, megabytes, _ = process_cost(*command, repeats=1)
    report(
        f"`bias --out`, two CSV files of {ROWS:,} rows by {FEATURES} features", f"{seconds:.0f} s, {megabytes:.0f} MB"
    )


def table(rng, effects, repeats, column, first=0, shift=0.0):
    """Five features, of which half the variance is the group's: two smooth, a count, a rare event and a text."""
    values = (effects.repeat(repeats, axis=0) + rng.normal(size=(len(effects) * repeats, 5))) / np.sqrt(2)
    features = {
        "a": values[:, 0] + shift,
        "b": np.exp(values[:, 1]),
        "count": np.round(abs(values[:, 2]) * 2),
        "rare": values[:, 3] > 1.5,
        "text": np.array(["x", "y", "z"])[np.digitize(values[:, 4], [0, 1])],
    }
    return features | ({column: first + np.arange(len(effects)).repeat(repeats)} if column else {})


# Each table's groups and rows a group, the column that names them, and whether both tables have the same groups.
DESIGNS = {
    "200 independent rows": ((200, 1), (200, 1), None, False),
    "100 games of 2 rows": ((100, 2), (100, 2), "game", False),
    "30 levels of 50 episodes, others in each table": ((30, 50), (30, 50), "level", False),
    "15 levels of 50 episodes against 300 of one": ((15, 50), (300, 1), "level", False),
    "The same 30 levels, 50 episodes": ((30, 50), (30, 50), "level", True),
    "The same 30 levels, one episode against 50": ((30, 1), (30, 50), "level", True),
    "The same 4 levels, 10 episodes against 50": ((4, 10), (4, 50), "level", True),
    "50 levels of 20 episodes, and no column says so": ((50, 20), (50, 20), None, False),
}


def rates(repetitions):
    from playbench.workflows import bias

    print("| Tables | False alarms | With rows taken as independent | A shift is found |\n|---|---|---|---|")
    for name, ((groups, repeats), (others, other_repeats), column, shared) in DESIGNS.items():
        alarms = naive = found = 0
        for seed in range(1000, 1000 + repetitions):
            rng = np.random.default_rng(seed)
            effects = rng.normal(size=(groups, 5))
            first = table(rng, effects, repeats, column)
            second = effects if shared else rng.normal(size=(others, 5)), other_repeats, column, 0 if shared else groups
            null = bias([first, table(rng, *second)], seed=seed)
            alarms += bool(null.shifted)
            naive += min(test.p_rows for test in null.tests) <= 0.05 / len(null.tests)
            if seed % 10 == 0:
                found += "a" in bias([first, table(rng, *second, shift=0.7)], seed=seed).shifted
        shares = alarms / repetitions, naive / repetitions, found / len(range(0, repetitions, 10))
        print(f"| {name} | {shares[0]:.1%} | {shares[1]:.1%} | {shares[2]:.0%} |", flush=True)


def coverage(repetitions=40):
    """Where the outcome cannot be predicted, the true accuracy is a half, and cross-validation is at its least sure."""
    from playbench.workflows import bias

    def unpredictable(rng, first):
        won = rng.normal(size=60).repeat(4) + 0.5 * rng.normal(size=240) > 0
        return table(rng, rng.normal(size=(60, 5)), 4, "level", first) | {"won": won}

    generators = map(np.random.default_rng, range(1000, 1000 + repetitions))
    found = [each for rng in generators for each in bias([unpredictable(rng, 0), unpredictable(rng, 60)]).accuracies]
    for name, own in ("its own table", True), ("the other", False):
        held = [each.low <= 0.5 <= each.high for each in found if (each.trained == each.tested) == own]
        print(f"Intervals that hold the true accuracy of a predictor on {name}: {sum(held)} of {len(held)}")


if __name__ == "__main__":
    rates(int(sys.argv[1]) if sys.argv[1:] else 500)
    coverage()
