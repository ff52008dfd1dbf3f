"""`playbench optimize`: content made to order."""

import re
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Device, Force, Json, Seed, Workers
from playbench.cli.deck_options import LowerWins, RuleOptions, with_deck_options
from playbench.cli.ordering import (
    Agents,
    Algorithm,
    Budget,
    Front,
    Maximize,
    Measures,
    Minimize,
    Population,
    Require,
    Target,
    fill_order,
)
from playbench.errors import InputError

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the content, its pictures and result.json.")]

optimize = typer.Typer(
    no_args_is_help=True,
    help="Make content to order.\n\n\b\nExamples:\n"
    "  playbench optimize mario --out my-level\n  playbench optimize toptrumps --out my-deck",
)


@optimize.command()
def mario(
    out: Out,
    maximize: Maximize = None,
    minimize: Minimize = None,
    target: Target = None,
    require: Require = None,
    beatable: Annotated[bool, typer.Option("--beatable/--allow-unbeatable", help="A* must beat the level.")] = True,
    front: Front = False,
    measures: Measures = None,
    agents: Agents = None,
    episodes: Annotated[int, typer.Option(help="How often each --agent plays a level. Its measures are means.")] = 1,
    generator: Annotated[Path | None, typer.Option(metavar="FILE", help="Another generator than the built-in.")] = None,
    segments: Annotated[int, typer.Option(help="The level's length, in segments of 28 columns.")] = 1,
    algorithm: Algorithm = None,
    population: Population = None,
    budget: Budget = 4000,
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "cpu",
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
    options = dict(locals())
    from playbench.workflows import LevelDesign, design_level

    fill_order(design_level, LevelDesign, options)


@optimize.command()
@with_deck_options
def toptrumps(
    out: Out,
    category: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=LOW..HIGH", help="May be repeated. The default is four from 1 to 100."),
    ] = None,
    cards: Annotated[int, typer.Option(help="How many.")] = 32,
    lower_wins: LowerWins = None,
    maximize: Maximize = None,
    minimize: Minimize = None,
    target: Target = None,
    require: Require = None,
    front: Front = False,
    measures: Measures = None,
    agents: Agents = None,
    *,
    playing: RuleOptions,
    episodes: Annotated[int, typer.Option(help="Games with each deck that is tried.")] = 2000,
    algorithm: Algorithm = None,
    population: Population = None,
    budget: Budget = 10_000,
    seed: Seed = 0,
    workers: Workers = None,
    device: Device = "cpu",
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Search for a valid TopTrumps deck of whole values. With no wishes, for one on which skill pays.

    `playbench measures` lists what can be wished for. The exit status is 1 if the best deck misses a wish. After an
    interruption, the same command resumes.

    \b
    Example:
      playbench optimize toptrumps --out my-deck --category Speed=80..320 --category Price=9..99 \\
        --category Seats=1..9 --lower-wins Price --maximize lead_changes --require "skill>=0.6"
    """
    options = dict(locals()) | {"rules": playing.rules(), "lower_wins": lower_wins or ()}
    del options["playing"], options["category"]
    from playbench.workflows import DeckDesign, design_deck

    fill_order(design_deck, DeckDesign, options | ({"bounds": _bounds(category)} if category else {}))


def _bounds(categories: list[str]) -> dict[str, tuple[int, int]]:
    bounds: dict[str, tuple[int, int]] = {}
    for text in categories:
        if not (found := re.fullmatch(r"\s*(\S.*?)\s*=\s*(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})\s*", text)):
            raise InputError(f"a category is a name and two whole numbers, as in Speed=10..99, not {text!r}")
        if found[1].casefold() in map(str.casefold, bounds):
            raise InputError(f"the category {found[1]} is given twice")
        bounds[found[1]] = int(found[2]), int(found[3])
    return bounds
