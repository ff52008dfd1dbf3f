"""The emergency layer's search: a way to stay alive for a while (Vallade, section 2.3.3)."""

import numpy as np

from playbench.agents.general.mind import Imagination, any_legal
from playbench.agents.general.search import Line
from playbench.envs.general.simulator import States, Status

_PERSISTENCE = 0.7  # the chance that a copy keeps to its action


def find_escape(imagination: Imagination, state: States, hold: int, depth: int) -> tuple[Line, bool]:
    """A line of `depth` pushes that does not die, and True; or else the longest that was found, and False.

    A few copies try first, as most states are safe. Then as many try as half of the move's remaining budget allows.
    """
    few, line = 2 * len(imagination.simulator.actions), Line.at(state)
    for most in (few, 64 * few):
        copies = min(most, imagination.left // (2 * hold * depth))
        if copies:
            line, survives = _swarm(imagination, state, hold, depth, copies)
            if survives:
                return line, True
    return line, False


def _swarm(imagination: Imagination, state: States, hold: int, depth: int, copies: int) -> tuple[Line, bool]:
    """Copies play at random, and at each push those that have died are replaced by copies of the living."""
    rng, view, states = imagination.rng, imagination.view(state), state
    living, actions = np.zeros(1, np.int64), np.zeros(1, np.int64)
    history: list[tuple[States, ...]] = []
    for push in range(depth):
        rows = np.resize(living, copies)
        legal = view.legal[rows]
        if push:
            kept = legal[np.arange(copies), actions[rows]] & (rng.random(copies) < _PERSISTENCE)
            actions = np.where(kept, actions[rows], any_legal(legal, rng))
        else:
            actions = np.resize(rng.permutation(np.flatnonzero(legal[0])), copies)
        states = imagination.copy(states, rows)
        played = imagination.step(states, actions, hold)
        view = imagination.view(states)
        spared = np.flatnonzero(view.status != Status.DEAD)
        if not len(spared):
            return _line(state, history, int(living[0])), False
        history.append((rows, states, actions, played))
        living = spared
        if len(ended := spared[view.status[spared] != Status.RUNNING]):
            living = ended
            break
    return _line(state, history, int(living[view.scores[living].argmax()])), True


def _line(state: States, history: list[tuple[States, ...]], row: int) -> Line:
    lines = []
    for parents, *parts in reversed(history):
        lines.append(Line(*parts).part(row, row + 1))
        row = parents[row]
    return Line(*map(np.concatenate, zip(Line.at(state), *reversed(lines), strict=True)))
