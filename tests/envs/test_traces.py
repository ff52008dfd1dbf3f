"""The engine against games recorded from the Mario AI Framework, with no tolerance."""

import numpy as np

from playbench.envs.mario import Game
from playbench.levels import Level
from support import SHARED, episodes, needs_shared


def exact(number):
    return float(np.float32(number))


def check_state(game, expected, where):
    *motion, mode, coins, status, events, sprites = expected
    assert [game.x, game.y, game.xa, game.ya] == [exact(number) for number in motion], where
    assert (game.mode, game.coins, game.status) == (mode, coins, status), where
    assert [[event.kind, event.parameter] for event in game.events()] == events, where
    if sprites is not None:
        assert game.sprites() == [(kind, exact(x), exact(y)) for kind, x, y in sprites], where


def check_observations(game, expected, where):
    for view in ("player", "screen"):
        for grid, by_detail in expected[view].items():
            for detail, cells in enumerate(by_detail):
                assert game.observe(grid, detail, view).tolist() == cells, (*where, view, grid, detail)


def check_episode(episode):
    level = Level.parse(episode["level"], unknown_as_empty=episode["name"] == "crlf-and-unknown-symbols")
    game = Game(level, mode=episode["mode"], timer=episode["timer"])
    observations = {seen["index"]: seen for seen in episode.get("observations", [])}
    for index, expected in enumerate(episode["ticks"]):
        where = (episode["name"], index)
        if index:
            game = game.copy()
            game.step(episode["actions"][index - 1])
        check_state(game, expected, where)
        if index in observations:
            check_observations(game, observations[index], where)

    expected = dict(episode["result"])
    expected["completion"], expected["max_jump_x"] = exact(expected["completion"]), exact(expected["max_jump_x"])
    expected["kills_by_type"] = {int(kind): count for kind, count in expected["kills_by_type"].items()}
    assert {name: game.result()[name] for name in expected} == expected, episode["name"]


def test_every_synthetic_episode():
    assert len(episodes()) == 279
    for episode in episodes():
        check_episode(episode)


@needs_shared
def test_every_episode_on_the_frameworks_levels():
    recorded = episodes(SHARED / "mario/traces/corpus.jsonl.gz")
    assert len(recorded) == 144
    for episode in recorded:
        check_episode(episode)
