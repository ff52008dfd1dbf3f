"""Writes playthroughs as GIF."""

from collections.abc import Iterator

import numpy as np
from PIL import GifImagePlugin, Image

from playbench.envs.mario.codes import SCREEN, TICK_MS
from playbench.envs.mario.drawing.canvas import checked_scale, enlarged, to_indices
from playbench.envs.mario.drawing.frame import draw_frame
from playbench.envs.mario.drawing.palette import PALETTE, TRANSPARENT
from playbench.envs.mario.drawing.replay import Actions, replay
from playbench.envs.mario.game import Game
from playbench.envs.pictures import Pixels, check_suffix
from playbench.errors import LimitError
from playbench.files import PathLike, writing
from playbench.levels import Level

MAX_FRAMES = 20_000  # ten minutes of play
MAX_GIF_PIXELS = 8_000_000_000  # over all frames; it keeps the time to write one to about a minute

_HOLD_MS = 1200
_KEEP = 1  # the GIF disposal method that leaves a frame in place under the next
_TRAILER = b";"


def save_gif(
    level: Level,
    actions: Actions,
    path: PathLike,
    *,
    mode: int = 0,
    timer: float | None = None,
    camera_width: int = SCREEN,
    scale: int = 2,
    overwrite: bool = False,
) -> None:
    """Replay the actions and write them as a looping GIF, at the game's speed, with a pause on the last frame.

    Its frames are those of `draw_game`: one for the start and one for each action, up to the end of the game.
    `mode`, `timer` and `camera_width` are as for `Game`; give those with which the actions were played.

    Raises:
        LimitError: If there would be more than MAX_FRAMES frames, or more than MAX_GIF_PIXELS pixels in them all.
    """
    check_suffix(path, ".gif")
    count = len(actions) + 1
    if count > MAX_FRAMES:
        raise LimitError(f"the GIF would have {count:,} frames, but the limit is {MAX_FRAMES:,}; give fewer actions")
    game = Game(level, mode=mode, timer=timer, camera_width=camera_width)
    scale = checked_scale(scale, camera_width, SCREEN)
    if (pixels := count * camera_width * SCREEN * scale**2) > MAX_GIF_PIXELS:
        raise LimitError(
            f"the GIF's frames would have {pixels:,} pixels in all, but the limit is {MAX_GIF_PIXELS:,}; "
            "lower the scale or give fewer actions"
        )
    frames = (to_indices(draw_frame(state)) for state in replay(game, actions))
    with writing(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        file.writelines(_encode(frames, scale))


def _encode(frames: Iterator[Pixels], scale: int) -> Iterator[bytes]:
    """A GIF's bytes, a frame at a time: Image.save would hold every frame in memory."""
    frame = next(frames)
    screen = Image.new("P", (frame.shape[1] * scale, frame.shape[0] * scale))
    screen.putpalette([channel for colour in PALETTE for channel in colour.rgb])
    yield from GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0]
    shown = np.full_like(frame, TRANSPARENT)
    for following in frames:
        yield from _encode_change(shown, frame, scale, TICK_MS)
        shown, frame = frame, following
    yield from _encode_change(shown, frame, scale, _HOLD_MS)
    yield _TRAILER


def _encode_change(shown: Pixels, frame: Pixels, scale: int, duration_ms: int) -> list[bytes]:
    """The least rectangle that turns one frame into the next, transparent where they agree."""
    change = frame * (frame != shown)
    left, top, right, bottom = Image.fromarray(change).getbbox() or (0, 0, 1, 1)
    patch = Image.fromarray(enlarged(change[top:bottom, left:right], scale))
    return GifImagePlugin.getdata(
        patch, (left * scale, top * scale), duration=duration_ms, transparency=TRANSPARENT, disposal=_KEEP
    )
