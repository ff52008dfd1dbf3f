"""What came of a game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from playbench.envs.mario.codes import CELL, Status
from playbench.envs.mario.state import Records


@dataclass(frozen=True, eq=False)
class Result(Mapping[str, Any]):
    """The figures of a game so far, as attributes and as a mapping. docs/mario.md explains each."""

    status: Status
    completion: float
    time_left_ms: int
    mode: int
    coins: int
    lives: int
    jumps: int
    hurts: int
    max_jump_x: float
    max_air_ticks: int
    kills_stomp: int
    kills_fire: int
    kills_shell: int
    kills_fall: int
    kills: int
    kills_by_type: dict[int, int]
    blocks_bumped: int
    bricks_broken: int
    mushrooms: int
    flowers: int
    tile_coins: int
    ticks: int
    ground_ticks: int

    @property
    def won(self) -> bool:
        """Whether the player has reached the exit."""
        return self.status == Status.WIN

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(FIGURES)

    def __len__(self) -> int:
        return len(FIGURES)


FIGURES = tuple(field.name for field in fields(Result))


def figure(headers: Records, name: str) -> Records:
    """One field of Result for many games."""
    if name == "completion":
        goal = (CELL * headers["exit_column"]).astype(np.float32)
        return np.divide(headers["player"]["x"], goal, out=np.ones_like(goal), where=goal > 0)  # type: ignore[no-any-return]
    if name == "kills":
        return headers["kills_stomp"] + headers["kills_fire"] + headers["kills_shell"] + headers["kills_fall"]  # type: ignore[no-any-return]
    return headers["tick" if name == "ticks" else name]


def result_of(headers: Records) -> Result:
    """The result of the first of these games."""
    values = {name: figure(headers, name)[0].tolist() for name in FIGURES}
    values["status"] = Status(values["status"])
    values["kills_by_type"] = {kind: count for kind, count in enumerate(values["kills_by_type"]) if count}
    return Result(**values)
