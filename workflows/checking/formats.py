"""A level's result as a line of a table, of JSON or of CSV."""

import json
from collections.abc import Sequence
from typing import Any

from playbench.agents.challenge import DEFAULT_SKILLS
from playbench.tables.delimited import new_file
from playbench.workflows.checking.judging import OF_TILES, Settings
from playbench.workflows.checking.row import CheckedLevel, printable

_RATE = {"": "win_rate", "_low": "low", "_high": "high"}


class Table:
    """Its columns are fixed beforehand, so that it can stream."""

    def __init__(self, settings: Settings, name_width: int) -> None:
        self._name_width = max(name_width, len("level"))
        self._figures = {"seconds": "{:.1f}"}
        if settings.difficulty:
            self._figures |= dict.fromkeys(DEFAULT_SKILLS, "{:.0%}") | {"tightest_jump": "{}"}
        self.head = self._line("level", "verdict", list(self._figures), "")

    def line(self, row: CheckedLevel) -> str:
        figures = row.figures
        cells = [form.format(figures[name]) if name in figures else "-" for name, form in self._figures.items()]
        remark = row.cause if row.verdict != "solved" else "fails a bound" if row.failed else ""
        return self._line(row.name, row.verdict, cells, "; ".join(filter(None, [remark, row.note])))

    def _line(self, name: str, verdict: str, cells: list[str], remark: str) -> str:
        numbers = " ".join(cell.rjust(max(len(name), 7)) for cell, name in zip(cells, self._figures, strict=True))
        return f"{name:<{self._name_width}}  {verdict:<10} {numbers}  {remark}".rstrip() + "\n"


class JsonLines:
    head = ""

    def __init__(self, actions: bool) -> None:
        self._actions = actions

    def line(self, row: CheckedLevel) -> str:
        return json.dumps(row.summary(self._actions)) + "\n"


class Csv:
    def __init__(self, settings: Settings, actions: bool) -> None:
        rates = [skill + end for skill in DEFAULT_SKILLS for end in _RATE]
        hardness = [*rates, "tightest_jump", "tightest_jump_column", "deadliest_column"] if settings.difficulty else []
        self._columns = [
            *("path", "verdict", "failed", "reason", "column", "row", "seconds", *hardness, "jumps", "width"),
            *(*OF_TILES, "message", "note", *["actions"] * actions),
        ]
        self.head = _csv_line(self._columns)

    def line(self, row: CheckedLevel) -> str:
        cells = row.summary() | row.figures | dict(zip(("column", "row"), row.place or (), strict=False))
        cells |= {"path": row.name, "message": printable(row.message), "failed": int(row.failed)}
        if found := row.difficulty:
            cells |= {skill + end: found[skill][part] for skill in DEFAULT_SKILLS for end, part in _RATE.items()}
            cells["tightest_jump_column"] = found["tightest_jump"] and found["tightest_jump"]["column"]
            cells["deadliest_column"] = next((first for first, _, _ in row.spots("deaths")), None)
        if "actions" in self._columns:
            cells["actions"] = " ".join(map(str, row.actions or ()))
        return _csv_line([cells.get(name) for name in self._columns])


def _csv_line(cells: Sequence[Any]) -> str:
    return new_file([cells]).decode("utf-8-sig").removesuffix("\r\n") + "\n"
