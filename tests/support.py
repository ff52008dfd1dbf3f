"""What several test modules share."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Outside data that may not be copied into the repository. Tests that need it skip without it.
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data is not beside the checkout")
