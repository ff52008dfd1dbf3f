"""On a GPU, beside this machine's cores."""

import gymnasium as gym
import numpy as np
import torch
from learning import MARIO, held_actions
from timing import best_seconds, report

from playbench.suites import problem


def steps_a_second(count, device, steps=200):
    envs = gym.make_vec(MARIO, count, device=device)
    envs.reset(seed=0)
    actions = torch.as_tensor(held_actions(steps, count), device=device)

    def play():
        rewards = [envs.step(row)[1] for row in actions]
        return float(rewards[-1].sum())  # which waits for the card

    return steps * count / best_seconds(play)


def seconds(suite, function, count, device):
    target = problem(suite, function, device=device)
    X = np.random.default_rng(0).uniform(target.lower, target.upper, (count, target.dimension))
    return best_seconds(target.evaluate, X, repeats=2)


def run():
    if not torch.cuda.is_available():
        report("This machine has no GPU", "")
        return
    report("The card", torch.cuda.get_device_name())
    for count in (4096, 65_536):
        ours, cores = (steps_a_second(count, device) / 1e6 for device in ("cuda", "cpu"))
        report(f"Steps of Mario a second in a batch of {count:,}", f"{ours:.0f} million", f"CPU: {cores:.0f} million")
    for job, suite, function, count in [
        ("levels decoded and played by Scared", "mario-gan", 34, 100_000),
        ("decks of 22 cards, with 2,000 games each", "top-trumps", 3, 1_000_000),
    ]:
        ours, tenth = seconds(suite, function, count, "cuda"), seconds(suite, function, count // 10, "cpu")
        report(f"{count:,} {job}", f"{ours:.2f} s", f"CPU, for a tenth of them: {tenth:.2f} s")
