"""The engine and A*, on one core."""

import numba
import numpy as np
from timing import SHARED, best_seconds, one_core, report

from playbench.agents import rollout
from playbench.agents.mario.reflex import MIND, choose_random
from playbench.envs.mario import Game
from playbench.envs.mario.batch import start_games
from playbench.envs.mario.state import copy_words, live_words, open_world
from playbench.envs.mario.tick import is_running, step
from playbench.levels import Level, corpus

TICKS = 200_000  # on each level


@numba.njit(_nrt=False)
def _run(start, cells, pair, mind, ticks, copying):
    """Random rightward buttons that tend to stay held, with a reset at each game's end."""
    first = open_world(start, cells).game
    copy_words(start, 0, pair[0], 0, live_words(first))
    copy_words(start, 0, pair[1], 0, live_words(first))
    even, odd = open_world(pair[0], cells), open_world(pair[1], cells)
    side = 0
    for _ in range(ticks):
        game = odd.game if side else even.game
        if not is_running(game):
            copy_words(start, 0, pair[side], 0, live_words(first))
        if copying:
            copy_words(pair[side], 0, pair[1 - side], 0, live_words(game))
            side = 1 - side
        choose_random(mind[0])
        mind[0].steps += 1
        step(odd if side else even, np.int64(mind[0].action))


def steps_a_second(levels, mode=0, copying=False, ticks=TICKS):
    seconds = 0
    for level in levels:
        states, cells = start_games(level.symbols[np.newaxis], mode, 30)
        pair = np.repeat(states, 2, axis=0)
        seconds += best_seconds(_run, states[0], cells[0], pair, np.zeros(1, MIND), ticks, copying)
    return ticks * len(levels) / seconds


def python_steps_a_second(levels, copying):
    routes = [(level, rollout(level, "random", seed=seed).actions) for level in levels for seed in range(20)]

    def replay():
        for level, actions in routes:
            game = Game(level)
            for action in actions:
                game = game.copy() if copying else game
                game.step(action)

    return sum(len(actions) for _, actions in routes) / best_seconds(replay)


def run():
    originals = [Level.load(path) for path in sorted(SHARED.glob("mario/levels/original/*.txt"))]
    levels, name = (originals, "the 15 original levels") if originals else (corpus.load(), "our corpus")
    packed = Level.parse("\n".join(["-" + "gkry" * 10] * 13 + ["X" * 41, "M" + "-" * 40, "X" * 41]))

    def millions(rate):
        return f"{rate / 1e6:.2g} million" if rate < 1e7 else f"{rate / 1e6:.1f} million"

    with one_core():
        slim = "MFF's slim model: "
        report(f"Ticks a second, on {name}", millions(steps_a_second(levels)), slim + "0.7 to 1.1 million")
        report("Copy-and-steps a second", millions(steps_a_second(levels, copying=True)), slim + "0.55 to 0.76 million")
        report("Ticks a second in fire mode", millions(steps_a_second(levels, mode=2)))
        report("Ticks a second under a screen packed with enemies", millions(steps_a_second([packed], ticks=20_000)))
        framework = "The Java framework: "
        report("`Game.step` from Python", millions(python_steps_a_second(levels, False)), framework + "0.28 million")
        report("`Game.copy` and `step`", millions(python_steps_a_second(levels, True)), framework + "0.07 million")
