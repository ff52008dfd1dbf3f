"""`playbench render`: a picture of a level, or a GIF of an agent playing it."""

import json
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Seed, UnknownAsEmpty
from playbench.errors import InputError
from playbench.files import check_free


def render(
    path: Annotated[Path, typer.Argument(help="A level's text file.", show_default=False)],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png or .gif. The default is the level's name with .png, here."),
    ] = None,
    agent: Annotated[
        str | None, typer.Option(help="Draw the path of astar, scared or random. A GIF's default is astar.")
    ] = None,
    mode: Annotated[int, typer.Option(help="The player starts small (0), large (1) or with fire (2).")] = 0,
    timer: Annotated[float | None, typer.Option(help="Seconds; 0 is no limit. The default is 30 or more.")] = None,
    scale: Annotated[int | None, typer.Option(help="Enlarge so many times. The default is 1, and 2 for a GIF.")] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Draw a level, an agent's path over it, or a GIF of the agent playing.

    \b
    Example:
      playbench render my-level/level.txt --agent scared --out scared.gif
    """
    from playbench.agents import rollout
    from playbench.envs.mario.drawing import draw_level, save_gif, save_picture
    from playbench.levels import Level

    level = Level.load(path, dialect, unknown_as_empty=unknown_as_empty)
    out = out or Path(f"{path.stem}.png")
    if out.suffix.lower() not in (".png", ".gif"):
        raise InputError(f"{out}: the name must end in .png for a picture, or .gif for a playthrough")
    check_free(out, overwrite=force)
    moving = out.suffix.lower() == ".gif"
    run = rollout(level, agent or "astar", mode=mode, timer=timer, seed=seed) if agent or moving else None
    scale = (2 if moving else 1) if scale is None else scale
    if run and moving:
        save_gif(level, run.actions, out, mode=mode, timer=timer, scale=scale, overwrite=force)
    else:
        picture = draw_level(level, run.actions if run else None, mode=mode, timer=timer, scale=scale)
        save_picture(picture, out, overwrite=force)
    print(json.dumps({"path": str(out), "playthrough": dict(run.result) if run else None}) if as_json else out)
