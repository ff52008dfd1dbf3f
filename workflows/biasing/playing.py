"""Tables of playthroughs, from our agents and from recordings."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from playbench.agents import Evaluation, evaluate, play_deck
from playbench.agents.evaluation import NUMBERS
from playbench.agents.policies.finding import Agent
from playbench.agents.streams import level_keys
from playbench.envs.mario.arena import AnyLevels
from playbench.envs.mario.codes import Status
from playbench.envs.mario.recording import Playthrough
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError
from playbench.levels import Deck, Level
from playbench.levels.deck import EXAMPLE_PATH
from playbench.workflows.playthroughs import Playthroughs


def mario_table(
    levels: AnyLevels = None, agent: Agent = "astar", episodes: int = 1, seed: int = 0, **settings: Any
) -> Playthroughs:
    """Let an agent play, as `evaluate` does. The columns are `level`, `episode`, `won` and the figures of a Result.

    A level is named by a hash of its tiles, so that it has the same name in every table.
    """
    return of_evaluation(evaluate(levels, agent, episodes, seed, **settings))


def deck_table(
    decks: Deck | Sequence[Deck] | None = None,
    players: Sequence[Agent] = ("p4", "p4"),
    rules: Rules | None = None,
    *,
    episodes: int = 2000,
    seed: int = 0,
) -> Playthroughs:
    """Play so many games with each deck, as `play_deck` does. Each seat has a row; `won` is 0 for all in a draw.

    The columns are `deck` (if there are several), `game`, `seat`, `won`, `score`, `margin`, `tricks`,
    `chooser_changes` and `lead_changes`.
    """
    listed = [Deck.load(EXAMPLE_PATH)] if decks is None else [decks] if isinstance(decks, Deck) else list(decks)
    if not listed or not all(isinstance(deck, Deck) for deck in listed):
        raise InputError("decks is a Deck or a list of them; Deck.load reads one from a file")
    parts = []
    for deck in listed:
        match = play_deck(deck, players, rules, episodes=episodes, seed=seed, detailed=True)
        game, seat = np.indices(match.scores.shape).reshape(2, -1)
        name = hashlib.sha256(deck.values.tobytes() + deck.lower_wins.tobytes()).hexdigest()[:16]
        parts.append(
            ({"deck": np.full(len(game), f"D{name}")} if listed[1:] else {})
            | {
                "game": np.array([f"{seed}/{number}" for number in range(episodes)])[game],  # one name for a deal
                "seat": seat,
                "won": match.winners[game] == seat,
                "score": match.scores.ravel(),
                "margin": match.margins[game],
                "tricks": match._games["tricks"][game],
                "chooser_changes": match._games["changes"][game],
                "lead_changes": match._games["lead_changes"][game],
            }
        )
    table = Playthroughs({column: np.concatenate([part[column] for part in parts]) for column in parts[0]})
    table.name = "-".join(player if isinstance(player, str) else "policy" for player in players)
    return table


def of_evaluation(evaluation: Evaluation) -> Playthroughs:
    level, episode = np.indices(evaluation.figures["won"].shape).reshape(2, -1)
    table = Playthroughs(level=_names(evaluation.levels)[level], episode=episode)
    table |= {name: evaluation.figures[name].ravel() for name in ("won", *NUMBERS)}
    table.name = evaluation.agent
    return table


def of_recording(playthroughs: Sequence[Playthrough]) -> Playthroughs:
    """A game that its player left is neither won nor lost."""
    results = [playthrough.result() for playthrough in playthroughs]
    table = Playthroughs(
        level=_names(playthrough.level for playthrough in playthroughs),
        episode=np.arange(len(results)),
        won=np.array([np.nan if result.status == Status.RUNNING else result.won for result in results], float),
    )
    table |= {name: np.array([result[name] for result in results]) for name in NUMBERS}
    table.name = playthroughs[0].player
    return table


def _names(levels: Iterable[Level]) -> Any:
    # The letter keeps spreadsheets from taking a name for a number.
    return np.array([f"L{key:016x}" for key in level_keys(level.symbols for level in levels).tolist()])
