"""`playbench play toptrumps`: a person or an agent plays."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from playbench.cli.common import Json, NoWindow, Workers
from playbench.cli.deck_options import ReadingOptions, RuleOptions, with_deck_options
from playbench.errors import InputError

_UNSEEN_EPISODES = 2000


@with_deck_options
def toptrumps(
    deck_file: Annotated[
        Path | None, typer.Argument(metavar="[DECK]", help="A CSV or xlsx file. The default is the example deck.")
    ] = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="An agent that takes your seat.")] = None,
    opponents: Annotated[
        list[str] | None,
        typer.Option("--opponent", metavar="NAME", help="The agent in all other seats. The default is p4."),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(help=f"Games. The default is {_UNSEEN_EPISODES} unseen, and in a window, until you quit."),
    ] = None,
    no_window: NoWindow = False,
    *,
    playing: RuleOptions,
    reading: ReadingOptions,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same deals. The default is 0, and for a person, chance.")
    ] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Play TopTrumps in a window, or watch an agent. With --no-window or --json, the agent plays unseen.

    The agents are p0, which knows only each category's range; p4, which counts cards; random; lookahead, which
    tries out deals of the hidden cards; and as --agent only, layered, the general agent. Your own is FILE.py:NAME or
    MODEL.zip. The window shows its keys.

    \b
    Examples:
      playbench play toptrumps cars.csv --keep-cards --pot
      playbench play toptrumps --agent p4 --opponent p0 --episodes 10000 --json
      playbench play toptrumps --agent mine.py:policy --opponent model.zip --json
    """
    opponent, *others = opponents or ["p4"]
    if others:
        raise InputError(
            "--opponent names one agent for all other seats; give it once, and their number with --players"
        )
    if (unseen := as_json or no_window) and agent is None:
        raise InputError("--json and --no-window need an agent to play: add --agent, as in --agent p4")
    from playbench.agents import play_deck
    from playbench.agents.estimates import Interval
    from playbench.workflows.wording import counted

    rules = playing.rules()
    deck = reading.deck(deck_file)
    if agent is not None and seed is None:
        seed = 0
    if agent is None or not unseen:
        from playbench.workflows.play_toptrumps import play_in_window

        results = play_in_window(deck, rules, agent=agent, opponent=opponent, episodes=episodes, seed=seed)
        for number, scores in enumerate(results, 1):
            print(f"Game {number}: {agent or 'you'} {scores[0]}, {opponent} {' and '.join(map(str, scores[1:]))}")
        return

    episodes = _UNSEEN_EPISODES if episodes is None else episodes
    players = [agent, *[opponent] * (rules.players - 1)]
    with redirect_stdout(sys.stderr):  # what a user's policy prints is no result
        match = play_deck(deck, players, rules, episodes=episodes, seed=seed or 0, workers=workers, progress=True)
    figures: dict[str, object] = {}
    winners, several = match.winners[:, None], episodes > 1  # one game has no spread
    for name, samples in ("mean_score", match.scores[:, :1]), ("win_rate", winners == 0), ("draw_rate", winners < 0):
        mean, se, *ends = Interval.of(samples)
        figures |= {name: mean, f"{name}_se": se if several else None, f"{name}_interval": ends if several else None}
    won, drawn = figures["win_rate"], figures["draw_rate"]
    _, _, low, high = Interval.of(winners == 0)
    told = (
        f"Against {opponent}, {agent} won {won:.1%} of {counted(episodes, 'game')} "
        f"(95% interval: {low:.1%} to {high:.1%}), and drew {drawn:.1%}"
    )
    print(told, file=sys.stderr if as_json else sys.stdout)
    if not as_json:
        return
    settings = {"game": "toptrumps", "agent": agent, "opponent": opponent, "episodes": episodes, "seed": seed}
    content = {
        "deck": deck_file and str(deck_file),
        "categories": deck.categories,
        "lower_wins": deck.lower_wins.tolist(),
    }
    print(json.dumps(figures | settings | content | {"rules": asdict(rules)}))
