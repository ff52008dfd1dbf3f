"""`playbench optimize`: content made to order."""

import hashlib
import inspect
import json
import runpy
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Force, Json, Seed, progress_bar
from playbench.errors import InputError

WISHES_UNMET = 1

optimize = typer.Typer(
    no_args_is_help=True,
    help="Make content to order.\n\n\b\nExample:\n  playbench optimize mario --out my-level",
)


def _wishes(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{text} May be repeated.", show_default=False)


@optimize.command()
def mario(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the level, its pictures and result.json.")],
    maximize: Annotated[list[str] | None, _wishes("MEASURE", 'As in jumps, or with a weight, "2*jumps".')] = None,
    minimize: Annotated[list[str] | None, _wishes("MEASURE", "Likewise.")] = None,
    target: Annotated[list[str] | None, _wishes("MEASURE=VALUE", "A value to come within 5% of.")] = None,
    require: Annotated[list[str] | None, _wishes("BOUND", 'As in "4<=enemies<=6", or "not scared.won".')] = None,
    beatable: Annotated[bool, typer.Option("--beatable/--allow-unbeatable", help="A* must beat the level.")] = True,
    measures: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="Run this file, and offer its functions as measures.")
    ] = None,
    generator: Annotated[Path | None, typer.Option(metavar="FILE", help="Another generator than the built-in.")] = None,
    segments: Annotated[int, typer.Option(help="The level's length, in segments of 28 columns.")] = 1,
    algorithm: Annotated[str, typer.Option(help="auto, cma or random.")] = "auto",
    budget: Annotated[int, typer.Option(help="The most levels to try.")] = 4000,
    seed: Seed = 0,
    workers: Annotated[int | None, typer.Option(help="Threads. The default is one a core.")] = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Search a generator for a Mario level. With no wishes, for one that demands many jumps.

    `playbench measures` lists what can be wished for. The exit status is 1 if the best level misses a wish. After an
    interruption, the same command resumes.

    \b
    Example:
      playbench optimize mario --out my-level --maximize jumps \\
        --require "4<=enemies<=6" --require scared.died --require "scared.completion>0.5"
    """
    from playbench.workflows.level_design import design_level, output_files

    output_files(out, force)
    settings: dict[str, Any] = {
        "maximize": maximize or [],
        "minimize": minimize or [],
        "target": target or [],
        "require": require or [],
        "beatable": beatable,
        "segments": segments,
        "algorithm": algorithm,
        "seed": seed,
    }
    # Named by all that decides the search, so that another one never meets it.
    inputs = [file.read_bytes() for file in (measures, generator) if file]
    digest = hashlib.sha256(b"".join([json.dumps(settings).encode(), *inputs])).hexdigest()[:12]
    checkpoint = out / f"unfinished-{digest}.journal"
    with progress_bar("Searching") as progress:
        design = design_level(
            **settings,
            measures=_functions_in(measures) if measures else None,
            generator=generator,
            budget=budget,
            workers=workers,
            checkpoint=checkpoint,
            progress=progress,
        )
    design.save(out, overwrite=force)
    checkpoint.unlink()

    print(json.dumps(design.summary()) if as_json else design)
    print(f"Tried {design.search.evaluations:,} levels, and saved the best in {out}", file=sys.stderr)
    if design.unmet:
        print(f"It does not meet: {'; '.join(design.unmet)}", file=sys.stderr)
        raise typer.Exit(WISHES_UNMET)


def _functions_in(file: Path) -> dict[str, Any]:
    """The functions that a user's file defines itself."""
    try:
        names = runpy.run_path(str(file), run_name="measures")
    except Exception as error:
        raise InputError(f"{file} failed with {type(error).__name__}: {error}") from error
    return {
        name: found for name, found in names.items() if inspect.isfunction(found) and found.__module__ == "measures"
    }
