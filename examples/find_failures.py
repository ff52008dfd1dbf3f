"""Search a generator's latent space for levels that A* beats and a trained policy does not."""

import argparse
import json
from pathlib import Path

from playbench.agents import evaluate, rollout
from playbench.envs.mario import Status
from playbench.envs.mario.drawing import draw_level, save_picture
from playbench.errors import PlaybenchError
from playbench.levels import GeneratedLevels, Generator
from playbench.optim import minimize
from playbench.suites import LevelProblem, Objective

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("--out", type=Path, default="failures", help="a new folder")
parser.add_argument("--agent", default="ppo", help="a built-in agent, MODEL.zip or FILE.py:NAME")
parser.add_argument("--searches", type=int, default=10, help="each saves at most one level")
parser.add_argument("--budget", type=int, default=2000, help="the levels that a search tries")
parser.add_argument("--segments", type=int, default=1, help="a level's length, in 28 columns")
parser.add_argument("--seed", type=int, default=1, help="of the first search")
args = parser.parse_args()
if args.out.exists():
    parser.error(f"{args.out} exists already; choose another --out")

gan = Generator.builtin()


def count_failures(levels):
    """How many different levels of these A* beats and the policy does not."""
    levels = list(set(levels))
    return int((evaluate(levels, "astar").figures["won"] & ~evaluate(levels, args.agent).figures["won"]).sum())


try:
    by_chance = count_failures(GeneratedLevels(gan, args.segments, split="test").take(args.budget, args.seed))
except PlaybenchError as error:
    parser.error(str(error))
print(f"{args.budget:,} random levels hold {by_chance:,} failures of {args.agent}.")

# The earlier the policy fails, the better. All wins are equally complete, so among those the slower is better.
# An Objective asks for a beatable level unless told otherwise.
objective = Objective(minimize="mine.completion", maximize="0.00001 * mine.ticks", agents={"mine": args.agent})
problem = LevelProblem(gan, objective, args.segments)

args.out.mkdir(parents=True)
failures = {}
for seed in range(args.seed, args.seed + args.searches):
    best = minimize(
        problem, problem.lower, problem.upper, algorithm="cma", population=50, budget=args.budget, seed=seed
    )
    level = problem.content(best.x)
    proof, attempt = rollout(level, "astar"), rollout(level, args.agent)
    if attempt.result.won or not proof.result.won or level in failures:
        print(f"Search {seed}: nothing new")
        continue
    name, ending = f"level-{seed}", "dies" if attempt.result.status == Status.LOSE else "is stuck"
    level.save(args.out / f"{name}.txt")
    save_picture(draw_level(level, attempt.actions), args.out / f"{name}-policy.png")
    save_picture(draw_level(level, proof.actions), args.out / f"{name}-astar.png")
    met, completion = count_failures(map(problem.content, best.points)), attempt.result.completion
    failures[level] = {"name": name, "ending": ending, "completion": completion, "met": met, "x": best.x.tolist()}
    print(
        f"Search {seed} met {met:,} failures. In the earliest, {name}.txt, it {ending} at {completion:.0%} of the way."
    )

result = {"settings": vars(args), "by_chance": by_chance, "failures": list(failures.values())}
(args.out / "result.json").write_text(json.dumps(result, indent=2, default=str))
print(f"{len(failures)} of {args.searches} searches found a level; see {args.out}")
