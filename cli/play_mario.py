"""`playbench play mario`: a person or an agent plays, in a window, to a video, or unseen."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from playbench.cli.common import Dialect, Force, Json, Mode, NoWindow, Seed, Timer, UnknownAsEmpty, Workers
from playbench.errors import InputError

if TYPE_CHECKING:
    from playbench.envs.mario.recording import Playthrough


def mario(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[LEVEL]...", help="Files or folders. The default is the shipped corpus."),
    ] = None,
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="astar, scared, random, ppo, layered, novice, average, expert, flawless, FILE.py:NAME or MODEL.zip.",
        ),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(help="Playthroughs of each level. The default is 1, and in a window, until you quit.")
    ] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the playthroughs in a .json file.")] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the agent's play as a .gif or .mp4, with no window.")
    ] = None,
    no_window: NoWindow = False,
    mode: Mode = 0,
    timer: Timer = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    workers: Workers = None,
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Play Mario in a window, by keyboard or gamepad, or watch an agent. The window shows its keys.

    With --no-window or --json the agent plays unseen. A score is the share of a level that it got through.

    \b
    Examples:
      playbench play mario my-level/level.txt --record mine.json
      playbench play mario --agent scared --video scared.mp4
      playbench play mario --agent random --episodes 100 --no-window
    """
    unseen = no_window or as_json or video is not None
    if unseen and agent is None:
        raise InputError(
            "--no-window, --json and --video need an agent to play: add --agent, as in --agent astar; "
            "for a video of your own play, --record it and render that"
        )
    from playbench.envs.mario.drawing import save_video
    from playbench.envs.mario.recording import check_size
    from playbench.envs.video import check_video
    from playbench.levels.sources import load_levels, named_levels
    from playbench.workflows.playing.mario import Programme, Recorder, by_level, figures_of, in_words, play_unseen

    names, levels = zip(*named_levels(sources or load_levels(), dialect, unknown_as_empty), strict=True)
    programme = Programme(levels, agent, episodes, mode, timer, seed)
    count = len(programme.levels) * (episodes or 1)
    if video:
        check_video(video, count, overwrite=force)
    if record:
        check_size(count)
    recorder = Recorder(record, overwrite=force) if record else None
    if assumption := programme.assumption:
        print(assumption, file=sys.stderr)
    counted, told, places = (
        no_window or as_json,
        0,
        {level: place for place, level in reversed(list(enumerate(programme.levels)))},
    )

    def keep(playthroughs: Sequence["Playthrough"]) -> None:
        nonlocal told
        if recorder:
            recorder.save(playthroughs)
        for playthrough in [] if counted else playthroughs[told:]:
            number = places[playthrough.level] + 1
            print(f"Level {number}: {in_words(playthrough.player, playthrough.result())}", flush=True)
        told = len(playthroughs)

    if not unseen:
        from playbench.workflows.playing.mario_window import play_in_window

        if not play_in_window(programme, keep) and record:
            print(f"Nothing was played, so {record} was not written", file=sys.stderr)
        return
    with redirect_stdout(sys.stderr):  # what a user's policy prints is no result
        played = play_unseen(programme, workers=workers, progress=True) if record or video else []
        evaluation = programme.evaluation(workers=workers, progress=True) if counted else None
    playthroughs = [playthrough for playthrough, _ in played]
    keep(playthroughs)
    if video:
        save_video(playthroughs, video, notes=[aims for _, aims in played], overwrite=force, progress=True)
    if evaluation and as_json:
        print(json.dumps(figures_of(programme, evaluation) | {"by_level": by_level(evaluation, names)}))
    elif evaluation:
        for row in by_level(evaluation, names):
            print("{level}: won {win_rate:.0%}, got through {mean_score:.0%}".format(**row))
        print(f"\n{evaluation}")
