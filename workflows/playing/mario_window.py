"""Mario in a window: a person plays, or watches an agent."""

from collections.abc import Callable, Sequence, Set
from contextlib import closing

from playbench.agents.mario.advice import advise
from playbench.envs.mario import Button, Game, Status
from playbench.envs.mario.codes import TICK_MS
from playbench.envs.mario.drawing.console import PLAN_STEPS, draw_console
from playbench.envs.mario.recording import Playthrough
from playbench.envs.pictures import Pixels
from playbench.envs.window import Event, Window
from playbench.workflows.playing.mario import Programme

FPS = 1000 / TICK_MS
REST = 40  # frames between the end of a game and the next

_ADVICE_BUDGET = 2000  # moves that A* tries for each frame
_BUTTONS = {
    Button.LEFT: {"left", "a", "pad left"},
    Button.RIGHT: {"right", "d", "pad right"},
    Button.DOWN: {"down", "s", "pad down"},
    Button.SPEED: {"x", "left shift", "right shift", "pad x", "pad y"},
    Button.JUMP: {"up", "w", "z", "space", "pad a", "pad b"},
}
_AS_KEY = {"pad start": "p", "pad lb": "t", "pad back": "r", "pad rb": "n"}
_PLAYING_KEYS = ("[arrows] [wasd] move [space] [z] jump [shift] [x] run",)
_COMMAND_KEYS = ("[p] pause [t] step [r] restart [n] next [h] plan [esc] quit",)


def play_in_window(
    programme: Programme, keep: Callable[[Sequence[Playthrough]], object] = lambda playthroughs: None
) -> list[Playthrough]:
    """Play until the window is closed or the episodes are over, and return the playthroughs, unfinished ones too.

    `keep` gets all so far whenever there is a new one, and so also gets the one that Ctrl-C or an error cuts short.
    """
    sitting = Sitting(programme)
    kept = 0
    try:
        with closing(Window(f"Mario: {programme.player}", pixel_art=True, gamepads=True)) as window:
            while not sitting.ended:
                window.show(sitting.frame(), FPS)
                sitting.advance(window.events(), window.keys())
                if len(sitting.playthroughs) > kept:
                    keep(sitting.playthroughs)
                    kept = len(sitting.playthroughs)
    finally:
        sitting.set_aside()
        if len(sitting.playthroughs) > kept:
            keep(sitting.playthroughs)
    return sitting.playthroughs


class Sitting:
    """Games in a row. It knows no clock: a frame is one call of `advance`."""

    def __init__(self, programme: Programme) -> None:
        self._programme = programme
        self._watching = programme.agent is not None
        self.playthroughs: list[Playthrough] = []
        self.ended = False
        self._paused = False
        self._plan_shown = self._watching
        self._place = 0  # of the level in the programme
        self._episode = 0  # on this level
        self._actions: list[int] = []
        self._start()
        advise(self.game, 1)  # A* is compiled or loaded now, and not in the middle of a jump

    def frame(self) -> Pixels:
        caption = f"level {self._place + 1} of {len(self._programme.levels)}"
        keys = _COMMAND_KEYS if self._watching else _PLAYING_KEYS + _COMMAND_KEYS
        return draw_console(self.game, self._plan(), caption, self._note(), keys)

    def advance(self, events: Sequence[Event], keys: Set[str]) -> None:
        """Do what the events ask, and then play one step with these keys down, unless the game waits."""
        stepping = False
        for event in events:
            key = _AS_KEY.get(event.key, event.key)
            if event.kind == "close" or key == "escape":
                self.ended = True
            elif key == "p":
                self._paused = not self._paused
            elif key == "t":
                self._paused = stepping = self._begun = True
            elif key == "h":
                self._plan_shown = not self._plan_shown
            elif key == "r":
                self._start()
            elif key == "n":
                self._next_level()
            elif _action_of({key}):
                self._begun = True
        if self.ended or not self._begun or (self._paused and not stepping):
            return
        if not self._over:
            self._step(self._route[len(self._actions)] if self._watching else _action_of(keys))
        elif self._rested < REST:
            self._rested += 1
        else:
            self._go_on()

    def set_aside(self) -> None:
        """Add the game in progress to the playthroughs, if it has had a step and is not yet among them."""
        if self._actions and not self._listed:
            self._list()

    def _start(self) -> None:
        self.set_aside()
        programme = self._programme
        level = programme.levels[self._place]
        route = programme.route(level, self._episode) if self._watching else None
        self._route, self._aims = (route.actions, route.aims) if route else ([], [])
        self._actions, self._listed, self._rested = [], False, 0
        self.game = Game(level, programme.mode, programme.timer)
        self._begun = self._watching  # a person's clock waits for the first key
        if self._over:
            self._list()

    def _step(self, action: int) -> None:
        self.game.step(action)
        self._actions.append(action)
        if self._over:
            self._list()

    def _list(self) -> None:
        self.playthroughs.append(self._programme.playthrough(self.game.level, self._actions))
        self._listed = True

    def _go_on(self) -> None:
        self._episode += 1
        if self._programme.episodes is None:
            again = not self._watching and self.game.status != Status.WIN
        else:
            again = self._episode < self._programme.episodes
        if again:
            self._start()
        else:
            self._next_level()

    def _next_level(self) -> None:
        following = (self._place + 1) % len(self._programme.levels)
        if following == 0 and self._programme.episodes is not None:
            self.ended = True
        else:
            self._place, self._episode = following, 0
            self._start()

    def _plan(self) -> list[int]:
        if not self._plan_shown or self._over:
            return []
        if self._programme.agent in ("astar", "layered"):
            return self._route[len(self._actions) :][:PLAN_STEPS]
        return advise(self.game, _ADVICE_BUDGET)

    def _note(self) -> str:
        if self._paused:
            return "paused"
        if self._over:
            return "gave up" if self.game.status == Status.RUNNING else ""
        if self._aims:
            return self._aims[len(self._actions)]
        return "" if self._begun else "move or jump to start"

    @property
    def _over(self) -> bool:
        return self.game.status != Status.RUNNING or (self._watching and len(self._actions) == len(self._route))


def _action_of(keys: Set[str]) -> int:
    return sum(button for button, names in _BUTTONS.items() if names & keys)
