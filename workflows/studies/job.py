"""One run of a study."""

import hashlib
import json
import random
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

import playbench
from playbench.errors import InputError, PlaybenchError, one_line
from playbench.optim import EvaluationError
from playbench.processes import Died
from playbench.workflows.studies.arrivals import arrivals
from playbench.workflows.studies.audit import Audit
from playbench.workflows.studies.cases import Case, Task
from playbench.workflows.studies.entrants import Entrant

FINAL_PRECISION = 1e-8  # at which a run on bbob ends, as in COCO
_MAX_ERROR = 1000  # characters
# How the line of a run begins that has failed, or that has seen only NaN and infinity.
FAILED, BARREN = b'{"error":', b'{"when":[]'


@dataclass(frozen=True)
class Job:
    task: Task
    entrant: Entrant
    seed: int
    audit: bool
    version: str


def run_seed(case: Case, seed: int) -> int:
    """What the algorithms get. It differs between problems, or all their runs would start with the same points."""
    return int.from_bytes(hashlib.sha256(f"{seed} {case.name}".encode()).digest()[:4]) >> 1


def perform(job: Job) -> bytes:
    """The run as one line of JSON, also if it fails."""
    try:
        return json.dumps(_outcome(job), separators=(",", ":")).encode()
    except EvaluationError as error:
        cause = error.__cause__
        if isinstance(cause, Exception) and not isinstance(cause, PlaybenchError):
            return failure(f"the objective failed with {one_line(cause)}")
        return failure(str(error))
    except PlaybenchError as error:
        return failure(str(error))
    except (Exception, SystemExit) as error:
        return failure(one_line(error))  # type: ignore[arg-type]


def lost(death: Died) -> bytes:
    return failure(f"its process {death}")


def failure(cause: str) -> bytes:
    return b"%b%b}" % (FAILED, json.dumps(cause[:_MAX_ERROR]).encode())


def _outcome(job: Job) -> dict[str, Any]:
    if job.version != playbench.__version__:
        raise InputError(f"the worker has playbench {playbench.__version__}, but the study has {job.version}")
    case, problem = job.task.case, job.task.make()
    seed = run_seed(case, job.seed)
    # For users' code that draws from these.
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    audit = Audit(job.task.make(exact=True)) if job.audit else None
    # Half of it, so that rounding cannot leave the last target just out of reach.
    target = case.known["ideal"][0] + FINAL_PRECISION / 2 if case.suite == "bbob" and case.known else None
    start = time.perf_counter()
    points, values = job.entrant.run(problem, case.budget, seed, target, audit)
    seconds = time.perf_counter() - start
    improved, best = arrivals(values)
    when = (improved + 1).tolist()
    return {
        "when": when,
        "evaluations": len(values),
        "seconds": round(seconds, 6),
        "values": values[improved].tolist(),
        "best_rows": np.searchsorted(improved, best).tolist(),
        "best_points": points[best].tolist(),
        **(audit.summary(when, values[improved]) if audit else {}),
    }
