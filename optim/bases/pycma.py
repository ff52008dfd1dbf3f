"""Importing pycma without its plotting and statistics, which take most of a second."""

import importlib
import importlib.util
import sys
import threading
from importlib.machinery import PathFinder
from types import ModuleType

# These import matplotlib.pyplot and scipy.stats, and CMA-ES itself uses neither.
DEFERRED = ("s", "fitness_models")

_lock = threading.Lock()


def import_cma() -> ModuleType:
    """The ordinary `cma` package, whose `DEFERRED` modules load when somebody first uses them."""
    with _lock:
        if "cma" not in sys.modules and (spec := importlib.util.find_spec("cma")) and spec.loader:
            package = sys.modules["cma"] = importlib.util.module_from_spec(spec)
            try:
                for name in DEFERRED:
                    _defer(package, name)
                spec.loader.exec_module(package)
            except BaseException:
                # As `import` does: after Ctrl-C, no half-made package may stay behind.
                for name in [name for name in sys.modules if name.partition(".")[0] == "cma"]:
                    del sys.modules[name]
                raise
        return importlib.import_module("cma")


def _defer(package: ModuleType, name: str) -> None:
    """The lazy import of importlib's manual. `from cma import name` then finds the attribute and loads nothing."""
    spec = PathFinder.find_spec(f"cma.{name}", package.__path__)
    if spec and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(package, name, module)
