"""A bound on where the player could ever get. If the exit lies beyond it, the level cannot be beaten.

It gives him every benefit of the doubt: top speed at once, endless time, no harm from enemies, and each enemy that he
can bounce off in every place that it could ever reach. docs/verdicts.md says what follows from that.
"""

from playbench.agents.mario.bound.fixpoint import Bound, bound

__all__ = ["Bound", "bound"]
