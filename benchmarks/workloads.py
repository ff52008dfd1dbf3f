"""What scaling.py runs, each in a process of its own: python workloads.py NAME SIZE [ARGUMENT...]

Imports stand in the functions, so that each pays for its own alone. Inputs come from a seed that no tuning has used.
"""

import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np

SEED = 2027


def environment(name):
    import playbench  # noqa: F401

    return name if name.startswith("CartPole") else f"playbench/{name}-v0"


def actions(space, *shape):
    """Each is held for five steps."""
    return np.random.default_rng(SEED).integers(space.n, size=(shape[0] // 5, *shape[1:])).repeat(5, axis=0)


def generated(count, segments=1):
    from playbench.levels import GeneratedLevels, Generator

    return GeneratedLevels(Generator.builtin("overworlds", 20, 5), segments, "test").take(count, seed=SEED)


def sphere(x):
    return x @ x


# Through Python, Gymnasium, PettingZoo, Stable-Baselines3 and the socket


def game(steps):
    from playbench.envs.mario import Game, Status

    start = playing = Game(*generated(1, 4))
    for action in np.random.default_rng(SEED).choice([2, 10, 18, 26], steps // 5).repeat(5).tolist():
        playing = start.copy() if playing is start or playing.status != Status.RUNNING else playing
        playing.step(action)


def single(steps, name):
    import gymnasium as gym

    env = gym.make(environment(name))
    env.reset(seed=SEED)
    for action in actions(env.action_space, steps).tolist():
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()


def batch(steps, name, observation=None):
    import gymnasium as gym

    envs = gym.make_vec(environment(name), 1000, **({"observation": observation} if observation else {}))
    envs.reset(seed=SEED)
    rows = actions(envs.single_action_space, 200, 1000)
    for step in range(steps // 1000):
        envs.step(rows[step % 200])


def adapter(steps):
    from playbench.envs.sb3 import make_vec_env

    envs = make_vec_env("playbench/Mario-v0", 1000)
    envs.reset()
    rows = actions(envs.action_space, 200, 1000)
    for step in range(steps // 1000):
        envs.step(rows[step % 200])


def turns(tricks):
    from playbench.envs.toptrumps import env

    table, played = env(), 0
    while played < tricks:
        table.reset(seed=SEED + played)
        for _ in table.agent_iter():
            over = table.last()[2]
            table.step(None if over else played % 4)
            played += not over


def solving(count):
    from playbench.agents import solve

    for level in generated(count):
        solve(level)


def judging(count, agent):
    from playbench.agents import evaluate

    evaluate(generated(count), agent)


def deck_games(count):
    from playbench.agents import play_deck
    from playbench.levels import Deck

    play_deck(Deck.example(), episodes=count, seed=SEED)


def evaluations(count, suite, function, how):
    from playbench.suites import problem

    target = problem(suite, int(function), 5)
    vectors = np.random.default_rng(SEED).uniform(target.lower, target.upper, (count, target.dimension))
    target.evaluate(vectors) if how == "batch" else [target(x) for x in vectors]


def requests(count):
    command = [sys.executable, "-m", "playbench", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            ready = json.loads(server.stdout.readline())
            with socket.create_connection((ready["host"], *ready["ports"])) as client:
                for x in np.random.default_rng(SEED).uniform(-1, 1, (count, 10)):
                    client.sendall(
                        f"s rw-mario-gan t objectives r 1 f 11 i 5 d 10 x {'%.8e ' * 10 % tuple(x)}\0".encode()
                    )
                    float(client.recv(1024))
        finally:
            server.terminate()


def rastrigin(x):
    return x @ x - 10 * np.cos(2 * np.pi * x).sum()


def search(budget, algorithm):
    if algorithm == "pycma":
        import cma

        options = {"bounds": [-4, 6], "maxfevals": budget, "seed": SEED, "verbose": -9}
        cma.fmin2(rastrigin, np.ones(10), 2.5, options, restarts=99)
        return
    from playbench.optim import minimize

    function = (lambda x: (rastrigin(x), sphere(x - 2))) if algorithm in ("mo-cma", "sms-emoa") else rastrigin
    minimize(function, [-4] * 10, 6, algorithm=algorithm, budget=budget, seed=SEED)


def tour(iterations):
    from playbench.optim.tours import find_tour

    find_tour(np.random.default_rng(SEED).random((50, 50)), "aco", iterations=iterations)


# The commands' inputs


def write_levels(count):
    for number, level in enumerate(generated(count)):
        level.save(f"levels/{number // 100}/{number}.txt")


def write_long_level(columns):
    """With no gap, so that a playthrough is as long as the level."""
    floor = "X" * columns
    Path("level.txt").write_text(
        "\n".join(["-" * columns] * 13 + [(f"{'#':->12}{'g':->8}" * columns)[:columns], floor, floor])
    )


def write_deck(cards):
    from balancing import made_up

    made_up(cards, 6, SEED).save("deck.csv")


def write_study(runs):
    problems = '{ suite = "mario-gan", functions = [13, 34], instances = 5, dimensions = 10 }'
    Path("study.toml").write_text(
        f'algorithms = ["cma", "random"]\nseeds = {runs // 4}\nbudget = 100\nproblems = {problems}'
    )


def write_results(runs):
    from playbench.workflows import run_study

    write_study(runs)
    run_study("study.toml", "results")


def write_tables(rows):
    from bias import write_table

    for seed, name in enumerate(("a.csv", "b.csv")):
        write_table(name, rows, SEED + seed, 0.1 * seed)


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
