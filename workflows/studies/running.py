"""`run_study`: the runs that a study's folder still lacks."""

import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from playbench.crew import Crew
from playbench.errors import InputError, OverwriteError, whole_number
from playbench.files import PathLike, check_free, writing
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.studies.cluster import Jobs, Keep, run_on_cluster
from playbench.workflows.studies.job import Job, lost, perform
from playbench.workflows.studies.plan import Plan
from playbench.workflows.studies.results import PLAN_FILE, Results, new_journal
from playbench.workflows.studies.study import MAX_RUNS, Study
from playbench.workflows.studies.tables import TABLES, write_tables


def run_study(
    study: Study | PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    batch: tuple[int, int] | None = None,
    overwrite: bool = False,
    progress: Progress = False,
) -> Results:
    """Do the runs of `study` that `out` lacks or that failed. Once none is missing, write the tables there.

    Args:
        study: A TOML file, the name of a shipped study, or a dict with a file's keys.
        workers: Processes on this machine. The default is one a core.
        cluster: The address of a Dask scheduler, whose workers then do the runs.
        batch: (k, n) does only the k-th of n parts, counting from 1.
        overwrite: Accept a folder whose study has runs that this one has not. They no longer count.
        progress: True for a bar, or a function of the runs done and their total.
    """
    if cluster is not None and workers is not None:
        raise InputError("a cluster has its own workers; give either workers or cluster")
    workers = worker_count(workers)
    batches = whole_number("the number of batches", batch[1], 1, MAX_RUNS) if batch else 1
    number = whole_number("the batch", batch[0], 1, batches) if batch else 1
    study = study if isinstance(study, Study) else Study.load(study)
    plan, folder = study.plan, Path(out)
    _adopt(folder, plan, overwrite)

    wanted = plan.batch(number, batches)
    if len(undone := Results(folder).undone(wanted)):
        jobs, write, done = _jobs(study, undone), new_journal(folder, plan), len(wanted) - len(undone)
        turn = threading.Lock()
        with progress_bar("Running", wanted=progress) as report:

            def keep(run: int, outcome: bytes) -> None:
                nonlocal done
                with turn:
                    write(run, outcome)
                    done += 1
                    report(done, len(wanted))

            report(done, len(wanted))
            if cluster is None:
                _run_here(jobs, keep, min(workers, len(undone)))
            else:
                run_on_cluster(jobs, keep, cluster)
    results = Results(folder)
    if results.plan.loss(plan):
        raise OverwriteError(f"another study took {folder} while this one ran; run this again with --force to go on")
    if not results.counts["missing"]:
        write_tables(results)
    return results


def check_folder(folder: Path, plan: Plan, overwrite: bool) -> None:
    """Refuse a folder in which this plan would displace something."""
    if not (folder / PLAN_FILE).exists():
        for name in TABLES:
            check_free(folder / name, overwrite=overwrite)
    elif not overwrite and (old := Results(folder)).counts["done"] and (loss := plan.loss(old.plan)):
        raise OverwriteError(
            f"{folder} holds the results of another study: {loss}. Choose another folder, or pass --force (in Python, "
            "overwrite=True) to keep only the runs that both share"
        )


def _adopt(folder: Path, plan: Plan, overwrite: bool) -> None:
    """Make the folder this plan's. Journals are never removed: a run that the plan lacks is only passed over."""
    path, text = folder / PLAN_FILE, plan.to_json()
    if path.exists() and path.read_bytes() == text.encode():
        return
    check_folder(folder, plan, overwrite)
    for name in TABLES:  # they number the old plan's runs
        (folder / name).unlink(missing_ok=True)
    with writing(path, overwrite=True) as scratch:
        scratch.write_text(text, "utf-8")


def _jobs(study: Study, runs: Iterable[int]) -> Jobs:
    plan = study.plan
    for run in map(int, runs):
        problem, seed, algorithm = plan.places(run)
        yield run, Job(study.tasks[problem], study.entrants[algorithm], plan.seeds[seed], plan.audit, plan.version)


def _run_here(jobs: Jobs, keep: Keep, workers: int) -> None:
    """In processes alone, so that a crash costs one run. Each is kept by the thread that receives it, at once."""

    def finished(numbered: tuple[int, Job], outcome: bytes) -> None:
        keep(numbered[0], outcome)

    with Crew(_perform, jobs, workers, patience=None, lost=lost, finished=finished) as crew:
        for _ in crew:
            pass


def _perform(numbered: tuple[int, Job]) -> bytes:
    return perform(numbered[1])
