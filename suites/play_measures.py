"""Measures of an agent's playthrough. Each gives one number for each game of a sample."""

from collections.abc import Callable
from functools import partial

import numpy as np

from playbench.agents.evaluation import ENDINGS, NUMBERS
from playbench.envs.mario.codes import CELL, Status
from playbench.envs.mario.result import figure
from playbench.envs.mario.state import Records
from playbench.optim.arrays import Floats
from playbench.suites.sample import SUITE_TICKS_A_SEGMENT, Player, Sample

_SUITE_TICKS_A_SECOND = 15
_WIN_BONUS = 5000
_F2_PENALTY = 60


def _figure(sample: Sample, agent: Player, name: str) -> Floats:
    return figure(sample.games(agent), name).astype(float)


def _ended(sample: Sample, agent: Player, status: Status) -> Floats:
    return np.asarray(sample.games(agent)["status"] == status, float)


def _air_share(sample: Sample, agent: Player) -> Floats:
    games = sample.games(agent)
    return np.asarray(1 - games["ground_ticks"] / np.maximum(games["tick"], 1))


def _most_jumps(sample: Sample, agent: Player) -> Floats:
    """F1 of Volz, section 2.4.2.6."""
    return -_figure(sample, agent, "completion") - _ended(sample, agent, Status.WIN) * _figure(sample, agent, "jumps")


def _fewest_jumps(sample: Sample, agent: Player) -> Floats:
    """F2 of Volz, section 2.4.2.6."""
    jumps = np.where(_ended(sample, agent, Status.WIN), _figure(sample, agent, "jumps"), _F2_PENALTY)
    return jumps - _figure(sample, agent, "completion")


def _seconds(games: Records) -> Floats:
    return np.asarray((games["tick"] + 1) // _SUITE_TICKS_A_SECOND, float)


def _progress(sample: Sample, agent: Player) -> Floats:
    games = sample.games(agent, suite_rules=True)
    reached = games["player"]["x"].astype(float) // CELL / np.maximum(games["exit_column"], 1)
    return np.where(games["status"] == Status.WIN, 0, 1 - reached)


def _basic_fitness(sample: Sample, agent: Player) -> Floats:
    games = sample.games(agent, suite_rules=True)
    bonus = _WIN_BONUS * (games["status"] == Status.WIN)
    score = (games["player"]["x"].astype(float) - _seconds(games) + games["coins"] + bonus) / _WIN_BONUS
    # The release scales by 1.26 at any length, which longer levels exceed.
    return np.asarray((score + 0.04) / (1.26 + 0.168 * (sample.segments - 1)))


def _air_time(sample: Sample, agent: Player) -> Floats:
    games = sample.games(agent, suite_rules=True)
    return np.where(games["status"] == Status.WIN, games["ground_ticks"] / games["tick"], 1)


def _time_taken(sample: Sample, agent: Player) -> Floats:
    games = sample.games(agent, suite_rules=True)
    allowed = SUITE_TICKS_A_SEGMENT * sample.segments / _SUITE_TICKS_A_SECOND
    return np.where(games["status"] == Status.WIN, 1 - _seconds(games) / allowed, 1)


# G to J of the GBEA with A*, and K to N with Scared, in its order.
SUITE_PLAY_MEASURES: dict[str, Callable[[Sample, Player], Floats]] = {
    "progress": _progress,
    "basicFitness": _basic_fitness,
    "airTime": _air_time,
    "timeTaken": _time_taken,
}
PLAY_MEASURES: dict[str, Callable[[Sample, Player], Floats]] = {
    **{name: partial(_ended, status=status) for name, status in ENDINGS.items()},
    **{name: partial(_figure, name=name) for name in NUMBERS},
    "air_share": _air_share,
    "F1": _most_jumps,
    "F2": _fewest_jumps,
    **SUITE_PLAY_MEASURES,
}
