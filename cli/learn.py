"""`playbench learn`: what a general agent finds out about a game before it plays."""

import json
import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Dialect, Force, Json, Seed, resumable
from playbench.cli.deck_options import ReadingOptions, RuleOptions, with_deck_options
from playbench.errors import InputError
from playbench.files import check_free


def _content(option: str, metavar: str, text: str) -> Any:
    return typer.Option(option, metavar=metavar, help=f"{text} May be repeated.")


@with_deck_options
def learn(
    game: Annotated[
        str | None,
        typer.Argument(metavar="[GAME]", help="cards, motif, ptsp, rectangle, mario, toptrumps, or FILE.py:CLASS."),
    ] = None,
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="layered, thesis-first, thesis-second or neat.")
    ] = "layered",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as JSON, for play --learnt.")] = None,
    show: Annotated[Path | None, typer.Option(metavar="FILE", help="Print a saved file, and learn nothing.")] = None,
    maps: Annotated[list[str] | None, _content("--map", "NAME", "For ptsp, a shipped map or a file.")] = None,
    levels: Annotated[
        list[str] | None,
        _content("--level", "LEVEL", "For rectangle, a number or FILE.xml#NUMBER. For mario, a file or folder."),
    ] = None,
    decks: Annotated[list[str] | None, _content("--deck", "FILE", "For toptrumps, a CSV or xlsx file.")] = None,
    *,
    playing: RuleOptions,
    reading: ReadingOptions,
    dialect: Dialect = "framework",
    effort: Annotated[
        int | None, typer.Option(help="About how many steps to simulate. The default is a thousand moves' budgets.")
    ] = None,
    generations: Annotated[
        int | None, typer.Option(help="Instead of an effort, so many of 200 networks with 10 games each.")
    ] = None,
    length: Annotated[
        int | None, typer.Option(help="Of a strategy. The default is 10 for thesis-first, and 1 for thesis-second.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Let a general agent learn a game, and say what it has learnt.

    Training networks can be stopped: the same command goes on from OUT.checkpoint, which is deleted at the end.

    \b
    Examples:
      playbench learn cards
      playbench learn ptsp --map caves --map maze --out ptsp.json
      playbench learn mine.py:Pig --agent thesis-second --out pig.json
      playbench learn --show pig.json
    """
    contents = {option: given for option, given in {"--map": maps, "--level": levels, "--deck": decks}.items() if given}
    if (game is None) == (show is None):
        raise InputError("give either a game, as in playbench learn cards, or --show FILE")
    if show and (out or contents or (effort, generations, length) != (None, None, None)):
        raise InputError("--show only prints a file, and takes no options for learning")
    from playbench.agents.general.roster import load_learnt
    from playbench.files import checkpoint_beside
    from playbench.workflows.learning import CONTENT, games_named, learn_for

    if game is None:
        learnt = load_learnt(show or "")
    else:
        if strays := [option for option in contents if option != CONTENT.get(game)]:
            raise InputError(f"{strays[0]} does not go with the game {game}")
        if game != "toptrumps" and (playing, reading) != (RuleOptions(), ReadingOptions()):
            raise InputError(f"the options for a deck and its rules do not go with the game {game}")
        if out:
            check_free(out, overwrite=force)
        checkpoint = checkpoint_beside(out) if out and agent != "layered" else None
        options: dict[str, Any] = {"seed": seed, "effort": effort, "generations": generations, "length": length}
        # What a user's game prints must not mix with the result.
        with redirect_stdout(sys.stderr):
            games = games_named(game, next(iter(contents.values()), []), dialect, reading.deck, playing.rules())
            with resumable(checkpoint) if checkpoint else nullcontext():
                learnt = learn_for(agent, games, checkpoint=checkpoint, progress=True, **options)
        if out:
            learnt.save(out, overwrite=force)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
    print(json.dumps({"words": str(learnt), **asdict(learnt)}) if as_json else learnt)
