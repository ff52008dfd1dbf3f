"""Policies that draw from the global generators of Python, NumPy or torch, made reproducible episode by episode."""

import os
import random
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

import numpy as np

from playbench.agents.policies.answers import Streams
from playbench.agents.policies.policy import Policy

Check = Callable[[], None]

# Users' code need not be safe for threads, and the generators are shared. By process, as a fork may copy a held lock.
_TURNS: dict[int, threading.RLock] = {}


class _Drawn(Exception):
    """A global generator has been used."""


def play_reproducibly(policies: Iterable[Policy], streams: Streams, play: Callable[[range, Check], None]) -> None:
    """Call `play(episodes, check)` for all episodes at once. It should call `check` now and then.

    A batch cannot share a generator without its episodes depending on one another. So if one is drawn from, all
    episodes are played anew, one at a time, each with the generators seeded by its stream. They are then put back.
    """
    with _TURNS.setdefault(os.getpid(), threading.RLock()), ExitStack() as contexts:
        for policy in policies:
            contexts.enter_context(policy.brain.playing())
        torch = sys.modules.get("torch")
        before = _states(torch)

        def check() -> None:
            if _marks(_states(torch)) != _marks(before):
                raise _Drawn

        contexts.callback(_restore, before)
        try:
            play(range(len(streams)), check)
            check()
            return
        except _Drawn:
            pass
        for episode, stream in enumerate(streams.tolist()):
            # Python's and NumPy's generators are of one kind, so equal seeds would give equal numbers.
            random.seed(stream)
            np.random.seed([stream >> 32, stream % 2**32, 1])  # noqa: NPY002
            for generator in _of_torch(torch):
                generator.manual_seed(stream)
            play(range(episode, episode + 1), lambda: None)


def _of_torch(torch: Any) -> list[Any]:
    """Its generators: the CPU's, and those of the cards once one is in use."""
    return [torch.default_generator, *torch.cuda.default_generators] if torch else []


def _states(torch: Any) -> tuple[Any, ...]:
    of_torch = {generator: generator.get_state() for generator in _of_torch(torch)}
    return random.getstate(), np.random.get_state(), of_torch  # noqa: NPY002


def _marks(states: tuple[Any, ...]) -> tuple[Any, ...]:
    of_python, (_, words, *place), of_torch = states
    return of_python, words.tobytes(), place, [state.numpy().tobytes() for state in of_torch.values()]


def _restore(states: tuple[Any, ...]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    for generator, state in states[2].items():
        generator.set_state(state)
