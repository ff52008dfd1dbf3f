"""What the layered agent has learnt about a game: saved as JSON, and told in words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from playbench import stored
from playbench.agents.general.patterns import Pattern
from playbench.agents.general.value import Value
from playbench.envs.general.simulator import Datum, Floats, Simulator, View
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.typed import typed

MAX_HOLD = 1000
DIRECT = 0.25  # the control above which a datum is steered, not just affected


@dataclass(frozen=True)
class Role:
    """What trials showed of one pattern's datum. A push is one action, held for the knowledge's `hold`.

    Attributes:
        control: The share of states in which the choice of push changes it.
        luck: The share in which chance does.
        grain: A large change by one push. The search takes closer values for the same.
        milestone: Whether it changes seldom, and never back.
        worth: The score that a rise by 1 goes with.
    """

    control: float = 0.0
    luck: float = 0.0
    grain: float = 1.0
    milestone: bool = False
    worth: float = 0.0


_BLANK = Role()


@dataclass(frozen=True)
class Knowledge:
    """What the agent "layered" has learnt of a game. `learn` makes it, and `print` tells it in words.

    It speaks of kinds of objects, so it serves on other content of the same game.

    Attributes:
        roles: One for each pattern.
        hold: The steps for which an action is held.
        method: How the action layer looks ahead: by a "search" that is kept while the game goes as foreseen, or by a
            "sample" of each action's outcomes.
        has_chance, has_death: Whether they were ever seen.
        base: If the score shows only at the end, what it tends to be when the data's worth adds nothing.
        stride: The gain of score that counts as progress.
        value: The score still to come, for the method "sample".
        effort: The steps that learning simulated.
        has_gambles: Whether chance was seen to decide a push's score, or the game's end.
    """

    game: str
    actions: tuple[str, ...]
    patterns: tuple[Pattern, ...]
    roles: tuple[Role, ...]
    hold: int = 1
    method: Literal["search", "sample"] = "search"
    has_chance: bool = False
    has_death: bool = False
    base: float | None = None
    stride: float = 1.0
    value: Value | None = None
    effort: int = 0
    has_gambles: bool = False

    def roles_of(self, data: Sequence[Datum]) -> list[Role]:
        """The role of each of a game's data. A datum that was never seen gets a blank role."""
        named = {(each.kind, each.name): role for each, role in zip(self.patterns, self.roles, strict=True)}
        return [named.get((datum.kind, datum.name), _BLANK) for datum in data]

    def check(self, simulator: Simulator) -> None:
        check_game(self.game, self.actions, simulator)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write it as JSON."""
        stored.store(path, "knowledge", asdict(self), overwrite=overwrite)

    @classmethod
    def load(cls, path: PathLike) -> "Knowledge":
        """Read what `save` wrote."""
        return stored.load(path, "what the agent layered has learnt", {"knowledge": cls.of})

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Knowledge":
        made = typed(cls, fields)
        sizes = (made.stride, *(role.grain for _, role in zip(made.patterns, made.roles, strict=True)))
        if min(sizes) <= 0 or not 1 <= made.hold <= MAX_HOLD or made.method != ("sample" if made.value else "search"):
            raise ValueError
        if made.value:
            made.value.check()
        return made

    def __str__(self) -> str:
        groups: dict[str, list[str]] = {
            "Sub-objectives": [],
            "Changes beyond the player's control": [],
            "Data that go their own way": [],
        }
        own, beyond, independent = groups.values()
        for pattern, role in zip(self.patterns, self.roles, strict=True):
            subject = pattern.subject(pattern.kind, plain=pattern.independent)
            if pattern.independent:
                independent.append(f"{subject}, {'like a clock' if pattern.changes else 'which never changes'}")
                continue
            notes = ["a milestone"] * role.milestone + ["left to chance"] * (role.luck > DIRECT)
            notes += [f"a rise by 1 is worth {role.worth:.3g}"] * bool(role.worth)
            line = f"{' or '.join(pattern.orders)} {subject}" + (f" ({'; '.join(notes)})" if notes else "")
            (own if role.control else beyond).append(line)
        lines = [f"Learnt of {self.game} in {self.effort:,} steps"]
        for title, entries in groups.items():
            lines += [f"{title}:", *(f"  {entry}" for entry in entries)] if entries else []
        held = f"holds each action for {self.hold} steps and " if self.hold > 1 else ""
        way = "samples each action's outcomes, and has learnt their value" if self.value else "searches ahead"
        facts = ["Chance plays a part." if self.has_chance else "Chance plays no part."]
        facts += ["The player can die."] * self.has_death
        facts += ["The score shows only at the end."] * (self.base is not None)
        return "\n".join([*lines, " ".join([*facts, f"The agent {held}{way}."])])


def check_game(game: str, actions: tuple[str, ...], simulator: Simulator) -> None:
    """Refuse what was learnt of another game."""
    if (game, actions) != (simulator.name, simulator.actions):
        other = "with other actions" if game == simulator.name else f"and not for {simulator.name}"
        raise InputError(f"this was learnt for the game {game}, {other}")


class Standing:
    """The score as it stands, or where the game hides it until the end, as the data's worth suggests."""

    def __init__(self, knowledge: Knowledge, data: Sequence[Datum]) -> None:
        worths = np.array([role.worth for role in knowledge.roles_of(data)])
        self._base, self._columns = knowledge.base, np.flatnonzero(worths)
        self._worths = worths[self._columns]

    def __call__(self, view: View) -> Floats:
        if self._base is None:
            return view.scores
        guess = np.nansum(view.data[:, self._columns] * self._worths, axis=1) if len(self._columns) else 0.0
        return np.where(view.status, view.scores, self._base + guess)
