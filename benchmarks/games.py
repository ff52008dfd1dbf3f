"""Cards, Motif, the Physical Travelling Salesman Problem and the rectangle, on one core, with random actions."""

import gymnasium as gym
import numpy as np
from timing import best_seconds, one_core, report
from toptrumps import single_rate

import playbench  # noqa: F401

# Each environment's content, and for how many steps a planner holds an action.
GAMES = {"Cards": ({}, 1), "Motif": ({}, 1), "PTSP": ({"map": "maze"}, 10), "Rectangle": ({}, 10)}
COPIES = 1024


def rules_rate(game, hold):
    first = game.start(np.arange(COPIES, dtype=np.uint64))
    actions = np.random.default_rng(0).integers(len(game.actions), size=(100 if hold > 1 else 5, COPIES))

    def run():
        states = first.copy()
        return sum(game.step(states, row, hold).sum() for row in actions)

    return f"{run() / best_seconds(run) / 1e6:.3g} million"


def call_times(game):
    row, seed = np.zeros(1, np.int64), np.zeros(1, np.uint64)
    state = game.start(seed)
    calls = [lambda: game.copy(state, row, seed), lambda: game.step(state, row), lambda: game.view(state)]
    return ", ".join(
        f"{best_seconds(lambda call: [call() is None for _ in range(1000)], call) * 1e3:.1f}" for call in calls
    )


def batch_rate(envs):
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=(500, COPIES))
    envs.reset(seed=0)
    return f"{actions.size / best_seconds(lambda: [envs.step(row) and None for row in actions]) / 1e6:.1f} million"


def run():
    with one_core():
        peer = f"CartPole: {single_rate('CartPole-v1')}"
        for name, (content, hold) in GAMES.items():
            envs = gym.make_vec(f"playbench/{name}-v0", COPIES, **content)
            report(f"{name}: steps a second of the rules, in 1,024 copies", rules_rate(envs.game, hold))
            report(f"{name}: microseconds to copy, step and view one copy", call_times(envs.game))
            report(f"{name}: steps a second, a batch of 1,024 environments", batch_rate(envs))
            report(f"{name}: steps a second, `gym.make`", single_rate(f"playbench/{name}-v0"), peer)
