"""playbench train"""

import json
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Seed, UnknownAsEmpty, resumable
from playbench.files import check_free
from playbench.progress import progress_bar


def train(
    out: Annotated[Path, typer.Option(help="The generator's file, usually ending in .npz.")],
    folder: Annotated[
        Path | None, typer.Argument(help="A folder of .txt levels. Without it, the shipped overworld corpus.")
    ] = None,
    recipe: Annotated[str, typer.Option(help="transport (minutes) or wgan (as published; hours).")] = "transport",
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    latent_size: Annotated[int, typer.Option(help="The numbers that make one segment of 28 columns.")] = 10,
    steps: Annotated[
        int | None, typer.Option(help="More give cleaner levels. By default 8000, or for wgan those of 5000 epochs.")
    ] = None,
    seed: Seed = 1,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Train a level generator on a folder of levels.

    The default recipe takes a few minutes on one core. It needs the extra "train". After Ctrl-C, the same command
    goes on from the file OUT.checkpoint, which is deleted at the end.

    \b
    Example:
      playbench train my-levels --out my-generator.npz
    """
    check_free(out, overwrite=force)
    from playbench import levels
    from playbench.levels import corpus

    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with resumable(checkpoint), progress_bar("Training") as report:
        generator = levels.train(
            corpus.load() if folder is None else folder,
            recipe=recipe,
            dialect=dialect,
            unknown_as_empty=unknown_as_empty,
            latent_size=latent_size,
            steps=steps,
            seed=seed,
            checkpoint=checkpoint,
            progress=report,
        )
    generator.save(out, overwrite=force)
    checkpoint.unlink()
    if as_json:
        print(json.dumps({"path": str(out), "sha256": generator.sha256, **generator.origin}))
    else:
        steps = generator.origin["steps"]
        print(f"Wrote {out}: latent size {latent_size}, {steps:,} steps, sha256 {generator.sha256[:12]}")
