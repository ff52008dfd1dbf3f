"""Gymnasium's render modes, for any game."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from playbench.errors import unknown_name

if TYPE_CHECKING:
    from playbench.envs.window import Window

RENDER_MODES = ["human", "rgb_array", "ansi"]


class Renderer:
    """Its window opens with the first frame, and stays behind when it is copied or pickled."""

    def __init__(self, mode: str | None, title: str, fps: float, *, pixel_art: bool = False) -> None:
        if mode is not None and mode not in RENDER_MODES:
            raise unknown_name("render_mode", mode, RENDER_MODES)
        self._mode, self._title, self._fps, self._pixel_art = mode, title, fps, pixel_art
        self._window: Window | None = None
        self._unseen = False

    def render(self, describe: Callable[[], str], draw: Callable[[], Any]) -> Any:
        if self._mode != "human":
            return self._mode and (describe() if self._mode == "ansi" else draw())
        if not (self._window or self._unseen):
            self._open()
        if self._window:
            self._window.show(draw(), self._fps)
        return None

    def _open(self) -> None:
        from playbench.envs.window import NoDisplay, Window

        try:
            self._window = Window(self._title, pixel_art=self._pixel_art)
        except NoDisplay as error:
            # Neither an error nor a warning, since Gymnasium's checker tries this mode on servers too.
            self._unseen = True
            logging.getLogger(__name__).warning(
                "render_mode='human' shows nothing (%s); 'rgb_array' and 'ansi' need no display", error.__cause__
            )

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}
