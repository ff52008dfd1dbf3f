"""`playbench render`: a picture of a level or a deck, or a GIF of an agent playing it."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Seed, UnknownAsEmpty
from playbench.cli.deck_options import (
    DECK_SUFFIXES,
    Decimal,
    Encoding,
    HigherWins,
    Ignore,
    LowerWins,
    Names,
    Sheet,
    load_deck,
)
from playbench.errors import InputError
from playbench.files import check_free


def render(
    path: Annotated[Path, typer.Argument(help="A level, or a deck as CSV or xlsx.", show_default=False)],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png or .gif. The default is the file's name with .png, here."),
    ] = None,
    agent: Annotated[
        str | None, typer.Option(help="Draw the path of astar, scared or random. A GIF's default is astar.")
    ] = None,
    mode: Annotated[int, typer.Option(help="The player starts small (0), large (1) or with fire (2).")] = 0,
    timer: Annotated[float | None, typer.Option(help="Seconds; 0 is no limit. The default is 30 or more.")] = None,
    scale: Annotated[int | None, typer.Option(help="Enlarge so many times. The default is 1, and 2 for a GIF.")] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    lower_wins: LowerWins = None,
    higher_wins: HigherWins = None,
    ignore: Ignore = None,
    names: Names = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8",
    sheet: Sheet = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Draw a level, an agent's path over it, a GIF of the agent playing, or a deck's cards.

    \b
    Example:
      playbench render my-level/level.txt --agent scared --out scared.gif
    """
    from playbench.agents import rollout
    from playbench.envs.mario.drawing import draw_level, save_gif, save_picture
    from playbench.levels import Level

    out = out or Path(f"{path.stem}.png")
    if path.suffix.lower() in DECK_SUFFIXES:
        from playbench.envs.toptrumps.drawing import draw_deck

        if agent or scale:
            raise InputError("--agent and --scale are for levels, and this is a deck")
        check_free(out, overwrite=force)
        save_picture(
            draw_deck(load_deck(path, lower_wins, higher_wins, ignore, names, decimal, encoding, sheet)),
            out,
            overwrite=force,
        )
        print(json.dumps({"path": str(out)}) if as_json else out)
        return

    level = Level.load(path, dialect, unknown_as_empty=unknown_as_empty)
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
    if run:
        ending = ("found no way on", "won", "died", "ran out of time")[run.result.status]
        print(f"{agent or 'astar'} {ending}, at {run.result.completion:.0%} of the level", file=sys.stderr)
    print(json.dumps({"path": str(out), "playthrough": dict(run.result) if run else None}) if as_json else out)
