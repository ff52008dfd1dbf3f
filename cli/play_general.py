"""`playbench play cards`, `motif`, `ptsp`, `rectangle` and `own`: the games of the general interface."""

import functools
import inspect
import json
import secrets
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Force, Json, NoWindow, Workers
from playbench.errors import InputError

_UNSEEN_EPISODES = {"cards": 100, "motif": 100}


def _play(
    game: str,
    content: str | None,
    *,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="layered, mcts, random and more; FILE.py:NAME or MODEL.zip.")
    ] = None,
    learnt: Annotated[Path | None, typer.Option(metavar="FILE", help="What the agent has learnt of the game.")] = None,
    budget: Annotated[
        int | None, typer.Option(help="Steps that the agent may simulate for a move. The default is the game's.")
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(help="Games. The default is 1; 100 for cards or motif unseen; in a window, until you quit."),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the agent's play as a .gif or .mp4, with no window.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Print each sub-objective and emergency, with no window.")
    ] = False,
    no_window: NoWindow = False,
    workers: Workers = None,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same games. The default is 0, and for a person, chance.")
    ] = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    unseen = no_window or as_json or explain or video is not None or game == "own"
    if game == "own" and agent is None:
        raise InputError("a game of your own has no picture: give an agent, as in --agent layered")
    if agent is None and (unseen or learnt or budget is not None):
        raise InputError(
            "--no-window, --json, --video, --explain, --learnt and --budget need an agent, as in --agent layered"
        )
    from playbench.workflows.playing.programme import Player, Programme

    seed = seed if seed is not None else 0 if agent else secrets.randbits(63)
    programme = Programme(game, content, agent, learnt, budget, episodes, seed)
    if not unseen:
        from playbench.workflows.playing.window import play_in_window

        play_in_window(programme, functools.partial(print, flush=True))
        return

    from playbench.workflows.playing.unseen import figures_of, in_words, mean_score, play_unseen

    if video:
        from playbench.envs.video import check_video
        from playbench.workflows.playing.showing import save_video

        check_video(video, episodes or 1, overwrite=force)
    whole = explain or video is not None
    with redirect_stdout(sys.stderr):  # what a user's code prints is no result
        player = Player(programme)
        episodes = episodes or (1 if whole else _UNSEEN_EPISODES.get(game, 1))
        outcomes = play_unseen(player, episodes, whole=whole, workers=workers, progress=True)
    games = [outcome.whole for outcome in outcomes if outcome.whole]
    if video:
        save_video(programme, games, video, overwrite=force, progress=True)
    if as_json:
        stories = {"stories": [played.story() for played in games]} if explain else {}
        print(json.dumps(figures_of(player, outcomes) | stories))
        return
    for number, outcome in enumerate(outcomes):
        print(f"Game {number + 1}: {in_words(str(agent), outcome.status, outcome.score, outcome.moves)}")
        if explain:
            print(games[number].story())
    if len(outcomes) > 1:
        print(f"Mean score, with its 95% interval: {mean_score(outcomes)}")


def _command(content_of: Callable[..., str | None]) -> Callable[..., None]:
    """A game's command: its help and its option for content, followed by the options of `_play`."""
    own = inspect.signature(content_of).parameters
    shared = [option for option in inspect.signature(_play).parameters.values() if option.kind is option.KEYWORD_ONLY]
    if content_of.__name__ == "own":
        shared = [option for option in shared if option.name not in ("video", "force")]

    def command(**options: Any) -> None:
        _play(content_of.__name__, content_of(*map(options.pop, own)), **options)

    command.__name__, command.__doc__ = content_of.__name__, content_of.__doc__
    command.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
    return command


@_command
def cards() -> None:
    """Take one of three cards, ten times, for the highest gain. Whoever runs out of life scores 0.

    \b
    Examples:
      playbench play cards
      playbench play cards --agent layered --episodes 1000 --json
    """


@_command
def motif() -> None:
    """Copy a pattern in five flips. The score is the number of cells that match.

    \b
    Examples:
      playbench play motif
      playbench play motif --agent layered --explain
    """


@_command
def ptsp(
    map: Annotated[
        str,
        typer.Option(metavar="NAME", help="A file, or meadow, pillars, rooms, crossing, caves, comb, spiral or maze."),
    ] = "meadow",
) -> str:
    """Steer a ship past every waypoint: the Physical Travelling Salesman Problem.

    \b
    Examples:
      playbench play ptsp --map caves
      playbench play ptsp --agent layered --map maze --video maze.mp4
    """
    return map


@_command
def rectangle(
    level: Annotated[
        str, typer.Option(metavar="NUMBER", help="A shipped level's number, or FILE.xml, or FILE.xml#NUMBER.")
    ] = "1",
) -> str:
    """Slide, stretch and topple a box to take every diamond: the rectangle track of Geometry Friends.

    Besides the general agents it has planner and thesis-rectangle.

    \b
    Examples:
      playbench play rectangle --level 3
      playbench play rectangle --agent planner --level mine.xml#2 --json
    """
    return level


@_command
def own(game: Annotated[str, typer.Argument(metavar="FILE.py:CLASS", help="The game, in plain Python.")]) -> str:
    """Let a general agent play a game of your own, unseen. It takes no policy.

    \b
    Example:
      playbench play own mine.py:Pig --agent layered --episodes 20 --json
    """
    return game


GENERAL_COMMANDS = cards, motif, ptsp, rectangle, own
