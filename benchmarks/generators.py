"""Compare a folder of generators with the published ones: python benchmarks/generators.py FOLDER --sheets PICTURES

It is no part of `make bench`. Each generator decodes the same uniform vectors in [-1, 1], one segment each.
"""

import argparse
import itertools
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from timing import SHARED

from playbench.agents import rollout, solve
from playbench.envs.mario.drawing.overview import draw_level
from playbench.levels import Generator, Level, corpus
from playbench.levels.grid import HEIGHT, RUNWAY, SEGMENT_WIDTH, SYMBOLS
from playbench.levels.sources import load_levels
from playbench.parallel import spread

PUBLISHED = SHARED / "gbea"
CELL = 16  # pixels
SHEET_COLUMNS = 8
SHEET_SCALE = 0.5


def uniform(count, size, seed=1):
    return np.random.default_rng(seed).uniform(-1, 1, (count, size))


def cells_apart(first, second):
    return (first != second).sum((1, 2)).mean()


def quality(gan, real, count):
    """A generator's figures, and the tiles of its training levels `real` that it never drew."""
    grids = gan.decode(uniform(count, gan.latent_size))
    levels = [Level.from_grid(grid) for grid in grids]
    known = {column.tobytes() for column in real.T}
    columns = [column.tobytes() for column in np.hstack(grids).T]
    figures = {
        "Solved by A*, %": 100 * np.mean([solve(level).verdict == "solved" for level in levels]),
        "Won by Scared, %": 100 * np.mean([rollout(level, "scared").result.won for level in levels]),
        "Distinct grids, %": 100 * len(np.unique(grids, axis=0)) / count,
        "Cells in which two grids differ": cells_apart(grids[1:], grids[:-1]),
        "Columns found in the set, %": 100 * np.mean([column in known for column in columns]),
        "The set's kinds of column drawn, %": 100 * len(known & set(columns)) / len(known),
    }
    return figures, {SYMBOLS[tile] for tile in np.setdiff1d(real, grids)}


def own_neighbours(first, second):
    """The percentage of grids whose nearest other grid is of their own sample. It is 50 for one distribution."""
    cells = np.eye(len(SYMBOLS), dtype=np.float32)[np.concatenate([first, second])].reshape(2 * len(first), -1)
    alike = cells @ cells.T
    np.fill_diagonal(alike, -1)
    nearest = alike == alike.max(1, keepdims=True)
    side = np.arange(len(cells)) < len(first)
    return 100 * np.mean((nearest & (side == side[:, None])).sum(1) / nearest.sum(1))


def seed_difference(first, second, count):
    """Two generators of one set and size. As a control, the first is compared with itself under a rotation."""
    vectors, others = uniform(count, first.latent_size), uniform(count, first.latent_size, seed=2)
    rotation = np.linalg.qr(np.random.default_rng(3).standard_normal((first.latent_size,) * 2))[0]
    grids, theirs = first.decode(vectors), second.decode(others)
    return {
        "Cells apart, same vector": cells_apart(grids, second.decode(vectors)),
        "Cells apart, other vector": cells_apart(grids, theirs),
        "Nearest grid is of the same seed, %": own_neighbours(grids, theirs),
        "The same for a rotation, %": own_neighbours(grids, first.decode(others @ rotation)),
    }


def summary(rows):
    """Each figure's mean over the rows, and its range."""
    values = {name: [row[name] for row in rows] for name in rows[0]}
    return {
        name: f"{np.mean(each):.1f}" + (f" ({min(each):.1f} to {max(each):.1f})" if len(each) > 1 else "")
        for name, each in values.items()
    }


def print_table(rows):
    if rows:
        lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
        print("".join(f"| {' | '.join(map(str, line))} |\n" for line in lines), flush=True)


def quality_row(label, gans, levels, options):
    real = np.hstack([level.grid for level in levels])
    figures, missing = zip(*spread(lambda gan: quality(gan, real, options.vectors), gans, options.workers), strict=True)
    never = " ".join(f"`{tile}`" for tile in sorted(set().union(*missing))) or "none"
    return {"Generators": f"{label} ({len(gans)})", **summary(figures), "Tiles that one never drew": never}


def save_sheet(gans, path):
    """A row of segments for each generator, all from the same vectors."""
    width, height = (SEGMENT_WIDTH + 1) * CELL, (HEIGHT + 1) * CELL
    sheet = Image.new("RGB", (SHEET_COLUMNS * width, len(gans) * height))
    for row, (name, gan) in enumerate(gans.items()):
        for column, vector in enumerate(uniform(SHEET_COLUMNS, gan.latent_size)):
            segment = draw_level(gan.level(vector))[:, RUNWAY * CELL : -RUNWAY * CELL]
            sheet.paste(Image.fromarray(segment), (column * width, row * height + CELL))
        ImageDraw.Draw(sheet).text((0, row * height), name, "white", font_size=24, stroke_width=4, stroke_fill="black")
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.resize((round(sheet.width * SHEET_SCALE), round(sheet.height * SHEET_SCALE))).save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of files named SET-SIZE-INSTANCE.npz")
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets, one for each set and size")
    parser.add_argument("--vectors", type=int, default=1000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    qualities, differences = [], []
    for name in corpus.NAMES:
        by_size = defaultdict(dict)
        for path in sorted(options.folder.glob(f"{name}-*.npz")):
            gan = Generator.load(path)
            by_size[gan.latent_size][path.stem] = gan
        if not by_size:
            continue
        ours = [gan for gans in by_size.values() for gan in gans.values()]
        qualities.append(quality_row(f"{name}, ours", ours, corpus.load(name), options))
        if published := [Generator.load(path) for path in sorted(PUBLISHED.glob(f"generators/{name}-*/*.pth"))]:
            levels = load_levels(PUBLISHED / "levels" / name, "gbea")
            qualities.append(quality_row(f"{name}, published", published, levels, options))
        pairs = [pair for gans in by_size.values() for pair in itertools.pairwise(gans.values())]
        if rows := [seed_difference(*pair, options.vectors) for pair in pairs]:
            differences.append({"Pairs of successive instances": f"{name} ({len(rows)})", **summary(rows)})
        if options.sheets:
            for size, gans in by_size.items():
                save_sheet(gans, options.sheets / f"{name}-{size}.png")
    if not qualities:
        parser.error(f"{options.folder} holds no generators")
    print_table(qualities)
    print_table(differences)


if __name__ == "__main__":
    main()
