"""An agent's games without a window, on as many cores as pay, and their figures."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from playbench.agents.estimates import Interval
from playbench.agents.general.playing import Playthrough
from playbench.crew import Crew
from playbench.envs.general import Status
from playbench.parallel import worker_count
from playbench.progress import Progress, progress_bar
from playbench.workflows.playing import PATIENCE
from playbench.workflows.playing.programme import Player, Programme

_ENDINGS = {Status.WON: ", and won", Status.DEAD: ", and died", Status.OVER: ""}


class Outcome(NamedTuple):
    """A game's totals."""

    score: float
    status: Status
    moves: int
    emergencies: int  # moves
    simulated: int
    seconds: float
    whole: Playthrough | None


def play_unseen(
    player: Player, episodes: int, *, whole: bool = False, workers: int | None = None, progress: Progress = False
) -> list[Outcome]:
    """Agents hold the GIL, so other processes help. The outcomes are the same however many do."""
    outcomes: dict[int, Outcome] = {}
    workers = min(worker_count(workers), episodes)
    with (
        progress_bar("Playing", wanted=progress) as report,
        Crew(_Playing(player, whole), range(episodes), workers, patience=PATIENCE) as crew,
    ):
        for episode, outcome in crew:
            outcomes[episode] = outcome
            report(len(outcomes), episodes)
    return [outcomes[episode] for episode in range(episodes)]


def in_words(player: str, status: Status, score: float, moves: int) -> str:
    return f"{player} scored {score:g} in {moves:,} moves{_ENDINGS[status]}"


def mean_score(outcomes: Sequence[Outcome]) -> Interval:
    return Interval.of(np.array([[outcome.score] for outcome in outcomes]))


def figures_of(player: Player, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """For JSON. One game gives no interval."""
    programme, score, ends = player.programme, mean_score(outcomes), Counter(outcome.status for outcome in outcomes)
    moves, several = sum(outcome.moves for outcome in outcomes), math.isfinite(score.se)
    return {
        "mean_score": score.mean,
        "mean_score_interval": [score.low, score.high] if several else None,
        "mean_score_se": score.se if several else None,
        "win_rate": ends[Status.WON] / len(outcomes),
        "death_rate": ends[Status.DEAD] / len(outcomes),
        "mean_moves": moves / len(outcomes),
        "mean_emergency_moves": sum(outcome.emergencies for outcome in outcomes) / len(outcomes),
        "simulated_steps_per_move": sum(outcome.simulated for outcome in outcomes) / max(moves, 1),
        "ms_per_move": 1000 * sum(outcome.seconds for outcome in outcomes) / max(moves, 1),
        "game": player.game.name,
        "content": programme.content,
        "agent": programme.agent,
        "learnt": programme.learnt and str(programme.learnt),
        "budget": player.budget,
        "episodes": len(outcomes),
        "seed": programme.seed,
    }


class _Playing:
    def __init__(self, player: Player, whole: bool) -> None:
        self._player, self._whole = player, whole

    def __call__(self, episode: int) -> Outcome:
        played = self._player.play(episode)
        totals = sum(move.emergency for move in played.moves), sum(played.simulated), sum(played.seconds)
        return Outcome(played.score, played.status, len(played.moves), *totals, played if self._whole else None)

    def __getstate__(self) -> tuple[Programme, bool]:
        return self._player.programme, self._whole

    def __setstate__(self, state: tuple[Programme, bool]) -> None:
        """A user's game or agent may not pickle, so a process makes its own, before it takes a game."""
        self._player, self._whole = Player(state[0]), state[1]
