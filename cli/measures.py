"""`playbench measures`: the names that can be wished for, or their values for a level or a deck."""

import json
import sys
import textwrap
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from playbench.cli.common import Dialect, Json, UnknownAsEmpty, Workers
from playbench.cli.deck_options import DECK_SUFFIXES, ReadingOptions, RuleOptions, with_deck_options
from playbench.cli.ordering import Agents, Measures, agents_in, functions_in

_DECK_EPISODES = 20_000


@with_deck_options
def measures(
    path: Annotated[Path | None, typer.Argument(help="A level, or a deck as CSV or xlsx.", show_default=False)] = None,
    measures: Measures = None,
    agents: Agents = None,
    episodes: Annotated[
        int | None,
        typer.Option(help=f"Games with a deck ({_DECK_EPISODES:,} by default), or of each --agent on a level (1)."),
    ] = None,
    dialect: Dialect = "framework",
    unknown_as_empty: UnknownAsEmpty = False,
    *,
    reading: ReadingOptions,
    playing: RuleOptions,
    seed: Annotated[int, typer.Option(help="Decides a deck's deals. A level's measures are fixed.")] = 0,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """List the measures, or give their values for a level or a deck.

    \b
    Example:
      playbench measures my-level/level.txt
    """
    from playbench.levels import Level
    from playbench.suites import DECK_MEASURES, MEASURES, measure_all
    from playbench.suites.deck_measures import PLAY_FIGURES, deck_names, estimates, has_hypervolume
    from playbench.suites.names import OwnMeasure

    if path is None:
        print(json.dumps({"level": MEASURES, "deck": DECK_MEASURES}) if as_json else _listing())
        return
    with redirect_stdout(sys.stderr):
        own, named = functions_in(measures), agents_in(agents)
        values: dict[str, Any]
        if path.suffix.lower() in DECK_SUFFIXES:
            deck = reading.deck(path)
            wanted = [*(name for name in DECK_MEASURES if name != "f1" or has_hypervolume(deck)), *own]
            wanted += [f"{agent}.{name}" for agent in named for name in PLAY_FIGURES]
            known = deck_names(named)
            found = [known.find(name, own) for name in wanted]
            games = _DECK_EPISODES if episodes is None else episodes
            figures = estimates(deck, found, playing.rules(), games, seed, workers)
            values = {name: figure._asdict() for name, figure in zip(wanted, figures, strict=True)}
            table = "\n".join(f"{name:<21} {figure}" for name, figure in zip(wanted, figures, strict=True))
        else:
            level = Level.load(path, dialect, unknown_as_empty=unknown_as_empty)
            values = measure_all(level, named, 1 if episodes is None else episodes)
            values |= {name: OwnMeasure(name, function).of(level) for name, function in own.items()}
            table = _level_table(values, own, named)
    print(json.dumps(values) if as_json else table)


def _listing() -> str:
    from playbench.suites import DECK_MEASURES
    from playbench.suites.measures import OF_LEVEL, PLAYED

    groups = {"Of a level": OF_LEVEL}
    for title, agents, names in PLAYED:
        groups[f"{title}, as in {agents[1]}.{names[0]} ({', '.join(agents)})"] = names
    groups["Of a deck"] = DECK_MEASURES
    listed = (f"{title}:\n{textwrap.fill(', '.join(names), 100)}" for title, names in groups.items())
    return "\n\n".join([*listed, "With no agent named, astar plays."])


def _level_table(values: dict[str, float], own: Iterable[str], named: Iterable[str]) -> str:
    from playbench.suites.measures import OF_LEVEL, PLAYED

    lines = [f"{name:<22}{values[name]:>10.5g}" for name in (*OF_LEVEL, *own)]
    for title, built_in, names in PLAYED:
        agents = dict.fromkeys([*built_in, *(named if "astar" in built_in else ())])
        lines.append(f"\n{title:<22}" + "".join(f" {agent:>9}" for agent in agents))
        lines += [f"{name:<22}" + "".join(f"{values[f'{agent}.{name}']:>10.5g}" for agent in agents) for name in names]
    return "\n".join(lines)
