"""Print the tables of docs/speed.md. Name parts to run only those: python benchmarks/run.py engine search"""

import importlib
import multiprocessing
import sys

from timing import best_seconds

PARTS = (
    "scaling start_up engine learning policies verdicts checking difficulty suites serving toptrumps balancing search "
    "defaults studies reporting bias games rectangle general ppo gpu"
)


def print_part(name):
    part = importlib.import_module(name)
    columns = getattr(part, "COLUMNS", ("Job", "playbench", "Peer"))
    title = part.__doc__.splitlines()[0].rstrip(".")
    print(f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
    part.run()


if __name__ == "__main__":
    loop = best_seconds(lambda: sum(i * i % 7 for i in range(5_000_000)), repeats=5)
    print(f"The calibration loop takes {loop:.3f} s here. It took 0.250 s where the Java peers were timed.", flush=True)
    for name in sys.argv[1:] or PARTS.split():
        # Each in a new process: a child's peak memory is never reported below its parent's.
        (process := multiprocessing.get_context("spawn").Process(target=print_part, args=[name])).start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)
