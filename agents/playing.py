"""Playing levels of one size with a built-in agent, compiled from start to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.astar import play_astar
from playbench.agents.mario.human.player import play_human
from playbench.agents.mario.human.skills import SKILLS
from playbench.agents.mario.learned import play_learned
from playbench.agents.mario.reflex import play_reflex
from playbench.agents.streams import episode_streams
from playbench.devices import CPU, Array, Device
from playbench.envs.mario.batch import Batch, default_timer, start_games, too_many_sprites
from playbench.envs.mario.codes import SCREEN, TICK_MS
from playbench.envs.mario.player import MODE_PAUSE
from playbench.envs.mario.state import Records
from playbench.errors import checked_seed, unknown_name, whole_number

Rules = tuple[int, float | None, int]  # the mode, the timer and the camera's width

AGENTS = ("astar", "scared", "random", "ppo", "layered", *SKILLS)
CHANCY = ("random", "layered", *SKILLS)  # whose episodes differ
ON_ANY_DEVICE = ("scared", "random", *SKILLS)
MAX_BUDGET = 10**12
_UNTIMED_ALLOWANCE = 10  # default timers, after which an agent gives up a game with no time limit


class Played(NamedTuple):
    """The games at their end, and how they got there."""

    headers: Records
    actions: NDArray[np.uint8]  # (games, room); the first `steps` of each row count
    steps: NDArray[np.int64]
    nodes: NDArray[np.int64]
    aims: list[list[str]] | None = None  # of the agent "layered"


def default_budget(width: int) -> int:
    """The nodes that the agent "astar" may try on a level of so many columns."""
    return 10_000 + 200 * width


def step_limit(width: int, time_left_ms: int) -> int:
    """More steps than a timed game can take, pauses included, or those after which an untimed one is given up."""
    if time_left_ms > 0:
        return (time_left_ms // TICK_MS + 2) * (1 + MODE_PAUSE)
    return _UNTIMED_ALLOWANCE * default_timer(width) * 1000 // TICK_MS


def room_for_actions(batch: Batch) -> NDArray[np.uint8]:
    """A row for each game, with room for `step_limit` actions from where it stands."""
    headers = batch.headers
    limit = step_limit(int(headers["width"].max(initial=0)), int(headers["time_left_ms"].max(initial=0)))
    return np.empty((len(headers), limit), np.uint8)


def play(
    levels: NDArray[np.uint8],
    agent: str,
    *,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    seed: int = 0,
    episode: int = 0,
    budget: int | None = None,
) -> Played:
    """Play each of (n, height, width) levels. No game depends on the others. See `rollout` for the arguments."""
    if agent not in AGENTS:
        raise unknown_name("agent", agent, AGENTS)
    count, _, width = levels.shape
    seed = checked_seed(seed)
    budget = None if budget is None else whole_number("budget", budget, 1, MAX_BUDGET)
    batch = start_games(levels, mode, timer, camera_width)
    headers, actions = batch.headers, room_for_actions(batch)
    limit, aims = actions.shape[1], None
    if agent == "astar":
        plans = play_astar(batch, actions, budget or default_budget(width))
        steps, nodes = plans["steps"], plans["nodes"]
    elif agent in SKILLS:
        ends, taken = play_human(batch, SKILLS[agent], episode_streams(levels, seed, [episode]), actions, limit)
        headers, steps, nodes = ends[:, 0], taken[:, 0], np.zeros(count, np.int64)
    elif agent == "layered":
        from playbench.agents.mario.layered import play_layered  # the others need not wait for its modules

        aims = play_layered(batch, episode_streams(levels, seed, [episode])[:, 0], actions, budget)
        steps, nodes = np.array(list(map(len, aims)), np.int64), np.zeros(count, np.int64)
    elif agent == "ppo":
        steps = play_learned(batch, actions, limit)["steps"]
        nodes = np.zeros_like(steps)
    else:
        streams = episode_streams(levels, seed, [episode])[:, 0] if agent == "random" else None
        steps = play_reflex(batch, actions, limit, streams)["steps"]
        nodes = np.zeros_like(steps)
    if headers["overflowed"].any():
        raise too_many_sprites()
    return Played(headers, actions, steps, nodes, aims)


def play_often(
    levels: Array, agent: str, episodes: Sequence[int], seed: int, rules: Rules, device: Device = CPU
) -> Records:
    """The (n, episodes) headers of one of ON_ANY_DEVICE, as `play` gives them. No actions are kept."""
    chancy = agent == "random" or (agent in SKILLS and SKILLS[agent].jitter > 0)
    streams = episode_streams(device.get(levels), seed, episodes) if chancy else np.zeros((len(levels), 1), np.uint64)
    unkept, batch = device.empty((len(levels), 0), np.uint8), start_games(levels, *rules, device=device)
    limit = step_limit(levels.shape[2], int(device.get(batch.headers["time_left_ms"][:1]).sum()))
    if agent in SKILLS:
        ends, _ = play_human(batch, SKILLS[agent], streams, unkept, limit, device)
    else:
        games = np.arange(len(levels)).repeat(streams.shape[1])
        batch = Batch(*(device.take(part, games) for part in batch)) if streams.shape[1] > 1 else batch
        play_reflex(batch, device.take(unkept, games), limit, streams.ravel() if chancy else None, device)
        ends = np.array(device.get(batch.headers)).reshape(streams.shape)
    if ends["overflowed"].any():
        raise too_many_sprites()
    return np.broadcast_to(ends, (len(levels), len(episodes)))
