"""The examples and the benchmark that take a GPU, at a small size."""

import json
import runpy
import sys

import pytest

from support import ROOT


@pytest.mark.filterwarnings("ignore:You are trying to run PPO on the GPU")
@pytest.mark.parametrize(
    ("name", "options"),
    [("mario", "--games 4 --steps 128 --segments 1 --train-levels 3 --test-levels 3"), ("toptrumps", "--steps 64")],
)
def test_the_ppo_examples(gpu, monkeypatch, tmp_path, name, options):
    monkeypatch.setattr(sys, "argv", ["", *options.split(), "--device", gpu, "--out", str(tmp_path / "out")])
    model = runpy.run_path(ROOT / f"examples/{name}_ppo.py")["model"]
    assert model.device.type == "cuda" and model.num_timesteps > 0
    assert json.loads((tmp_path / "out/result.json").read_text())["settings"]["device"] == gpu


def test_the_benchmark(gpu, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    part = runpy.run_path(ROOT / "benchmarks/gpu.py")
    assert part["steps_a_second"](3, gpu, steps=10) > 0 and part["seconds"]("top-trumps", 3, 2, gpu) > 0
