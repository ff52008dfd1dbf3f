"""`playbench convert`: levels from one dialect to another."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import DIALECT_NAMES, Force, Json, UnknownAsEmpty


def convert(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders of levels.")],
    out: Annotated[
        Path, typer.Option(help="A .txt file for one level, a .json or .npy file for any number, or else a folder.")
    ],
    from_dialect: Annotated[str, typer.Option("--from", help=f"The dialect to read: {DIALECT_NAMES}.")] = "framework",
    to_dialect: Annotated[str, typer.Option("--to", help="The dialect to write.")] = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Write levels in another dialect, and say what that loses.

    \b
    Examples:
      playbench convert samples.json --from dagstuhl --to framework --out levels
      playbench convert my-level/level.txt --to pcg_benchmark --out level.npy
    """
    from playbench.levels.converting import convert_levels

    done = convert_levels(
        paths, out, from_dialect=from_dialect, to_dialect=to_dialect, unknown_as_empty=unknown_as_empty, overwrite=force
    )
    for level in done:
        if level.lost:
            print(f"{level.source} loses: {', '.join(level.lost)}", file=sys.stderr)
    summary = f"Wrote {len(done):,} level{'s' * (len(done) > 1)} to {out}"
    print(json.dumps({"levels": list(map(asdict, done))}) if as_json else summary)
