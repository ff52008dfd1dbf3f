"""`playbench report` on small real studies, and its logs in the real cocopp."""

import csv
import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest

from playbench.cli.main import main
from playbench.errors import InputError, OverwriteError
from playbench.suites import best_known_file, problem
from playbench.workflows import Analysis, Results, report_study, run_study
from playbench.workflows.folders import OutputFolder
from playbench.workflows.reporting.chapters import Chapter
from playbench.workflows.studies.arrivals import arrivals
from playbench.workflows.studies.cases import Case
from playbench.workflows.studies.coco_problems import CocoProblem, known_values
from playbench.workflows.studies.targets import yardstick
from support import full_disk_at, run_python

ODD = r"=<b>$\x_1$ & 5%/../μ日"
LIST = ".playbench-report.json"
CODE = """
def sphere(x): return x @ x
def pit(x): return -float("inf")
def void(x): return float("nan")
def ledge(x): return x @ x if (x < -0.9).all() else float("nan")
def corner(function, lower, upper, budget, seed, side): function([lower, upper][side])
def broken(function, lower, upper, budget, seed): raise ValueError("<i>no</i>")
"""
# The lists that cocopp would fetch at its first import.
ARCHIVES = "https://numbbo.github.io/data-archive/data-archive"
ARCHIVED = ("", "bbob", *(f"bbob-{it}" for it in ("noisy", "biobj", "largescale", "mixint", "constrained", "boxed")))
OFFLINE = """
import os, sys
sys.addaudithook(lambda event, _: event in ("urllib.Request", "socket.getaddrinfo") and os._exit(9))
"""


def run_in(folder, **study):
    run_study(study, folder / "results", workers=1)
    return folder / "results"


def own(folder, **more):
    (folder / "code.py").write_text(CODE)
    return {"code": f"{folder / 'code.py'}:sphere", "lower": -1, "upper": 2, "dimension": 3, **more}


def rows(path, **wanted):
    with path.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    pytest.importorskip("cocoex")
    folder = tmp_path_factory.mktemp("mixed")
    problems = [
        {"suite": "bbob", "functions": [1, 7], "instances": [1, 2], "dimensions": 2},
        {"suite": "bbob-biobj", "functions": 1, "instances": [1, 12], "dimensions": 2},
        {"suite": "mario-gan", "functions": 34, "instances": [1, 2], "dimensions": 10, "budget": 12},
        {"suite": "top-trumps-biobj", "functions": 1, "instances": 1, "dimensions": 88, "budget": 12},
        own(folder, name=ODD),
    ]
    algorithms = [{"name": ODD, "algorithm": "random"}, "sapeo"]
    results = run_in(folder, budget=36, seeds=2, audit=True, algorithms=algorithms, problems=problems)
    return report_study(results, coco=True, workers=2)


@pytest.fixture
def undrawn(monkeypatch):
    """Spares a test of the page's words the time of its pictures."""
    monkeypatch.setattr("playbench.workflows.pages.plot_bytes", lambda *_: b"")
    monkeypatch.setattr("playbench.workflows.reporting.page.compact_uri", str)
    monkeypatch.setattr("playbench.workflows.pages._FIGURES_A_CORE", 1000)


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    folder = tmp_path_factory.mktemp("single")
    return run_in(folder, budget=1, algorithms=["random"], problems=[own(folder)])


def test_the_page_is_whole_in_itself_and_names_stay_text(mixed):
    page, folder = Page(mixed.page), mixed.page.parent
    assert all(attributes["src"].startswith("data:image/") for _, attributes in page.tags if "src" in attributes)
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    links = {attributes["href"] for tag, attributes in page.tags if tag == "a" and attributes["href"][0] != "#"}
    assert links == {f"figures/{path.name}" for path in (folder / "figures").iterdir()}
    kinds = "runtimes convergence fastest unreached functions fronts scores intervals errors errors-over-time potential"
    assert {*kinds.split(), "errors-by-function"} == {link[:-4].rpartition("_")[2] for link in links}
    assert all(b"/FontFile2" in (pdf := it.read_bytes()) and b"/Type3" not in pdf for it in folder.rglob("*.pdf"))
    assert page.text.index("of the targets") < page.text.index("Scores") and ODD in page.text
    assert "The agent scared" in page.text and any(it.get("alt") == "The deck" for _, it in page.tags)
    assert rows(folder / "tables/scores.csv", algorithm=f"'{ODD}")
    latex = (folder / "tables/own_d3_art.tex").read_text("utf-8")
    assert r"{=\textless{}b\textgreater{}\$\textbackslash{}x\_1\$ \& 5\%/../$\mu$日} &" in latex
    assert all(re.fullmatch(r"[\w.-]+", path.name, re.ASCII) for path in folder.rglob("*"))
    json.dumps(mixed.summary(), allow_nan=False)


def test_scores_and_audits_follow_from_the_studys_own_tables(mixed):
    results = mixed.analysis.results.folder
    runs, shares = rows(results / "runs.csv", suite="bbob", algorithm="sapeo"), []
    for run in runs:
        (optimum,) = known_values([CocoProblem("bbob", int(run["function"]), int(run["instance"]), 2)])[0]["ideal"]
        values = [
            float(it["f1"]) for it in rows(results / "progress.csv", run=run["run"]) if int(it["evaluation"]) <= 18
        ]
        shares.append(np.mean(min(values) - optimum <= np.logspace(2, -8, 51)))
    wanted = {"suite": "bbob", "dimension": "all", "algorithm": "sapeo", "budget_share": "0.5"}
    assert float(rows(results / "report/tables/scores.csv", **wanted)[0]["mean"]) == pytest.approx(np.mean(shares))
    generations = [row for run in runs for row in rows(results / "generations.csv", run=run["run"])]
    total = {name: sum(float(row[name]) for row in generations) for name in generations[0]}
    model = mixed.summary()["suites"][0]["models"]["sapeo"]
    assert model["held"] == pytest.approx(total["held"] / total["predictions"])
    assert model["wrongly_selected"] == pytest.approx(total["selection_errors"] / total["selected"])
    assert model["potential_score"] >= model["score"]


def test_kinds_of_target_are_never_pooled(mixed):
    with pytest.raises(InputError, match="different kinds"):
        mixed.analysis.select("bbob", "mario-gan")
    with pytest.raises(InputError, match="did you mean 'bbob'"):
        mixed.analysis.select("bbobb")
    assert len(mixed.analysis.select(source="optimum", functions=7, instances=[2]).blocks) == 2


def test_cocopp_reads_the_logs_finds_our_art_and_ends_well(mixed, tmp_path):
    for name in ARCHIVED:
        (folder := tmp_path / "cocopp/das/da" / name).mkdir(parents=True, exist_ok=True)
        (folder / "coco_archive_definition.txt").write_text(repr([("_url_", f"{ARCHIVES}/{name}".rstrip("/"))]))
    code = f"""{OFFLINE}
import json, pathlib
from playbench.workflows.reporting.postprocess import main, prepare_cocopp
found, root = [], pathlib.Path({str(mixed.page.parent / "coco")!r})
for folder in root.iterdir():
    suite = json.loads((folder / "suite.json").read_text())
    for home, name in zip(prepare_cocopp(folder), suite["algorithms"].values()):
        for data in sys.modules["cocopp"].load(home):
            found.append([folder.name, name, data.funcId, list(map(float, data.detERT(suite["targets"])))])
pathlib.Path("found.json").write_text(json.dumps(found))
sys.exit(main([str(root / "mario-gan"), "--no-interactive", "--no-svg", "--tab-only"]))
"""
    assert "ALL done" in run_python(code, cwd=tmp_path, XDG_CACHE_HOME=str(tmp_path))[0]
    found, beyond = json.loads((tmp_path / "found.json").read_text()), 0
    assert len(found) == 12
    for suite, name, function, theirs in found:
        wanted = {"function": f"'{ODD}" if suite == "own" else f"f{function}", "algorithm": name.replace("=", "'=")}
        ours = rows(mixed.page.parent / "tables/art.csv", suite=suite, **wanted)
        assert [float(row["art"]) for row in ours] == pytest.approx(theirs, rel=1e-12), (suite, name, function)
        beyond += any("0" != row["successes"] != row["runs"] for row in ours)
    assert beyond >= 6, "runs that miss a target are what makes an aRT"


@pytest.mark.parametrize(("function", "dimension"), [(1, 2), (12, 3), (40, 5)])
def test_the_indicator_for_pairs_is_that_of_cocos_observer(function, dimension, tmp_path, monkeypatch):
    cocoex = pytest.importorskip("cocoex")
    monkeypatch.chdir(tmp_path)
    known = known_values([CocoProblem("bbob-biobj", function, instance, dimension) for instance in (1, 2, 12)])[1]
    suite = cocoex.Suite("bbob-biobj", "instances:2", f"dimensions:{dimension} function_indices:{function}")
    observed = suite.get_problem(0, cocoex.Observer("bbob-biobj", "result_folder: log"))
    # From far outside the box that counts, and inwards.
    points = np.random.default_rng(1).uniform(-1, 1, (1000, dimension)) * np.geomspace(40, 2, 1000)[:, np.newaxis]
    values = np.array([observed(x) for x in points])
    observed.free()
    when, theirs = np.loadtxt(next(tmp_path.rglob("*_hyp.tdat")), comments="%").T
    case, (arrived, _) = Case("", "bbob-biobj", function, 2, dimension, ["f1", "f2"], 1, known=known), arrivals(values)
    ours = yardstick(case, []).gaps(values[arrived])[np.searchsorted(arrived + 1, when, side="right") - 1]
    assert ours == pytest.approx(theirs, rel=1e-9)
    assert ours[0] > known["volume"] > ours[-1]


def test_a_file_of_best_known_values_is_the_yardstick_and_may_be_beaten(tmp_path, undrawn):
    entry = {"suite": "top-trumps", "functions": 2, "instances": 1, "dimensions": 88}
    results = run_in(tmp_path, budget=5, algorithms=["random"], problems=[entry])
    (run,) = Results(results)
    best, point = run.best_values, problem("top-trumps", 2, 1, 88).lower[np.newaxis]
    known = best_known_file.BestKnown(best + 0.1, point, best[0] + 0.5, 1)
    best_known_file.write(tmp_path / "known.npz", {best_known_file.Key("top-trumps", 2, 1, 88): known})
    report = report_study(results, known=tmp_path / "known.npz")
    assert report.summary()["suites"][0]["beat_the_best"][0]["gap"] == pytest.approx(-0.25)
    assert all(it in Page(report.page).text for it in ("1 of the runs beat the best known", "the file known.npz"))
    with pytest.raises(InputError):
        Analysis(results, known=results / "runs.csv")


def test_the_command_with_one_run(single, tmp_path, capsys, request):
    assert main(["report", str(single), "--out", str(tmp_path), "--workers", "1", "--json"]) == 0
    (suite,) = json.loads(capsys.readouterr().out)["suites"]
    assert (suite["source"], suite["pooled"]["scores"]) == ("best of this study", {"random": 1})
    assert "audit = true" in Page(tmp_path / "index.html").text
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    request.getfixturevalue("undrawn")
    with full_disk_at(5000):
        assert main(["report", str(single), "--out", str(tmp_path), "--seed", "1", "--coco"]) == 2
    assert capsys.readouterr().err.endswith("index.html: File too large\n")
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert main(["report", str(tmp_path)]) == 2
    assert "holds no study's results" in capsys.readouterr().err


def test_failed_and_missing_runs_are_told(tmp_path, undrawn):
    problems = [own(tmp_path)]
    algorithms = ["random", "cma", {"code": f"{tmp_path / 'code.py'}:broken"}]
    results = run_in(tmp_path, budget=9, seeds=3, algorithms=algorithms, problems=problems)
    (journal,) = (results / "journals").iterdir()
    lines = journal.read_bytes().split(b"\n")
    lines.remove(next(line for line in lines if b'"when"' in line))
    journal.write_bytes(b"\n".join(lines))
    report = report_study(results)
    text, (suite,) = Page(report.page).text, report.summary()["suites"]
    assert (suite["blocks_left_out"], suite["algorithms_left_out"], suite["pooled"]["units"]) == (1, ["broken"], 2)
    assert all(it in text for it in ("3 have failed and 1 are missing", "<i>no</i>", "all algorithms finished 2."))
    assert "no finished run here: broken. Only 2 of 3 pairs" in str(report)
    assert re.search(rf"\n  cma +{suite['pooled']['scores']['cma']:.1%} +\(.+ to .+\)\n", str(report))
    shutil.rmtree(results / "journals")
    assert "No run is done" in Page(report_study(results).page).text
    assert not (results / "report/figures").exists()


def test_a_wrong_optimum_is_told_and_minus_infinity_does_not_beat_itself(tmp_path):
    problems = [own(tmp_path, optimum=100), own(tmp_path, code=f"{tmp_path / 'code.py'}:pit")]
    analysis = Analysis(run_in(tmp_path, budget=3, algorithms=["random"], problems=problems))
    wrong, endless = (Chapter(group, analysis) for group in analysis.groups)
    assert wrong.caveats[0].startswith("1 of the runs beat the optimum. So that is wrong")
    assert (endless.caveats, endless.standings.ranking.scores) == ([], {"random": 1})


def test_a_run_that_sees_only_nan_has_lost_and_takes_no_other_with_it(tmp_path, undrawn):
    code = tmp_path / "code.py"
    problems = [own(tmp_path, code=f"{code}:ledge"), own(tmp_path, code=f"{code}:void")]
    corners = [{"code": f"{code}:corner", "name": f"corner {side}", "options": {"side": side}} for side in (0, 1)]
    results = run_in(tmp_path, budget=2, audit=True, algorithms=[*corners, "cma"], problems=problems)
    assert (Results(results).counts["done"], len(list(Results(results).barren()))) == (6, 5)
    assert [row["best"] for row in rows(results / "runs.csv", error="")] == ["3.0", *[""] * 5]
    report = report_study(results, coco=True)
    assert report.summary()["suites"][0]["pooled"]["scores"] == {"corner 0": 0.5, "corner 1": 0, "cma": 0}
    assert "5 of the runs saw only NaN" in Page(report.page).text
    json.dumps(report.summary(), allow_nan=False)


def test_only_a_reports_own_files_are_replaced(tmp_path):
    def write(*names, text="new", overwrite=False):
        OutputFolder(tmp_path, "report", overwrite).replace(dict.fromkeys(names, text.encode()))

    def found():
        return {it.name: it.read_text() for it in tmp_path.rglob("*") if it.is_file() and it.name != LIST}

    write("index.html", "a/stale", "a/edited", text="old")
    for name in ("a/edited", "a/notes"):
        (tmp_path / name).write_text("mine")
    for name in ("a/edited", "a/notes"):
        with pytest.raises(OverwriteError, match=name):
            write("index.html", name)
    assert found() == {"index.html": "old", "stale": "old", "edited": "mine", "notes": "mine"}
    write("index.html")
    assert found() == {"index.html": "new", "edited": "mine", "notes": "mine"}
    (tmp_path / LIST).write_text("[")
    with pytest.raises(InputError, match="damaged"):
        write("index.html")
    write("index.html", "a/notes", overwrite=True)
    assert found()["notes"] == "new"


def test_more_seeds_are_not_advised_where_they_are_averaged(tmp_path):
    problems = [{"suite": "mario-gan", "functions": [1, 7, 13], "instances": [1, 2], "dimensions": 10}]
    results = run_in(tmp_path, budget=2, algorithms=["random", "cma", "ga"], problems=problems)
    report_study(results)
    text = Page(results / "report/index.html").text
    assert "Paired by problem (n = 6). That is too few for any pair to differ significantly: add instances." in text
