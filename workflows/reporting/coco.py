"""Logs in COCO's formats: a folder for each suite, and in it one for each algorithm."""

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np

import playbench
from playbench.workflows.reporting.chapters import Chapter
from playbench.workflows.reporting.group import Group
from playbench.workflows.reporting.measuring import Trial, logged_times
from playbench.workflows.reporting.runtimes import table_targets
from playbench.workflows.studies.plan import FORMAT

DESCRIPTION = "suite.json"


def logs_of(chapters: Sequence[Chapter], algorithms: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each file's name and text. They hold the gaps of the runs that the report compares, and no values or vectors."""
    # The number keeps names apart that differ only in case or in symbols.
    homes = {name: f"{place:02}-{_plain(name)}".rstrip("-") for place, name in enumerate(algorithms, 1)}
    for chapter in (chapter for chapter in chapters if chapter.sections):
        root, functions = f"coco/{chapter.name}", {}
        for row in (row for section in chapter.sections for row in section.table):
            block = row.group.blocks[0]
            functions[block.case.function] = _plain(block.function if block.case.own else " ".join(block.case.measures))
            for name in row.group.algorithms:
                for file, text in _function_logs(homes[name], chapter.name, row.group, name).items():
                    yield f"{root}/{homes[name]}/{file}", text
        present = {name for section in chapter.sections for name in section.order}
        description = {
            "format": FORMAT,
            "suite": chapter.name,
            "objectives": chapter.group.objectives,
            "functions": dict(sorted(functions.items())),
            "dimensions": [section.dimension for section in chapter.sections],
            "targets": chapter.group.targets.tolist(),
            "table_targets": table_targets(chapter.group),
            "algorithms": {home: name for name, home in homes.items() if name in present},
        }
        yield f"{root}/{DESCRIPTION}", json.dumps(description, indent=1) + "\n"


def _plain(name: str) -> str:
    """Safe in a path, a shell, and the HTML and LaTeX that cocopp writes."""
    return "-".join(re.findall("[A-Za-z0-9]+", name))


def _function_logs(home: str, suite: str, group: Group, algorithm: str) -> dict[str, str]:
    case, single = group.blocks[0].case, group.objectives == 1
    stem = f"f{case.function}_d{case.dimension}{'' if single else '_hyp'}"
    by_target, by_time, ends = [], [], []
    for block in group.blocks:
        trial, stick = block.trials[algorithm], block.yardstick
        if single:
            head = "% f evaluations | g evaluations | best noise-free fitness - Fopt (0) | fitness | best fitness\n"
        else:
            reference = 1 if stick.relative else stick.volume
            head = f"%\n% instance = {block.case.instance}, reference value = {reference:.15e}\n"
            head += "% function evaluation | indicator value\n"
        by_target.append(head + _lines(trial, np.union1d(trial.trace.when, [1, trial.evaluations]).tolist(), single))
        by_time.append(head + _lines(trial, logged_times(trial.evaluations).tolist(), single))
        ends.append(f"{block.case.instance}:{trial.evaluations}|{trial.gaps[-1]:.1e}")
    if single:
        head = f"funcId = {case.function}, DIM = {case.dimension}, Precision = 1.000e-08, algId = '{home}'"
        head, entry = f"{head}, logger = 'bbob', data_format = 'bbob-new2'", f"data/{stem}.dat"
    else:
        head = f"algorithm = '{home}', indicator = 'hyp', folder = 'data'"
        entry = f"function = {case.function}, dim = {case.dimension}, {stem}.dat"
    comment = f"% playbench {playbench.__version__}"
    return {
        f"{stem}.info": f"suite = '{suite}', {head}\n{comment}\n{', '.join([entry, *ends])}\n",
        f"data/{stem}.dat": "".join(by_target),
        f"data/{stem}.tdat": "".join(by_time),
    }


def _lines(trial: Trial, times: list[int], single: bool) -> str:
    gaps = trial.trace.at(np.array(times))
    if not single:
        return "".join(f"{time}\t{gap:.15e}\n" for time, gap in zip(times, gaps.tolist(), strict=True))
    # With one objective COCO knows nothing below the optimum.
    texts = (f" {gap:+.15e}" for gap in np.maximum(gaps, 0).tolist())
    return "".join(f"{time} 0{3 * text}\n" for time, text in zip(times, texts, strict=True))
