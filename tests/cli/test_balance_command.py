import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from playbench.cli.main import main
from playbench.workflows.balancing.report import FIGURES
from playbench.workflows.balancing.search import Search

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


def test_a_report_alone_writes_no_deck_and_says_what_is_in_play(run):
    _, out, _ = run("birds.csv", "--report-only", "--out", "new", "--lower-wins", "song", "--require", "skill>=57%")
    assert {path.name for path in Path("new").iterdir()} == {"result.json", "report.html"}
    for text in (out, Path("new/report.html").read_text(encoding="utf-8")):
        assert "In play: Span, Weight, Eggs, Song (lower wins)" in text and "Not in play: column F" in text
    assert "at least 12.5%" in out


@pytest.mark.parametrize(("name", "options"), [("deck.csv", ["--report-only"]), ("deck.xlsx", [])])
def test_another_runs_deck_never_stays_beside_the_report(run, name, options):
    Path("new").mkdir()
    Path("new", name).write_text("earlier")
    status, _, errors = run("birds.csv", "--out", "new", "--force", *options)
    assert status == 2 and "not its own" in errors
    assert [path.read_text() for path in Path("new").iterdir()] == ["earlier"]


def test_repeated_names_get_their_row(run):
    Path("birds.csv").write_text(CARDS.replace("Wren", "Dodo"), encoding="utf-8")
    _, out, _ = run("birds.csv", "--lock", "Dodo (row 4)", "--episodes", 2000)
    assert "Dodo (row 10)  " in out and "Dodo (row 4)  " not in out


def test_a_near_miss_shows_enough_digits():
    assert [FIGURES["weakest_card"].rounded(share, low=0.25) for share in (0.24996, 0.2501)] == ["24.996%", "25.0%"]


def test_ctrl_c_says_how_to_go_on(run, monkeypatch):
    advance, calls = Search.advance, []

    def interrupted(search):
        calls.append(search)
        if len(calls) == 2:
            raise KeyboardInterrupt
        advance(search)

    monkeypatch.setattr(Search, "advance", interrupted)
    assert "run the same command again" in run("birds.csv", "--out", "new")[2]
    with monkeypatch.context() as full_disk:
        full_disk.setattr("playbench.workflows.balancing.page.page_of", Mock(side_effect=OSError(28, "No space")))
        status, _, errors = run("birds.csv", "--out", "new")
    assert status == 2 and "Resuming from" in errors and "No space" in errors
    calls.clear()
    assert run("birds.csv", "--out", "new")[0] == 0 and not calls and not Path("new/balance.checkpoint").exists()


def test_it_says_how_the_new_file_is_read(run):
    out = run("birds.csv", "--lower-wins", "Song", "--ignore", "Notes", "--episodes", 2000)[1]
    assert out.endswith("need this too: --lower-wins Song --ignore Notes\n")


@pytest.mark.parametrize("command", ["render", "measures", "play toptrumps --agent p4 --json"])
def test_other_commands_say_what_is_not_in_play(run, capsys, command):
    assert main([*command.split(), "birds.csv"]) == 0
    assert "Not in play: column F ('Notes'): text" in capsys.readouterr().err


def test_unmet_goals_are_named_with_status_1(run):
    status, out, errors = run("birds.csv", "--out", "new", "--lock", "Dodo", "--max-changes", 1, "--episodes", 2000)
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
        (["birds.csv", "--require", "skill>=60"], "share from 0 to 1"),
        (["birds.csv", "--require", "draws<=5"], "share from 0 to 1"),
        (["birds.csv", "--lock", "Wrenn"], "did you mean 'Wren'"),
        (["birds.csv", "--max-move", "nan"], "max_move"),
        (["birds.csv", "--players", 7], "players"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run, arguments, cause):
    status, out, errors = run(*arguments)
    assert status == 2 and out == "" and cause in errors and errors.count("\n") == 1
