"""The examples in the manual and the docstrings run, each page's in order and in an empty folder."""

import doctest
import importlib
import re
import runpy
import shlex
from pathlib import Path

import pytest

import playbench
from playbench.cli.main import main
from playbench.suites import DECK_MEASURES, MEASURES
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_a_pages_examples(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
            continue
        for command in re.findall(r"^\$ playbench (.*)", code.replace("\\\n", " "), re.MULTILINE):
            assert main(shlex.split(command, comments=True)) == 0, command
    if page.parent.name == "tutorials":
        printed = shape_of("".join(capfd.readouterr()))
        quoted = "".join(re.findall(r"^```text\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)).splitlines()
        assert [line for line in quoted if shape_of(line) not in printed] == []


def shape_of(text):
    """A search's figures may differ with the machine's arithmetic library."""
    return " ".join(re.sub(r"\d[\d.]*", "0", text).split())


def test_the_reference_is_that_of_the_source():
    pages = runpy.run_path(ROOT / "tools/write_reference.py")["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text() != text]
    assert stale == [], "run python tools/write_reference.py"


def test_the_reference_has_what_the_tutorials_call_and_get():
    text = "".join(page.read_text() for page in (ROOT / "docs/reference").glob("*.md"))
    assert [name for name in ("draw_level", "draw_deck", "Balance", "Run") if f"### {name}\n" not in text] == []
    assert "`map=None`" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https://|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_docstrings_examples():
    package, attempted = Path(playbench.__file__).parent, 0
    for path in [*package.glob("*.py"), *(path for part in package.glob("*/") for path in part.rglob("*.py"))]:
        if ">>>" in path.read_text():
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
            outcome = doctest.testmod(importlib.import_module(name))
            assert not outcome.failed, name
            attempted += outcome.attempted
    assert attempted > 10


def test_every_measure_is_documented():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in (*MEASURES, *DECK_MEASURES) if f"`{name.rpartition('.')[2]}`" not in manual] == []
