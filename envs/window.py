"""A window that shows frames, and tells what the person in front of it does."""

import os
import sys
import time
from typing import Literal, NamedTuple

import numpy as np

from playbench.envs.gamepads import Gamepads
from playbench.envs.pictures import Pixels, from_rgb, pygame
from playbench.errors import PlaybenchError

_UNSEEN_DRIVERS = {"offscreen", "dummy"}  # SDL falls back on these in silence
_MOST_OF_DESKTOP = 0.9
_OPENING_HEIGHT = 1000  # pixels, up to which pixel art is enlarged at first


class NoDisplay(PlaybenchError):
    """No window can be opened."""


class Event(NamedTuple):
    """A key pressed, the pointer moved, the left button clicked, or the window closed."""

    kind: Literal["key", "point", "click", "close"]
    key: str = ""  # pygame's name for it, such as "a", "1", "up" or "return", also on the keypad
    point: tuple[int, int] = (0, 0)  # (x, y) in the frame, whatever the window's size


class Window:
    """It opens with the first frame, and can be resized.

    Args:
        pixel_art: Enlarge frames by whole numbers only, and do not smooth them.
        gamepads: Tell their buttons as keys, with the names that `Gamepads` gives them.

    Raises:
        NoDisplay: If there is none.
    """

    def __init__(self, title: str, *, pixel_art: bool = False, gamepads: bool = False) -> None:
        try:
            _start_display()
        except pygame.error as error:
            raise NoDisplay(f"cannot open a window: {error}; with --no-window, an agent plays unseen") from error
        self._title = title
        self._window: pygame.Window | None = None
        self._pixel_art = pixel_art
        self._gamepads = Gamepads() if gamepads else None
        self._due = 0.0  # when the latest frame's time was up
        self._down: dict[int, str] = {}  # the keys' names, by their codes
        self._events: list[Event] = []
        self._place = pygame.Rect(0, 0, 1, 1)  # of the frame in the window
        self._zoom = 1.0

    def show(self, frame: Pixels, fps: float) -> None:
        """Show a (height, width, 3) array, and wait so that there are at most `fps` frames a second."""
        picture = from_rgb(np.ascontiguousarray(frame))
        window = self._window = self._window or self._open(picture.get_rect())
        self._paint(picture, window.get_surface())
        window.flip()
        self._wait(1 / fps if fps else 0)
        # Taken even if nobody asks for them, or the desktop would think that the window hangs.
        raws = pygame.event.get()
        self._events = [event for raw in raws if (event := self._translated(raw))]
        if self._gamepads:
            self._events += [Event("key", name) for name in self._gamepads.pressed(raws)]

    def events(self) -> list[Event]:
        """What happened while the latest frame was shown."""
        return self._events

    def keys(self) -> set[str]:
        """The keys that are down, and those that were tapped while the latest frame was shown."""
        tapped = {event.key for event in self._events if event.kind == "key"}
        return {*self._down.values(), *tapped, *(self._gamepads.held() if self._gamepads else ())}

    def close(self) -> None:
        if self._gamepads:
            self._gamepads.close()
        if self._window:
            self._window.destroy()
        self._window = None

    def _open(self, wanted: pygame.Rect) -> pygame.Window:
        desktop = pygame.Rect((0, 0), pygame.display.get_desktop_sizes()[0]).scale_by(_MOST_OF_DESKTOP)
        if self._pixel_art:
            desktop.height = min(desktop.height, _OPENING_HEIGHT)
        size = self._fitted(wanted, desktop).size if self._pixel_art else min(wanted.size, wanted.fit(desktop).size)
        return pygame.Window(self._title, size, resizable=True)

    def _fitted(self, picture: pygame.Rect, room: pygame.Rect) -> pygame.Rect:
        times = min(room.width // picture.width, room.height // picture.height)
        if self._pixel_art and times:
            return pygame.Rect(0, 0, times * picture.width, times * picture.height).move_to(center=room.center)
        return picture.fit(room)

    def _paint(self, picture: pygame.Surface, screen: pygame.Surface) -> None:
        self._place = self._fitted(picture.get_rect(), screen.get_rect())
        self._zoom = max(self._place.width, 1) / picture.width
        if self._place.size != screen.size:
            screen.fill("black" if self._pixel_art else picture.get_at((0, 0)))
        if self._zoom == 1:
            screen.blit(picture, self._place)
        elif self._pixel_art and self._zoom > 1:
            # Converted while it is small, and enlarged straight onto the screen.
            small = pygame.Surface(picture.size, 0, screen)
            small.blit(picture)
            pygame.transform.scale(small, self._place.size, screen.subsurface(self._place))
        else:
            screen.blit(pygame.transform.smoothscale(picture, self._place.size), self._place)

    def _wait(self, period: float) -> None:
        """Frames keep to a timetable, so errors of sleep do not add up. Time lost to a stall is not made up for."""
        now = time.perf_counter()
        self._due += period
        if self._due < now - period:
            self._due = now + period
        time.sleep(max(self._due - now, 0))

    def _translated(self, raw: pygame.Event) -> Event | None:
        if raw.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            return Event("close")
        if raw.type == pygame.KEYDOWN:
            name = pygame.key.name(raw.key).strip("[]") or pygame.key.name(raw.key)
            # On a French keyboard, digits are typed with Shift.
            typed = getattr(raw, "unicode", "")
            self._down[raw.key] = typed if typed.isdecimal() else "return" if name == "enter" else name
            return Event("key", self._down[raw.key])
        if raw.type == pygame.KEYUP:
            self._down.pop(raw.key, None)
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
