"""The search for best-known values."""

from playbench.workflows.best_known.improving import improve, offer
from playbench.workflows.best_known.spaces import chosen_keys

__all__ = ["chosen_keys", "improve", "offer"]
