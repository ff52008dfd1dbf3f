"""The games: rules as kernels, their environments and their drawing."""

import importlib
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    if name not in ("cards", "general", "mario", "motif", "ptsp", "rectangle", "toptrumps"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
