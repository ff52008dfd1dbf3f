"""Policies that draw from the global generators of Python, NumPy or torch, made reproducible episode by episode."""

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

_TURN = threading.RLock()  # users' code need not be safe for threads, and the generators are shared


class _Drawn(Exception):
    """A global generator has been used."""


def play_reproducibly(policies: Iterable[Policy], streams: Streams, play: Callable[[range, Check], None]) -> None:
    """Call `play(episodes, check)` for all episodes at once. It should call `check` now and then.

    A batch cannot share a generator without its episodes depending on one another. So if one is drawn from, all
    episodes are played anew, one at a time, each with the generators seeded by its stream. They are then put back.
    """
    with _TURN, ExitStack() as contexts:
        for policy in policies:
            contexts.enter_context(policy.brain.playing())
        torch = sys.modules.get("torch")
        before = _states(torch)

        def check() -> None:
            if _marks(_states(torch)) != _marks(before):
                raise _Drawn

        contexts.callback(_restore, torch, before)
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
            if torch:
                torch.default_generator.manual_seed(stream)
            play(range(episode, episode + 1), lambda: None)


def _states(torch: Any) -> tuple[Any, ...]:
    return random.getstate(), np.random.get_state(), torch and torch.get_rng_state()  # noqa: NPY002


def _marks(states: tuple[Any, ...]) -> tuple[Any, ...]:
    of_python, (_, words, *place), of_torch = states
    return of_python, words.tobytes(), place, of_torch is not None and of_torch.numpy().tobytes()


def _restore(torch: Any, states: tuple[Any, ...]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    if torch:
        torch.set_rng_state(states[2])
