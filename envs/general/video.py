"""Writes pictures in any colours as a GIF or an MP4, one at a time."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from playbench.envs.mario.drawing.saving import MAX_FRAMES, MAX_MP4_FRAMES, check_video_path
from playbench.envs.mp4 import write_mp4
from playbench.envs.pictures import Pixels
from playbench.errors import LimitError
from playbench.files import PathLike, writing

FPS = 25

Frames = Iterator[tuple[Pixels, int]]  # each with the frames for which it stands

_UNCHANGED = 255  # the GIF's transparent index


def save_frames(frames: Frames, count: int, path: PathLike, *, overwrite: bool = False) -> None:
    """There are `count` pictures, of one size with even sides."""
    check_video_path(path, overwrite=overwrite)
    write, most = (_write_gif, MAX_FRAMES) if Path(path).suffix.lower() == ".gif" else (_write_mp4, MAX_MP4_FRAMES)
    if count > most:
        raise LimitError(f"the video would have {count:,} frames, but the limit is {most:,}; show less play")
    first = next(frames)
    with writing(path, overwrite=overwrite) as scratch:
        write(itertools.chain([first], frames), scratch, first[0].shape[1::-1])


def _write_gif(frames: Frames, path: Path, size: tuple[int, ...]) -> None:
    """Each frame holds only the pixels that change, with a palette of its own."""
    shown = None
    with path.open("wb") as file:
        file.writelines(GifImagePlugin.getheader(Image.new("P", (size[0], size[1])), info={"loop": 0})[0])
        for frame, stands in frames:
            differs = np.ones(frame.shape, bool) if shown is None else frame != shown
            changed, shown = differs[..., 0] | differs[..., 1] | differs[..., 2], frame
            changed[0, 0] |= not changed.any()
            left, top, right, bottom = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
            places = np.flatnonzero(changed)
            colours = Image.fromarray(frame.reshape(1, -1, 3)[:, places]).quantize(_UNCHANGED)
            indices = np.full(changed.shape, _UNCHANGED, np.uint8)
            indices.put(places, np.asarray(colours))
            patch = Image.fromarray(indices[top:bottom, left:right])
            patch.putpalette(bytes(colours.getpalette() or ()).ljust(3 * 256, b"\0"))
            settings = {"duration": stands * 1000 // FPS, "transparency": _UNCHANGED, "disposal": 1}
            file.writelines(GifImagePlugin.getdata(patch, (left, top), include_color_table=True, **settings))
        file.write(b";")


def _write_mp4(frames: Frames, path: Path, size: tuple[int, ...]) -> None:
    write_mp4(frames, path, size, 1000 // FPS)
