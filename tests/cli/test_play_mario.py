import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

from playbench.agents import evaluate, rollout
from playbench.agents.mario.advice import advise
from playbench.cli.main import main
from playbench.envs.mario import Game
from playbench.envs.mario.drawing import draw_game, draw_level
from playbench.envs.mario.recording import Recording
from playbench.envs.pictures import pygame
from playbench.envs.window import Event, Window
from playbench.workflows.playing import mario
from playbench.workflows.playing.mario import Programme
from playbench.workflows.playing.mario_window import REST, Sitting
from support import level_of, replayed

SKY = ["-" * 20] * 4
FLAT = level_of(*SKY, "M" + "-" * 18 + "F", "X" * 20)
GAP = level_of(*SKY, "M" + "-" * 18 + "F", "XXXXXXXX---XXXXXXXXX")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FLAT.save("levels/flat.txt")
    GAP.save("levels/gap.txt")


@pytest.fixture
def run(monkeypatch, capfd):
    """Run the command. Before each frame, an item of the script is posted: a list of events, or an error to raise."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    show = Window.show

    def run(command, script=()):
        waiting = list(script)

        def post_and_show(window, frame, fps):
            assert waiting, "a window is open"
            if not isinstance(item := waiting.pop(0), list):
                raise item
            for event in item:
                pygame.event.post(event)
            show(window, frame, 0)

        monkeypatch.setattr(Window, "show", post_and_show)
        return main(command.split()), *capfd.readouterr()

    yield run
    pygame.display.quit()


def down(code):
    return pygame.Event(pygame.KEYDOWN, key=code)


def tap(code):
    return [down(code), pygame.Event(pygame.KEYUP, key=code)]


def frames(sitting, count, pressed="", held=""):
    for index in range(count):
        sitting.advance([Event("key", key) for key in pressed.split(",") if key and not index], set(held.split(",")))


@pytest.mark.parametrize("end", [[pygame.Event(pygame.WINDOWCLOSE)], tap(pygame.K_ESCAPE), KeyboardInterrupt])
def test_a_persons_play_is_recorded_however_it_ends(run, end):
    script = [[], [down(pygame.K_d)], [], tap(pygame.K_SPACE), [down(pygame.K_LSHIFT)], tap(pygame.K_n)]
    _, out, _ = run("play mario levels --record mine.json --mode 1 --timer 9", [*script, [down(pygame.K_DOWN)], end])
    first, second = Recording.load("mine.json")
    assert (list(first.actions), first.level, list(second.actions), second.level) == ([2, 2, 18, 10], FLAT, [14], GAP)
    assert (first.player, first.mode, first.timer) == ("person", 1, 9) and "Level 2: person stopped" in out


def test_pause_step_and_restart():
    sitting = Sitting(Programme([FLAT]))
    frames(sitting, 5, "f")
    assert sitting.game.tick == 1, "the game waits for a move"
    frames(sitting, 2, "pad right", "pad right")
    frames(sitting, 5, "pad start", "right")
    frames(sitting, 5, "t", "left")
    frames(sitting, 1, "p")
    frames(sitting, 5, "r", "right")
    assert [list(playthrough.actions) for playthrough in sitting.playthroughs] == [[2, 2, 1, 0]]
    assert sitting.game.tick == 1


@pytest.mark.parametrize(
    ("episodes", "played"), [(None, [FLAT, GAP, GAP, GAP]), (1, [FLAT, GAP]), (2, [FLAT, FLAT, GAP, GAP])]
)
def test_a_lost_level_comes_again_unless_episodes_are_counted(episodes, played):
    sitting = Sitting(Programme([FLAT, GAP], episodes=episodes))
    for _ in range(4):
        frames(sitting, 100 + REST, "right", "right")
    assert [playthrough.level for playthrough in sitting.playthroughs] == played
    assert sitting.ended == bool(episodes)


def test_watched_playthroughs_are_the_unseen_ones(run):
    command = "play mario levels --agent random --episodes 2 --seed 5 --timer 0.6 --record"
    assert run(f"{command} seen.json", [[]] * 300)[0] == run(f"{command} unseen.json --json")[0] == 0
    recording = Recording.load("seen.json")
    assert recording == Recording.load("unseen.json") and len(set(recording)) == 4


def test_an_agent_that_gives_up_is_followed_by_the_next_level():
    sitting = Sitting(Programme([level_of(*["---#-"] * 9, "M--#F", "XXXXX"), FLAT], "astar", 1))
    frames(sitting, 400)
    assert [playthrough.result().status for playthrough in sitting.playthroughs] == [0, 1] and sitting.ended


@pytest.mark.parametrize("agent", ["astar", "scared", None])
def test_the_plan_lies_where_astar_would_go(agent):
    sitting = Sitting(Programme([GAP], agent))
    frames(sitting, 6, "right" if agent else "right,h", "right")
    game, planned = sitting.game.copy(), sitting.frame()
    frames(sitting, 1, "p,h")
    dots = (planned != sitting.frame()).any(axis=2)[40:256]
    plan = rollout(GAP).actions[6:] if agent == "astar" else advise(game, 2000)
    for step, action in enumerate(plan):
        game.step(action)
        if step > 1 and game.x < 250:
            assert dots[round(game.y) - 7 + 160 - 40, round(game.x)]
    assert game.result().won and 0 < dots.mean() < 0.05 and sitting.game.tick == 7


def test_the_figures_are_those_of_evaluate(run):
    figures = json.loads(run("play mario levels --agent random --episodes 20 --timer 3 --mode 1 --seed 4 --json")[1])
    evaluation = evaluate([FLAT, GAP], "random", 20, 4, mode=1, timer=3)
    for name, figure in (("mean_score", "completion"), ("win_rate", "won")):
        assert figures[name] == pytest.approx(evaluation.figures[figure].mean()) and 0 < figures[name] < 1
        assert figures[f"{name}_interval"] == [evaluation[figure].low, evaluation[figure].high]


def test_a_users_policy_plays(run):
    Path("mine.py").write_text("def walk(game):\n    print('noise')\n    return 2\n")
    figures = json.loads(run("play mario levels --agent mine.py:walk --json --record a.json")[1])
    won, lost = Recording.load("a.json")
    assert (figures["win_rate"], won.player, set(won.actions)) == (0.5, "mine.py:walk", {2})
    assert figures["mean_score"] == pytest.approx((1 + lost.result().completion) / 2)


def test_unseen_play_tells_of_each_level_and_of_the_controls_that_it_assumes(run):
    Path("mine.py").write_text("walk = lambda observation: 2")
    _, out, errors = run("play mario levels --agent mine.py:walk --no-window")
    assert out.startswith("levels/flat.txt: won 100%, got through 100%\nlevels/gap.txt: won 0%")
    assert "mine.py:walk (actions='all', frame_skip=1) on 2 levels" in out and "Always 0: mode, coins" in out
    assert "won                   0.50   0.09 to 0.91" in out and "plays with actions='all'" in errors
    rows = json.loads(run("play mario levels --agent mine.py:walk --json")[1])["by_level"]
    assert [(row["level"], row["win_rate"]) for row in rows] == [("levels/flat.txt", 1), ("levels/gap.txt", 0)]


def test_the_default_levels_are_the_corpus(run):
    figures = json.loads(run("play mario --agent astar --json")[1])
    assert (figures["mean_score"], figures["win_rate"]) == (1, 1) and figures["levels"] > 10


def test_a_recording_renders_as_its_video(run):
    pytest.importorskip("imageio_ffmpeg")
    assert run("play mario levels --agent astar --mode 2 --record a.json --video a.gif")[0] == 0
    for command in ("a.json --out b.gif", "a.json --episode 2 --out a.mp4", "levels/gap.txt --mode 2 --out b.mp4"):
        assert run(f"render {command}")[0] == 0
    assert all(Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes() for kind in ("gif", "mp4"))
    assert json.loads(run("render a.json --json")[1])["playthrough"]["status"] == 1
    with Image.open("a.png") as picture:
        assert np.array_equal(picture, draw_level(GAP, rollout(GAP, mode=2).actions, mode=2))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play mario --json", "add --agent"),
        ("play mario --video a.gif", "add --agent"),
        ("play mario --agent astra", "did you mean 'astar'"),
        ("play mario --agent astar --video a.avi", ".gif or .mp4"),
        ("play mario --agent astar --episodes 9999 --record b.json --json", "10,000 playthroughs"),
        ("play mario --record a.json", "exists already"),
        ("play mario --record b.txt", "end in .json"),
        ("play mario --record a.json/b.json", "is a file"),
        ("play mario --episodes 0", "episodes must be"),
        ("play mario --mode 3", "mode must be"),
        ("play mario --seed -1", "seed must be"),
        ("play mario missing.txt", "missing.txt"),
        ("render a.json", "not a recording"),
        ("render a.json --agent astar", "are for levels"),
        ("render levels/gap.txt --episode 1", "is for recordings"),
    ],
)
def test_mistakes_get_one_line_before_a_window_opens(run, command, cause):
    Path("a.json").write_text("{}")
    status, out, errors = run(command)
    assert (status, out) == (2, "") and cause in errors and errors.count("\n") == 1


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x700x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.parametrize("interrupted", [False, True])
def test_real_keys_in_a_real_window(display, interrupted):
    environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

    def xdotool(words):
        subprocess.run(["xdotool", *words.split()], env=environment, check=True, timeout=10, capture_output=True)

    def wait_for(actions, scale):
        """Until the screen shows the ground and the player as they are after these actions."""
        wanted = draw_game(replayed(FLAT, actions), scale=scale)[50 * scale :]
        wait_until(lambda screen: np.array_equal(screen[50 * scale : 256 * scale, : 256 * scale], wanted))

    def wait_until(seen, seconds=20):
        deadline = time.monotonic() + seconds
        while not seen(np.asarray(ImageGrab.grab(xdisplay=display))):
            assert time.monotonic() < deadline
            time.sleep(0.02)

    command = [sys.executable, "-m", "playbench", "play", "mario", "levels", "--record", "mine.json"]
    # A shell's background jobs inherit a deafness to Ctrl-C.
    hearing = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, **hearing) as game:
        try:
            wait_until(np.any, 300)  # kernels may have to be compiled
            xdotool("getwindowfocus windowmove 0 0")
            wait_for([], 2)
            xdotool("key p keydown Right key t")
            wait_for([2], 2)
            xdotool("keydown x keydown space key t")
            wait_for([2, 26], 2)
            xdotool("keyup space")
            xdotool("getwindowfocus windowsize 256 286")
            wait_for([2, 26], 1)
            xdotool("key p")
            wait_until(lambda screen: Path("mine.json").exists())
            xdotool("keyup Right keyup x")
            start = draw_game(Game(GAP))[50:]
            wait_until(lambda screen: np.array_equal(screen[50:256, :256], start))
            xdotool("key --delay 0 d")
            wait_until(lambda screen: not np.array_equal(screen[50:256, :256], start))
            game.send_signal(signal.SIGINT) if interrupted else xdotool("key Escape")
            assert game.wait(60) == (130 if interrupted else 0) and "Level 1: person won" in game.stdout.read()
        finally:
            game.kill()
    first, second = Recording.load("mine.json")
    assert list(first.actions[:2]) == [2, 26] and set(first.actions[2:]) == {10} and first.result().won
    assert second.level == GAP and second.actions[0] == 2


AGENTS = """
import random
from playbench.agents import Policy
sampled = Policy(lambda observation: [0.0] * 5, actions="right", deterministic=False)
drawn = Policy(lambda game: random.choice([2, 26]), observation="game", name="dice")
"""


@pytest.mark.parametrize(
    ("agent", "name"), [("random", "random"), ("mine.py:sampled", "mine.py:sampled"), ("mine.py:drawn", "dice")]
)
def test_what_is_recorded_is_what_is_counted(run, agent, name):
    Path("mine.py").write_text(AGENTS)
    figures = json.loads(run(f"play mario levels --agent {agent} --episodes 4 --timer 1 --json --record r.json")[1])
    recording, counted = Recording.load("r.json"), evaluate([FLAT, GAP], agent, 4, timer=1)
    results = [playthrough.result() for playthrough in recording]
    assert results == [counted.result(level, episode) for level in range(2) for episode in range(4)]
    assert figures["mean_score"] == pytest.approx(np.mean([result.completion for result in results]))
    assert figures["agent"] == recording[0].player == name and len(set(recording)) == 8


def test_other_processes_record_and_count_the_same_games(run, monkeypatch):
    monkeypatch.setattr(mario, "PATIENCE", None)  # so that processes play them all
    monkeypatch.setattr("playbench.agents.evaluation._PATIENCE", None)
    figures = json.loads(run("play mario levels --agent layered --timer 0.3 --workers 1 --json --record r.json")[1])
    alone = [rollout(level, "layered", timer=0.3) for level in (FLAT, GAP)]
    assert [list(playthrough.actions) for playthrough in Recording.load("r.json")] == [it.actions for it in alone]
    assert [row["mean_score"] for row in figures["by_level"]] == [it.result.completion for it in alone]


def test_what_a_policy_prints_stays_out_of_renders_json(run):
    Path("mine.py").write_text("def chatty(observation):\n    print('thinking')\n    return 2\n")
    _, out, errors = run("render levels/flat.txt --agent mine.py:chatty --json")
    assert json.loads(out)["path"] == "flat.png" and "thinking" in errors
