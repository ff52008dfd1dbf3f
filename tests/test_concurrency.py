"""The main calls give the same from threads, and from processes that were started in any way."""

from support import run_python

JOBS = """
import gymnasium as gym
import numpy as np

from playbench.agents import evaluate, play_deck, solve
from playbench.levels import Deck, Generator, corpus
from playbench.optim import minimize
from playbench.suites import problem


def work(_):
    envs = gym.make_vec("playbench/Mario-v0", 4096)
    envs.reset(seed=1)
    target = problem("mario-gan", 22)
    return (
        list(solve(corpus.load()[0]).actions),
        evaluate(Generator.builtin(), "scared", count=50, workers=2)["completion"].mean,
        float(envs.step(np.full(4096, 10))[1].sum()),
        play_deck(Deck.example(), episodes=50_000, workers=2).win_rate().mean,
        minimize(target, target.lower, target.upper, algorithm="sapeo", budget=60, seed=1).x.tolist(),
    )
"""
MAIN = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

from jobs import work

with ThreadPoolExecutor(4) as threads:
    found = list(threads.map(work, range(4)))
for method in multiprocessing.get_all_start_methods():
    with multiprocessing.get_context(method).Pool(1) as pool:
        found.append(pool.apply_async(work, [0]).get(timeout=300))
print(len(found), found.count(work(0)))
"""


def test_threads_fork_and_spawn_change_nothing(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    answers, equal = map(int, run_python(MAIN, tmp_path)[0].split())
    assert answers == equal > 4
