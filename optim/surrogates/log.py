"""What an algorithm evaluated, predicted and ranked, with the true values beside it (section 4.4.1)."""

from playbench.optim.arrays import Floats


class Log:
    """Pass one as `log=`, and read it during or after the run."""

    def __init__(self) -> None:
        self.batches: list[tuple[Floats, Floats]] = []

    def evaluated(self, points: Floats, values: Floats) -> None:
        """`Optimizer.tell` reports every batch here, the last one included, in the user's coordinates."""
        self.batches.append((points, values))
