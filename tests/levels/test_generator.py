"""Decoding: against the published suite's grids, and against torch on networks of many shapes."""

import functools
import gzip
import itertools
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from torch.nn import functional

from playbench.agents import solve
from playbench.errors import InputError
from playbench.levels import Generator, Level, corpus
from playbench.levels.decoder import Layer
from playbench.levels.grid import SYMBOLS
from support import SHARED, needs_shared


def uniform(count, size=10):
    return np.random.default_rng(0).uniform(-1, 1, (count, size))


@needs_shared
def test_every_published_grid_and_level_matches():
    load = functools.cache(lambda name: Generator.load(SHARED / "gbea/generators" / name))
    records = json.loads(gzip.decompress((SHARED / "gbea/mario-decode.json.gz").read_bytes()))["records"]
    assert len(records) == 214
    for record in records:
        gan = load(record["checkpoint"])
        assert gan.latent_size == record["latent_size"]
        assert ["".join(SYMBOLS[tile] for tile in row) for row in gan.decode([record["x"]])[0]] == record["grid"]
        assert gan.level(record["x"]).to_text().split() == record["level"]


# Each layer is its kernel, and the stride and padding that the decoder must infer.
DOUBLE = ((4, 4), 2, 1)
ARCHITECTURES = {
    "published": [((4, 4), 1, 0), DOUBLE, DOUBLE, DOUBLE],
    "flat": [((2, 4), 1, 0), DOUBLE, DOUBLE, DOUBLE],
    "columns": [((1, 14), 1, 0), ((1, 4), (1, 2), (0, 1)), ((1, 3), 1, (0, 1)), ((14, 1), 1, 0)],
    "odd": [((9, 15), 1, 0), ((5, 1), 1, (2, 0)), ((2, 6), 2, (0, 2))],
}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@given(data=st.data())
def test_any_network_decodes_as_in_torch(architecture, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    specification = ARCHITECTURES[architecture]
    widths = [data.draw(st.sampled_from([1, 2, 3, 5, 16, 67])) for _ in specification] + [13]
    vectors = rng.uniform(-1, 1, (2, widths[0])).astype(np.float32)
    layers, image = [], torch.from_numpy(vectors).double()[:, :, None, None]
    for (taps, stride, padding), inputs, outputs in zip(specification, widths, widths[1:], strict=False):
        weight = rng.standard_normal((inputs, outputs, *taps), np.float32)
        shift, scale = rng.standard_normal((2, outputs), np.float32)
        image = functional.conv_transpose2d(image, torch.from_numpy(weight).double(), None, stride, padding)
        if normalised := data.draw(st.booleans()):
            image = functional.instance_norm(image) * torch.from_numpy(scale)[:, None, None]
        image = (image + torch.from_numpy(shift)[:, None, None]).relu()
        layers.append(Layer(weight, shift, scale if normalised else None))
    outputs = image[:, :, :14, :28].numpy()
    chosen = np.take_along_axis(outputs, Generator(layers, {}).decode(vectors)[:, None].astype(int), 1)[:, 0]
    np.testing.assert_allclose(chosen, outputs.max(1), rtol=1e-4, atol=1e-4)  # rounding may decide a near tie


def test_a_cell_whose_outputs_are_all_negative_is_stone():
    first = Layer(np.ones((1, 1, 14, 28), np.float32), np.zeros(1, np.float32))
    last = Layer(-np.arange(13, 0, -1, dtype=np.float32).reshape(1, 13, 1, 1), np.zeros(13, np.float32))
    assert not Generator([first, last], {}).decode([[1.0]]).any()


@given(arrays(np.float64, st.tuples(st.integers(0, 4), st.sampled_from([10, 20, 50])), elements=st.floats(-1e12, 1e12)))
def test_a_segment_depends_on_its_own_numbers_alone(X):
    gan = Generator.builtin()
    grids = gan.decode(X)
    assert (grids.shape, grids.dtype) == ((len(X), 14, X.shape[1] // 10 * 28), np.uint8)
    for x, grid in zip(X, grids, strict=True):
        assert np.array_equal(grid, np.hstack([gan.decode([piece])[0] for piece in x.reshape(-1, 10)]))
        assert gan.level(x) == Level.from_grid(grid)


def test_threads_copies_and_layouts_agree():
    gan, X = Generator.builtin(), uniform(2000)  # more than one call of the kernel takes
    expected = gan.decode(X)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(np.vstack(list(pool.map(gan.decode, np.split(X, 40)))), expected)
    copy = pickle.loads(pickle.dumps(gan))
    assert (copy.sha256, copy.origin) == (gan.sha256, gan.origin)
    frozen = np.asfortranarray(X, np.float32)
    frozen.flags.writeable = False
    assert np.array_equal(copy.decode(frozen), expected)


def test_the_builtin_needs_no_torch_and_agrees_with_the_interpreter(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    script = (
        "import sys; from playbench.levels import Generator;"
        "print(Generator.builtin().level([0.3, -0.8] * 5), end=''); assert 'torch' not in sys.modules"
    )
    text = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert text == Generator.builtin().level([0.3, -0.8] * 5).to_text()


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.zeros((1, 9)), "needs 10 numbers.*has 9"),
        (np.zeros((1, 0)), "has 0"),
        (np.zeros(10), r"shape \(n, 10\).*\(10,\)"),
        ([[0] * 10, [0] * 9], "same length"),
        ([[0] * 9 + [np.nan]], r"\[0, 9\] there is nan"),
        ([[-np.inf] * 10], "-inf"),
        ([[1e39] * 10], r"1e\+39"),
        ([[1e30] * 10], r"within ±1e\+12"),
        ([["1"] * 10], "real numbers"),
        ([[1j] * 10], "real numbers"),
        (None, "real numbers"),
    ],
)
def test_bad_vectors_are_named(X, cause):
    with pytest.raises(InputError, match=cause):
        Generator.builtin().decode(X)


def test_a_level_takes_one_vector():
    with pytest.raises(InputError, match=r"one vector.*\(2, 10\)"):
        Generator.builtin().level(uniform(2))


def test_builtins_are_cached_and_listed():
    assert Generator.builtin() is Generator.builtin("overworld", latent_size=10, instance=1)
    for wrong in ({"name": "../overworld"}, {"latent_size": 11}, {"instance": 99}):
        with pytest.raises(InputError, match=r"^.{,160} with latent size 5/10/20/30/40, instance [1-7/]+$"):
            Generator.builtin(**wrong)
    with pytest.raises(InputError, match="latent_size must be a whole number"):
        Generator.builtin(latent_size=[10])


def test_all_105_builtins_are_there_and_differ():
    keys = itertools.product(("overworld", "underground", "overworlds"), (5, 10, 20, 30, 40), range(1, 8))
    grids = []
    for name, size, instance in keys:
        gan = Generator.builtin(name, size, instance)
        assert gan.latent_size == size
        grids.append(gan.decode(uniform(20, 40)[:, :size]))
    assert min((one != other).mean() for one, other in itertools.combinations(grids, 2)) > 0.05


def test_the_builtin_resembles_its_corpus_and_varies():
    grids = Generator.builtin().decode(uniform(1000))
    real = np.hstack([level.grid for level in corpus.load()])
    ratios = np.bincount(grids.ravel()) / grids.size / (np.bincount(real.ravel()) / real.size)
    assert np.all((ratios > 0.7) & (ratios < 1.4))
    known = {column.tobytes() for column in real.T}
    assert np.mean([column.tobytes() in known for grid in grids for column in grid.T]) > 0.95
    assert len(np.unique(grids, axis=0)) > 990
    assert (grids[1:] != grids[:-1]).sum((1, 2)).mean() > 50


def test_most_of_the_builtins_levels_can_be_beaten():
    assert sum(solve(Generator.builtin().level(x)).verdict == "solved" for x in uniform(40)) >= 36
