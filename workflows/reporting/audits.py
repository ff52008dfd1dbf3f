"""What an audit shows of the algorithms' models: selection errors, intervals and potential (Volz, section 4.4.4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure

from playbench.optim.arrays import Floats
from playbench.workflows.pages import ACCENT, INK, MUTED
from playbench.workflows.reporting.figures import Easel, add_legend, bars, in_percent, panels, shortened
from playbench.workflows.reporting.group import Group, split
from playbench.workflows.reporting.measuring import SHARES, STAGES, Audited, Block, evaluations_at, run_of, trace_of
from playbench.workflows.reporting.plots import gap_axis, log_gaps, spread_out
from playbench.workflows.studies.results import Results

_KINDS = (
    ("All evaluated", "white", ""),
    ("No error", "#cfe0f1", "...."),
    ("1 error", "#f3c9a5", "////"),
    ("2 errors", "#d9803f", "xxxx"),
    ("3 to 5", "#a34a14", ""),
    ("6 or more", "#3a1604", ""),
)
_FUNCTION_LABELS = 28


@dataclass(frozen=True)
class Model:
    """An algorithm's audited runs in a group.

    Attributes:
        total, by_function: Their sums. The functions are keyed by their number and name.
        reached, potential: The mean share of the targets at each of the `SHARES`, really and in its potential.
    """

    algorithm: str
    blocks: list[Block]
    total: Audited
    by_function: dict[tuple[int, str], Audited]
    reached: Floats
    potential: Floats

    @property
    def selects(self) -> bool:
        """Whether it ever ranked points by their predictions."""
        return bool(self.total.errors.sum())

    @property
    def row(self) -> dict[str, float | None]:
        total = self.total
        return {
            "runs": len(self.blocks),
            "generations": int(total.exact + total.errors.sum()),
            "on_predictions": int(total.errors.sum()),
            "with_errors": int(total.errors[1:].sum()),
            "wrongly_selected": float(total.wrong.sum() / total.selected.sum()) if self.selects else None,
            "intervals": int(total.predictions),
            "held": float(total.held / total.predictions),
            "promised": float(total.promised / total.predictions),
            "score": float(self.reached[-1]),
            "potential_score": float(self.potential[-1]),
        }


def models_of(group: Group) -> list[Model]:
    audited = {name: [block for block in group.blocks if block.trials[name].audit] for name in group.algorithms}
    return [_model(name, blocks) for name, blocks in audited.items() if blocks]


def _model(name: str, blocks: list[Block]) -> Model:
    def summed(some: list[Block]) -> Audited:
        audits = [audit for block in some if (audit := block.trials[name].audit)]
        return Audited._make(map(sum, zip(*audits, strict=True)))

    functions = split(blocks, lambda block: (block.case.function, block.function))
    reached = [it.trials[name].runtimes[:, np.newaxis] <= evaluations_at(SHARES, it.case.budget) for it in blocks]
    total, by_function = summed(blocks), {key: summed(some) for key, some in functions.items()}
    return Model(name, blocks, total, by_function, np.mean(reached, axis=(0, 1)), total.potential / len(blocks))


def frequency_plot(easel: Easel, models: Sequence[Model]) -> Figure:
    figure, axes = bars([easel.labels[model.algorithm] for model in models])
    counts = np.array([[model.total.exact, *model.total.errors] for model in models])
    shares = counts / counts.sum(axis=1, keepdims=True)
    handles = [
        axes.barh(range(len(models)), widths, left=ends - widths, label=label, fc=colour, hatch=hatch, ec=INK, lw=0.4)
        for widths, ends, (label, colour, hatch) in zip(shares.T, shares.cumsum(axis=1).T, _KINDS, strict=True)
    ]
    axes.set(xlabel="Generations", xlim=(0, 1.03))
    in_percent(axes.xaxis)
    add_legend(figure, handles)
    return figure


def course_plot(easel: Easel, models: Sequence[Model]) -> Figure:
    figure, (axes,) = panels()
    handles = []
    for model in models:
        some = np.flatnonzero(model.total.selected)
        right = 1 - model.total.wrong[some] / model.total.selected[some]
        handles += axes.plot((some + 0.5) / STAGES, right, **easel.look(model.algorithm))
    axes.axhline(1, color=MUTED, linewidth=0.6, zorder=0)
    axes.set(xlabel="Share of the budget", ylabel="Rightly selected", xlim=(0, 1.03))
    in_percent(axes.xaxis)
    in_percent(axes.yaxis)
    add_legend(figure, handles)
    return figure


def overview_plot(easel: Easel, models: Sequence[Model]) -> Figure:
    functions = sorted({key for model in models for key in model.by_function})
    wrong = np.full((len(models), len(functions)), np.nan)
    for row, model in enumerate(models):
        for column, key in enumerate(functions):
            if (audit := model.by_function.get(key)) and audit.selected.sum():
                wrong[row, column] = audit.wrong.sum() / audit.selected.sum()
    figure, axes = bars([easel.labels[model.algorithm] for model in models], wide=len(functions) > 6)
    x, y, across, up = axes.get_position().bounds
    inch = 1 / figure.get_figwidth()
    axes.set_position((x, y, across - 0.55 * inch, up))
    edges = np.arange(len(functions) + 1) - 0.5, np.arange(len(models) + 1) - 0.5
    cells = axes.pcolormesh(*edges, wrong, cmap="YlOrBr", vmin=0, vmax=max(np.nanmax(wrong), 0.05))
    scale = figure.colorbar(cells, figure.add_axes((x + across - 0.45 * inch, y, 0.1 * inch, up)))
    scale.ax.yaxis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
    scale.ax.yaxis.set_major_formatter(ticker.PercentFormatter(1, 0))
    named = range(0, len(functions), -(-len(functions) // _FUNCTION_LABELS))
    axes.set_xticks(named, [str(functions[column][0]) for column in named])
    axes.set(xlabel="Function", title="Wrongly selected")
    return figure


def interval_plot(easel: Easel, models: Sequence[Model]) -> Figure:
    figure, axes = bars([easel.labels[model.algorithm] for model in models])
    rows = range(len(models))
    each = [(it.held / it.predictions, row) for row in rows for it in models[row].by_function.values()]
    handles = axes.plot(*np.transpose(each), ".", color=MUTED, markersize=2.5, label="On one function")
    held, promised = np.array([(model.row["held"], model.row["promised"]) for model in models]).T
    handles += axes.plot(held, rows, "o", color=ACCENT, markersize=4.5, label="Held")
    handles += axes.plot(promised, rows, "|", color=INK, markersize=9, markeredgewidth=1.2, label="Promised")
    axes.set(xlabel="Intervals that held the truth", xlim=(-0.03, 1.03))
    in_percent(axes.xaxis)
    add_legend(figure, handles)
    return figure


def potential_plot(easel: Easel, results: Results, group: Group, models: Sequence[Model]) -> Figure:
    """A column for each model: all its runs above, and below the run in which its potential led by most."""
    figure, all_axes = panels(2 * len(models), columns=len(models), height=1.2, wide=len(models) > 1)
    real: dict[str, Any] = {"color": INK, "label": "Really evaluated"}
    could: dict[str, Any] = {"color": ACCENT, "linestyle": (0, (3, 1)), "label": "Potential"}
    for model, above, below in zip(models, all_axes, all_axes[len(models) :], strict=False):
        handles = above.plot(SHARES, model.reached, **real) + above.plot(SHARES, model.potential, **could)
        above.set(title=easel.labels[model.algorithm], xlabel="Share of the budget", ylabel="Targets reached")
        in_percent(above.yaxis)
        block = max(model.blocks, key=lambda block: _lead(block, model.algorithm))
        run = run_of(results, block.trials[model.algorithm])
        for when, values, look in ((run.when, run.values, real), (run.potential_when, run.potential, could)):
            trace = trace_of(block.yardstick, when, values)
            times = np.append(when, max(run.evaluations, when[-1]))
            below.step(times, log_gaps(group, trace.at(times)), where="post", **look)
        case, spent = block.case, np.unique(run.generations["spent"])
        title = block.function if case.own else f"{block.function}, i{case.instance}, {case.dimension}-D"
        below.set(title=f"{shortened(title)}, seed {block.seed}", xlabel="Evaluations")
        gap_axis(below)
        spent = spent[spread_out(len(spent), 1000)]
        foot: dict[str, Any] = {"transform": below.get_xaxis_transform(), "label": "A generation ends"}
        handles += below.plot(spent, np.zeros(len(spent)), "|", color=MUTED, markersize=9, mew=0.6, **foot)
    add_legend(figure, handles)
    return figure


def _lead(block: Block, name: str) -> float:
    trial = block.trials[name]
    assert trial.audit
    reached = trial.runtimes[:, np.newaxis] <= evaluations_at(SHARES, block.case.budget)
    return float(trial.audit.potential.mean() - reached.mean())
