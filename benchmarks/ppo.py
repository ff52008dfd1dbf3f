"""The learned agent, beside Scared: wins on levels that A* beats, with 95% Wilson intervals (docs/ppo.md)."""

import runpy
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from timing import SHARED, report

from playbench.agents import rollout
from playbench.agents.playing import play
from playbench.envs.mario.codes import Status
from playbench.levels import Generator
from playbench.levels.generated import GeneratedLevels
from playbench.levels.grid import SEGMENT_WIDTH
from playbench.levels.sources import load_levels

ROOT = Path(__file__).parents[1]
LEVELS_A_ROW = 1000


def training_segments():
    """All that the training script draws, whether or not a level of them was then played."""
    script = runpy.run_path(str(ROOT / "tools/train_ppo.py"))
    settings = script["Settings"]()
    return {grid.tobytes() for number in range(settings.rounds) for grid in script["draw_round"](settings, number)[-1]}


def unseen(generators, segments, seen):
    """Distinct levels of the test split, without those that have a segment in `seen`."""
    count = -(-LEVELS_A_ROW // len(generators))
    levels = (level for one in generators for level in GeneratedLevels(one, segments, "test").take(count, seed=1))
    return [
        level
        for level in dict.fromkeys(levels)
        if not any(part.tobytes() in seen for part in np.hsplit(level.grid, level.grid.shape[1] // SEGMENT_WIDTH))
    ]


def compare(title, levels, mode=0):
    beatable = [level for level in levels if rollout(level, "astar", mode=mode).result.won]
    cells = []
    for agent in ("ppo", "scared"):
        wins = binomtest(sum(rollout(level, agent, mode=mode).result.won for level in beatable), len(beatable))
        low, high = wins.proportion_ci(method="wilson")
        cells.append(f"{wins.statistic:.1%} ({100 * low:.1f} to {100 * high:.1f})")
    report(f"{title} ({len(beatable)} of {len(levels)})", *cells)


def families(paths, name_of):
    generators = defaultdict(list)
    for path in sorted(paths):
        generators[name_of(path).split("-")[0]].append(Generator.load(path))
    return generators


def compare_families(kind, generators, seen):
    for name, family in generators.items():
        for segments in (1, 3, 5):
            compare(f"{kind} {name}, {segments * SEGMENT_WIDTH} columns", unseen(family, segments, seen))


def speed(levels):
    symbols, cells = np.array([level.symbols for level in levels]), []
    for agent in ("ppo", "scared"):
        times = []
        for _ in range(4):
            start = time.process_time()
            played = play(symbols, agent)
            times.append(time.process_time() - start)
        assert (played.headers["status"] != Status.RUNNING).all()
        steps = played.steps.sum() / min(times) / 1e6
        cells.append(f"{1000 * min(times) / len(levels):.2f} ms a level, {steps:.2f} million steps a second")
    report("Speed on one core, 28 columns, in a batch", *cells)


def run():
    seen, builtin = training_segments(), [Generator.builtin()]
    compare_families("Shipped", families((ROOT / "levels/weights").glob("*.npz"), lambda path: path.name), seen)
    for mode, name in ((1, "large"), (2, "with fire")):
        compare(f"The default generator, 84 columns, starting {name}", unseen(builtin, 3, seen), mode)
    if SHARED.is_dir():
        published = families(SHARED.glob("gbea/generators/*/*.pth"), lambda path: path.parent.name)
        compare_families("Published", published, seen)
        folders = [path for path in sorted((SHARED / "mario/levels").iterdir()) if path.is_dir()]
        compare("The framework's original levels", load_levels(SHARED / "mario/levels/original"))
        compare("The framework's generated levels", load_levels(path for path in folders if path.name != "original"))
    speed(unseen(builtin, 1, seen))
