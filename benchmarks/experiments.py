"""The tables of docs/experiments.md. Run `playbench run NAME` for e1 to e5 and h3 first, in the current folder."""

import sys

from playbench.workflows import Results
from playbench.workflows.reporting import Analysis, corrected
from playbench.workflows.reporting.audits import models_of

RIVALS = ("cma", "lq-cma", "prescreening", "ego", "gp-demo")
CONTROLS = ("thesis-sapeo", "ga", "prescreening-ga", "random")
LEVEL = 0.05
BASELINES = {"e1": "0 cma", "e2": "11 sms-emoa", "e3": "32 cma", "e4": "41 sms-emoa", "e5": "32 cma"}


def table(heads, rows):
    print("\n|", " | ".join(heads), "|\n|---" + "|--:" * (len(heads) - 1) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")


def lead(test):
    return f"{test.difference:+.3f} ({test.low:+.3f} to {test.high:+.3f})"


def cost(name):
    runs = [(run.seconds, run.error) for run in Results(f"{name}-results")]
    failed = sum(error is not None for _, error in runs)
    return f"{len(runs):,} runs, {failed} failed, {sum(seconds for seconds, _ in runs) / 60:.1f} minutes in runs"


def experiment(name):
    group, baseline = Analysis(f"{name}-results").select(), BASELINES[name]
    scores = {(score.algorithm, score.budget_share): score.mean for score in group.scores()}
    tests = {test.a: test for test in corrected(group.compare(a, baseline) for a in group.algorithms if a != baseline)}
    models = {model.algorithm: model.row for model in models_of(group)}

    def row(algorithm):
        test, model = tests.get(algorithm), models.get(algorithm)
        wrong = model and model["wrongly_selected"]
        return (
            f"`{algorithm}`",
            *(f"{scores[algorithm, share]:.3f}" for share in (0.25, 0.5, 1)),
            f"{test.difference:+.3f}{' *' * (test.p_holm < LEVEL)}" if test else "",
            "" if wrong is None else f"{wrong:.0%}",
            f"{model['held']:.0%} of {model['promised']:.1%}".replace(".0%", "%") if model else "",
        )

    print(f"\n{name}: {cost(name)}; the unit is the {group.unit}")
    table(("Algorithm", "A quarter", "Half", "All", "Lead", "Wrongly selected", "Held"), map(row, group.algorithms))


def hypothesis():
    analysis = Analysis("h3-results")
    both, mario, decks = analysis.select(), analysis.select("mario-gan"), analysis.select("top-trumps")
    tests = [test for names in (RIVALS, CONTROLS) for test in corrected(both.compare("sapeo", name) for name in names)]
    holds = all(test.effect > 0 and test.p_holm < LEVEL for test in tests[: len(RIVALS)])
    print(f"\nh3: {cost('h3')}; H3 {'holds' if holds else 'does not hold'}; sapeo scores {tests[0].score_a:.3f}")
    table(
        ("Against", "Its score", "SAPEO's lead (95% interval)", "Wins, ties, losses", "Effect", "p"),
        (
            (
                f"`{it.b}`",
                f"{it.score_b:.3f}",
                lead(it),
                f"{it.wins}, {it.ties}, {it.losses}",
                f"{it.effect:+.2f}",
                f"{it.p_holm:.2g}",
            )
            for it in tests
        ),
    )
    tiles = [number for number in range(1, 85) if (number - 1) % 42 < 18]
    astar, scared = ([number for number in range(1, 85) if 0 <= (number - 1) % 42 - first < 12] for first in (18, 30))
    parts = {
        "Mario: tiles": analysis.select("mario-gan", functions=tiles),
        "Mario: A*": analysis.select("mario-gan", functions=astar),
        "Mario: Scared": analysis.select("mario-gan", functions=scared),
        "TopTrumps": decks,
    }
    table(
        ("Score on", *(f"`{name}`" for name in both.algorithms)),
        ((title, *(f"{score.mean:.2f}" for score in part.scores([1]))) for title, part in parts.items()),
    )
    rows = []
    for title, part in (("Mario", mario), ("TopTrumps", decks), ("Both", both)):
        half, match = part.compare("sapeo", "cma", budget_share_a=0.5), part.match("sapeo", "cma")
        shares = [
            "more than all" if share is None else f"{share:.0%}" for share in (match.share, match.low, match.high)
        ]
        rows.append((title, lead(half), "{} ({} to {})".format(*shares)))
    table(("Suite", "SAPEO's lead with half the evaluations", "The share of them that it needs"), rows)


for study in sys.argv[1:] or (*BASELINES, "h3"):
    hypothesis() if study == "h3" else experiment(study)
