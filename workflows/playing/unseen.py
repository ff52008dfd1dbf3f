"""An agent's games without a window, on as many cores as pay, and their figures."""

import functools
import itertools
import math
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from playbench.agents.estimates import Interval
from playbench.agents.general.playing import Playthrough
from playbench.envs.general import Status
from playbench.errors import PlaybenchError, whole_number
from playbench.parallel import MAX_WORKERS, cores
from playbench.processes import Died, Worker
from playbench.progress import progress_bar
from playbench.workflows.playing.programme import Player, Programme

_PATIENCE = 1.0  # seconds of play, after which other processes are worth their start
_ROUND = 0.1  # seconds of play for which a process is asked at once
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
    player: Player, episodes: int, *, whole: bool = False, workers: int | None = None, progress: bool = False
) -> list[Outcome]:
    """Agents hold the GIL, so other processes help. The outcomes are the same however many do."""
    workers = min(cores() if workers is None else whole_number("workers", workers, 1, MAX_WORKERS), episodes)
    outcomes: dict[int, Outcome] = {}
    pending, lock, stopped = iter(range(episodes)), threading.Lock(), threading.Event()
    processes: list[Worker] = []

    def take(count: int) -> list[int]:
        with lock:
            return [] if stopped.is_set() else list(itertools.islice(pending, count))

    def help_out() -> None:
        stopped.wait(_PATIENCE)
        with lock:
            if stopped.is_set():
                return
            processes.append(process := Worker("playbench.workflows.playing.worker"))
        with closing(process):
            process.receive()
            _ask(process, player.programme, [], whole)  # it takes no game until it is ready to play
            count = 1
            while numbers := take(count):
                start = time.perf_counter()
                outcomes.update(zip(numbers, _ask(process, player.programme, numbers, whole), strict=True))
                count *= 2 if time.perf_counter() - start < _ROUND else 1

    with ThreadPoolExecutor(workers) as pool, progress_bar("Playing", wanted=progress) as report:
        helpers = [pool.submit(help_out) for _ in range(workers - 1)]
        try:
            while len(outcomes) < episodes:
                if numbers := take(1):
                    outcomes[numbers[0]] = _outcome(player.play(numbers[0]), whole)
                else:
                    wait([helper for helper in helpers if not helper.done()], _ROUND / 10)
                for helper in helpers:
                    if helper.done():
                        helper.result()
                report(len(outcomes), episodes)
        except Died as death:
            raise PlaybenchError(f"a process that played {death}; try --workers 1") from None
        finally:
            with lock:
                stopped.set()
            for process in processes:
                process.kill()
    return [outcomes[episode] for episode in range(episodes)]


def answer(question: tuple[Programme, list[int], bool]) -> list[Outcome] | PlaybenchError:
    """A helping process's part."""
    programme, numbers, whole = question
    try:
        player = _player(programme)
        return [_outcome(player.play(episode), whole) for episode in numbers]
    except PlaybenchError as error:
        return error


def in_words(player: str, status: Status, score: float, moves: int) -> str:
    return f"{player} scored {score:g} in {moves:,} moves{_ENDINGS[status]}"


def figures_of(player: Player, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """For JSON. One game gives no interval."""
    programme, scores = player.programme, np.array([[outcome.score] for outcome in outcomes])
    score, ends = Interval.of(scores), Counter(outcome.status for outcome in outcomes)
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


_player = functools.cache(Player)


def _ask(process: Worker, programme: Programme, numbers: list[int], whole: bool) -> list[Outcome]:
    process.send((programme, numbers, whole))
    if isinstance(reply := process.receive(), PlaybenchError):
        raise reply
    return reply  # type: ignore[no-any-return]


def _outcome(played: Playthrough, whole: bool) -> Outcome:
    totals = sum(move.emergency for move in played.moves), sum(played.simulated), sum(played.seconds)
    return Outcome(played.score, played.status, len(played.moves), *totals, played if whole else None)
