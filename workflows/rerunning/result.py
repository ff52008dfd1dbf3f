"""The rerun tables, as text, JSON, CSV files and a page."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from playbench.agents.general.thesis import DESIGNS, Trained
from playbench.files import PathLike, writing_all
from playbench.workflows import pages
from playbench.workflows.rerunning import figures
from playbench.workflows.rerunning.figures import AGENTS, Outcomes, Table
from playbench.workflows.rerunning.matches import GAMES, Outcome
from playbench.workflows.sheets import versioned_csv
from playbench.workflows.tour_study import TourStudy

VERSION = 1
PAGE = "report.html"


def file_names(has_tours: bool, has_networks: bool) -> list[str]:
    tables = ["subobjectives", "strategies", "scores", "times", *["tours"] * has_tours]
    networks = [f"{game}-{agent}.json" for agent in DESIGNS for game in GAMES if has_networks]
    return [PAGE, "tables.json", "games.csv", *(f"{name}.csv" for name in tables), *networks]


@dataclass(frozen=True)
class Rerun:
    """What `rerun_tables` found. `print` shows the tables.

    Attributes:
        outcomes: By game and agent, a row for each episode: the score, a move's seconds, and the strategies that were
            begun, finished and dropped.
        trained: The agents that were trained for it, if any.
    """

    outcomes: Outcomes
    study: TourStudy | None
    trained: Sequence[Trained]
    seed: int

    @functools.cached_property
    def tables(self) -> dict[str, Table]:
        return {
            "subobjectives": figures.subobjectives(self.seed),
            "strategies": figures.strategies(self.outcomes),
            "scores": figures.scores(self.outcomes),
            "times": figures.times(self.outcomes),
            **({"tours": figures.tours(self.study)} if self.study else {}),
        }

    @property
    def episodes(self) -> int:
        return len(next(iter(self.outcomes.values())))

    @property
    def method(self) -> str:
        networks = "newly trained" if self.trained else "the shipped"
        return (
            f"Each agent played the same {self.episodes:,} games, from seed {self.seed}, with {networks} networks. "
            "All intervals are of 95%."
        )

    def summary(self) -> dict[str, Any]:
        """What tables.json holds."""
        settings = {"episodes": self.episodes, "seed": self.seed, "trained": bool(self.trained)}
        return {"format_version": VERSION, **settings, **{name: table.rows for name, table in self.tables.items()}}

    def __str__(self) -> str:
        return "\n\n".join([self.method, *map(str, self.tables.values())])

    def box_plot(self, game: str) -> Figure:
        """The scores on "cards" or "motif", like the thesis's figures 28 and 29."""
        figure, axes = pages.new_plot(6.4, 3.6)
        rows = [row for row in self.tables["scores"].rows if row["game"] == game]
        scores, places = [self.outcomes[game, agent][:, 0] for agent in AGENTS], range(1, len(AGENTS) + 1)
        outliers = {"markersize": 3, "markeredgecolor": pages.MUTED}
        axes.boxplot(scores, medianprops={"color": pages.INK, "linewidth": 2.5}, flierprops=outliers)
        axes.plot(places, [row["score"] for row in rows], "o", color=pages.ACCENT, label="Mean", zorder=3)
        axes.plot(places, [row["thesis"] for row in rows], "x", color=pages.BAD, label="The thesis's mean", zorder=4)
        axes.axhline(rows[0]["optimum"], color=pages.GOOD, linestyle=":", label="Mean of optimal play")
        axes.set_xticks(places, AGENTS)
        axes.set_ylabel(f"Score on {game.title()}")
        axes.locator_params(axis="y", integer=True)
        figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=9)
        return figure

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the page, the CSV files and any networks, and return the page's path."""
        plots = {"scores": {f"Box plots of the scores on {game.title()}": self.box_plot(game) for game in GAMES}}
        plots["tours"] = {"Lengths and times by the number of cities": self.study.figure()} if self.study else {}
        uris = {name: {text: pages.plot_uri(plot) for text, plot in own.items()} for name, own in plots.items()}
        games = [
            {"game": game, "agent": agent, "episode": episode, **dict(zip(Outcome._fields, row, strict=True))}
            for (game, agent), played in self.outcomes.items()
            for episode, row in enumerate(played.tolist())
        ]
        sheets = [games, *(table.rows for table in self.tables.values())]
        with writing_all(folder, file_names(bool(self.study), bool(self.trained)), overwrite=overwrite) as paths:
            page, summary, *others = paths
            page.write_text(pages.render("tables.html", rerun=self, plots=uris), "utf-8")
            summary.write_text(json.dumps(self.summary()) + "\n", "utf-8")
            for path, rows in zip(others, sheets, strict=False):
                path.write_bytes(versioned_csv(rows, VERSION))
            for path, agent in zip(others[len(sheets) :], self.trained, strict=True):
                agent.save(path)
        return Path(folder, PAGE)
