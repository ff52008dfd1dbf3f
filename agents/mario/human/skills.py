"""The limits of a player at each level of skill."""

from typing import NamedTuple


class Skill(NamedTuple):
    """A player's limits. A tick is 30 ms."""

    delay: int  # ticks from seeing something to the first button that can answer it
    jitter: float  # the standard deviation, in ticks, of the moment at which a button is pressed or released


# The figures are our choice. They were not fitted to people.
SKILLS = {
    "novice": Skill(delay=9, jitter=1.6),
    "average": Skill(delay=7, jitter=1.0),
    "expert": Skill(delay=5, jitter=0.5),
    "flawless": Skill(delay=0, jitter=0.0),
}
