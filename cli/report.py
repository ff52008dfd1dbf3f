"""`playbench report`: a page, figures and tables for a study's results."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Json, Seed, Workers


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of playbench run, finished or not.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where the report goes. The default is DIR/report.")
    ] = None,
    known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Best-known values to use in place of the shipped ones.")
    ] = None,
    coco: Annotated[bool, typer.Option("--coco", help="Also write logs in COCO's format, for cocopp.")] = False,
    seed: Seed = 0,
    workers: Workers = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also replace files that no report wrote, or that were changed since.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say which algorithm of a study is ahead, with a page, figures for a paper, and the tables behind them.

    An earlier report in the same place is replaced.

    \b
    Examples:
      playbench report results
      playbench report results --out paper/results --coco
    """
    from playbench.workflows import report_study

    made = report_study(folder, out, known=known, coco=coco, seed=seed, workers=workers, overwrite=force, progress=True)
    print(json.dumps(made.summary()) if as_json else made)
    print(f"Wrote {made.page}", file=sys.stderr)
    if coco and (logs := made.page.with_name("coco")).is_dir():
        command = f"python -m playbench.workflows.reporting.postprocess {logs / 'SUITE'}"
        print(f"Each suite's logs are in {logs}. For cocopp's pages, run: {command}", file=sys.stderr)
