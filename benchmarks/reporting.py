"""Reports of studies on bbob.

The studies really run. So that this takes a minute or two, they get 20 evaluations a variable.
"""

import tempfile
from pathlib import Path

from timing import process_cost, report

from playbench.workflows import run_study

STUDY = {
    "budget_per_dimension": 20,
    "seeds": 7,
    "algorithms": [
        "random",
        *({"name": f"cma {size}", "algorithm": "cma", "population": size} for size in (6, 12, 24)),
    ],
    "problems": [{"suite": "bbob", "dimensions": [2, 3, 5], "instances": "1-5"}],
}
# A model is what gives an audit something to show.
AUDITED = STUDY | {
    "audit": True,
    "seeds": 1,
    "algorithms": ["cma", "sapeo", "auto"],
    "problems": [{"suite": "bbob", "dimensions": 2, "instances": "1-2"}],
}


def run():
    for title, study in (("", STUDY), (" with an audit", AUDITED)):
        with tempfile.TemporaryDirectory() as folder:
            runs = run_study(study, folder).counts["done"]
            for options in ([], ["--coco"]) if study is STUDY else ([],):
                seconds, megabytes, _ = process_cost("-m", "playbench", "report", folder, *options, repeats=2)
                size = Path(folder, "report", "index.html").stat().st_size / 1e6
                job = f"`{' '.join(['report', *options])}`, {runs:,} runs{title}"
                report(job, f"{seconds:.1f} s, {megabytes:.0f} MB, and a page of {size:.1f} MB")
