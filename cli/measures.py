"""`playbench measures`: the names that can be wished for, or their values for a level."""

import json
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Dialect, Json, UnknownAsEmpty


def measures(
    path: Annotated[Path | None, typer.Argument(help="A level's text file.", show_default=False)] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    as_json: Json = False,
) -> None:
    """List the measures, or give their values for a level.

    \b
    Example:
      playbench measures my-level/level.txt
    """
    from playbench.agents import AGENTS
    from playbench.levels import Level
    from playbench.suites import MEASURES, measure_all
    from playbench.suites.play_measures import PLAY_MEASURES
    from playbench.suites.tile_measures import TILE_MEASURES

    if path is None:
        tiles, played = (textwrap.fill(", ".join(names), 100) for names in (TILE_MEASURES, PLAY_MEASURES))
        listing = (
            f"Of the level:\nbeatable, {tiles}\n\n"
            f"Of a playthrough, as in scared.completion ({', '.join(AGENTS)}; with no agent named, astar):\n{played}"
        )
        print(json.dumps({"measures": MEASURES}) if as_json else listing)
        return

    values = measure_all(Level.load(path, dialect, unknown_as_empty=unknown_as_empty))
    if as_json:
        print(json.dumps(values))
        return
    for name in ("beatable", *TILE_MEASURES):
        print(f"{name:<22}{values[name]:>10.5g}")
    print(f"\n{'':<22}" + "".join(f"{agent:>10}" for agent in AGENTS))
    for name in PLAY_MEASURES:
        print(f"{name:<22}" + "".join(f"{values[f'{agent}.{name}']:>10.5g}" for agent in AGENTS))
