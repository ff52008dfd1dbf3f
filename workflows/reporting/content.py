"""The best levels and decks of a study, as pictures and playthroughs."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from playbench.agents import rollout
from playbench.envs.mario.drawing import draw_level, save_gif
from playbench.envs.toptrumps.drawing import draw_deck
from playbench.errors import PlaybenchError
from playbench.levels import Deck, Level
from playbench.suites.sample import SUITE_CAMERA_WIDTH, suite_timer
from playbench.workflows.pages import image_uri, picture_uri
from playbench.workflows.reporting.group import Group, split
from playbench.workflows.reporting.measuring import Block, run_of
from playbench.workflows.reporting.plots import spread_out
from playbench.workflows.studies.results import Results, Run

_FILMED_TICKS = 200
_DECK_WIDTH = 1300  # pixels


@dataclass(frozen=True)
class Exhibit:
    """The best content for a function. Without a `picture`, the `remark` says why."""

    run: Run
    values: list[float]
    remark: str
    picture: str | None = None
    film: str | None = None


def exhibits(results: Results, group: Group, most: int) -> list[Exhibit]:
    """For up to so many of a game suite's functions."""
    functions = split(group.all_blocks, lambda block: block.case.function)
    return [_exhibit(results, functions[sorted(functions)[place]]) for place in spread_out(len(functions), most)]


def _exhibit(results: Results, blocks: list[Block]) -> Exhibit:
    trials = ((block, trial) for block in blocks for trial in block.trials.values())
    block, trial = min(trials, key=lambda both: both[1].gaps[-1])
    run, stick = run_of(results, trial), block.yardstick
    row = ((run.best_values - stick.ideal) / (stick.nadir - stick.ideal)).max(axis=1).argmin()  # a front's middle
    values = run.best_values[row].tolist()
    try:
        problem = run.case.make(exact=True)
    except (PlaybenchError, OSError) as error:
        return Exhibit(run, values, f"It cannot be drawn: {error}.")
    content = problem.content(run.best_points[row])
    if isinstance(content, Deck):
        return Exhibit(run, values, *_deck(content))
    return Exhibit(run, values, *_level(content, problem.segments, run.case.measures))


def _deck(deck: Deck) -> tuple[str, str]:
    picture = Image.fromarray(draw_deck(deck))
    picture.thumbnail((_DECK_WIDTH, 2 * _DECK_WIDTH))
    remark = "" if deck.valid else f"It scores well, but is no deck to play with: {deck.faults()[0]}."
    return remark, picture_uri(np.asarray(picture))


def _level(level: Level, segments: int, measures: list[str]) -> tuple[str, str, str]:
    agents = [measure.partition(".")[0] for measure in measures if "." in measure]
    agent, timer = (*agents, "astar")[0], suite_timer(segments)
    played = rollout(level, agent, timer=timer, camera_width=SUITE_CAMERA_WIDTH)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "film.gif")
        save_gif(level, played.actions[:_FILMED_TICKS], path, timer=timer, camera_width=SUITE_CAMERA_WIDTH, scale=1)
        film = image_uri(path.read_bytes(), "gif")
    result = played.result
    end = "wins" if result.won else f"gets {result.completion:.0%} of the way"
    remark = f"{'' if agents else 'The measure needs no agent. '}The agent {agent} {end} in {result.ticks} ticks"
    remark += f", of which the film shows {_FILMED_TICKS}." if len(played.actions) > _FILMED_TICKS else "."
    return remark, picture_uri(draw_level(level, played.actions, timer=timer, camera_width=SUITE_CAMERA_WIDTH)), film
