"""A user's Python file, run for what it defines."""

import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from playbench.errors import InputError, one_line


def run_file(file: Path, module_name: str) -> dict[str, Any]:
    """The names that a user's file defines. Like a script, it can import its neighbours."""
    if (folder := str(file.resolve(strict=True).parent)) not in sys.path:
        sys.path.append(folder)
    try:
        with redirect_stdout(sys.stderr):
            return runpy.run_path(str(file), run_name=module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} failed with {one_line(error)}") from error  # type: ignore[arg-type]
