import json
import os

import numpy as np
import pytest
from PIL import Image, ImageSequence

from playbench.agents.general import Move, play_game
from playbench.cli.main import main
from playbench.envs import video
from playbench.envs.cards import Cards
from playbench.envs.general.look import RED
from playbench.envs.pictures import pygame
from playbench.envs.window import Event, Window
from playbench.levels import PtspMap
from playbench.levels.rectangle_level import BUILTIN
from playbench.workflows.playing import unseen
from playbench.workflows.playing.programme import Player, Programme
from playbench.workflows.playing.showing import Showing
from playbench.workflows.playing.window import FPS, Sitting

MINE = """
import os, random, time
import numpy as np
from playbench.agents import Policy

def copier(seen):
    print("thinking")
    return int(np.argmax(seen[9:18] - seen[:9]))

def slow(seen):
    # The first process waits until another has played.
    open(f"{os.getpid()}.pid", "w").close()
    time.sleep(0.05 * (sum(name.endswith(".pid") for name in os.listdir()) < 2))
    return random.randrange(3)

def broken(seen):
    return 1 / 0

def thrust(seen):
    thrust.calls += 1
    assert thrust.calls < 9
    return 3

thrust.calls = 0
held = Policy(thrust, frame_skip=10)

class Count:
    actions = ["up"]
    def __init__(self, chance): self.score, self.end = 0, None
    def objects(self): return {"player": {"count": self.score}}
    def step(self, action, chance):
        self.score -= 1
        self.end = "won" if self.score == -4 else None
"""


@pytest.fixture
def run(monkeypatch, tmp_path, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    PtspMap(np.zeros((40, 60)), (30, 35), [(30, 10)]).save("short.map.gz")
    return lambda line: (main(line.split()), *capfd.readouterr())


def sitting_of(*arguments, **settings):
    told = []
    return Sitting(Programme(*arguments, **settings), told.append), told


def press(sitting, *keys):
    sitting.advance([Event("key", key) for key in keys], set(keys))


@pytest.mark.parametrize("game", ["cards", "motif", "ptsp", "rectangle", "own"])
def test_help_has_an_example(run, game):
    status, out, _ = run(f"play {game} --help")
    assert status == 0 and f"playbench play {game}" in out.partition("Example")[2] and "--budget" in out
    assert ("--video" in out) == (game != "own")


def test_figures_are_those_of_the_librarys_games(run):
    figures = json.loads(run("play cards --agent random --seed 5 --json")[1])
    scores = [play_game(Cards(), "random", seed=5, episode=episode).score for episode in range(100)]
    low, high = figures["mean_score_interval"]
    assert figures["mean_score"] == pytest.approx(np.mean(scores)) and low < 2.78865 < high and high - low < 1.3
    assert figures["episodes"] == 100 and figures["ms_per_move"] > 0


def test_explaining_within_a_budget(run):
    story = play_game(Cards(), "layered", budget=200).story()
    assert run("play cards --agent layered --budget 200 --explain")[1].endswith(f"moves\n{story}\n")
    figures = json.loads(run("play cards --agent layered --budget 200 --explain --json")[1])
    assert figures["stories"] == [story] and 0 < figures["simulated_steps_per_move"] <= 200


def test_a_users_policies_and_game(run):
    assert json.loads(run("play motif --agent mine.py:copier --episodes 9 --json")[1])["win_rate"] == 1
    assert json.loads(run("play ptsp --map short.map.gz --agent mine.py:held --json")[1])["mean_score"] == 1
    assert run("play own mine.py:Count --agent random")[1] == "Game 1: random scored -4 in 4 moves, and won\n"


def test_the_rectangle_has_agents_of_its_own(run):
    assert json.loads(run("play rectangle --agent planner --json")[1])["win_rate"] == 1
    assert "unknown agent" in run("play ptsp --agent planner --json")[2]


def test_other_processes_help_and_change_nothing(run, monkeypatch):
    monkeypatch.setattr(unseen, "PATIENCE", 0)
    player = Player(Programme("cards", agent="mine.py:slow"))
    helped = unseen.play_unseen(player, 100, whole=True, workers=2)
    assert sum(name.endswith(".pid") for name in os.listdir()) == 2  # noqa: PTH208
    alone = unseen.play_unseen(player, 100, whole=True, workers=1)
    assert [game.whole.actions for game in helped] == [game.whole.actions for game in alone]
    assert len({game.score for game in alone}) > 3


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play cards --json", "need an agent"),
        ("play cards --agent layerd --json", "did you mean 'layered'"),
        ("play cards --agent random --episodes 0 --json", "episodes must be"),
        ("play cards --agent layered --budget 0 --json", "budget must be"),
        ("play cards --agent layered --learnt absent.json --json", "absent.json"),
        ("play cards --agent random --video mine.py", ".gif or .mp4"),
        ("play cards --agent mine.py:broken --json", "ZeroDivisionError"),
        ("play cards --agent mine.py:copier --budget 9 --json", "not for a policy"),
        ("play ptsp --map mine.py --agent random --json", "mine.py: line 2"),
        ("play ptsp --map mazes", "did you mean 'maze'"),
        ("play rectangle --level 99 --agent random --json", "99"),
        ("play own mine.py:Cont --agent random", "did you mean 'Count'"),
        ("play own mine.py:Count", "give an agent"),
        ("play own mine.py:Count --agent mine.py:copier", "no observations"),
        ("render short.map.gz --out a.jpg", ".png"),
        ("render short.map.gz --scale 2", "for Mario"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    status, out, error = run(line)
    assert (status, out, error.count("\n")) == (2, "", 1) and message in error


def test_a_gif_holds_the_frames_of_the_game(run, monkeypatch):
    assert run("play motif --agent layered --video a.gif")[0] == 0
    programme = Programme("motif", agent="layered")
    showing = Showing(programme.staging(), programme, 0)
    moves = [[move] for move in Player(programme).play(0).moves]
    with Image.open("a.gif") as gif:
        for frame, coming in zip(ImageSequence.Iterator(gif), [*moves, []], strict=True):
            assert abs(np.asarray(frame.convert("RGB"), int) - showing.frame(coming)).mean() < 0.5
            assert frame.info["duration"] == (1000 if coming else 2000)
            showing.play(coming)
    assert "exists already" in run("play motif --agent random --video a.gif")[2]
    monkeypatch.setitem(video.MAX_FRAMES, ".gif", 5)
    assert "limit is 5" in run("play motif --agent random --video a.gif --force")[2]


def test_rendering_maps_and_levels(run):
    assert run("render short.map.gz")[1] == "short.png\n"
    assert json.loads(run("render short.map.gz --agent layered --out b.png --json")[1])["playthrough"]["score"] == 1
    assert run(f"render {BUILTIN}#2 --out 2.png")[0] == run(f"render {BUILTIN} --out 1.png")[0] == 0
    assert len({Image.open(f"{name}.png").tobytes() for name in ("short", "b", 1, 2)}) == 4
    assert run("render short.map.gz --out a.mp4")[0] == 0
    frames = pytest.importorskip("imageio_ffmpeg").read_frames("a.mp4")
    assert next(frames)["size"] == Image.open("b.png").size and sum(1 for _ in frames) > 60


def test_goals_and_emergencies_are_shown():
    programme = Programme("ptsp", agent="layered")
    showing = Showing(programme.staging(), programme, 0)
    frames = [showing.frame(moves) for moves in ([Move(0, "a")], [Move(0, "b")], [Move(0), Move(0, None, True)])]
    assert (frames[0] != frames[1]).any() and [tuple(frame[99, 0]) == RED for frame in frames] == [False, False, True]
    showing.play([Move(3, None, True)] * 50)
    assert (abs(showing.frame()[300:500] - RED) < 9).all(axis=2).sum() > 100


def test_a_person_plays_motif_by_key_and_mouse():
    sitting, told = sitting_of("motif", episodes=1)
    first, *rest = np.flatnonzero(sitting.staging.game.view(sitting.showing._state).data[0, 9:18]).tolist()
    before, points = sitting.frame(), [(90 + 98 * (cell % 3), 180 + 98 * (cell // 3)) for cell in rest]
    sitting.advance([Event("point", point=points[0]), Event("click", point=(1, 1)), Event("key", "0")], set())
    assert (sitting.frame() != before).any()
    press(sitting, str(first + 1))
    sitting.advance([Event("click", point=point) for point in points * 2], set())
    assert told == ["Game 1: you scored 9 in 5 moves, and won"] and not sitting.ended
    press(sitting, "return")
    assert sitting.ended


def test_a_persons_ship_waits_for_the_first_key_and_pauses(run):
    sitting, told = sitting_of("ptsp", "short.map.gz")
    for keys in ((), ("x",), ("p",), ("up",), ("p",)):
        press(sitting, *keys)
        assert sitting.showing._moves == 0
    for _ in range(60):
        press(sitting, "w", "space", "left", "right")
    assert told == ["Game 1: you scored 1 in 41 moves, and won"]
    assert [sitting.staging.held_action(set(keys)) for keys in ("", "a", "d", "w", "wa", "wd")] == [*range(6)]


def test_an_agent_is_watched_until_its_games_are_over(run, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown, show = [], Window.show
    monkeypatch.setattr(Window, "show", lambda window, frame, fps: shown.append(fps) or show(window, frame[:9], 0))
    out = run("play motif --agent random --episodes 2")[1]
    pygame.display.quit()
    assert len(shown) == 2 * (5 + 2) * FPS
    assert out.splitlines() == [
        line for line in run("play motif --agent random --episodes 2 --explain")[1].splitlines() if "Game" in line
    ]
