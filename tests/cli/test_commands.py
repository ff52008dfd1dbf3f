import json
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from playbench.cli.main import main
from playbench.levels import Deck, Level
from playbench.suites import measure

OUTPUT = {"level.txt", "level.png", "playthrough.gif", "search.png", "result.json"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gap.txt").write_text("----------\n" * 5 + "M--------F\nXXXX--XXXX\n")

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "command", ["", "optimize", "optimize mario", "optimize toptrumps", "render", "measures", "train"]
)
def test_help_has_an_example(run, command):
    status, out, _ = run(*command.split(), "--help")
    assert status == 0 and "Example" in out


def test_optimize_with_wishes_and_a_measure_of_ones_own(run, tmp_path):
    (tmp_path / "neighbour.py").write_text("STONE = 'X'")
    (tmp_path / "mine.py").write_text(
        "from neighbour import STONE\ndef stone(level):\n    print('noise')\n    return level.to_text().count(STONE)\n"
    )
    assert json.loads(run("measures", "gap.txt", "--measures", "mine.py", "--json")[1])["stone"] == 8
    wishes = ["--measures", "mine.py", "--minimize", "stone", "--require", "2<=enemies<=3", "--target", "gaps=2"]
    status, out, _ = run("optimize", "mario", "--out", "made", "--budget", 600, "--json", *wishes)
    result, level = json.loads(out), Level.load("made/level.txt")
    assert status == 0 and result == json.loads((tmp_path / "made/result.json").read_text())
    values = [level.to_text().count("X"), 2, measure(level, "enemies"), 1]
    assert [wish["value"] for wish in result["wishes"]] == values
    assert {path.name for path in (tmp_path / "made").iterdir()} == OUTPUT


def test_a_search_resumes_only_with_the_same_measures_and_leaves_no_journal(run, tmp_path):
    command = ["optimize", "mario", "--out", "made", "--budget", 100, "--measures", "mine.py", "--maximize", "mine"]
    (tmp_path / "mine.py").write_text(
        "calls = []\ndef mine(level):\n    calls.append(1)\n    return 1 / (len(calls) < 50)"
    )
    status, _, errors = run(*command)
    assert status == 2 and "ZeroDivisionError: division by zero (mine.py, line 4)" in errors
    (tmp_path / "mine.py").write_text("def mine(level):\n    return -5")
    status, out, errors = run(*command, "--json")
    assert status == 0 and "Resuming" not in errors and json.loads(out)["wishes"][0]["value"] == -5
    assert {path.name for path in (tmp_path / "made").iterdir()} == OUTPUT


def test_optimize_measure_and_render_a_deck(run):
    categories = ["--category", "Top speed=80..320", "--category", "Price = -5..20", "--lower-wins", "price"]
    status, out, _ = run(
        "optimize", "toptrumps", "--out", "made", "--cards", 12, "--budget", 300, "--json", *categories
    )
    deck, result = Deck.load("made/deck.csv"), json.loads(out)
    assert status == 0 and deck.valid and deck.values.tolist() == result["values"]
    assert (deck.categories, deck.lower_wins.tolist()) == (["Top speed", "Price"], [False, True])
    skill = json.loads(run("measures", "made/deck.csv", "--json")[1])["skill"]
    assert skill["mean"] == pytest.approx(result["figures"]["skill"]["mean"], abs=6 * skill["se"])
    assert run("render", "made/deck.csv")[:2] == (0, "deck.png\n")


def test_unmet_wishes_are_named_with_status_1(run):
    status, out, errors = run("optimize", "mario", "--out", "made", "--budget", 50, "--require", "enemies>300")
    assert status == 1 and "enemies>300  NO " in out and "does not meet: enemies>300" in errors


def test_files_are_replaced_only_when_asked(run, tmp_path):
    (tmp_path / "level.txt").write_text("mine")
    command = ["optimize", "mario", "--out", ".", "--budget", 20]
    assert run(*command)[0] == 2 and (tmp_path / "level.txt").read_text() == "mine"
    assert run(*command, "--force")[0] == 0 and Level.load("level.txt").height == 14


def test_ctrl_c_stops_it_and_the_same_command_resumes(run, tmp_path):
    command = ["optimize", "mario", "--maximize", "enemies", "--json"]
    process = subprocess.Popen(
        [sys.executable, "-m", "playbench", *command, "--out", "made", "--budget", "100000000"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        while process.poll() is None and sum(path.stat().st_size for path in tmp_path.glob("made/*.journal")) < 9000:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 130
    finally:
        process.kill()
    resumed, unbroken = (run(*command, "--out", out, "--budget", 1500)[1] for out in ("made", "other"))
    assert json.loads(resumed) == json.loads(unbroken)
    assert {path.name for path in (tmp_path / "made").iterdir()} == OUTPUT


def test_render_a_picture_a_path_and_a_gif(run):
    assert run("render", "gap.txt")[:2] == (0, "gap.png\n")
    assert run("render", "gap.txt", "--agent", "astar", "--out", "path.png")[0] == 0
    played = json.loads(run("render", "gap.txt", "--out", "play.gif", "--json")[1])["playthrough"]
    with Image.open("gap.png") as plain, Image.open("path.png") as path, Image.open("play.gif") as gif:
        assert plain.size == path.size == (160, 112) and plain.tobytes() != path.tobytes()
        assert (played["status"], played["jumps"], played["ticks"]) == (1, 1, gif.n_frames)


def test_measures_are_listed_and_taken(run):
    assert "widest_gap" in run("measures")[1]
    assert json.loads(run("measures", "gap.txt", "--json")[1])["widest_gap"] == 2
    assert "scared" in run("measures", "gap.txt")[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("render missing.txt", "missing.txt: No such file"),
        ("render . --out a.png", "is a folder"),
        ("render gap.txt --out gap.txt --force", "must end in .png"),
        ("render gap.txt --dialect gbea", "gap.txt: line 6, column 1"),
        ("render gap.txt --agent mario", "unknown agent"),
        ("render gap.txt --scale 0", "scale must be"),
        ("optimize mario", "--out"),
        ("optimize mario --out o --budget many", "--budget"),
        ("optimize mario --out o --budget 0", "budget must be"),
        ("optimize mario --out o --maximize jump", "did you mean 'jumps'"),
        ("optimize mario --out o --algorithm best", "unknown algorithm"),
        ("optimize mario --out o --generator gap.txt", "gap.txt"),
        ("optimize mario --out o --measures gap.txt", "gap.txt failed with SyntaxError"),
        ("optimize mario --out gap.txt", "gap.txt is a file"),
        ("optimize toptrumps --out o --category Speed=1-9", "as in Speed=10..99"),
        ("optimize toptrumps --out o --category A=1..2 --category B=1..2", "only 4 different cards"),
        ("optimize toptrumps --out o --maximize jumps", "unknown measure"),
        ("optimize toptrumps --out o --players 7", "players must be"),
        ("optimise mario", "optimize"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run, tmp_path, command, cause):
    status, out, errors = run(*command.split())
    assert (status, out, errors.count("\n")) == (2, "", 1) and cause in errors
    assert [path.name for path in tmp_path.iterdir()] == ["gap.txt"]
