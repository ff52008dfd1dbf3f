"""From what a policy returned to actions that a kernel can trust."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.chance import STRIDE, scramble
from playbench.errors import InputError
from playbench.kernels import kernel

Numbers = NDArray[np.int64]
Streams = NDArray[np.uint64]


def as_array(answer: Any) -> Any:
    """A tensor's values or a Distribution's logits. Anything else stays as it is."""
    torch = sys.modules.get("torch")
    if torch and isinstance(answer, torch.distributions.Distribution):
        answer = answer.logits if isinstance(answer, torch.distributions.Categorical) else answer
    if torch and isinstance(answer, torch.Tensor):
        return (answer.float() if answer.dtype == torch.bfloat16 else answer).numpy(force=True)
    return answer


def checked_answers(name: str, answers: Any, games: int, choices: int, batched: bool) -> NDArray[Any]:
    """(games,) actions in range, or (games, choices) logits."""
    if not batched and type(answers[0]) is not int:
        answers = [as_array(answer) for answer in answers]
    given = as_array(answers)
    try:
        array = np.asarray(None if isinstance(given, tuple) else given)
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind == "f" and array.shape == (games, choices):
        return np.require(array, np.float32 if array.itemsize <= 4 else np.float64, ["C", "W"])
    if array.dtype.kind in "iu" and array.shape in ((games,), (games, 1)):
        actions = array.astype(np.int64).reshape(games)
        if np.maximum.reduce(actions.view(np.uint64)) < choices:
            return actions
        given = array.flat[(actions.view(np.uint64) >= choices).argmax()].item()
    elif not batched:
        given = next((one for one in given if type(one) is bool or not isinstance(one, int | np.integer)), given[0])
    shown = f"{given.dtype} of shape {given.shape}" if isinstance(given, np.ndarray) else f"{given!r:.60}"
    if isinstance(given, tuple):
        shown = "a tuple (if its second part is a state, pass recurrent=True)"
    raise InputError(
        f"the policy {name} returned {' '.join(shown.split())}, but an action must be a whole number from 0 to "
        f"{choices - 1}, or {choices} logits{f', for each of {games} games' if batched else ''}"
    )


def chosen(name: str, logits: NDArray[Any], streams: Streams, slots: Numbers, sample: bool) -> Numbers:
    """The best action of each row, or one drawn from the stream of its slot."""
    actions, bests = np.empty(len(logits), np.int64), np.empty((len(logits), 1), logits.dtype)
    if not _find_best(logits, actions, bests):
        raise InputError(f"the policy {name} returned logits with NaN or infinity, or ruled out every action")
    if sample:
        # NumPy's exp is several times as fast as a kernel's.
        _draw(np.exp(logits - bests), streams, slots, actions)
    return actions


def check_logits(name: str, logits: NDArray[Any]) -> None:
    """Sampled as logits, probabilities would give nearly uniform play."""
    if logits.shape[1] > 1 and logits.min() >= 0 and np.allclose(logits.sum(axis=1), 1, atol=1e-5):
        raise InputError(f"the policy {name} returned probabilities; to be sampled, it must return their logarithms")


@kernel
def _find_best(logits: NDArray[Any], actions: Numbers, bests: NDArray[Any]) -> bool:
    """Each row's highest logit and its first place. Says whether all rows can be used."""
    sound = True
    for row in range(len(logits)):
        best, action = logits[row, 0], 0
        for other in range(logits.shape[1]):
            logit = logits[row, other]
            sound &= logit == logit
            action = other if logit > best else action
            best = logit if logit > best else best
        sound &= np.isfinite(best)
        actions[row], bests[row, 0] = action, best
    return sound


@kernel
def _draw(weights: NDArray[Any], streams: Streams, slots: Numbers, actions: Numbers) -> None:
    for row in range(len(weights)):
        for action in range(1, weights.shape[1]):
            weights[row, action] += weights[row, action - 1]
        streams[slots[row]] += STRIDE
        mark = weights[row, -1] * (np.float64(scramble(streams[slots[row]]) >> np.uint64(12)) / 2.0**52)
        passed = 0
        for action in range(weights.shape[1] - 1):
            passed += weights[row, action] <= mark
        actions[row] = passed
