"""Print the tables of docs/speed.md. Name parts to run only those: python benchmarks/run.py engine search"""

import importlib
import sys

from timing import best_seconds

# Whole commands come first: a child's peak memory is never reported below its parent's.
PARTS = (
    "start_up",
    "checking",
    "balancing",
    "bias",
    "reporting",
    "studies",
    "engine",
    "learning",
    "suites",
    "verdicts",
    "difficulty",
    "policies",
    "ppo",
    "general",
    "toptrumps",
    "games",
    "rectangle",
    "search",
    "defaults",
    "serving",
    "gpu",
)

loop = best_seconds(lambda: sum(i * i % 7 for i in range(5_000_000)), repeats=5)
print(f"The calibration loop takes {loop:.3f} s here. It took 0.250 s where the Java peers were timed.")
for name in sys.argv[1:] or PARTS:
    part = importlib.import_module(name)
    print(f"\n## {part.__doc__.splitlines()[0].rstrip('.')}\n\n| Job | playbench | Peer |\n|---|---|---|")
    part.run()
