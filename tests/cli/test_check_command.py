import csv
import json
import signal
import subprocess
import sys

import pytest

from playbench.cli.main import main
from support import level_of, replayed

FLAT = level_of("M-------F", "XXXXXXXXX")


@pytest.fixture(autouse=True)
def levels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FLAT.save("set/flat.txt")
    level_of("XXXXXXXXX", "M---X---F", "XXXXXXXXX").save("set/walled.txt")


def test_one_level_reads_in_sentences(capsys):
    assert main(["check", "set/flat.txt", "--episodes", "5"]) == 0
    assert "novice   wins 100%  (57% to 100%)" in capsys.readouterr().out
    assert main(["check", "set/walled.txt"]) == 1
    assert capsys.readouterr().out == "set/walled.txt: unsolvable: a wall stops the player after column 3, row 1\n"


def test_each_format_has_a_line_a_level_and_the_summary_is_apart(capsys):
    def lines(*options):
        assert main(["check", "set", "--verdicts-only", *options]) == 1
        out, err = capsys.readouterr()
        assert "2 levels: 1 solved, 1 unsolvable" in err
        return out.splitlines()

    expected = [["set/flat.txt", "solved"], ["set/walled.txt", "unsolvable"]]
    objects = list(map(json.loads, lines("--json", "--actions")))
    assert [[row["path"], row["verdict"]] for row in objects] == expected
    assert replayed(FLAT, objects[0]["actions"]).result().won
    assert [row[:2] for row in csv.reader(lines("--csv"))] == [["path", "verdict"], *expected]
    assert [line.split()[:2] for line in lines()] == [["level", "verdict"], *expected]


def test_the_exit_status(tmp_path, capsys):
    assert main(["check", "set", "--verdicts-only", "--fail-on", "none"]) == 0
    (tmp_path / "set/bad.txt").write_text("--\nX~")
    assert main(["check", "set", "--verdicts-only", "--fail-on", "none"]) == 2
    assert "walled.txt" in capsys.readouterr().out
    for arguments in (["missing"], ["set/bad.txt"], ["set", "--json", "--csv"], ["set", "--axes", "a,b"]):
        assert main(["check", *arguments]) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)


def test_it_resumes_after_ctrl_c_and_after_a_kill(capsys, tmp_path):
    for index in range(250):
        (tmp_path / f"set/{index}.txt").write_text(f"M{'-' * index}F\nX{'X' * index}X")
    arguments = ["check", "set", "--verdicts-only", "--json", "--actions", "--fail-on", "none", "--out", "out"]
    arguments += ["--workers", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # Its output is more than a pipe holds, so it cannot end before the signal.
    for stop, status in (signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL):
        with subprocess.Popen([sys.executable, "-m", "playbench", *arguments], **pipes) as process:
            before = [process.stdout.readline() for _ in range(20)]
            process.send_signal(stop)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == status
    assert main(arguments) == 0
    out, err = capsys.readouterr()
    assert out.splitlines(keepends=True)[:20] == before
    assert 20 <= int(err.split("had checked ")[1].split()[0]) < 252 == out.count("\n")
    assert (tmp_path / "out/results.jsonl").read_text() == out
