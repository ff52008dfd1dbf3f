"""`playbench convert`: levels from one dialect to another."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, UnknownAsEmpty

_LOSSES_SHOWN = 20


def convert(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders and patterns, as for check.")],
    out: Annotated[
        Path, typer.Option(help="A .txt file for one level, a .json or .npy file for any number, or else a folder.")
    ],
    dialect: Dialect = "framework",
    to: Annotated[str, typer.Option(help="The dialect to write.")] = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Write levels in another dialect, and say what that loses.

    \b
    Examples:
      playbench convert samples.json --dialect dagstuhl --to framework --out levels
      playbench convert my-level/level.txt --to pcg_benchmark --out level.npy
    """
    from playbench.levels.converting import convert_levels

    done = convert_levels(
        paths, out, dialect=dialect, to=to, unknown_as_empty=unknown_as_empty, overwrite=force, progress=True
    )
    lossy = [level for level in done if level.lost]
    for level in lossy[:_LOSSES_SHOWN]:
        print(f"{level.source} loses: {', '.join(level.lost)}", file=sys.stderr)
    if len(lossy) > _LOSSES_SHOWN:
        print(f"{len(lossy):,} levels lose something; --json lists all", file=sys.stderr)
    summary = f"Wrote {len(done):,} level{'s' * (len(done) > 1)} to {out}"
    print(json.dumps({"levels": list(map(vars, done))}) if as_json else summary)
