"""The layered agent beside plain MCTS, with the same budgets."""

import gc
import itertools
from dataclasses import replace

import numpy as np
from scipy.stats import binomtest
from timing import SHARED, report

from playbench.agents.general import play_game
from playbench.envs.cards import Cards
from playbench.envs.general import Status
from playbench.envs.mario.general import Mario
from playbench.envs.motif import Motif
from playbench.envs.ptsp import Ptsp
from playbench.levels import Level, corpus
from playbench.levels.ptsp_map import MAP_NAMES, PtspMap


def played(games, agent, episodes=1):
    play_game(games[0], agent)  # kernels are loaded
    runs = []
    for game, episode in itertools.product(games, range(episodes)):
        gc.freeze()  # or a move would pay for searching all earlier games for garbage
        first, second = (play_game(game, agent, episode=episode) for _ in range(2))
        # The same moves twice, so that a pause of the machine is no move's.
        runs.append(replace(first, seconds=np.minimum(first.seconds, second.seconds)))
    return runs


def told(runs):
    scores, times = np.array([run.score for run in runs]), 1000 * np.concatenate([run.seconds for run in runs])
    won, dead = (sum(run.status == status for run in runs) for status in (Status.WON, Status.DEAD))
    score = f"{scores.mean():.2f} ± {1.96 * scores.std(ddof=1) / len(runs) ** 0.5:.2f}"
    moves = f"{times.mean():.2f} ms a move, 99.9% within {np.quantile(times, 0.999):.2f}, the worst {times.max():.1f}"
    return f"{score}; {won} won and {dead} dead of {len(runs):,}; {len(times) / len(runs):.0f} moves; {moves}"


def run():
    for game, episodes in ((Cards(), 10_000), (Motif(), 2000)):
        report(game.name, told(played([game], "layered", episodes)), told(played([game], "mcts", 200)))
    public = sorted((SHARED / "general/ptsp").glob("*.map.gz"))
    for title, maps in (("public", list(map(PtspMap.load, public))), ("own", list(map(PtspMap.builtin, MAP_NAMES)))):
        if games := list(map(Ptsp, maps)):
            report(f"PTSP, {len(games)} {title} maps", told(played(games, "layered", 2)), told(played(games, "mcts")))
    paths = sorted((SHARED / "mario/levels").glob("*/*.txt"))
    games = [Mario(level) for level in list(map(Level.load, paths)) or corpus.load()]
    guarded, reckless = played(games, "layered"), played(games, "layered-no-emergency")
    report(f"Mario, {len(games)} levels", told(guarded))
    saved, lost = (
        sum(one.status == Status.DEAD != other.status for one, other in zip(these, those, strict=True))
        for these, those in ((reckless, guarded), (guarded, reckless))
    )
    chance = binomtest(saved, saved + lost).pvalue if saved + lost else 1
    report(
        "The same with no emergency layer",
        f"{told(reckless)}; only it dies on {saved}, only the other on {lost}, p = {chance:.1g}",
    )
    report("Every fifth of them", told(guarded[::5]), told(played(games[::5], "mcts")))
