"""A study's results as CSV files, written one run at a time."""

import contextlib
import csv
import json
from typing import Any

from playbench.files import writing_all
from playbench.tables.delimited import inert
from playbench.workflows.studies.audit import GENERATION_COLUMNS
from playbench.workflows.studies.job import run_seed
from playbench.workflows.studies.plan import FORMAT, Plan
from playbench.workflows.studies.results import Results, Run

TABLES = ("runs.csv", "progress.csv", "best.csv", "generations.csv")
_RUN_COLUMNS = (
    "run algorithm problem suite function instance dimension objectives seed run_seed budget evaluations best error "
    "seconds settings format playbench version weights weights_sha256 noise_seed code_sha256"
)


def write_tables(results: Results) -> None:
    plan = results.plan
    settings = {name: json.dumps(algorithm) for name, algorithm in plan.algorithms.items()}
    objectives = [f"f{number + 1}" for number in range(max(case.objectives for case in plan.problems))]
    with writing_all(results.folder, TABLES, overwrite=True) as paths, contextlib.ExitStack() as stack:
        files = [stack.enter_context(path.open("w", newline="", encoding="utf-8", errors="replace")) for path in paths]
        runs, progress, best, generations = map(csv.writer, files)
        runs.writerow(_RUN_COLUMNS.split())
        progress.writerow(["run", "evaluation", *objectives])
        best.writerow(["run", "evaluation", *objectives, "x"])
        generations.writerow(["run", "generation", *GENERATION_COLUMNS])
        for run in results:
            runs.writerow(map(inert, _run_row(run, plan, settings[run.algorithm])))
            blanks = [None] * (len(objectives) - run.case.objectives)
            rows = [[run.number, *row, *blanks] for row in zip(run.when.tolist(), *run.values.T.tolist(), strict=True)]
            progress.writerows(rows)
            best.writerows([*rows[row], x] for row, x in zip(run.best_rows, run.best_points.tolist(), strict=True))
            if len(run.generations["spent"]):
                *counts, promised = run.generations.values()
                audited = zip(*(column.astype(int).tolist() for column in counts), promised.tolist(), strict=True)
                generations.writerows([run.number, generation, *row] for generation, row in enumerate(audited, 1))


def _run_row(run: Run, plan: Plan, settings: str) -> list[Any]:
    case = run.case
    best = float(run.values[-1, 0]) if case.objectives == 1 and len(run.values) else None
    return [
        *(run.number, run.algorithm, case.name, case.suite, case.function, case.instance, case.dimension),
        *(case.objectives, run.seed, run_seed(case, run.seed), case.budget, run.evaluations, best, run.error),
        *(run.seconds, settings, FORMAT, plan.version, case.version, case.weights, case.weights_sha256),
        *(case.noise_seed, case.own and case.own["sha256"]),
    ]
