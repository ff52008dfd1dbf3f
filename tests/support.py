"""What several test modules share."""

import contextlib
import functools
import gzip
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from playbench.envs.mario import Game
from playbench.envs.toptrumps import Rules
from playbench.levels import Deck, Level
from playbench.levels.dialects import SYMBOLS

ROOT = Path(__file__).parent.parent
# Outside data that may not be copied into the repository. Tests that need it skip without it.
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside the checkout")


@functools.cache
def episodes(path=ROOT / "tests/data/synthetic.jsonl.gz"):
    """Games recorded from the Java engine; tests/data/README.md has the format."""
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]


def level_of(*rows):
    return Level.parse("\n".join(rows))


def on_floor(floor, *above):
    return level_of(*["-" * len(floor)] * (13 - len(above)), *above, floor)


def replayed(level, actions, **settings):
    game = Game(level, **settings)
    for action in actions:
        assert game.status == 0, "no action may follow the end of a game"
        game.step(action)
    return game


@st.composite
def levels(draw, symbols=SYMBOLS):
    """Random levels with a floor that has holes, from sparse to crowded."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    height, width = draw(st.integers(2, 20)), draw(st.integers(1, 60))
    clutter = rng.choice(list(symbols), (height, width))
    cells = np.where(rng.random((height, width)) < draw(st.sampled_from([0.02, 0.1, 0.4])), clutter, "-")
    cells[-1, rng.random(width) < 0.85] = "X"
    return level_of(*map("".join, cells))


def rough_level(rng):
    """A random level of walls, pits and ledges that are about as much as a player can manage, with a few odd things."""
    height, width = rng.choice([3, 6, 10, 14, 14, 16, 16, 22]), rng.integers(8, 60)
    cells = np.full((height, width), "-")
    cells[-rng.integers(1, 3) :] = rng.choice(list("XXX%"))
    for _ in range(rng.integers(3)):
        column = rng.integers(1, width)
        cells[:, column : column + rng.integers(1, 20)] = "-"
    for _ in range(rng.integers(8)):
        row, column, symbol = rng.integers(height), rng.integers(width), rng.choice(list("XXXSS%t"))
        if rng.random() < 0.5:
            cells[max(height - rng.integers(3, 11), 0) : rng.choice([height, height - 2]), column : column + 2] = symbol
        else:
            cells[row : row + rng.integers(1, 3), column : column + rng.integers(1, 9)] = symbol
    things = rng.choice(list("gGkKrRyBU?@12SC%XT"), rng.integers(1, 4))
    for _ in range(rng.choice([0, 2, 5, 20, 60])):
        cells[max(height - 2 - int(rng.exponential(3)), 0), rng.integers(width)] = rng.choice(things)
    if rng.random() < 0.5:
        cells[rng.integers(height - 1), rng.integers(width // 2)] = "M"
    return level_of(*map("".join, cells))


def run_python(code, cwd=None, **environment):
    """The standard output and error of a fresh interpreter, which must succeed."""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


@contextlib.contextmanager
def full_disk_at(size):
    """No file can grow past so many bytes, here or in a process that is started meanwhile."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # Python would keep a module's bytecode that was cut short.
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@st.composite
def decks_and_rules(draw):
    """Random decks, from full of ties to free of them, under any rules."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rules = Rules(
        draw(st.sampled_from([2, 2, 2, 3, 4, 5, 6])),
        draw(st.booleans()),
        draw(st.booleans()),
        draw(st.none() | st.integers(1, 60)),
    )
    cards, categories = draw(st.integers(6, 40) | st.sampled_from([64, 65, 130])), draw(st.integers(1, 6))
    values = rng.integers(0, draw(st.sampled_from([1, 3, 1000])), (cards, categories))
    return Deck(values, lower_wins=np.flatnonzero(rng.random(categories) < 0.3)), rules
