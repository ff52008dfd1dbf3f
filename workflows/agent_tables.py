"""Tables of playthroughs, from our agents and from recordings."""

import functools
import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from playbench.agents import Evaluation, Match, evaluate, play_deck
from playbench.agents.evaluation import NUMBERS
from playbench.agents.playing import AGENTS
from playbench.agents.policies.finding import Agent, find_agent
from playbench.agents.policies.fingerprints import fingerprint
from playbench.agents.streams import level_keys
from playbench.envs.mario.arena import AnyLevels, source_of
from playbench.envs.mario.codes import Status
from playbench.envs.mario.recording import Playthrough
from playbench.envs.toptrumps import Rules
from playbench.errors import InputError, LimitError, whole_number
from playbench.files import PathLike
from playbench.levels import Deck, Level
from playbench.progress import Progress, progress_bar
from playbench.tables.sheet import MAX_ROWS
from playbench.workflows.checkpoints import checkpoint_at
from playbench.workflows.playthroughs import Playthroughs

_PLAYTHROUGHS_A_PIECE = 8192  # fewer would leave cores idle


def mario_table(
    levels: AnyLevels = None,
    agent: Agent = "astar",
    episodes: int = 1,
    seed: int = 0,
    *,
    workers: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress = False,
    **settings: Any,
) -> Playthroughs:
    """Let an agent play levels, as `playbench playthroughs mario` does.

    The columns are `level`, `episode`, `won` and the figures of a Result. A level is named by a hash of its tiles, so
    that it has the same name in every table.

    Args:
        levels, agent, episodes, seed, workers, settings: As for `evaluate`.
        checkpoint: A file that keeps what was played, so that another call goes on from there.
    """
    agent, episodes = find_agent(agent, AGENTS), whole_number("episodes", episodes, 1)
    play = functools.partial(evaluate, agent=agent, episodes=episodes, seed=seed, workers=workers, **settings)
    if not isinstance(source := source_of(levels), list):
        _check_rows(episodes * whole_number("count", settings.get("count") or 1, 1))
        return of_evaluation(play(levels=levels, progress=progress))
    _check_rows(rows := episodes * len(source))

    def piece(some: list[Level], before: int) -> dict[str, list[Any]]:
        played = play(
            levels=some, progress=lambda done, total: report(before + done * len(some) * episodes // total, rows)
        )
        return {name: column.tolist() for name, column in of_evaluation(played).items()}

    stamp = checkpoint and ("mario", fingerprint(agent), episodes, seed, sorted(settings.items()))
    parts, size = [], max(_PLAYTHROUGHS_A_PIECE // episodes, 1)
    with checkpoint_at(checkpoint) as kept, progress_bar("Playing", wanted=progress) as report:
        for first in range(0, len(source), size):
            some = source[first : first + size]
            part = kept.answer((stamp, _names(some).tolist()), piece, some, first * episodes)
            parts.append({name: np.array(column) for name, column in part.items()})
    return _joined(parts, agent if isinstance(agent, str) else agent.name)


def deck_table(
    decks: Deck | Sequence[Deck] | None = None,
    players: Sequence[Agent] = ("p4", "p4"),
    rules: Rules | None = None,
    *,
    episodes: int = 2000,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = False,
) -> Playthroughs:
    """Play so many games with each deck, as `playbench playthroughs toptrumps` does.

    The arguments are those of `play_deck`. Each seat has a row, and in a draw `won` is 0 for all.

    The columns are `deck` (if there are several), `game`, `seat`, `won`, `score`, `margin`, `tricks`,
    `chooser_changes` and `lead_changes`.
    """
    listed = [Deck.example()] if decks is None else [decks] if isinstance(decks, Deck) else list(decks)
    if not listed or not all(isinstance(deck, Deck) for deck in listed):
        raise InputError("decks is a Deck or a list of them; Deck.load reads one from a file")
    _check_rows(whole_number("episodes", episodes, 1) * len(listed) * len(players))
    parts = []
    with progress_bar("Playing", wanted=progress) as report:
        for deck in listed:
            match = play_deck(deck, players, rules, episodes=episodes, seed=seed, detailed=True, workers=workers)
            name = hashlib.sha256(deck.values.tobytes() + deck.lower_wins.tobytes()).hexdigest()[:16]
            parts.append(
                ({"deck": np.full(match.scores.size, f"D{name}")} if listed[1:] else {}) | _of_match(match, seed)
            )
            report(len(parts), len(listed))
    return _joined(parts, "-".join(player if isinstance(player, str) else "policy" for player in players))


def _of_match(match: Match, seed: int) -> dict[str, Any]:
    game, seat = np.indices(match.scores.shape).reshape(2, -1)
    return {
        "game": np.array([f"{seed}/{number}" for number in range(len(match.scores))])[game],  # one name for a deal
        "seat": seat,
        "won": match.winners[game] == seat,
        "score": match.scores.ravel(),
        "margin": match.margins[game],
        "tricks": match._games["tricks"][game],
        "chooser_changes": match._games["changes"][game],
        "lead_changes": match._games["lead_changes"][game],
    }


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise LimitError(f"the table would have {rows:,} rows, and the limit is {MAX_ROWS:,}; play fewer episodes")


def _joined(parts: Sequence[dict[str, Any]], name: str) -> Playthroughs:
    table = Playthroughs({column: np.concatenate([part[column] for part in parts]) for column in parts[0]})
    table.name = name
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
