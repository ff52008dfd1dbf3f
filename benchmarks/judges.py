"""The tables of docs/judges-results.md. Name parts to run only those: python benchmarks/judges.py agents offset

Run this file by itself. It uses one core, and its results do not depend on the machine's speed.
"""

import itertools
import sys
from collections import defaultdict

import numpy as np

from playbench.levels import Generator
from playbench.levels.generated import GeneratedLevels
from playbench.optim import Log, Sapeo, Surrogate, minimize
from playbench.suites import best_known, suite
from playbench.workflows import bias, compare_judges, deck_table, fit_stand_in, mario_table
from playbench.workflows.judges import judged_by
from playbench.workflows.reporting import statistics
from playbench.workflows.studies.targets import RELATIVE, SLACK

BUDGET, FITTED, CHECKED = 200, 60, 100
INSTANCES = (2, 3)  # instance 1 served to choose the settings
AGENTS = ("astar", "scared", "ppo", "layered", "novice", "average", "expert")
PAIRS = [(judge, "astar") for judge in ("scared", "ppo", "layered", "expert", "novice")]
PAIRS += [("novice", stand_in) for stand_in in ("scared", "ppo", "average")]
PPO_GOALS = {"jumps": "maximize", "coins": "maximize", "completion": "minimize", "airTime": "minimize"}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def agreement_row(found):
    judge, stand_in = found.judges.values()
    shares = {(it.way, it.under): it for it in found.losses}
    lost = [shares[way, "judge"] for way in ("lots", "search")]
    losses = [
        "{:.2g} ({:.2g} to {:.2g}), ".format(it.loss, *it.interval)
        + ("no gain" if it.share is None else f"{it.share:.0%}")
        for it in lost
    ]
    itself = "undefined" if judge["with_itself"] is None else f"{judge['with_itself']:.2f}"
    band = f"{found.coverage.held.mean:.0%}", "none" if found.coverage.width is None else f"{found.coverage.width:.0%}"
    row(
        found.problem.judge.measure, judge["agent"], stand_in["agent"], found.agreement.spearman, itself, *losses, *band
    )


def agents():
    titles = "Measure", "Judge", "Stand-in", "Spearman", "Itself", "Loss, best of 15", "Loss, search", "Held", "Width"
    heading(*titles)
    shared = {"count": 300, "runs": 6, "workers": 1}
    for measure, (judge, stand_in) in itertools.product(("jumps", "completion"), PAIRS):
        settings = {"measure": measure, "goal": PPO_GOALS[measure], "episodes": 1 if judge == "layered" else 3}
        agreement_row(compare_judges(judge=judge, stand_in=stand_in, budget=100, **settings, **shared))
    heading(*titles)
    for measure in ("skill", "chooser_changes", "lead_changes", "margin"):
        agreement_row(compare_judges(judge="p4", stand_in="p0", game="toptrumps", measure=measure, **shared))


def accuracy_table(found, names):
    heading("Trained on, tested on", *names)
    for trained in names:
        known = {it.tested: it for it in found.accuracies if it.trained == trained}
        row(trained, *(f"{known[name].accuracy:.0%}" if name in known else "none" for name in names))
    row(
        "Commonest outcome",
        *(f"{found.accuracy('scared' if names[2:] else name, name).baseline:.0%}" for name in names),
    )
    widest = max(max(it.accuracy - it.low, it.high - it.accuracy) for it in found.accuracies)
    print(f"\nIntervals reach at most {widest:.1%} to a side. Giveaways: {found.giveaways}", *found.notes, sep="\n")


def playthroughs():
    levels = GeneratedLevels(Generator.builtin(), segments=4, split="test").take(400)
    tables = {}
    for agent in AGENTS:
        table = mario_table(levels, agent, workers=1)
        # Rates, since totals tell how long a game lasted, and so whether it was won.
        rates = {name: table[name] / table["ticks"] for name in ("jumps", "ground_ticks", "kills", "coins")}
        tables[agent] = {"level": table["level"], "won": table["won"], **rates}
    found = bias(tables, "won", "level", folds=5)
    heading("Agent", "Wins", "Jumps", "On the ground", "Kills", "Coins", "Shifted")
    for agent, table in tables.items():
        tests = {it.feature: it for it in found.tests if {it.first, it.second} == {"astar", agent}}
        cells = [
            f"{100 * table[name].mean():.3g}" + (f" ({tests[name].distance:.2f})" if tests else "") for name in rates
        ]
        row(agent, f"{table['won'].mean():.0%}", *cells, sum(it.shifted for it in tests.values()))
    pairs = {(it.first, it.second) for it in found.tests}
    alike = pairs - {(it.first, it.second) for it in found.tests if it.shifted}
    print(
        f"\n{sum(it.shifted for it in found.tests)} of {len(found.tests)} tests find a shift; none for {sorted(alike)}"
    )
    accuracy_table(found, AGENTS)

    tables = {}
    for player in ("p0", "p4"):
        table = deck_table(players=(player, "p0"))
        tables[player] = {name: column[table["seat"] == 0] for name, column in table.items()}
    heading("Figure", "p0", "p4", "D", "Corrected p")
    for test in bias(
        tables, "won", "game", features=["score", "margin", "chooser_changes", "lead_changes"], folds=0
    ).tests:
        means = (f"{table[test.feature].mean():.2f}" for table in tables.values())
        row(test.feature, *means, f"{test.distance:.2f}", f"{test.p_corrected:.2g}")
    print("\nWins:", {player: float(table["won"].mean()) for player, table in tables.items()})
    accuracy_table(bias(tables, "won", "game", features=["chooser_changes", "lead_changes"], folds=5), list(tables))


class Counted:
    """A stand-in that counts its calls."""

    def __init__(self, problem):
        self.problem, self.calls = problem, 0

    def evaluate(self, points):
        self.calls += len(points)
        return self.problem.evaluate(points)

    def __call__(self, point):
        return self.evaluate(point[np.newaxis])[0]


def race(problem, stand_ins, seed, notes):
    """Each algorithm's values in the order of their evaluation, and those of random points."""
    runs = {}

    def run(name, algorithm, counted=None, log=None):
        before = counted.calls if counted else 0
        found = minimize(problem, problem.lower, problem.upper, algorithm=algorithm, budget=BUDGET, seed=seed, log=log)
        runs[name] = found.values
        notes[name, "calls"].append(counted.calls - before if counted else 0)

    for name in ("ga", "cma"):
        run(f"`{name}`", name)
    run("Kriging", "sapeo")
    for place, (label, stand_in) in enumerate(stand_ins.items()):
        counted = Counted(stand_in)
        if not place:
            run(f"Kriging `with_cheap`{label}", Sapeo().with_cheap(counted), counted)
        model = fit_stand_in(problem, counted, samples=FITTED, seed=seed)
        notes[label, "random"].append(model.coverage(problem, samples=CHECKED, seed=seed).held.mean)
        for name, options in (("Band", {}), ("Trusted band", {"cutoff": np.inf, "rounds": 1})):
            free, log = f"{name}{label}, fit not counted", Log()
            run(free, Sapeo(surrogate=Surrogate(model=model), **options), counted, log)
            runs[name + label] = np.concatenate([model.sample.values, runs[free]])[:BUDGET]
        proposed = np.unique(np.vstack([it.points for it in log.predictions]), axis=0)
        points = np.random.default_rng(seed).permutation(proposed)[:CHECKED]
        found = model.band.coverage(stand_in.evaluate(points), problem.evaluate(points))
        notes[label, "searched"].append(found.held.mean)
        notes[label, "unbounded"].append(found.unbounded)
    return runs, model.sample.values


def savings(units, base):
    """Each unit of the statistics lists its problems, with their stand-ins, numbers of runs and best-known values."""
    seeds = itertools.count(1)  # units that shared a seed would share their first points, and their luck
    notes, scores = defaultdict(list), []
    for unit in units:
        curves = []
        for problem, stand_ins, repeats, known in unit:
            raced = [race(problem, stand_ins, next(seeds), notes) for _ in range(repeats)]
            names, values = list(raced[0][0]), np.array([list(runs.values()) for runs, _ in raced])
            best = known.values.item() if known else values.min()
            typical = np.ravel(known.typical).item() if known else np.mean([random for _, random in raced])
            gaps = (np.minimum.accumulate(values, axis=2) - best) / (typical - best if typical > best else 1)
            curves += list((gaps[..., np.newaxis] <= RELATIVE * (1 + SLACK)).mean(axis=3))
        scores.append(np.mean(curves, axis=0))
    scores = np.array(scores)  # (units, algorithms, evaluations)
    draws = statistics.resampled_means(scores.reshape(len(scores), -1), 0).reshape(-1, *scores.shape[1:])

    def needed(means, column):
        """The evaluations until the base's final score."""
        reached = (means[..., column, :] - means[..., names.index(base), -1:]).round(statistics.DECIMALS) >= 0
        return np.where(reached.any(axis=-1), reached.argmax(axis=-1) + 1, np.inf)

    def against(other):
        leads, drawn = (it[:, :, -1] - it[:, [names.index(other)], -1] for it in (scores, draws))
        rivals = [column for column, name in enumerate(names) if name != other]
        p_values = statistics.holm([statistics.signed_rank(leads[:, column]).p for column in rivals])
        text = "{:+.3f} ({:+.3f} to {:+.3f}), p {:.2g}"
        return {
            column: text.format(leads[:, column].mean(), *statistics.interval(drawn[:, column], len(scores)), p)
            for column, p in zip(rivals, p_values, strict=True)
        }

    heading(
        "Algorithm", "Score", f"Less {base}'s", "Less Kriging's", f"Evaluations for {base}'s score", "Stand-in calls"
    )
    to_base, to_kriging = against(base), against("Kriging")
    for column, name in enumerate(names):
        ends = needed(scores.mean(axis=0), column), *statistics.interval(needed(draws, column), len(scores))
        spent = "{} ({} to {})".format(*(f"{end:.0f}" if end <= BUDGET else f">{BUDGET}" for end in ends))
        calls = f"{np.mean(notes[name, 'calls']):,.0f}" if notes[name, "calls"] else ""
        row(
            name,
            f"{scores[:, column, -1].mean():.3f}",
            to_base.get(column, ""),
            to_kriging.get(column, ""),
            spent,
            calls,
        )
    heading("Band", "Held at random points", "Held at the search's", "Unbounded there")
    for label in stand_ins:
        row(f"Band{label}", *(f"{np.mean(notes[label, where]):.1%}" for where in ("random", "searched", "unbounded")))


def offset():
    units = defaultdict(list)
    for problem in suite("mario-gan-offset", instances=INSTANCES, dimensions=10, workers=1):
        units[problem.function].append((problem, {"": problem.stand_in}, 1, best_known(problem)))
    savings(units.values(), "`ga`")


def ppo():
    units = []
    for (measure, goal), instance in itertools.product(PPO_GOALS.items(), INSTANCES):
        shared = {"goal": goal, "generator": Generator.builtin(instance=instance), "workers": 1}
        stand_ins = {f", {agent}": judged_by(agent, measure, **shared) for agent in ("astar", "scared", "ppo")}
        units.append([(judged_by("ppo", measure, **shared), stand_ins, 2, None)])
    savings(units, "`ga`")


def decks():
    problem, stand_in = (judged_by(player, "margin", game="toptrumps", workers=1) for player in ("p4", "p0"))
    savings([[(problem, {"": stand_in}, 1, None)]] * 20, "`cma`")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (agents, playthroughs, offset, ppo, decks)}
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}")
        PARTS[name]()
