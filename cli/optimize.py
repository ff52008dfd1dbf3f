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
    Episodes,
    Front,
    Maximize,
    Measures,
    Minimize,
    Population,
    Require,
    Target,
    agents_in,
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
    episodes: Episodes = 1,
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
    from playbench.workflows.front import front_files
    from playbench.workflows.level_design import LEVEL_FILES, design_level

    wishes = {
        "maximize": maximize,
        "minimize": minimize,
        "target": target,
        "require": require,
        "front": front,
        "beatable": beatable,
        "agents": agents_in(agents),
        "episodes": episodes,
    }
    settings = wishes | {
        "generator": generator,
        "segments": segments,
        "algorithm": algorithm,
        "population": population,
        "seed": seed,
    }
    fill_order(
        design_level,
        [*LEVEL_FILES, *front_files(".txt") * front],
        out,
        settings,
        measures=measures,
        budget=budget,
        workers=workers,
        device=device,
        as_json=as_json,
        force=force,
    )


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
    from playbench.workflows.deck_design import DECK_FILES, design_deck
    from playbench.workflows.front import front_files

    wishes = {"maximize": maximize, "minimize": minimize, "target": target, "require": require, "front": front}
    deck = {"cards": cards, "lower_wins": lower_wins or (), **({"bounds": _bounds(category)} if category else {})}
    rules = playing.rules()
    settings = (
        wishes
        | deck
        | {
            "agents": agents_in(agents),
            "rules": rules,
            "episodes": episodes,
            "algorithm": algorithm,
            "population": population,
            "seed": seed,
        }
    )
    fill_order(
        design_deck,
        [*DECK_FILES, *front_files(".csv") * front],
        out,
        settings,
        measures=measures,
        budget=budget,
        workers=workers,
        device=device,
        as_json=as_json,
        force=force,
    )


def _bounds(categories: list[str]) -> dict[str, tuple[int, int]]:
    bounds: dict[str, tuple[int, int]] = {}
    for text in categories:
        if not (found := re.fullmatch(r"\s*(\S.*?)\s*=\s*(-?\d{1,15})\s*\.\.\s*(-?\d{1,15})\s*", text)):
            raise InputError(f"a category is a name and two whole numbers, as in Speed=10..99, not {text!r}")
        if found[1].casefold() in map(str.casefold, bounds):
            raise InputError(f"the category {found[1]} is given twice")
        bounds[found[1]] = int(found[2]), int(found[3])
    return bounds
