"""A batch environment on a GPU against the same on the CPU, with no tolerance."""

import gymnasium as gym
import numpy as np
import torch

MODES = ["NextStep", "SameStep", "Disabled"]


def assert_same(theirs, ours):
    if isinstance(ours, dict):
        assert theirs.keys() == ours.keys()
        theirs, ours = [theirs[key] for key in ours], list(ours.values())
    if isinstance(ours, tuple | list):
        for pair in zip(theirs, ours, strict=True):
            assert_same(*pair)
    else:
        assert theirs.is_cuda
        theirs = theirs.numpy(force=True)
        assert (theirs.dtype, theirs.shape, theirs.tobytes()) == (ours.dtype, ours.shape, ours.tobytes())


def check_finals(theirs, ours):
    """Takes them out of both infos."""
    last, ended, info, _ = (theirs.pop(key) for key in ("final_obs", "_final_obs", "final_info", "_final_info"))
    if "final_obs" not in ours:
        assert not ended.any()
        return
    assert_same([ended, info, ended], [ours.pop(key) for key in ("_final_obs", "final_info", "_final_info")])
    for game, seen in enumerate(ours.pop("final_obs")):
        if seen is not None:
            assert_same({key: last[key][game] for key in last} if isinstance(last, dict) else last[game], seen)


def play_both(name, device, games, steps, choose=None, **options):
    """Returns how many episodes ended."""
    ours, theirs = (gym.make_vec(f"playbench/{name}-v0", games, device=it, **options) for it in ("cpu", device))
    assert_same(theirs.reset(seed=1), ours.reset(seed=1))
    rng, ended = np.random.default_rng(0), 0
    actions = np.zeros(games, np.int64)
    for step in range(steps):
        fresh = rng.choice(choose or ours.single_action_space.n, games)
        actions = np.where(rng.random(games) < 0.3, fresh, actions)
        expected = ours.step(actions)
        found = theirs.step(torch.as_tensor(actions, device=device) if step % 2 else actions)
        if options.get("autoreset_mode") == "SameStep":
            check_finals(found[4], expected[4])
        assert_same(found, expected)
        over = expected[2] | expected[3]
        ended += over.sum()
        if options.get("autoreset_mode") == "Disabled" and over.any():
            found = theirs.reset(options={"reset_mask": found[2] | found[3]})
            assert_same(found, ours.reset(options={"reset_mask": over}))
    if options.get("render_mode"):
        assert theirs.render() == ours.render()
    return ended
