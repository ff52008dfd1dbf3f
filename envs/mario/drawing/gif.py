"""Writes frames as a looping GIF, one at a time: Image.save would hold them all in memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pygame
from PIL import GifImagePlugin, Image

from playbench.envs.mario.codes import SCREEN, TICK_MS
from playbench.envs.mario.drawing.canvas import enlarged, to_indices
from playbench.envs.mario.drawing.palette import PALETTE, TRANSPARENT
from playbench.envs.pictures import Pixels

_KEEP = 1  # the GIF disposal method that leaves a frame in place under the next
_TRAILER = b";"


def write_gif(frames: Iterable[tuple[pygame.Surface, int]], path: Path, width: int, scale: int) -> None:
    """Each frame comes with the ticks for which it stands."""
    screen = Image.new("P", (width * scale, SCREEN * scale))
    screen.putpalette([channel for colour in PALETTE for channel in colour.rgb])
    shown = np.full((SCREEN, width), TRANSPARENT, np.uint8)
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0])
        for surface, ticks in frames:
            frame = to_indices(surface)
            file.writelines(_encode_change(shown, frame, scale, ticks * TICK_MS))
            shown = frame
        file.write(_TRAILER)


def _encode_change(shown: Pixels, frame: Pixels, scale: int, duration_ms: int) -> list[bytes]:
    """The least rectangle that turns one frame into the next, transparent where they agree."""
    change = frame * (frame != shown)
    left, top, right, bottom = Image.fromarray(change).getbbox() or (0, 0, 1, 1)
    patch = Image.fromarray(enlarged(change[top:bottom, left:right], scale))
    return GifImagePlugin.getdata(
        patch, (left * scale, top * scale), duration=duration_ms, transparency=TRANSPARENT, disposal=_KEEP
    )
