"""`playbench run`: a study's algorithms on its problems."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playbench.cli.common import Json, Workers, resumable
from playbench.errors import InputError

if TYPE_CHECKING:
    from playbench.workflows.studies import Results, Run

_SHOWN_CAUSES = 10


def run(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="A TOML file, or a shipped study: e1 to e5, e1-full to e5-full, h3.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The results' folder. The default is STUDY-results.")
    ] = None,
    workers: Workers = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None,
    batch: Annotated[
        str | None, typer.Option(metavar="K/N", help="Run only part K of N, counting from 1, as a job array does.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the study and DIR, and give the size.")
    ] = False,
    show: Annotated[bool, typer.Option("--show", help="Only print the study's file, to copy and change it.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="If DIR holds another study, keep only the runs that both share.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Run every algorithm of a study on each of its problems, with each of its seeds.

    Run it again to go on after a stop, to retry failed runs, or after adding to the study. The exit status is 1 if some
    runs have failed.

    \b
    Examples:
      playbench run e3 --show > study.toml
      playbench run study.toml --out results
      playbench report results
    """
    from playbench.workflows.reporting.job import FOLDER, PAGE
    from playbench.workflows.studies import Study, run_study
    from playbench.workflows.studies.running import check_folder
    from playbench.workflows.studies.study import find_study, text_of
    from playbench.workflows.studies.tables import TABLES
    from playbench.workflows.wording import counted

    part = None if batch is None else re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", batch)
    if batch is not None and not part:
        raise InputError(f"--batch takes a part and the number of parts, such as 3/10, not {batch!r}")
    if show:
        sys.stdout.write(text_of(find_study(study), "replace"))
        return
    loaded = Study.load(study)
    plan = loaded.plan
    sizes = {"algorithms": len(plan.algorithms), "problems": len(plan.problems), "seeds": len(plan.seeds)}
    summary = {"name": plan.name, **sizes, "runs": len(plan), "evaluations": plan.evaluations}
    factors = " x ".join(counted(size, kind[:-1]) for kind, size in sizes.items())
    runs, evaluations = counted(len(plan), "run"), counted(plan.evaluations, "evaluation")
    headline = f"{plan.name}: {factors} = {runs}, with up to {evaluations}"
    out = out or Path(f"{find_study(study).stem}-results")
    if dry_run:
        check_folder(out, plan, force)
        print(json.dumps(summary) if as_json else headline)
        return
    print(headline, file=sys.stderr)
    with resumable():
        parts = (int(part[1]), int(part[2])) if part else None
        results = run_study(loaded, out, workers=workers, cluster=cluster, batch=parts, overwrite=force, progress=True)
    counts = results.counts
    _tell_failures(results)
    if (page := out / FOLDER / PAGE).is_file() and page.stat().st_mtime < results.changed_at:
        print(f"The report in {page.parent} is of earlier results; make it again", file=sys.stderr)
    tables = [] if counts["missing"] else list(TABLES)
    if as_json:
        print(json.dumps({**summary, **counts, "out": str(out), "tables": tables}))
    else:
        left = f", {counts['missing']:,} left to other batches" if counts["missing"] else ""
        print(f"{counted(counts['done'], 'run')} done, {counts['failed']:,} failed{left}")
        if tables:
            print(f"Wrote {', '.join(tables)} to {out}. For the page, run: playbench report {out}", file=sys.stderr)
    raise typer.Exit(1 if counts["failed"] else 0)


def _tell_failures(results: "Results") -> None:
    """A line for each cause, so that a common one hides no other."""
    firsts: dict[str | None, str] = {}
    counts: Counter[str | None] = Counter()
    for failed in results.failures():
        firsts.setdefault(failed.error, _named(failed))
        counts[failed.error] += 1
    for error, count in counts.most_common(_SHOWN_CAUSES):
        print(f"Failed: {firsts[error]}{_more(count - 1)}: {error}", file=sys.stderr)
    if len(counts) > _SHOWN_CAUSES:
        print(f"These are {_SHOWN_CAUSES} of {len(counts):,} causes", file=sys.stderr)
    barren = results.barren()
    if first := next(barren, None):
        print(f"Saw only NaN or infinity: {_named(first)}{_more(sum(1 for _ in barren))}", file=sys.stderr)


def _named(run: "Run") -> str:
    return f"{run.algorithm} on {run.case.name}, seed {run.seed}"


def _more(count: int) -> str:
    return f", and {count:,} more" if count else ""
