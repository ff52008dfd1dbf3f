"""StarCraft II replays as a table of playthroughs."""

from playbench.workflows.replays.job import Replays, read_replays

__all__ = ["Replays", "read_replays"]
