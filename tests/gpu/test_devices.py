"""Asking for a GPU that is not there, leaving CUDA alone, and Numba's simulator."""

import sys
from unittest import mock

import gymnasium as gym
import pytest
import torch

from playbench.agents import evaluate
from playbench.errors import DeviceError, InputError, MissingExtraError
from playbench.levels import Generator, Level, train
from playbench.suites import problem
from playbench.workflows import design_deck, design_level
from support import ROOT, run_python

LEVEL = Level.parse("M" + "-" * 30 + "\n" + "X" * 31)
JOBS = {
    "Mario": lambda device: gym.make_vec("playbench/Mario-v0", 2, device=device),
    "TopTrumps": lambda device: gym.make_vec("playbench/TopTrumps-v0", 2, device=device),
    "decode": lambda device: Generator.builtin().decode([[0] * 10], device),
    "evaluate": lambda device: evaluate(LEVEL, "scared", device=device),
    "problem": lambda device: problem("top-trumps", 1, device=device),
    "design_level": lambda device: design_level(device=device),
    "design_deck": lambda device: design_deck(device=device),
    "train": lambda device: train(LEVEL, device=device),
}


@pytest.mark.parametrize("job", JOBS)
def test_nothing_falls_back_to_the_cpu(monkeypatch, job):
    pytest.importorskip("numba_cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for build, cause in [(None, "built without CUDA"), ("13.0", "finds no NVIDIA GPU")]:
        monkeypatch.setattr(torch.version, "cuda", build)
        with pytest.raises(DeviceError, match=cause):
            JOBS[job](" CUDA")
    with pytest.raises(InputError, match='must be "cpu", "cuda"'):
        JOBS[job]("gpu")


@pytest.mark.parametrize("module", ["numba_cuda", "torch"])
def test_a_missing_extra_is_named(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=r"pip install '.\[cuda\]'"):
        JOBS["Mario"]("cuda")


def test_a_card_that_is_not_there(gpu):
    with pytest.raises(DeviceError, match="no device cuda:99"):
        JOBS["Mario"]("cuda:99")


def test_what_torch_can_use_but_we_cannot_is_named(pretended, monkeypatch):
    from playbench.gpu import card, driver

    def refused(kind, match):
        with pytest.raises(kind, match=match):
            card.Gpu(torch.device("cuda:0"))

    def absent():
        raise RuntimeError("no such library")

    for capability in [(7, 0), (99, 0)]:
        with mock.patch.object(torch.cuda, "get_device_capability", return_value=capability):
            refused(DeviceError, rf"capabilities 7.5 to .*, but not {capability[0]}.0")
    monkeypatch.setattr(pretended.driver, "cuDriverGetVersion", lambda: (driver.driver.CUresult.CUDA_SUCCESS, 12080))
    refused(DeviceError, "driver is for CUDA 12.8; install one for CUDA 13")
    monkeypatch.setattr(pretended.driver, "cuDriverGetVersion", absent)
    refused(DeviceError, "driver was not found")
    monkeypatch.setattr(driver.nvvm, "version", absent)
    refused(MissingExtraError, "NVIDIA's compiler: run pip install")


def test_a_failure_of_the_driver_is_reported(pretended, monkeypatch):
    failure = pretended.driver.CUresult.CUDA_ERROR_LAUNCH_FAILED
    monkeypatch.setattr(pretended.driver, "cuLaunchKernel", lambda *_: (failure,))
    with pytest.raises(DeviceError, match="CUDA_ERROR_LAUNCH_FAILED"):
        JOBS["decode"]("cuda")
    assert not pretended.driver.contexts


def test_the_cpu_imports_nothing_of_cuda():
    code = """
import sys, gymnasium as gym, playbench
from playbench.suites import problem
gym.make_vec("playbench/Mario-v0", 2).reset()
problem("mario-gan", 34)([0] * 10)
print(*sys.modules)
"""
    assert not {"torch", "cuda.bindings", "numba.cuda", "playbench.gpu"} & set(run_python(code)[0].split())


def test_the_kernels_under_numbas_simulator():
    pytest.importorskip("numba_cuda")
    code = "import runpy; runpy.run_path('tests/gpu/simulated.py', run_name='__main__')"
    assert int(run_python(code, ROOT, NUMBA_ENABLE_CUDASIM="1")[0]) == 16  # kernels


def test_a_torch_for_an_older_cuda_is_named(pretended, monkeypatch):
    from playbench.gpu import driver

    monkeypatch.setattr(driver.nvjitlink, "version", lambda: (12, 4))
    with pytest.raises(DeviceError, match="install its build for CUDA 13"):
        driver.check_card("cuda:0", (9, 0))
