"""`playbench tables`: the tables of Vallade's thesis, rerun."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Force, Json, Seed, Workers, resumable


def tables(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For report.html and the CSV files. Stopped work is kept there.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Of each agent on each game.")] = 1000,
    train: Annotated[bool, typer.Option("--train", help="Train the networks anew, and not use the shipped.")] = False,
    generations: Annotated[int | None, typer.Option(help="With --train. The default is 100.")] = None,
    tours: Annotated[
        str, typer.Option(metavar="SIZE", help="Of the tour study: none, quick, usual, or full as in the thesis.")
    ] = "usual",
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Rerun tables IV to VII and the tour study of Vallade's thesis on general game agents.

    \b
    Examples:
      playbench tables --out tables
      playbench tables --episodes 100 --tours none
    """
    from playbench.workflows.rerunning import rerun_tables
    from playbench.workflows.rerunning.result import PAGE

    with resumable() if out else nullcontext():
        rerun = rerun_tables(
            out,
            episodes=episodes,
            train=train,
            generations=generations,
            tours=tours,
            seed=seed,
            workers=workers,
            overwrite=force,
            progress=True,
        )
    print(json.dumps(rerun.summary()) if as_json else rerun)
    print(f"Open {out / PAGE} in a browser" if out else "For the plots and CSV files, pass --out DIR", file=sys.stderr)
