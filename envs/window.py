"""A window that shows frames, and tells what the person in front of it does."""

import os
import sys
from typing import Literal, NamedTuple

import numpy as np

from playbench.envs.pictures import Pixels, from_rgb, pygame
from playbench.errors import PlaybenchError

_UNSEEN_DRIVERS = {"offscreen", "dummy"}  # SDL falls back on these in silence
_MOST_OF_DESKTOP = 0.9


class Event(NamedTuple):
    """A key pressed, the pointer moved, the left button clicked, or the window closed."""

    kind: Literal["key", "point", "click", "close"]
    key: str = ""  # pygame's name for it, such as "a", "1", "up" or "return", also on the keypad
    point: tuple[int, int] = (0, 0)  # (x, y) in the frame, whatever the window's size


class Window:
    """It opens with the first frame, and can be resized.

    Raises:
        PlaybenchError: If there is no display.
    """

    def __init__(self, title: str) -> None:
        try:
            _start_display()
        except pygame.error as error:
            raise PlaybenchError(
                f"cannot open a window: {error}; to do without, pass --agent and --json "
                "(in Python, render_mode='rgb_array')"
            ) from None
        self._title = title
        self._window: pygame.Window | None = None
        self._clock = pygame.time.Clock()
        self._events: list[Event] = []
        self._place = pygame.Rect(0, 0, 1, 1)  # of the frame in the window
        self._zoom = 1.0

    def show(self, frame: Pixels, fps: float) -> None:
        """Show a (height, width, 3) array, and wait so that there are at most `fps` frames a second."""
        picture = from_rgb(np.ascontiguousarray(frame))
        window = self._window = self._window or self._open(picture.get_rect())
        # Taken even if nobody asks for them, or the desktop would think that the window hangs.
        self._events = [event for raw in pygame.event.get() if (event := self._translated(raw))]
        screen = window.get_surface()
        self._place = picture.get_rect().fit(screen.get_rect())
        self._zoom = max(self._place.width, 1) / picture.width
        screen.fill(picture.get_at((0, 0)))
        screen.blit(
            picture if self._zoom == 1 else pygame.transform.smoothscale(picture, self._place.size), self._place
        )
        window.flip()
        self._clock.tick(fps)

    def events(self) -> list[Event]:
        """What happened between the latest frame and the one before."""
        return self._events

    def close(self) -> None:
        if self._window:
            self._window.destroy()
        self._window = None

    def _open(self, wanted: pygame.Rect) -> pygame.Window:
        desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(_MOST_OF_DESKTOP)
        size = min(wanted.size, wanted.fit(desktop).size)
        return pygame.Window(self._title, size, resizable=True)

    def _translated(self, raw: pygame.Event) -> Event | None:
        if raw.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            return Event("close")
        if raw.type == pygame.KEYDOWN:
            name = pygame.key.name(raw.key).strip("[]") or pygame.key.name(raw.key)
            # On a French keyboard, digits are typed with Shift.
            typed = getattr(raw, "unicode", "")
            return Event("key", typed if typed.isdecimal() else "return" if name == "enter" else name)
        if raw.type == pygame.MOUSEMOTION or (raw.type == pygame.MOUSEBUTTONDOWN and raw.button == pygame.BUTTON_LEFT):
            x, y = (pygame.Vector2(raw.pos) - self._place.topleft) / self._zoom
            return Event("point" if raw.type == pygame.MOUSEMOTION else "click", point=(int(x), int(y)))
        return None


def _start_display() -> None:
    chosen = os.environ.get("SDL_VIDEODRIVER")
    # SDL is not asked in the plain case, as its search for a display prints errors of its own.
    if chosen or sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        # Or SDL would turn SIGTERM into an event, which a training loop never reads.
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        pygame.display.init()
        if chosen or pygame.display.get_driver() not in _UNSEEN_DRIVERS:
            return
        pygame.display.quit()
    raise pygame.error("no display was found")
