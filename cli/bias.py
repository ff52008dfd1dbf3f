"""`playbench bias`: how sources of playthroughs differ."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Force, Json, Seed, Workers
from playbench.cli.deck_options import Decimal, Encoding
from playbench.errors import InputError
from playbench.files import check_free


def bias(
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="TABLE...",
            help="Two or more: CSV or xlsx files, Mario recordings, or folders of recordings or StarCraft II replays.",
        ),
    ],
    outcome: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="What is predicted. The default is a column like won or result."),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="It tells which rows belong together. The default is like level or game."),
    ] = None,
    independent: Annotated[bool, typer.Option("--independent", help="No rows belong together.")] = False,
    feature: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Compare only these. May be repeated.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave it out. May be repeated.")] = None,
    winners_only: Annotated[
        bool, typer.Option("--winners-only", help="Test the distributions and correlations on winners alone.")
    ] = False,
    alpha: Annotated[float, typer.Option(help="The chance of any false alarm among all the tests.")] = 0.05,
    folds: Annotated[int, typer.Option(help="Predictors trained on each table; 0 for none.")] = 10,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8",
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of the xlsx files.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder for report.html and the figures.")] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Compare tables of playthroughs: which features differ, and whether a winner predictor carries over.

    `playbench playthroughs` makes such tables from agents and from replays.

    \b
    Examples:
      playbench bias people.csv agent.csv --outcome won --out bias
      playbench bias ladder-replays bot-replays --winners-only --json
    """
    from playbench import workflows
    from playbench.workflows.biasing.result import FILES

    if independent and group is not None:
        raise InputError("--independent says that there are no groups, so it does not go with --group")
    for name in FILES if out else ():
        check_free(Path(out or "", name), overwrite=force)
    report = workflows.bias(
        tables,
        outcome,
        False if independent else group,
        features=feature,
        ignore=ignore or (),
        winners_only=winners_only,
        alpha=alpha,
        folds=folds,
        seed=seed,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        workers=workers,
        progress=True,
    )
    print(json.dumps(report.summary()) if as_json else report)
    hint = f"Open {report.save(out, overwrite=force)} in a browser" if out else "For the plots, pass --out DIR"
    print(hint, file=sys.stderr)
