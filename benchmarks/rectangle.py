"""The rectangle track of Geometry Friends.

Run alone, it also prints the scores by level of docs/rectangle.md.
"""

import time

import numpy as np
from timing import SHARED, best_seconds, report

from playbench.agents.general.playing import start_of, turns
from playbench.agents.rectangle import RECTANGLE_AGENTS
from playbench.envs.general import Status
from playbench.envs.rectangle import Action, Rectangle
from playbench.levels import RectangleLevel
from playbench.levels.rectangle_level import BUILTIN

FILES = {"built-in": BUILTIN} | {
    year: path
    for year in ("2014", "2015")
    if (path := SHARED / f"general/geometry-friends/rectangle-{year}.xml").exists()
}
RUNS = {"planner": 1, "thesis-rectangle": 10}  # the planner uses no chance


def play(level, name, episode):
    """Whether it won, the score, and the thread's time for each move, the game's own step included."""
    game = Rectangle(level)
    agent, clock = RECTANGLE_AGENTS[name](game, None), [time.thread_time()]
    for turn in turns(game, agent, start_of(game), episode=episode):
        clock.append(time.thread_time())
        view = turn.view
    return view.status[0] == Status.WON, view.scores[0], np.diff(clock)


def step_seconds(level, actions):
    game = Rectangle(level)

    def job():
        states = game.start(np.zeros(actions.shape[1], np.uint64))
        return sum(game.step(states, row, 20).sum() for row in actions)

    return best_seconds(job) / job()


def run(by_level=False):
    random = np.random.default_rng(0).integers(len(Action), size=(100, 1000))
    report("A step of random play on built-in level 7", f"{1e9 * step_seconds(7, random):.0f} ns")
    step = RectangleLevel((200, 710), [(1200, 80)], [(326, 680, 914, 80)])
    leaning = np.array([Action.MORPH_UP] + [Action.RIGHT] * 99)[:, None].repeat(100, axis=1)
    report("A step while wedged against a wall", f"{1e9 * step_seconds(step, leaning):.0f} ns")
    for name, runs in RUNS.items():
        for title, path in FILES.items():
            games = [[play(level, name, episode) for episode in range(runs)] for level in RectangleLevel.load_all(path)]
            scores = np.array([[score for _, score, _ in level] for level in games])
            moves = 1000 * np.concatenate([seconds for level in games for _, _, seconds in level])
            report(f"{name}, {title} levels: total score", f"{scores.mean(axis=1).sum():,.0f}")
            report("... mean and worst move", f"{moves.mean():.2f} ms, {moves.max():.1f} ms")
            for number, level in enumerate(games if by_level else [], 1):
                won, seconds = sum(game[0] for game in level), np.mean([len(game[2]) for game in level]) / 100
                report(
                    f"... level {number}", f"{scores[number - 1].mean():,.0f} ({won} of {runs} won, {seconds:.2f} s)"
                )


if __name__ == "__main__":
    run(by_level=True)
