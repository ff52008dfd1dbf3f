"""cocopp on a suite's logs: python -m playbench.workflows.reporting.postprocess REPORT/coco/SUITE [cocopp's options]"""

import json
import sys
from pathlib import Path
from typing import Any

from playbench.errors import InputError, PlaybenchError, import_extra
from playbench.files import PathLike
from playbench.workflows.reporting.coco import DESCRIPTION
from playbench.workflows.studies.coco_problems import FUNCTIONS
from playbench.workflows.studies.plan import FORMAT

_KEYS = ("suite", "objectives", "functions", "dimensions", "targets", "table_targets", "algorithms")


def prepare_cocopp(folder: PathLike) -> list[str]:
    """Import cocopp, tell it of this folder's suite, and return the algorithms' folders, for `cocopp.main` or `load`.

    At its first import cocopp fetches the lists of its archives from the internet.
    """
    suite = _description(Path(folder, DESCRIPTION))
    cocopp = import_extra("cocopp", "coco", "COCO's post-processing")
    testbeds = cocopp.testbedsettings
    testbeds.reset_current_testbed()
    cocopp.genericsettings.balance_instances = False  # it would count twice the runs of an instance that has fewer
    testbeds.GECCOBiObjBBOBTestbed.settings["instancesOfInterest"] = None  # it would skip those past 10
    if suite["suite"] not in FUNCTIONS:
        base = testbeds.GECCOBBOBTestbed if suite["objectives"] == 1 else testbeds.GECCOBiObjBBOBTestbed
        testbeds.PlaybenchTestbed = _testbed(base, suite)
        testbeds.suite_to_testbed[suite["suite"]] = "PlaybenchTestbed"
    return [str(Path(folder, home).resolve()) for home in suite["algorithms"]]


def _description(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path.parent} has no {DESCRIPTION}; name a folder in coco/ from playbench report --coco")
    try:
        suite: dict[str, Any] = json.loads(path.read_bytes())
        if suite["format"] == FORMAT and all(suite[key] for key in _KEYS):
            return suite
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InputError(f"{path} is damaged or of another version; run playbench report --coco again")


def _testbed(base: Any, suite: dict[str, Any]) -> type:
    """Like `base`, with the suite's functions, dimensions and targets, and with no reference algorithm."""
    names = {int(number): name for number, name in suite["functions"].items()}
    targets, dimensions = suite["targets"], tuple(suite["dimensions"])
    few = tuple(targets[place] for place in suite["table_targets"])
    hardest = f"{few[-1]:g}"
    settings = (
        base.settings
        | {
            "name": suite["suite"],
            "short_names": names,
            "first_function_number": min(names),
            "last_function_number": max(names),
            "functions_with_legend": (min(names), max(names)),
            "goto_dimension": dimensions[0],
            "reference_algorithm_filename": "",
            "reference_algorithm_displayname": "",
            "reference_values_hash_dimensions": [],
            "instancesOfInterest": None,
            "number_of_points": 25,  # targets a decade
            "hardesttargetlatex": hardest,
            "pprldmany_target_values": targets,
            "pprldmany_target_range_latex": f"$[{hardest}, {targets[0]:g}]$",
            "plots_on_main_html_page": [f"pprldmany_{dimension:02}D_noiselessall.svg" for dimension in dimensions],
            # Its captions name six dimensions, and two of interest.
            "dimensions_to_display": (*dimensions, *(dimensions[-1] * more for more in range(2, 8 - len(dimensions)))),
            "tabDimsOfInterest": (dimensions[0], dimensions[-1]),
            "rldDimsOfInterest": dimensions,
            **dict.fromkeys(("ppfigs_ftarget", "ppfig2_ftarget", "pptable_ftarget", "ppfvdistr_min_target"), few[-1]),
            **dict.fromkeys(
                ("ppfigdim_target_values", "pptable_targetsOfInterest", "pptablemany_targetsOfInterest"), few
            ),
            **dict.fromkeys(("pprldistr_target_values", "rldValsOfInterest"), few[-4:]),
        }
    )

    class Testbed(base):  # type: ignore[misc]
        def __init__(self, target_values: type) -> None:
            for name, value in settings.items():
                setattr(self, name, value)
            self.instantiate_attributes(target_values)

        def filter(self, data: Any) -> Any:
            return data

        def info(self, fun_number: int | None = None) -> str:
            return str(suite["suite"]) if fun_number is None else f"F{fun_number} {names[fun_number]}"

    return Testbed


def main(arguments: list[str]) -> int:
    try:
        if not arguments or arguments[0].startswith("-"):
            raise InputError(__doc__)
        folders = prepare_cocopp(arguments[0])
    except PlaybenchError as error:
        print(f"playbench: {error}", file=sys.stderr)
        return 2
    return 2 if sys.modules["cocopp"].main([*arguments[1:], *folders]) == 2 else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
