"""`playbench train`: a level generator from a folder of levels."""

import json
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Device, Dialect, Force, Json, Seed, UnknownAsEmpty, Workers, resumable
from playbench.errors import InputError
from playbench.files import check_free

_LATENT_SIZE = 10


def train(
    out: Annotated[Path, typer.Option(help="The generator's file, usually ending in .npz. With --all, a folder.")],
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Files, folders and patterns, as for check. By default our corpus."),
    ] = None,
    recipe: Annotated[
        str, typer.Option(help="transport (under a minute) or wgan (as published; hours).")
    ] = "transport",
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    latent_size: Annotated[int, typer.Option(help="The numbers that make one segment of 28 columns.")] = _LATENT_SIZE,
    steps: Annotated[
        int | None, typer.Option(help="More give cleaner levels. By default 6500, or for wgan those of 5000 epochs.")
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Train the benchmark's 105 generators on the shipped corpora.")
    ] = False,
    workers: Workers = None,
    device: Device = "cpu",
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Train a level generator on a folder of levels.

    The default recipe takes under a minute on one core. It needs the extra "train". After Ctrl-C, the same command
    goes on from the file OUT.checkpoint, which is deleted at the end. --all goes on likewise, keeps the generators
    that are finished, and shares the work with other runs on the same folder.

    \b
    Example:
      playbench train my-levels --out my-generator.npz
      playbench train --all --out generators
    """
    if every:
        if paths or recipe != "transport" or latent_size != _LATENT_SIZE or force:
            raise InputError("--all takes no levels, --recipe, --latent-size or --force")
        if dialect != "framework" or unknown_as_empty:
            raise InputError("--all reads no files of yours, so it takes no --dialect or --unknown-as-empty")
        if device != "cpu":
            raise InputError("--all takes no --device: the benchmark's generators must be repeatable, as on the CPU")
        from playbench.levels import train_all

        with resumable(out if any(out.glob("*.npz*")) else None):
            made = train_all(out, steps=steps, seed=seed, workers=workers, progress=True)
        print(json.dumps({"paths": list(map(str, made))}) if as_json else f"{out} holds all {len(made)} generators")
        return
    if workers is not None:
        raise InputError("--workers needs --all: one generator is trained on one core")
    check_free(out, overwrite=force)
    from playbench import levels
    from playbench.files import checkpoint_beside

    checkpoint = checkpoint_beside(out)
    with resumable(checkpoint):
        generator = levels.train(
            paths or levels.load_levels(),
            recipe=recipe,
            dialect=dialect,
            unknown_as_empty=unknown_as_empty,
            latent_size=latent_size,
            steps=steps,
            seed=seed,
            device=device,
            checkpoint=checkpoint,
            progress=True,
        )
    generator.save(out, overwrite=force)
    checkpoint.unlink(missing_ok=True)
    if as_json:
        print(json.dumps({"path": str(out), "sha256": generator.sha256, **generator.origin}))
    else:
        steps = generator.origin["steps"]
        print(f"Wrote {out}: latent size {latent_size}, {steps:,} steps, sha256 {generator.sha256[:12]}")
