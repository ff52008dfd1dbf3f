"""A policy at play in many games at once, with each game's chance, frames and recurrent state."""

from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from playbench.agents.policies.answers import Numbers, Streams, check_logits, checked_answers, chosen
from playbench.agents.policies.global_chance import Check
from playbench.agents.policies.nests import each, flattened, rows_of
from playbench.agents.policies.policy import Policy
from playbench.devices import CPU, Device
from playbench.errors import InputError, ObjectiveError, PlaybenchError, one_line

_CALLERS = ("playbench.", "torch.", "stable_baselines3.", "sb3_contrib.")


class Actor:
    """Each game has one of `count` slots.

    Args:
        seen, choices: The game's observations, and the number of its actions.
        check: From `play_reproducibly`.
        device: Where the observations lie.
    """

    def __init__(
        self, policy: Policy, count: int, seen: Space[Any], choices: int, check: Check, device: Device = CPU
    ) -> None:
        self._device = device
        self._policy, self._brain, self._choices, self._check = policy, policy.brain, choices, check
        self._brain.check_choices(choices)
        self._flatten, self._stack = bool(policy.flatten), policy.frame_stack or 1
        if policy.transform is None:
            self._flatten, self._stack = self._brain.layout(seen, policy.flatten, policy.frame_stack)
        self._streams, self._fresh = np.zeros(count, np.uint64), np.ones(count, bool)
        self._frames: Any = None
        self._states: Any = None if self._brain.batched else [None] * count
        self._calls = 0

    def begin(self, slots: Numbers, streams: Streams) -> None:
        """Start an episode in each of these slots."""
        self._streams[slots], self._fresh[slots] = streams, True

    def act(self, slots: Numbers, observations: Any) -> Numbers:
        """An action in range for each slot."""
        policy = self._policy
        try:
            allowed = policy.masks and self._allowed(policy.masks(observations), len(slots))
            answers = self._answers(slots, self._prepared(slots, observations))
        except PlaybenchError:
            raise
        except Exception as error:
            wants_game = isinstance(error, AttributeError) and error.obj is not None and type(error.obj) is dict
            hint = '; it gets an observation, and a Game only as Policy(function, observation="game")' * wants_game
            raise ObjectiveError(f"the policy {policy.name} failed with {_in_users_code(error)}{hint}") from error
        if self._brain.recurrent or self._stack > 1:
            self._fresh[slots] = False
        self._calls += 1
        if self._calls.bit_count() == 1:
            self._check()
        if answers.ndim == 1:
            if allowed is not None:
                raise InputError(f"masks need logits, but the policy {policy.name} returns actions")
            return answers
        if self._calls == 1 and not policy.deterministic:
            check_logits(policy.name, answers)
        logits = answers if allowed is None else np.where(allowed, answers, -np.inf)
        return chosen(policy.name, logits, self._streams, slots, not policy.deterministic)

    def _allowed(self, masks: Any, games: int) -> Any:
        masks = np.asarray(masks)
        if masks.dtype != bool or masks.shape != (games, self._choices):
            raise InputError(f"masks must be {games} x {self._choices} booleans, not {masks.dtype} {masks.shape}")
        return masks

    def _prepared(self, slots: Numbers, batch: Any) -> Any:
        normalizer, transform = self._policy.normalize, self._policy.transform
        if self._flatten:
            batch = flattened(batch, self._device.xp)
        if self._stack > 1:
            if normalizer and _takes(boxes := normalizer.observation_space, batch):
                # A VecFrameStack casts what it gets to the type of its space, even if that is an integer.
                batch = each(lambda part, box: part.astype(box.dtype), normalizer.normalize_obs(batch), boxes)
                normalizer = None
            batch = self._stacked(slots, batch)
        if normalizer:
            batch = normalizer.normalize_obs(batch)
        return transform(batch) if transform else batch

    def _stacked(self, slots: Numbers, batch: Any) -> Any:
        """As VecFrameStack does: along the last axis, the newest last, and zeros before an episode's start."""

        def blank(new: Any) -> Any:
            shape = (len(self._fresh), *new.shape[1:-1], new.shape[-1] * self._stack)
            return new.new_zeros(shape) if self._device.is_gpu else np.zeros(shape, new.dtype)

        def push(frames: Any, new: Any) -> Any:
            frames[slots[self._fresh[slots]]] = 0
            frames[slots] = stacked = self._device.xp.concatenate([frames[slots, ..., new.shape[-1] :], new], axis=-1)
            return stacked

        if self._frames is None:
            self._frames = each(blank, batch)
        return each(push, self._frames, batch)

    def _answers(self, slots: Numbers, batch: Any) -> NDArray[Any]:
        brain = self._brain
        if not brain.recurrent:
            if not brain.batched:
                return self._checked([brain.answer(observation, None) for observation in rows_of(batch)], len(slots))
            padded, batch = self._padded(slots, batch)
            return self._checked(brain.answer(batch, None), len(padded))[: len(slots)]
        fresh = self._fresh[slots]
        if not brain.batched:
            replies = []
            for slot, first, observation in zip(slots.tolist(), fresh.tolist(), rows_of(batch), strict=True):
                answer, self._states[slot] = self._pair(
                    brain.answer(observation, None if first else self._states[slot])
                )
                replies.append(answer)
            return self._checked(replies, len(slots))
        if fresh.all() or not fresh.any():
            return self._recur(slots, batch, fresh[0])
        # Games that begin are asked apart, since only the policy knows what state comes of None.
        begun = self._recur(slots[fresh], each(lambda part: part[fresh], batch), True)
        answers = np.empty((len(slots), *begun.shape[1:]), begun.dtype)
        answers[fresh] = begun
        answers[~fresh] = self._recur(slots[~fresh], each(lambda part: part[~fresh], batch), False)
        return answers

    def _recur(self, slots: Numbers, batch: Any, fresh: bool) -> NDArray[Any]:
        axis, (padded, batch) = self._brain.state_axis, self._padded(slots, batch)
        before = [slice(None)] * axis

        def check(part: Any) -> None:
            if tuple(getattr(part, "shape", ()))[axis : axis + 1] != (len(padded),):
                found = f"shape {tuple(part.shape)}" if hasattr(part, "shape") else f"type {type(part).__name__}"
                raise InputError(
                    f"the policy {self._policy.name} returned a state of {found} for {len(padded)} games; "
                    f"it must be arrays with a row for each along state_axis, which is {axis}"
                )

        def keep(kept: Any, part: Any) -> None:
            kept[*before, slots] = part[*before, : len(slots)]

        old = None if fresh else each(lambda kept: kept[*before, padded], self._states)
        answers, state = self._pair(self._brain.answer(batch, old))
        each(check, state)
        if self._states is None:
            # Indexing makes room in an array and in a tensor alike.
            self._states = each(lambda part: part[*before, np.zeros(len(self._fresh), int)], state)
        each(keep, self._states, state)
        return self._checked(answers, len(padded))[: len(slots)]

    def _pair(self, returned: Any) -> tuple[Any, Any]:
        if not isinstance(returned, tuple) or len(returned) != 2:
            raise InputError(f"the policy {self._policy.name} is recurrent, so it must return (action, state)")
        return returned

    def _padded(self, slots: Numbers, batch: Any) -> tuple[Numbers, Any]:
        """With games repeated, if the policy is to get more rows."""
        if len(slots) >= self._brain.least_rows:
            return slots, batch
        rows = np.arange(self._brain.least_rows) % len(slots)
        return slots[rows], each(lambda part: part[rows], batch)

    def _checked(self, answers: Any, games: int) -> NDArray[Any]:
        return checked_answers(self._policy.name, answers, games, self._choices, self._brain.batched)


def _in_users_code(error: Exception) -> str:
    """With the place in a module's `forward`, and not in the library that calls it."""
    whole = step = error.__traceback__
    while step and step.tb_frame.f_globals.get("__name__", "").startswith(_CALLERS):
        step = step.tb_next
    text = one_line(error.with_traceback(step))
    error.with_traceback(whole)
    return text


def _takes(space: Any, batch: Any) -> bool:
    if isinstance(batch, dict):
        return all(_takes(space[key], part) for key, part in batch.items())
    return bool(space.shape == batch.shape[1:])
