"""Each table's figures, beside the thesis's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from playbench.agents.estimates import Interval
from playbench.agents.general import identify, learn
from playbench.envs.general.simulator import Floats
from playbench.envs.motif.rules import CELLS
from playbench.workflows.rerunning.exact import CardValues
from playbench.workflows.rerunning.matches import GAMES
from playbench.workflows.tour_study import TourStudy
from playbench.workflows.wording import aligned

AGENTS = ("random", "mcts", "neat", "thesis-first", "thesis-second", "layered")
OPTIMUM = "exact optimum"

# By game and agent, a row for each episode and a column for each field of `Outcome`.
Outcomes = Mapping[tuple[str, str], Floats]
Row = dict[str, Any]

THESIS_SCORES = {
    "cards": {"random": 2.66, "mcts": 4.44, "neat": 8.48, "thesis-first": 7.54, "thesis-second": 9.16},
    "motif": {"random": 4.36, "mcts": 9, "neat": 6.14, "thesis-first": 4.12, "thesis-second": 4.62},
}
_THESIS_GOALS = {"cards": (4, 4), "motif": (9, 0)}
_THESIS_SHARES = {
    "cards": {"thesis-first": 1, "thesis-second": 0.9},
    "motif": {"thesis-first": 1, "thesis-second": 0.8},
}
_THESIS_TIMES = {"cards": {"mcts": 3.408, "neat": 0.005, "thesis-first": 118.45, "thesis-second": 1.029}}
_TOUR_MEASURES = {"length": ("Length", 1, 2), "excess": ("% too long", 100, 1), "seconds": ("ms", 1000, 1)}
_DISCOVERY = 100_000  # steps


class Table(NamedTuple):
    """`rows` are for JSON and CSV, and `cells` for people, with the headings first."""

    title: str
    note: str
    rows: list[Row]
    cells: list[list[str]]

    def __str__(self) -> str:
        return "\n".join([self.title, aligned(self.cells), self.note])


def subobjectives(seed: int) -> Table:
    rows: list[Row] = []
    for game, simulator in GAMES.items():
        knowledge = learn(simulator, seed=seed, effort=_DISCOVERY)
        roles = list(zip(simulator.data, knowledge.roles_of(simulator.data), strict=True))
        groups = {
            "interesting": [datum for datum, role in roles if role.control],
            "irrelevant": [datum for datum, role in roles if not role.control and not datum.number],
        }
        for (group, data), theirs in zip(groups.items(), _THESIS_GOALS[game], strict=True):
            goals = list(map(str, identify(knowledge.patterns, data)))
            rows.append(
                {"game": game, "group": group, "found": len(goals), "thesis": theirs, "which": "; ".join(goals)}
            )
    cells = [["Game", "Group", "Found", "Thesis", "Which"], *(list(map(str, row.values())) for row in rows)]
    note = "Irrelevant ones are beyond the player's control. They count once for each kind of object, as in the thesis."
    return Table("Table IV: sub-objectives discovered", note, rows, cells)


def strategies(outcomes: Outcomes) -> Table:
    rows, cells = [], [["Game", "Agent", "Begun in a game", "Finished, %", "Not dropped, %", "Thesis, %"]]
    for (game, agent), played in outcomes.items():
        begun, finished, dropped = played.T[2:]
        if begun.any():
            theirs = _THESIS_SHARES[game].get(agent)
            row = {"game": game, "agent": agent, "begun": float(begun.mean()), "thesis": theirs}
            rows.append(row := row | _share("finished", finished, begun) | _share("kept", begun - dropped, begun))
            shares = _shown(row, "finished", ".1f", 100), _shown(row, "kept", ".1f", 100)
            cells.append([game, agent, f"{begun.mean():.2f}", *shares, f"{100 * theirs:g}" if theirs else ""])
    note = "A strategy is finished, or dropped for another, or cut short by the end of the game."
    return Table("Table V: strategies seen through", note, rows, cells)


def scores(outcomes: Outcomes) -> Table:
    optima, rows = {"cards": CardValues().at_start(), "motif": float(CELLS)}, list[Row]()
    for (game, agent), played in outcomes.items():
        score = _mean("score", played[:, 0], highest=CELLS if game == "motif" else float("inf"))
        theirs = THESIS_SCORES[game].get(agent)
        rows.append({"game": game, "agent": agent, **score, "thesis": theirs, "optimum": optima[game]})
    cells = _side_by_side(rows, "score", ".2f")
    cells.append([OPTIMUM, *(cell for game in GAMES for cell in (f"{optima[game]:.2f}", ""))])
    return Table(
        "Table VI: mean score", "The thesis's means are of 100 games, with cards that it does not list.", rows, cells
    )


def times(outcomes: Outcomes) -> Table:
    rows = []
    for (game, agent), played in outcomes.items():
        time = {name: value / 1e6 for name, value in _mean("ms", 1e9 * played[:, 1]).items()}
        rows.append({"game": game, "agent": agent, **time, "thesis": _THESIS_TIMES.get(game, {}).get(agent)})
    note = "By the clock, so other work on the machine counts too. The thesis's are from another machine."
    return Table("Table VII: milliseconds for a move", note, rows, _side_by_side(rows, "ms", ".3f"))


def tours(study: TourStudy) -> Table:
    lines = {("Measure", "Cities"): list(dict.fromkeys(row["algorithm"] for row in study.rows))}
    for name, (measure, unit, digits) in _TOUR_MEASURES.items():
        for row in study.rows:
            if row[name] is not None:
                mean, half = unit * row[name], unit * (row[f"{name}_high"] - row[name])
                lines.setdefault((measure, str(row["cities"])), []).append(f"{mean:.{digits}f} ± {half:.{digits}f}")
    width = len(lines["Measure", "Cities"])  # the exact optimum is last, and only for the small sizes
    cells = [[*key, *own, *[""] * (width - len(own))] for key, own in lines.items()]
    note = f"Means of {study.rows[0]['runs']} runs on random points in the unit square. The thesis gives only plots."
    return Table("The study of tours", note, study.rows, cells)


def _mean(name: str, values: Floats, highest: float = float("inf")) -> dict[str, float]:
    interval = Interval.of(values.reshape(-1, 1), highest)
    return {name: interval.mean, f"{name}_low": interval.low, f"{name}_high": interval.high}


def _share(name: str, parts: Floats, wholes: Floats) -> dict[str, float]:
    """A ratio of sums, linearised, as only whole games are independent."""
    share = parts.sum() / wholes.sum()
    figures = _mean(name, share + (parts - share * wholes) / wholes.mean())
    return {key: min(max(value, 0.0), 1.0) for key, value in figures.items()}


def _shown(row: Row, name: str, form: str, unit: float = 1) -> str:
    return "{} ({} to {})".format(*(format(unit * row[name + end], f"z{form}") for end in ("", "_low", "_high")))


def _side_by_side(rows: list[Row], name: str, form: str) -> list[list[str]]:
    cells = {"Agent": [heading for game in GAMES for heading in (game.title(), "Thesis")]}
    for row in rows:
        cells.setdefault(row["agent"], []).extend([_shown(row, name, form), str(row["thesis"] or "")])
    return [[agent, *own] for agent, own in cells.items()]
