import json
import re
import sys

import numpy as np
import pytest

from playbench.agents import play_deck
from playbench.cli.main import main
from playbench.envs.pictures import pygame
from playbench.envs.toptrumps import Game, Rules
from playbench.envs.toptrumps.drawing import category_at, draw_table
from playbench.envs.window import Event, Window
from playbench.levels.deck import Deck
from playbench.workflows import play_toptrumps
from playbench.workflows.play_toptrumps import Sitting


@pytest.fixture
def run(monkeypatch, capfd):
    """Run the command, posting one event before each frame. It must end with the last of them."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(play_toptrumps, "PAUSE", 1000)
    show = Window.show

    def run(*arguments, events=()):
        waiting = list(events)

        def post_and_show(window, frame, fps):
            assert waiting, "the window stays open"
            if event := waiting.pop(0):
                pygame.event.post(event)
            show(window, frame, 0)

        monkeypatch.setattr(Window, "show", post_and_show)
        status = main(["play", *map(str, arguments)])
        assert not waiting
        return status, *capfd.readouterr()

    yield run
    pygame.display.quit()


def key(code):
    return pygame.Event(pygame.KEYDOWN, key=code)


def click(point):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=pygame.BUTTON_LEFT)


def point_of(game, category):
    return next((100, y) for y in range(1000) if category_at(game, (100, y - 8)) == category)


def sitting_of(categories=4, first=0):
    """A person's game against p4, in which this seat begins."""
    deck = Deck(np.random.default_rng(0).integers(0, 99, (40, categories)))
    game = next(game for seed in range(50) if (game := Game(deck, seed=seed)).chooser == first)
    return game, Sitting(game, [None, "p4"])


def press(sitting, keys):
    for name in keys.split():
        sitting.handle(Event("key", name))


@pytest.mark.parametrize("command", [[], ["toptrumps"]])
def test_help_has_an_example(run, command):
    status, out, _ = run(*command, "--help")
    assert status == 0 and "Example" in out


def test_an_agent_plays_a_file_unseen(run, tmp_path):
    file = tmp_path / "deck.csv"
    file.write_text("Name,Speed,Cost,Year\n" + "".join(f"Car {n},{n * 7 % 11},{n * 5 % 13},{n}\n" for n in range(12)))
    options = [file, "--lower-wins", "Cost", "--ignore", "Year", "--players", 3, "--pot", "--seed", 5]
    status, out, _ = run("toptrumps", "--agent", "p0", "--opponent", "random", "--episodes", 300, "--json", *options)
    deck = Deck([[n * 7 % 11, n * 5 % 13] for n in range(12)], lower_wins=[1])
    match, result = (
        play_deck(deck, ["p0", "random", "random"], Rules(3, pot=True), episodes=300, seed=5),
        json.loads(out),
    )
    assert status == 0 and (result["mean_score"], result["mean_score_se"]) == match.score(0)
    assert (result["win_rate"], result["draw_rate"]) == (match.win_rate(0).mean, match.draw_rate.mean)
    assert (result["episodes"], result["seed"], result["rules"]["players"]) == (300, 5, 3)


def test_one_game_has_no_standard_error(run):
    assert json.loads(run("toptrumps", "--agent", "p4", "--episodes", 1, "--json")[1])["mean_score_se"] is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--json", "add --agent"),
        ("--opponent p5", "unknown agent 'p5'"),
        ("--agent astar --json", "unknown agent 'astar'"),
        ("--episodes 0", "episodes must be"),
        ("--agent p0 --episodes 0 --json", "episodes must be"),
        ("--players 7", "players must be"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_mistakes_get_one_line(run, options, cause):
    status, out, errors = run("toptrumps", *options.split())
    assert (status, out) == (2, "") and cause in errors and errors.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")
def test_no_display_gets_one_line(run, monkeypatch):
    for name in ("SDL_VIDEODRIVER", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"):
        monkeypatch.delenv(name, raising=False)
    status, _, errors = run("toptrumps")
    assert status == 2 and "no display" in errors and errors.count("\n") == 1
    assert "--no-window" in errors and "--agent" not in errors  # which may have been given


@pytest.mark.parametrize("event", [key(pygame.K_ESCAPE), pygame.Event(pygame.QUIT)])
def test_quitting(run, event):
    assert run("toptrumps", events=[None, event])[:2] == (0, "")


def test_a_person_plays_a_game_by_keys_and_mouse(run):
    game, events = Game(Deck.example(), seed=3), []
    while not game.over:
        category = game.round % 3
        if game.chooser == 0:
            events.append([key(pygame.K_1), key(pygame.K_KP2), click(point_of(game, 2))][category])
        else:
            events += [key(pygame.K_1), key(pygame.K_SPACE) if category else click((5, 5))]
        game.step("p0" if game.chooser else category)
    events += [key(pygame.K_SPACE), click((5, 5)), key(pygame.K_KP_ENTER)]  # the result outlasts hasty skipping
    status, out, _ = run("toptrumps", "--opponent", "p0", "--seed", 3, "--episodes", 1, events=events)
    assert (status, out) == (0, "Game 1: you {}, p0 {}\n".format(*game.scores))


@pytest.mark.parametrize("agent", ["p0", "random", "lookahead"])
def test_watched_games_are_the_unseen_ones(monkeypatch, agent):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(play_toptrumps, "PAUSE", 0)
    deck = Deck.example()
    results = play_toptrumps.play_in_window(deck, agent=agent, episodes=3, seed=2)
    pygame.display.quit()
    assert results == play_deck(deck, [agent, "p4"], episodes=3, seed=2).scores.tolist()


def test_layered_plays_toptrumps_alike_in_a_window_and_unseen(run, monkeypatch):
    monkeypatch.setattr(play_toptrumps, "PAUSE", 0)
    monkeypatch.setattr("playbench.envs.toptrumps.general.TopTrumps.budget", 20)
    watched = play_toptrumps.play_in_window(Deck.example(), agent="layered", opponent="random", episodes=4, seed=0)
    out = run("toptrumps", "--agent", "layered", "--opponent", "random", "--episodes", 4, "--json")[1]
    assert json.loads(out)["mean_score"] == sum(scores[0] for scores in watched) / 4 > 8
    assert "first seat" in run("toptrumps", "--agent", "p4", "--opponent", "layered", "--json")[2]


@pytest.mark.parametrize(
    ("categories", "keys", "chosen"),
    [
        (4, "return space 0 5", None),
        (4, "down down return", 1),
        (4, "up return", 3),
        (4, "down up up return", 2),
        (4, "9 2", 1),
        (12, "1 2", None),
        (12, "1 2 return", 11),
        (12, "1 3 return", 2),
    ],
)
def test_choosing_by_keys(categories, keys, chosen):
    game, sitting = sitting_of(categories)
    press(sitting, keys)
    assert (game.trick.category if game.trick else None) == chosen


def test_the_pointer_marks_a_category_and_a_click_beside_them_chooses_none():
    game, sitting = sitting_of()
    before = sitting.frame()
    sitting.handle(Event("point", point=point_of(game, 2)))
    assert not np.array_equal(before, sitting.frame())
    sitting.handle(Event("click", point=(5, 5)))
    assert game.round == 0 and np.array_equal(before, sitting.frame())


def test_an_opponent_waits_until_skipped_and_never_plays_for_the_person():
    game, sitting = sitting_of(first=1)
    sitting.let_agents_play()
    assert game.round == 0
    press(sitting, "s")
    for _ in range(20):
        sitting.let_agents_play()
    assert game.chooser == 0 and game.trick.chooser == 1
    press(sitting, "n")
    assert game.round == 0 and not sitting.results


def test_a_frame_larger_than_the_desktop_shrinks_and_clicks_follow(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frame, window = draw_table(Game(Deck(np.ones((2, 50)))), 0), Window("Test")
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(frame.shape[1] / 2 / 0.9, 5000)])
    window.show(frame, 0)
    pygame.event.post(click((100, 200)))
    window.show(frame, 0)
    window.close()
    pygame.display.quit()
    assert [event.point for event in window.events()] == [pytest.approx((200, 400), abs=2)]


def test_a_second_opponent_is_refused(run):
    status, _, errors = run("toptrumps", "--players", 3, "--opponent", "p0", "--opponent", "p4")
    assert status == 2 and "give it once" in errors


def test_what_a_policy_prints_stays_out_of_the_json(run, tmp_path):
    (tmp_path / "mine.py").write_text("def chatty(observation):\n    print('thinking')\n    return 0\n")
    _, out, errors = run("toptrumps", "--agent", f"{tmp_path / 'mine.py'}:chatty", "--episodes", 2, "--json")
    assert json.loads(out)["episodes"] == 2 and "thinking" in errors


def test_with_no_window_the_result_is_a_sentence(run):
    status, out, _ = run("toptrumps", "--agent", "p4", "--opponent", "p0", "--episodes", 200, "--no-window")
    rate = play_deck(Deck.example(), episodes=200).win_rate().mean
    assert status == 0 and out.startswith(f"Against p0, p4 won {rate:.1%} of 200 games")
    low, high = map(float, re.search(r"interval: ([\d.]+)% to ([\d.]+)%", out).groups())
    assert (low, high) == pytest.approx((100 * rate - 6.7, 100 * rate + 6.7), abs=0.6)
