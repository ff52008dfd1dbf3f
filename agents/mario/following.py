"""Episodes of Mario in which a user's policy chooses."""

from collections.abc import Sequence

import numpy as np

from playbench.agents.playing import Rules, step_limit
from playbench.agents.policies.actor import Actor
from playbench.agents.policies.global_chance import Check, play_reproducibly
from playbench.agents.policies.nests import each
from playbench.agents.policies.policy import Policy
from playbench.agents.streams import episode_streams
from playbench.devices import CPU, Device
from playbench.envs.mario.arena import Arena
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import Status
from playbench.envs.mario.episodes import EPISODE_WORDS, RESTART, Numbers
from playbench.envs.mario.game import Game
from playbench.envs.mario.result import Result
from playbench.envs.mario.state import HEADER, HEADER_WORDS, Records
from playbench.levels.level import Level
from playbench.progress import Report

BATCH_SIZE, _GPU_BATCH_SIZE = 1024, 65_536


def follow(
    levels: Sequence[Level],
    policy: Policy,
    rules: Rules,
    seed: int,
    episodes: int,
    batch_size: int | None,
    device: Device,
    report: Report,
) -> Records:
    """The (levels, episodes) headers of the games at their end."""
    batch_size = batch_size or (_GPU_BATCH_SIZE if device.is_gpu else BATCH_SIZE)
    run = _Run(levels, policy, rules, seed, range(episodes), batch_size, device, report)
    return run.ends.reshape(len(levels), episodes)


def follow_once(level: Level, policy: Policy, rules: Rules, seed: int, episode: int) -> tuple[Result, list[int]]:
    """One episode, and the buttons of each of its game's steps."""
    interface, game = policy.interface, Game(level, *rules)
    steps: list[int] = []
    route = _Run([level], policy, rules, seed, [episode], 1, CPU, lambda done, total: None).route
    for held in np.take(interface.buttons, route).tolist():
        for _ in range(interface.frame_skip):
            if game.status == Status.RUNNING:
                game.step(held)
                steps.append(held)
    return game.result(), steps


class _Run:
    """All episodes, played on construction. They are numbered level by level."""

    def __init__(
        self,
        levels: Sequence[Level],
        policy: Policy,
        rules: Rules,
        seed: int,
        episodes: Sequence[int],
        batch_size: int,
        device: Device,
        report: Report,
    ) -> None:
        self._levels, self._policy, self._rules, self._episodes = levels, policy, rules, len(episodes)
        self._interface, self._batch_size, self._device = policy.interface, batch_size, device
        self._seen = self._interface.observation_space()
        self._streams = episode_streams((level.symbols for level in levels), seed, episodes).ravel()
        self.ends = np.zeros(len(self._streams), HEADER)
        self._report = report
        self.route: list[int] = []  # the actions, if there is only one episode
        with policy.brain.moved_to(device):
            play_reproducibly([policy], self._streams, self._play_games if policy.sees_game else self._play_batch)

    def _play_batch(self, episodes: range, check: Check) -> None:
        size, waiting = min(len(episodes), self._batch_size), np.arange(episodes.start, episodes.stop)
        device = self._device
        arena, actor = Arena(size, self._interface, *self._rules, device=device), self._actor(size, check)
        end_words = self.ends.view(np.uint64).reshape(-1, HEADER_WORDS)  # far quicker to copy than records
        holds = np.zeros(size, np.int64)  # by slot: its episode
        slots, actions, self.route = np.empty(0, np.int64), np.empty(0, np.int64), []
        while True:
            # Levels are made ready many at a time, which is far quicker than one by one.
            if len(waiting) and len(slots) <= size * 3 // 4:
                free = np.setdiff1d(arena.everyone, slots, assume_unique=True)[: len(waiting)]
                holds[free], waiting = waiting[: len(free)], waiting[len(free) :]
                self._seat(arena, free, holds[free])
                actor.begin(free, self._streams[holds[free]])
                slots, actions = np.concatenate([slots, free]), np.concatenate([actions, np.full(len(free), RESTART)])
            if not len(slots):
                return
            observations, _, terminated, truncated, _, over = arena.play(slots, actions)
            if over:
                ended = device.get(terminated | truncated)
                done, going = slots[ended], np.flatnonzero(~ended)
                end_words[holds[done]] = device.get(arena.rows[done, EPISODE_WORDS : EPISODE_WORDS + HEADER_WORDS])
                self._report(episodes.stop - len(waiting) - len(going), len(self.ends))
                slots, observations = slots[going], each(lambda part, rows=going: device.take(part, rows), observations)
            actions = actor.act(slots, observations) if len(slots) else slots
            if len(self.ends) == 1:
                self.route += actions.tolist()

    def _seat(self, arena: Arena, slots: Numbers, episodes: Numbers) -> None:
        numbers, choices = np.unique(episodes // self._episodes, return_inverse=True)
        levels = [self._levels[number] for number in numbers.tolist()]
        arena.assign(slots, levels, choices)
        if self._untimed:
            arena.set("step_limit", slots, np.take([self._untimed_limit(level) for level in levels], choices))

    def _play_games(self, episodes: range, check: Check) -> None:
        actor, slot, buttons = self._actor(1, check), np.zeros(1, np.int64), self._interface.buttons
        for episode in episodes:
            game, self.route = Game(self._levels[episode // self._episodes], *self._rules), []
            limit = self._untimed_limit(game.level) if self._untimed else None
            actor.begin(slot, self._streams[episode : episode + 1])
            while game.status == Status.RUNNING and len(self.route) != limit:
                self.route += actor.act(slot, [game.copy()]).tolist()
                for _ in range(self._interface.frame_skip):
                    game.step(buttons[self.route[-1]])
            self.ends[episode] = Batch(game._states, game._cells).headers[0]
            self._report(episode + 1, len(self.ends))

    def _actor(self, size: int, check: Check) -> Actor:
        return Actor(self._policy, size, self._seen, len(self._interface.buttons), check, self._device)

    @property
    def _untimed(self) -> bool:
        return self._rules[1] is not None and self._rules[1] <= 0

    def _untimed_limit(self, level: Level) -> int:
        return -(-step_limit(level.width, 0) // self._interface.frame_skip)
