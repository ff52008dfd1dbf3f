"""A game in a window: a person plays, or watches an agent."""

import itertools
from collections.abc import Callable, Iterable, Set
from contextlib import closing

from playbench.agents.general.mind import Move
from playbench.envs.pictures import Pixels
from playbench.envs.window import Event, Window
from playbench.workflows.playing.programme import Player, Programme
from playbench.workflows.playing.showing import REST, Showing

FPS = 50

_DOUBLE_CLICK = FPS // 2  # frames


def play_in_window(programme: Programme, tell: Callable[[str], object] = lambda ending: None) -> None:
    """Play until the window is closed or the episodes are over. `tell` gets the end of each game in words."""
    sitting = Sitting(programme, tell)
    with closing(Window(f"{sitting.staging.title}: {programme.agent or 'you'}")) as window:
        while not sitting.ended:
            window.show(sitting.frame(), FPS)
            sitting.advance(window.events(), window.keys())


class Sitting:
    """Games in a row. It knows no clock: a frame is one call of `advance`."""

    def __init__(self, programme: Programme, tell: Callable[[str], object]) -> None:
        self._programme, self._tell, self.staging = programme, tell, programme.staging()
        self._player = None if programme.agent is None else Player(programme)
        self._steps, self._stands = max(self.staging.pace // FPS, 1), max(FPS // self.staging.pace, 1)
        self._episode, self._finished = 0, 0
        self.ended = self._paused = False
        self._frame: Pixels | None = None  # drawn only after a change
        self._start()

    def frame(self) -> Pixels:
        if self._frame is None:
            self._frame = self.showing.frame(self._coming, self._hint())
        return self._frame

    def advance(self, events: Iterable[Event], keys: Set[str]) -> None:
        for event in events:
            if not self.ended:
                self._handle(event)
        if self.ended or (self._paused and not self.showing.ending):
            return
        self._waited += 1
        if self.showing.ending:
            if self._player and not self._paused and self._waited >= REST * FPS:
                self._next_game()
        elif self._player:
            if self._waited >= self._stands:
                self._play(self._coming)
        elif self.staging.real_time and (self._begun or not keys.isdisjoint(self.staging.keys)):
            self._play([Move(self.staging.held_action(keys))] * self._steps)

    def _handle(self, event: Event) -> None:
        if event.kind == "close" or event.key == "escape":
            self.ended = True
        elif event.key == "n":
            self._next_game()
        elif event.key == "p" and (self._player or self.staging.real_time):
            self._paused, self._frame = not self._paused, None
        elif self.showing.ending:
            # Whoever clicks through the last moves should still see the result.
            if event.key == "return" or (event.kind == "click" and self._waited > _DOUBLE_CLICK):
                self._next_game()
        elif self._player:
            if event.key in ("t", "space"):
                self._play(self._coming)
        elif not self.staging.real_time:
            self._choose(event)

    def _choose(self, event: Event) -> None:
        action = self.staging.keys.get(event.key) if event.kind == "key" else self.showing.scene.action_at(event.point)
        moves = [] if action is None else [Move(action)]
        if event.kind == "point":
            self._coming, self._frame = moves, self._frame if moves == self._coming else None
        elif moves:
            self._play(moves)

    def _play(self, moves: list[Move]) -> None:
        self.showing.play(moves)
        self._begun, self._waited, self._frame = True, 0, None
        if self.showing.ending:
            self._finished, self._coming = self._finished + 1, []
            self._tell(f"Game {self._episode + 1}: {self.showing.ending}")
        elif self._player:
            self._coming = list(itertools.islice(self._moves, self._steps))
        else:
            self._coming = moves if self.staging.real_time else []

    def _next_game(self) -> None:
        if self._finished == self._programme.episodes:
            self.ended = True
        else:
            self._episode += 1
            self._start()

    def _start(self) -> None:
        self.showing = Showing(self.staging, self._programme, self._episode)
        self._moves = self._player.moves(self._episode) if self._player else iter(())
        self._coming = list(itertools.islice(self._moves, self._steps))  # or what the pointer is on
        self._begun, self._waited = False, 0
        self._frame = None

    def _hint(self) -> str:
        pause = "P: go on" if self._paused else "P: pause"
        if self.showing.ending:
            keys = ["Enter or click: " + ("finish" if self._finished == self._programme.episodes else "new game")]
        elif self._player:
            keys = [pause, "Space: step", "N: new game"]
        else:
            keys = [self.staging.controls, *[pause] * self.staging.real_time, "N: new game"]
        return "  ·  ".join([*keys, "Esc: quit"])
