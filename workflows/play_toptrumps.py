"""TopTrumps in a window: a person plays, or watches agents play."""

import time
from collections.abc import Sequence
from contextlib import closing, nullcontext

import numpy as np

from playbench.agents.policies.finding import Agent
from playbench.agents.policies.policy import Policy
from playbench.agents.toptrumps.seating import Chooser, Seating
from playbench.envs.pictures import Pixels
from playbench.envs.toptrumps import Game, Rules
from playbench.envs.toptrumps.drawing import YOU, category_at, draw_table
from playbench.envs.window import Event, Window
from playbench.errors import whole_number
from playbench.levels.deck import Deck

PAUSE = 3.0  # seconds to read a trick before an agent plays the next

_FPS = 30
_DOUBLE_CLICK = 0.5  # seconds
_ARROWS = {"up": -1, "left": -1, "down": 1, "right": 1}


def play_in_window(
    deck: Deck,
    rules: Rules | None = None,
    *,
    agent: Agent | None = None,
    opponent: Agent = "p4",
    episodes: int | None = None,
    seed: int | None = None,
) -> list[list[int]]:
    """Play until the window is closed or `episodes` games are over, and return each finished game's scores by seat.

    Seat 0 is the agent's, or else the person's, and the opponent has all others. The deals are those of `play_deck`.
    """
    game = Game(deck, rules, seed)
    sitting = Sitting(game, [agent, *[opponent] * (game.rules.players - 1)], episodes, seed or 0)
    with closing(Window("TopTrumps")) as window:
        while not sitting.ended:
            window.show(sitting.frame(), _FPS)
            for event in window.events():
                sitting.handle(event)
            sitting.let_agents_play()
    return sitting.results


class Sitting:
    """Games in a row, seen from seat 0. Among the players, None is the person."""

    def __init__(self, game: Game, players: Sequence[Agent | None], episodes: int | None = None, seed: int = 0) -> None:
        self._game, self._seed, self._deals = game, seed, 0
        self._seating = Seating(game.deck, game.rules, players)
        self._actors = self._seat_actors()
        names = [player.name if isinstance(player, Policy) else player for player in self._seating.players]
        self._episodes = None if episodes is None else whole_number("episodes", episodes, 1)
        self._watching = players[0] is not None
        self._names = [
            YOU if name is None else name if names.count(name) == 1 else f"Player {seat}"
            for seat, name in enumerate(names)
        ]
        self.results: list[list[int]] = []
        self.ended = False
        self._cursor: int | None = None
        self._typed = ""  # the digits of a category's number
        self._hurried = False
        self._since = time.monotonic()  # the latest trick or deal
        self._frame: Pixels | None = None  # drawn only after a change

    def frame(self) -> Pixels:
        if self._frame is None:
            cursor = self._cursor if self._persons_turn else None
            self._frame = draw_table(self._game, 0, names=self._names, cursor=cursor, hint=self._hint())
        return self._frame

    def handle(self, event: Event) -> None:
        if event.kind == "close" or event.key == "escape":
            self.ended = True
        elif event.key == "n":
            self._next_game()
        elif self._game.over:
            # Whoever clicks through the last tricks should still see the result.
            if event.key == "return" or (event.kind == "click" and self._waited > _DOUBLE_CLICK):
                self._next_game()
        elif self._persons_turn:
            self._choose(event)
        elif event.key == "space" or event.kind == "click":
            self._play(self._agents_choice())
        elif event.key == "s":
            self._hurried = True

    def let_agents_play(self) -> None:
        """For no longer than a frame, so that Esc is heard."""
        deadline = time.monotonic() + 1 / _FPS
        if self._game.over and self._watching and self._waited >= PAUSE:
            self._next_game()
        while not (self.ended or self._game.over or self._persons_turn) and (self._hurried or self._waited >= PAUSE):
            self._play(self._agents_choice())
            if time.monotonic() > deadline:
                break

    def _choose(self, event: Event) -> None:
        count, cursor = len(self._game.deck.categories), self._cursor
        chosen = event.kind == "click" or event.key == "return"
        if event.kind != "key":
            cursor = category_at(self._game, event.point)
        elif step := _ARROWS.get(event.key):
            cursor = min(step, 0) % count if cursor is None else (cursor + step) % count
        elif event.key.isdecimal():
            longer = self._typed + event.key
            self._typed = longer if int(longer) <= count else event.key
            if 1 <= int(self._typed) <= count:
                cursor, chosen = int(self._typed) - 1, self._one_digit
        if cursor != self._cursor:
            self._cursor, self._frame = cursor, None
        if chosen:
            self._play(cursor)

    def _seat_actors(self) -> dict[int, Chooser]:
        return self._seating.actors(self._game._batch, self._seed, range(self._deals, self._deals + 1))

    def _agents_choice(self) -> int | str | None:
        seat = self._game.chooser
        if seat not in self._actors:
            return self._seating.built_in[seat]
        policy = self._seating.policies.get(seat)
        with policy.brain.playing() if policy else nullcontext():
            return int(self._actors[seat].act(np.zeros(1, np.int64), self._game.observe(seat)[np.newaxis])[0])

    def _play(self, choice: int | str | None) -> None:
        if choice is None:
            return
        self._game.step(choice)
        if self._game.over:
            self.results.append(self._game.scores)
        self._moved_on()

    def _next_game(self) -> None:
        if len(self.results) == self._episodes:
            self.ended = True
        else:
            self._game.deal()
            self._deals, self._hurried = self._deals + 1, False
            self._actors = self._seat_actors()
            self._moved_on()

    def _moved_on(self) -> None:
        self._typed, self._since, self._frame = "", time.monotonic(), None
        self._hurried &= not self._persons_turn

    def _hint(self) -> str:
        if self._game.over:
            keys = ["Enter or click: " + ("finish" if len(self.results) == self._episodes else "new game")]
        elif self._persons_turn:
            numbers = "Number key" if self._one_digit else "Number and Enter"
            keys = [f"{numbers}, arrows and Enter, or click: choose", "N: new game"]
        else:
            goal = "the end" if self._watching else "your turn"
            keys = ["Space or click: next trick", f"S: skip to {goal}", "N: new game"]
        return "  ·  ".join([*keys, "Esc: quit"])

    @property
    def _persons_turn(self) -> bool:
        return self._seating.players[self._game.chooser] is None

    @property
    def _one_digit(self) -> bool:
        return len(self._game.deck.categories) <= 9

    @property
    def _waited(self) -> float:
        return time.monotonic() - self._since
