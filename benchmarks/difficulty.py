"""Difficulty: wins of the agents with human limits on graded levels, 200 episodes each, and their speed on one core."""

import statistics
from functools import partial

from timing import SHARED, best_seconds, one_core, report

from playbench.agents import difficulty, evaluate
from playbench.levels import Level

SKILLS = ("novice", "average", "expert")
EPISODES = 200


def on_floor(floor, enemies=""):
    return Level.parse("\n".join(["-" * len(floor)] * 13 + [enemies.ljust(len(floor), "-"), floor, floor]))


def graded_levels():
    for width in (2, 4, 6, 8, 10):
        yield f"A gap of {width}", on_floor("X" * 20 + "-" * width + "X" * 12)
    for width in (8, 4, 2, 1):
        yield f"Five gaps of 3, with landings of {width}", on_floor("X" * 20 + ("---" + "X" * width) * 5 + "X" * 9)
    for count in (0, 2, 5, 10):
        yield f"{count} koopas, 8 columns apart", on_floor("X" * 100, "-" * 16 + "k-------" * count)
    yield "20 koopas, 4 columns apart", on_floor("X" * 100, "-" * 16 + "k---" * 20)


def milliseconds_an_episode(level, skill, episodes=20):
    return 1000 * best_seconds(partial(evaluate, level, skill, episodes, workers=1), repeats=2) / episodes


def show_speed(job, levels):
    medians = [statistics.median(milliseconds_an_episode(level, skill) for level in levels) for skill in SKILLS]
    window = statistics.median(1000 * best_seconds(difficulty, level, (), repeats=2) for level in levels)
    episodes = ", ".join(f"{skill} {median:.2g} ms" for skill, median in zip(SKILLS, medians, strict=True))
    report(job, f"An episode: {episodes}. The tightest jump: {window:.2g} ms")


def run():
    for name, level in graded_levels():
        found = difficulty(level, SKILLS, EPISODES)
        rates = ", ".join(f"{skill} {found[skill].win_rate.mean:.0%}" for skill in SKILLS)
        report(name, f"{rates}; window {found.tightest_jump and found.tightest_jump.window}")
    with one_core():
        for columns in (200, 2000):
            show_speed(
                f"A wall every 20 columns, for {columns:,}",
                [on_floor("X" * columns, f"{'#':->20}" * (columns // 20 - 1))],
            )
        if levels := [Level.load(path) for path in sorted((SHARED / "mario/levels").glob("*/*.txt"))]:
            show_speed(f"The median of every fifth of the framework's {len(levels)} levels", levels[::5])
    if levels:
        beaten = [level for level, won in zip(levels, evaluate(levels).figures["won"], strict=True) if won]
        rates = (f"{skill} {evaluate(beaten, skill, 10)['won'].mean:.1%}" for skill in (*SKILLS, "flawless"))
        report(f"Wins on the {len(beaten)} of them that A* wins, 10 episodes each", ", ".join(rates))
