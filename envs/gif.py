"""Writes frames as a looping GIF, one at a time: Image.save would hold them all in memory."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from playbench.envs.pictures import Pixels, enlarged

_UNCHANGED = 0  # the transparent index
_KEEP = 1  # the disposal method that leaves a frame in place under the next
_TRAILER = b";"


def write_gif(
    frames: Iterable[tuple[Pixels, int]], path: Path, size: tuple[int, int], tick_ms: int, scale: int, palette: bytes
) -> None:
    """Each frame is stored as the least rectangle that changes. See `save_frames` for the arguments."""
    screen, shown = Image.new("P", (size[0] * scale, size[1] * scale)), None
    screen.putpalette(palette or bytes(3))
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(screen, info={"loop": 0, "optimize": False})[0])
        for frame, ticks in frames:
            differs, shown = np.ones(frame.shape, bool) if shown is None else frame != shown, frame
            change, colours = (frame * differs, b"") if palette else _quantised(frame, differs)
            left, top, right, bottom = Image.fromarray(change).getbbox() or (0, 0, 1, 1)
            patch = Image.fromarray(enlarged(change[top:bottom, left:right], scale))
            if colours:
                patch.putpalette(colours)
            settings = {"duration": ticks * tick_ms, "transparency": _UNCHANGED, "disposal": _KEEP}
            corner = left * scale, top * scale
            file.writelines(GifImagePlugin.getdata(patch, corner, include_color_table=bool(colours), **settings))
        file.write(_TRAILER)


def _quantised(frame: Pixels, differs: Pixels) -> tuple[Pixels, bytes]:
    """The pixels that change, as indices into a palette of their own."""
    places = np.flatnonzero(differs[..., 0] | differs[..., 1] | differs[..., 2])
    change = np.full(frame.shape[:2], _UNCHANGED, np.uint8)
    if not len(places):
        return change, b""
    few = Image.fromarray(frame.reshape(1, -1, 3)[:, places]).quantize(255)
    change.put(places, np.asarray(few) + 1)
    return change, (bytes(3) + bytes(few.getpalette() or ())).ljust(3 * 256, b"\0")
