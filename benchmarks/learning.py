"""Mario's environments, observations included."""

import resource
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from timing import one_core, report

from playbench.levels import GeneratedLevels, Generator

MARIO = "playbench/Mario-v0"


def held_actions(steps, count, seed=0):
    """Random buttons that lean to the right and tend to stay held."""
    rng = np.random.default_rng(seed)
    buttons = (rng.random((steps // 5, count, 5)) < [0.1, 0.85, 0.05, 0.6, 0.5]) @ (1 << np.arange(5))
    return buttons.repeat(5, axis=0)


def batch_rate(count, steps=300, repeats=5, **options):
    envs, actions = gym.make_vec(MARIO, count, **options), held_actions(steps, count)
    envs.reset(seed=0)
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        for row in actions:
            envs.step(row)
        times.append(time.perf_counter() - start)
    return actions.size / min(times[1:])


def single_rate(name, actions):
    env, times = gym.make(name), []
    for _ in range(5):
        env.reset(seed=0)
        start = time.perf_counter()
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        times.append(time.perf_counter() - start)
    return len(actions) / min(times)


def megabytes_after(steps, **options):
    """This process's memory after each of so many steps."""
    envs, actions, done = gym.make_vec(MARIO, 8192, **options), held_actions(100, 8192), 0
    envs.reset(seed=0)
    for total in steps:
        while done < total:
            envs.step(actions[done // 8192 % 100])
            done += 8192
        yield int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def run():
    java = "The Java framework, with no observations: 0.28 million"
    with one_core():
        report("Steps a second in a batch of 1,024, one core", f"{batch_rate(1024) / 1e6:.1f} million", java)
        rate = batch_rate(1024, autoreset_mode="SameStep")
        report("The same, resetting in the same step", f"{rate / 1e6:.1f} million")
        rate = batch_rate(1024, level=GeneratedLevels(Generator.builtin()).take(10_000))
        report("The same, on 10,000 levels", f"{rate / 1e6:.1f} million")
        rate = batch_rate(1024, level=Generator.builtin(), repeats=2)
        report("The same, generating a level for each episode", f"{rate / 1e6:.2f} million")
        rate = batch_rate(1024, steps=50, observation="pixels")
        report("Frames of 84 x 84 pixels a second, one core", f"{rate:,.0f}", "gym-super-mario-bros, full frames: 634")
        one = batch_rate(8192)
        actions = held_actions(50_000, 1)[:, 0]
        ours, cart_pole = single_rate(MARIO, actions), single_rate("CartPole-v1", np.arange(len(actions)) % 2)
        report("Steps a second through `gym.make`", f"{ours:,.0f}", f"CartPole: {cart_pole:,.0f}")
    two = batch_rate(8192)
    report("A batch of 8,192 on one core and on two", f"{one / 1e6:.1f} and {two / 1e6:.1f} million")
    for levels, options in (("the corpus", {}), ("a new level each episode", {"level": Generator.builtin()})):
        early, late = megabytes_after((10**7, 10**8), **options)
        report(f"Memory after 10 and 100 million steps on {levels}", f"{early:.0f} and {late:.0f} MB")
