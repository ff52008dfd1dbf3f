"""What several test modules share."""

import functools
import gzip
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Outside data that may not be copied into the repository. Tests that need it skip without it.
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside the checkout")


@functools.cache
def episodes(path=ROOT / "tests/data/synthetic.jsonl.gz"):
    """Games recorded from the Java engine; tests/data/README.md has the format."""
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]
