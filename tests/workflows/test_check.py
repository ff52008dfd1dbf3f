import csv
import itertools
import json
import math
import os
import re
import threading
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest

from playbench.agents import difficulty, solve
from playbench.errors import InputError, LimitError, OverwriteError
from playbench.levels import GeneratedLevels, Generator, Level
from playbench.suites import measure
from playbench.workflows import check
from playbench.workflows.checking import CheckReport, job
from playbench.workflows.checking.journal import Journal
from playbench.workflows.checking.judging import Settings
from support import full_disk_at, level_of, replayed

FLAT = level_of("M-------F", "XXXXXXXXX")
WALLED = level_of("XXXXXXXXX", "M---X---F", "XXXXXXXXX")
RISKY = level_of(*["-" * 34] * 5, "M" + "-" * 32 + "F", "X" * 12 + "-" * 8 + "X" * 14)


def gap(width, ground=3):
    return level_of("M" + "-" * (ground + width) + "F", "X" * ground + "-" * width + "XX")


def verdicts(levels, **options):
    return check(levels, difficulty=False, **options)


def paths(*sources, **options):
    return [row.path for row in verdicts(sources, **options)]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("playbench.workflows.checking.journal.cache_folder", lambda: tmp_path / "cache")


def test_rows_agree_with_solve_difficulty_and_the_measures():
    levels = {"risky": RISKY, "walled": WALLED, "far": gap(30)}
    report = check(levels, episodes=20, seed=3, mode=1, timer=20)
    for row, (name, level) in zip(report, levels.items(), strict=True):
        found = solve(level, 1, 20)
        assert (row.path, row.verdict, row.reason, row.place) == (name, found.verdict, found.reason, found.place)
        assert row.measures["leniency"] == pytest.approx(measure(level, "leniency"), abs=1e-6)
    assert replayed(RISKY, report[0].actions, mode=1, timer=20).result().won
    novice, expected = report[0].difficulty["novice"], difficulty(RISKY, episodes=20, seed=3, mode=1, timer=20)
    assert 0 < novice["win_rate"] == expected["novice"].win_rate.mean < 1
    assert dict(novice["deaths"]) == Counter(place.column for place in expected["novice"].deaths)
    assert f"window of {expected.tightest_jump.window} tick" in str(report[0])
    assert "players die at column" in str(report[0])
    assert (report[-1].actions, report[-1].difficulty, report.exit_status) == (None, None, 1)


def test_a_puzzle_that_no_player_wins_is_not_just_called_hard():
    puzzle = level_of(*["--------X-----"] * 13, "M---k---S----F", "X" * 14)
    assert ["solve no puzzles" in str(row) for row in check([puzzle, RISKY], episodes=3)] == [True, False]


def test_the_share_has_wilsons_interval_and_leaves_out_errors():
    report = verdicts([FLAT] * 30 + [WALLED] * 10 + ["missing.txt"])
    wilson = binomtest(30, 40).proportion_ci(method="wilson")
    assert report.shares == {"solved": 0.75, "unsolvable": 0.25, "unknown": 0}
    assert (report.beatable.low, report.beatable.high) == pytest.approx(wilson, abs=1e-3)
    assert "41 levels: 30 solved, 10 unsolvable, 1 error; 75.0% beatable" in str(report)


def test_folders_and_patterns(tmp_path):
    for name in ("a/lvl-10.txt", "a/lvl-2.txt", "a/deep/x.TXT", "a/.hidden/y.txt", "a/notes.md", "b/[1].txt"):
        FLAT.save(name.replace(".md", ".txt"))
    (tmp_path / "work/a/notes.txt").rename("a/notes.md")
    (tmp_path / "work/a/loop").symlink_to(tmp_path / "work/a")
    os.mkfifo("a/pipe.txt")
    assert paths("a") == ["a/deep/x.TXT", "a/lvl-2.txt", "a/lvl-10.txt"]
    assert paths("**/*.txt") == ["a/lvl-2.txt", "a/lvl-10.txt", "b/[1].txt"]
    (tmp_path / "work/a/loop").unlink()
    assert paths("b/[1].txt", "**/lvl-*.txt", "./a/lvl-2.txt") == ["b/[1].txt", "a/lvl-2.txt", "a/lvl-10.txt"]
    assert paths("a/**") == paths("a/*") == paths("a")


def test_bad_files_get_their_own_rows(tmp_path):
    FLAT.save("set/good.txt")
    (tmp_path / "work/set/binary.txt").write_bytes(b"\xff\xfe")
    (tmp_path / "work/set/dangling.txt").symlink_to("nowhere")
    (tmp_path / "work/set/ragged.txt").write_text("---\nXX\nXXX")
    report = verdicts(["set", "*.none"], fail_on="none")
    causes = ["UTF-8", "No such file", "solved", "rectangle", "matches this pattern"]
    assert [cause in row.message for row, cause in zip(report, causes, strict=True)] == [True] * 5
    assert (report.exit_status, report.counts["error"]) == (2, 4)


def test_a_file_that_holds_a_list(tmp_path):
    good = [[0, 0], [0, 0], [1, 1], [1, 1]]
    (tmp_path / "work/all.json").write_text(json.dumps([good, [[0, 99], [1, 1]], good]))
    report = verdicts("all.json", dialect="pcg_benchmark")
    assert [(row.path, row.verdict) for row in report] == [
        ("all.json#1", "solved"),
        ("all.json#2", "error"),
        ("all.json#3", "solved"),
    ]
    assert report.total == 3
    assert paths("all.json#2", dialect="pcg_benchmark") == ["all.json#2"]


def test_the_limit_is_refused_before_any_level_is_checked():
    np.save("many.npy", np.zeros((100_001, 2, 2), np.uint8))
    for source, options in (
        ("many.npy", {"dialect": "pcg_benchmark"}),
        (itertools.repeat(FLAT), {}),
        (GeneratedLevels(Generator.builtin()), {"count": 100_001}),
    ):
        with pytest.raises(LimitError, match="100,000"):
            verdicts(source, each=pytest.fail, **options)


def test_the_start_is_moved_off_a_pit_unless_that_is_turned_off():
    level = level_of("-" * 14, "-" * 14, "-" * 9 + "X" * 5)
    (moved,), (kept,) = verdicts(level), verdicts(level, sensible_ends=False)
    assert moved.verdict == "solved"
    assert "started at column 9, row 1" in str(moved)
    assert replayed(moved.level, moved.actions).result().won
    assert (kept.verdict != "solved", kept.note) == (True, None)


def test_an_exit_behind_the_start_is_pointed_out():
    backwards, shortest = verdicts([level_of("F---M", "XXXXX"), level_of("MF", "XX")])
    assert "won at once" in backwards.note and shortest.note is None


def test_generated_levels_are_those_of_take(monkeypatch):
    source = GeneratedLevels(Generator.builtin(), segments=2)
    monkeypatch.setattr("playbench.workflows.checking.catalogue._SEGMENTS_A_BATCH", 6)
    report = verdicts(source, count=8, seed=4, budget=100)
    assert [row.level for row in report] == source.take(8, seed=4)
    assert source.level(int(report[7].path[1:])) == report[7].level


@pytest.mark.parametrize(
    ("rules", "failed"),
    [
        ((), [False, True, True]),
        ("unsolvable", [False, False, True]),
        ("none", [False, False, False]),
        ("width<10", [True, True, True]),
        (["none", "widest_gap >= 8"], [False, True, False]),
    ],
)
def test_what_fails(rules, failed):
    report = verdicts([level_of("M-F", "XXX"), RISKY, WALLED], budget=10, fail_on=rules)
    assert [row.verdict for row in report] == ["solved", "unknown", "unsolvable"]
    assert ([row.failed for row in report], report.exit_status) == (failed, any(failed))


def test_a_bound_on_a_win_rate():
    assert [row.failed for row in check([FLAT, RISKY], episodes=20, fail_on="novice<99%")] == [False, True]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fail_on": "unkown"}, "did you mean 'unknown'"),
        ({"fail_on": "novice"}, "needs a bound"),
        ({"fail_on": "novice<50"}, "from 0 to 1"),
        ({"fail_on": "novice<.5", "difficulty": False}, "switched off"),
        ({"axes": "gaps"}, "two axes"),
        ({"mode": 3}, "mode"),
        ({"workers": 0}, "workers"),
        ({"count": 3}, "GeneratedLevels"),
        ({"dialect": "nes"}, "dialect"),
    ],
)
def test_mistakes(options, words):
    with pytest.raises(InputError, match=words):
        check(FLAT, **options)


def test_batches_and_other_processes_change_nothing(monkeypatch):
    levels = [gap(width, ground) for width in (1, 4) for ground in range(3, 40)] + [WALLED, "missing"]
    alone = list(verdicts(levels, workers=1))
    here, judge, record, helped = [], job.judge, Journal.record, threading.Event()

    def after_the_helper(levels, settings):
        here.extend(levels)
        assert helped.wait(300)
        return judge(levels, settings)

    monkeypatch.setattr(job, "judge", after_the_helper)
    monkeypatch.setattr(job, "_BATCHES_A_WORKER", 8)
    monkeypatch.setattr(Journal, "record", lambda *arguments: (record(*arguments), helped.set()))
    assert list(verdicts(levels, workers=2)) == alone
    assert 1 < len(here) < len(levels)


def test_levels_of_one_size_are_measured_together_with_runways_or_without():
    runways = Level.from_grid(FLAT.grid)
    levels = [runways, runways, level_of(*["-" * runways.width] * 13, "X" * runways.width), FLAT]
    settings = Settings.checked(0, None, None, False, 1, 0)
    assert job.judge(levels, settings) == [job.judge([level], settings)[0] for level in levels]


def stop_after(count):
    def each(row, report):
        if len(report) == count:
            raise KeyboardInterrupt

    return each


def test_a_stopped_check_resumes_and_leaves_nothing_behind(tmp_path):
    for index in range(6):
        gap(index).save(f"set/{index}.txt")
    whole = list(verdicts("set"))
    with pytest.raises(KeyboardInterrupt):
        verdicts("set", each=stop_after(4), workers=1)
    assert verdicts("set", mode=1).resumed == 0
    assert verdicts(["set/0.txt", "set/5.txt"]).resumed == 1
    WALLED.save("set/1.txt", overwrite=True)
    report = verdicts("set")
    assert (report.resumed, report[1].verdict, report[2:]) == (4, "unsolvable", whole[2:])
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == [f"{index}.txt" for index in range(6)]


def test_a_torn_or_damaged_journal_loses_only_those_records(tmp_path, monkeypatch):
    levels, journal = [gap(width) for width in range(4)], tmp_path / "work/out/journal.log"
    with pytest.raises(KeyboardInterrupt):
        verdicts(levels, out="out", each=stop_after(4), workers=1)
    journal.write_bytes(journal.read_bytes().replace(b'"solved"', b'"unknown"', 1)[:-9])
    monkeypatch.setattr(CheckReport, "_page", lambda *_: ("", None))
    report = verdicts(levels, out="out")
    assert (report.resumed, list(report)) == (2, list(verdicts(levels)))
    with pytest.raises(OverwriteError):
        verdicts(levels, out="out")
    journal.write_text("my notes")
    with pytest.raises(InputError, match="not a journal"):
        verdicts(levels, out="out", overwrite=True)
    assert journal.read_text() == "my notes"


def test_a_full_disk_stops_only_a_check_that_is_to_keep_its_journal():
    with full_disk_at(50):  # room for the journal's first line only
        assert verdicts(FLAT).exit_status == 0
        with pytest.raises(OSError, match=r"journal\.log"):
            verdicts(FLAT, out="out")


def test_it_runs_where_no_journal_can_be_kept(tmp_path):
    (tmp_path / "cache").write_text("")
    assert verdicts(FLAT).exit_status == 0


def test_diversity_is_the_mean_over_all_pairs():
    rng = np.random.default_rng(1)
    texts = [["".join(row) for row in rng.choice(list("---Xo"), (rng.integers(2, 6), 9))] for _ in range(7)]
    texts += texts[:2]

    def shares(rows):
        patterns = Counter(a[x : x + 2] + b[x : x + 2] for a, b in itertools.pairwise(rows) for x in range(8))
        del patterns["----"]
        return {pattern: count / patterns.total() for pattern, count in patterns.items()}

    pairs = itertools.combinations(map(shares, texts), 2)
    distances = [sum((math.sqrt(a.get(key, 0)) - math.sqrt(b.get(key, 0))) ** 2 for key in a | b) / 2 for a, b in pairs]
    found = verdicts([level_of(*rows) for rows in texts], budget=10, sensible_ends=False).diversity
    assert (found.distinct, found.duplicates, found.distance) == (7, 2, pytest.approx(np.mean(distances)))


def test_the_files_of_a_set_keep_names_as_text(tmp_path):
    levels = {"=1+1": RISKY, "<script>\udcff\n": FLAT} | {f"wall {index}": WALLED for index in range(20)}
    check(levels | {"gap": gap(3000)}, episodes=10, out="out", axes=("novice", "gaps"), actions=True)
    rows = list(csv.DictReader((tmp_path / "work/out/results.csv").read_text("utf-8-sig").splitlines()))
    lines = list(map(json.loads, (tmp_path / "work/out/results.jsonl").read_text().splitlines()))
    assert [row["path"] for row in rows[:2]] == ["'=1+1", r"<script>\udcff\n"]
    assert [line["path"] for line in lines] == [*levels, "gap"]
    assert list(map(int, rows[0]["actions"].split())) == lines[0]["actions"]
    assert float(rows[0]["novice_low"]) == lines[0]["difficulty"]["novice"]["low"]
    page = (tmp_path / "work/out/report.html").read_text()
    assert "<script>" not in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert page.count('alt="The furthest route') == 12
    assert "Columns 0 to 60 of 3005" in page
    assert "Where players die in =1+1" in page


@pytest.mark.parametrize("levels", [[RISKY], [WALLED], [WALLED, "missing"], [Level.parse("-\n-")] * 2])
def test_the_page_of_an_odd_set(levels, tmp_path):
    report = check(levels, episodes=2, out="out", axes=("expert", "width"))
    assert report[0].verdict in (tmp_path / "work/out/report.html").read_text().lower()
    assert (tmp_path / "work/out/picture.png").exists() == (len(levels) == 1) == (len(report.files) == 4)


def test_a_histogram_of_whole_numbers_has_whole_ticks(monkeypatch):
    from playbench.workflows.checking import plots

    monkeypatch.setattr(plots, "plot_uri", lambda figure: figure.axes[0].get_xticks())
    ticks = plots.histogram(np.array([8.0]), "ticks")
    assert 8 in ticks and (ticks % 1 == 0).all()


def test_a_harmless_step_is_not_named_as_the_tightest_jump():
    step = level_of(*["-" * 40] * 4, "M" + "-" * 19 + "#" + "-" * 18 + "F", "X" * 40)
    assert check([step], episodes=2)[0].hardness()[-1] == "no jump is tight: each leaves 20 ticks or more"
