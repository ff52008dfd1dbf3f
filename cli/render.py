"""`playbench render`: a picture of a level or a deck, or a video of a playthrough."""

import json
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Mode, Seed, Timer, UnknownAsEmpty
from playbench.cli.deck_options import DECK_SUFFIXES, ReadingOptions, with_deck_options
from playbench.errors import InputError, whole_number
from playbench.files import check_free

_GAMES = {"ptsp": r".*\.map(\.gz)?", "rectangle": r".*\.xml(#[0-9]+)?"}  # by their files' names


@with_deck_options
def render(
    path: Annotated[
        Path,
        typer.Argument(
            help="A level, a recording as .json, a deck as CSV or xlsx, a PTSP .map, or a rectangle's FILE.xml#NUMBER.",
            show_default=False,
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png, .gif or .mp4. The default is the file's name with .png, here."),
    ] = None,
    agent: Annotated[
        str | None, typer.Option(help="Draw the path of an agent, as for play mario. A video's default is astar.")
    ] = None,
    episode: Annotated[
        int | None,
        typer.Option(help="One playthrough of a recording, from 1. The default is all, and the last for a picture."),
    ] = None,
    mode: Mode = 0,
    timer: Timer = None,
    scale: Annotated[
        int | None, typer.Option(help="Enlarge so many times. The default is 1, and 2 for a video.")
    ] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    *,
    reading: ReadingOptions,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Draw a level, an agent's path over it, a video of an agent or a recording, or a deck's cards.

    \b
    Examples:
      playbench render my-level/level.txt --agent scared --out scared.gif
      playbench render mine.json --out mine.mp4
    """
    from playbench.envs.mario.drawing import draw_level, save_picture, save_video
    from playbench.envs.mario.recording import SUFFIX, Recording
    from playbench.envs.video import check_video, is_video
    from playbench.levels import Level
    from playbench.workflows.playing.mario import Programme, in_words

    if path.is_dir():
        raise InputError(f"{path} is a folder, and render takes one file; `playbench check --out` shows many levels")
    recorded = path.suffix.lower() == SUFFIX and dialect == "framework"  # other dialects keep levels in JSON
    if episode is not None and not recorded:
        raise InputError(f"--episode is for recordings, whose names end in {SUFFIX}")
    out = out or Path(f"{Path(path.name.removesuffix('.gz')).stem}.png")
    if not (moving := is_video(out)) and out.suffix.lower() != ".png":
        raise InputError(f"{out}: the name must end in .png for a picture, or .gif or .mp4 for a playthrough")
    (check_video if moving else check_free)(out, overwrite=force)
    if game := next((game for game, name in _GAMES.items() if re.fullmatch(name, path.name.lower())), None):
        from playbench.workflows.playing import programme as general
        from playbench.workflows.playing import rendering

        if mode or timer is not None or scale is not None:
            raise InputError("--mode, --timer and --scale are for Mario's levels")
        games = general.Programme(game, str(path), agent, seed=seed)
        with redirect_stdout(sys.stderr):
            played = rendering.render(games, out, overwrite=force, progress=True)
        told = played and {"score": played.score, "status": played.status.name.lower(), "moves": len(played.moves)}
        print(json.dumps({"path": str(out), "playthrough": told}) if as_json else out)
        return
    if path.suffix.lower() in DECK_SUFFIXES:
        from playbench.envs.toptrumps.drawing import draw_deck

        if agent or scale:
            raise InputError("--agent and --scale are for levels, and this is a deck")
        save_picture(draw_deck(reading.deck(path)), out, overwrite=force)
        print(json.dumps({"path": str(out)}) if as_json else out)
        return

    aims: list[str] = []
    if recorded:
        if agent or mode or timer is not None:
            raise InputError("--agent, --mode and --timer are for levels; a recording has its own")
        shown = list(Recording.load(path))
        if episode is not None or not moving:
            shown = [shown[-1 if episode is None else whole_number("episode", episode, 1, len(shown)) - 1]]
        level = shown[-1].level
    else:
        level = Level.load(path, dialect, unknown_as_empty=unknown_as_empty)
        shown = []
        if agent or moving:
            programme = Programme([level], agent or "astar", 1, mode, timer, seed)
            with redirect_stdout(sys.stderr):  # what a user's policy prints is no result
                if assumption := programme.assumption:
                    print(assumption)
                playthrough, aims = programme.play(0)
            shown = [playthrough]

    scale = (2 if moving else 1) if scale is None else scale
    last = shown[-1] if shown else None
    result = last and last.result()
    if moving:
        save_video(shown, out, scale=scale, notes=[aims], overwrite=force, progress=True)
    elif last:
        picture = draw_level(
            level, last.actions, mode=last.mode, timer=last.timer, camera_width=last.camera_width, scale=scale
        )
        save_picture(picture, out, overwrite=force)
    else:
        save_picture(draw_level(level, mode=mode, timer=timer, scale=scale), out, overwrite=force)
    if last and result and not recorded:
        print(in_words(last.player, result), file=sys.stderr)
    print(json.dumps({"path": str(out), "playthrough": result and dict(result)}) if as_json else out)
