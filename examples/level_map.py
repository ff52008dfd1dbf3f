"""Fill a map of varied, beatable levels with pyribs, by CMA-MAE. It needs the package `ribs`."""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler

from playbench.agents import evaluate
from playbench.envs.mario.drawing import draw_level
from playbench.levels import Generator
from playbench.suites import measure

JUMPS, ENEMIES = 10, 20  # the map has a cell for each pair of counts below these
EMITTERS, BATCH = 5, 40
PICTURES = 6

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--out", type=Path, default="level-map", help="a new folder")
parser.add_argument("--generations", type=int, default=100, help=f"of {EMITTERS * BATCH} levels each")
parser.add_argument("--segments", type=int, default=2, help="a level's length, in 28 columns")
parser.add_argument("--seed", type=int, default=1, help="of the search")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already; choose another --out")

gan = Generator.builtin()
dimension = args.segments * gan.latent_size


def judge(vectors):
    """How many kinds of tile each level has, its place on the map, and whether it belongs there."""
    levels = [gan.level(x) for x in vectors]
    played = evaluate(levels, "astar").figures
    places = np.column_stack([played["jumps"][:, 0], [measure(level, "enemies") for level in levels]])
    kinds = np.array([len(np.unique(level.grid)) for level in levels])
    return kinds, places, played["won"][:, 0] & (places < (JUMPS, ENEMIES)).all(axis=1)


# Each cell keeps its level with the most kinds. The search's own archive raises a cell's threshold only slowly.
shape = {"solution_dim": dimension, "dims": (JUMPS, ENEMIES), "ranges": [(-0.5, JUMPS - 0.5), (-0.5, ENEMIES - 0.5)]}
thresholds = GridArchive(**shape, learning_rate=0.05, threshold_min=-20, seed=args.seed)
elites = GridArchive(**shape, seed=args.seed)
rng = np.random.default_rng(args.seed)
emitters = [
    EvolutionStrategyEmitter(
        thresholds,
        x0=rng.uniform(-1, 1, dimension),
        sigma0=0.5,
        ranker="imp",
        selection_rule="mu",
        restart_rule="basic",
        batch_size=BATCH,
        seed=rng.integers(2**32),
    )
    for _ in range(EMITTERS)
]
scheduler = Scheduler(thresholds, emitters)

for generation in range(1, args.generations + 1):
    vectors = scheduler.ask().clip(-1, 1)
    kinds, places, belongs = judge(vectors)
    scheduler.tell(np.where(belongs, kinds, -100), places)  # below every threshold
    if belongs.any():
        elites.add(vectors[belongs], kinds[belongs], places[belongs])
    if generation % 20 == 0:
        print(f"Generation {generation}: {len(elites)} cells")

# As many random levels, for comparison.
by_chance = set()
for _ in range(args.generations):
    _, places, belongs = judge(rng.uniform(-1, 1, (EMITTERS * BATCH, dimension)))
    by_chance.update(map(tuple, places[belongs]))

found = elites.data()
places, levels = found["measures"].astype(int), [gan.level(x) for x in found["solution"]]
for (jumps, enemies), level in zip(places, levels, strict=True):
    level.save(args.out / f"jumps-{jumps}-enemies-{enemies}.txt")
result = {"settings": vars(args), "cells": len(elites), "cells_by_chance": len(by_chance)}
(args.out / "result.json").write_text(json.dumps(result, indent=2, default=str))

# The map, beside levels that lie far apart on it.
shown = [places.sum(axis=1).argmin()]
while len(shown) < PICTURES:
    shown.append(np.linalg.norm(places[:, None] - places[shown], axis=2).min(axis=1).argmax())
figure = Figure(figsize=(13, 10), layout="constrained")
axes = figure.subplot_mosaic([["map", number] for number in range(1, PICTURES + 1)], width_ratios=[1, 1.7])
cells = np.full((ENEMIES, JUMPS), np.nan)
cells[places[:, 1], places[:, 0]] = found["objective"]
figure.colorbar(axes["map"].imshow(cells, origin="lower", aspect="auto"), label="Kinds of tile")
axes["map"].set(xlabel="A*'s jumps", ylabel="Enemies", xticks=range(JUMPS), yticks=range(0, ENEMIES, 2))
for number, index in enumerate(shown, 1):
    axes["map"].text(*places[index], number, ha="center", va="center", bbox={"boxstyle": "circle", "fc": "white"})
    axes[number].imshow(draw_level(levels[index]))
    axes[number].set_title("{}. Jumps: {}, enemies: {}".format(number, *places[index]), loc="left", fontsize=10)
    axes[number].set_axis_off()
figure.savefig(args.out / "map.png")

print(
    f"{len(elites)} of {elites.cells} cells are filled, and by as many random levels {len(by_chance)}; see {args.out}"
)
