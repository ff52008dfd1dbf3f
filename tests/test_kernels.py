"""The compiled code's cache, and the kernels in Numba's two debugging modes."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import playbench
from playbench.parallel import spread
from support import ROOT, run_python

CALLER = """
from playbench.callee import answer
from playbench.kernels import kernel

@kernel
def ask():
    return answer()
"""
CALLEE = """
from playbench.constant import ANSWER
from playbench.kernels import subkernel

@subkernel
def answer():
    return ANSWER
"""
PLAY = """
import gzip, json
from playbench.agents import play_deck, rollout
from playbench.envs.toptrumps import Rules
from playbench.levels import Deck, Level
with gzip.open("tests/data/synthetic.jsonl.gz") as file:
    for episode in map(json.loads, file.readlines()[::40]):
        level = Level.parse(episode["level"], unknown_as_empty=True)
        for agent in ("astar", "scared", "random"):
            print(rollout(level, agent, mode=episode["mode"], timer=3, budget=300))
for rules in (Rules(), Rules(3, keep_cards=True, pot=True, max_rounds=20)):
    for first in ("p4", "random", "lookahead"):
        players = [first] + ["p0"] * (rules.players - 1)
        print(play_deck(Deck.example(), players, rules, episodes=1 if first == "lookahead" else 20).scores.tolist())
"""


@pytest.fixture
def ask(tmp_path):
    """Runs a kernel of a small copy of the package, and gives its answer and whether it had to be compiled."""
    package = tmp_path / "playbench"
    package.mkdir()
    for name in ("__init__.py", "kernels.py"):
        shutil.copy(Path(playbench.__file__).with_name(name), package)
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)

    def ask(answer, cache=tmp_path / "cache"):
        if answer:
            (package / "constant.py").write_text(f"ANSWER = {answer}")
        code = "from playbench.caller import ask; print(ask())"
        out, errors = run_python(code, tmp_path, PLAYBENCH_CACHE=str(cache), PYTHONDONTWRITEBYTECODE="1")
        return int(out), "compiling" in errors

    return ask


def test_the_cache_is_used_until_any_imported_source_changes(ask):
    assert [ask(1), ask(1), ask(2)] == [(1, True), (1, False), (2, True)]


def test_a_cache_that_cannot_be_written_stops_nothing(ask, tmp_path):
    (tmp_path / "file").touch()
    assert ask(1, cache=tmp_path / "file" / "cache") == (1, True)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_that_was_cut_short_is_mended(ask, tmp_path, suffix):
    ask(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:40])
    assert [ask(1), ask(1)] == [(1, True), (1, False)]


def test_eight_processes_fill_a_cold_cache_at_once(ask, tmp_path):
    (tmp_path / "playbench" / "constant.py").write_text("ANSWER = 1")
    assert {answer for answer, _ in spread(ask, [None] * 8, workers=8)} == {1}
    assert ask(None) == (1, False)


def test_interpreted_kernels_play_as_compiled_ones_do():
    compiled, _ = run_python(PLAY, ROOT)
    assert compiled.count("Rollout") == 21
    assert run_python(PLAY, ROOT, NUMBA_DISABLE_JIT="1")[0] == compiled


def test_no_kernel_reads_out_of_bounds(monkeypatch):
    monkeypatch.setenv("NUMBA_BOUNDSCHECK", "1")
    tests = ["envs/test_game.py", "envs/test_traces.py", "agents", "levels/test_level.py", "suites/test_problems.py"]
    tests += ["envs/test_toptrumps.py", "envs/test_toptrumps_envs.py", "envs/test_mario_env.py"]
    # Left out: those that add time but no kernel.
    tests += ["envs/test_mario_vector.py", "--ignore=agents/test_models.py", "-k"]
    tests += ["not (no_level_that_is_won or leaves_the_bound or training or unseen_levels or video or checker)"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *tests], cwd=ROOT / "tests", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_importing_the_package_or_its_command_loads_nothing_heavy():
    out, _ = run_python("import sys, playbench.cli.main; print(*sys.modules)")
    assert not {"numba", "torch", "matplotlib", "pygame"} & set(out.split())
