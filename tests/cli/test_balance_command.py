import json
from pathlib import Path

import pytest

from playbench.cli.main import main

CARDS = """Our birds;;;;;
Name;Span;Weight;Eggs;Song;Notes
Émeu;80;0,5;4;1;tall
Wren;10;1,5;5;7;"small; loud"
Kite;20;2,0;6;8;
Tern;30;2,5;7;2;
Rook;40;3,0;8;3;
Swan;50;3,5;1;4;
Lark;60;4,0;2;5;
Dodo;10;0,5;1;1;gone
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("birds.csv").write_text(CARDS, encoding="utf-8")

    def run(*arguments):
        return main(["balance", *map(str, arguments)]), *capsys.readouterr()

    return run


def test_help_has_an_example(run):
    status, out, _ = run("--help")
    assert status == 0 and "Example" in out


def test_only_the_changed_cells_differ_in_the_new_file(run):
    status, out, errors = run("birds.csv", "--out", "new", "--json")
    result = json.loads(out)
    assert status == 0 and result == json.loads(Path("new/result.json").read_text()) and "Notes" in errors
    assert {path.name for path in Path("new").iterdir()} == {"deck.csv", "result.json", "report.html"}
    old, new = CARDS.split(";"), Path("new/deck.csv").read_text(encoding="utf-8").split(";")
    assert sum(a != b for a, b in zip(old, new, strict=True)) == len(result["changes"]) > 0


def test_a_report_alone(run):
    status, out, _ = run("birds.csv", "--report-only", "--players", 3, "--pot", "--lower-wins", "song")
    assert status == 0 and "Skill pays" in out and "useless" in out and "->" not in out
    assert [path.name for path in Path().iterdir()] == ["birds.csv"]


def test_unmet_goals_are_named_with_status_1(run):
    status, out, errors = run("birds.csv", "--out", "new", "--lock", "Dodo", "--max-changes", 1, "--games", 2000)
    assert status == 1 and "NOT MET" in out and "weakest_card >= 0.25" in errors
    assert "Dodo;10;0,5;1;1;gone" in Path("new/deck.csv").read_text(encoding="utf-8")


def test_nothing_is_replaced_unasked_and_the_input_never(run):
    Path("birds.csv").rename("deck.csv")
    status, _, errors = run("deck.csv", "--out", ".", "--force")
    assert status == 2 and "never replaced" in errors and Path("deck.csv").read_text(encoding="utf-8") == CARDS
    Path("new").mkdir()
    Path("new/report.html").write_text("mine")
    status, _, errors = run("deck.csv", "--out", "new")
    assert status == 2 and "--force" in errors and Path("new/report.html").read_text() == "mine"
    assert run("deck.csv", "--out", "new", "--force", "--report-only")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["birds.csv", "--out", "birds.csv"], "is a file"),
        (["birds.csv", "--require", "fun>1"], "unknown figure"),
        (["birds.csv", "--lock", "Wrenn"], "did you mean 'Wren'"),
        (["birds.csv", "--players", 7], "players"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run, arguments, cause):
    status, out, errors = run(*arguments)
    assert status == 2 and out == "" and cause in errors and errors.count("\n") == 1
