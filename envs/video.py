"""Videos of any game, as GIF or MP4, and their limits."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from playbench.envs.gif import write_gif
from playbench.envs.mp4 import ffmpeg, write_mp4
from playbench.envs.pictures import Pixels
from playbench.errors import InputError, LimitError
from playbench.files import PathLike, check_free, writing
from playbench.progress import Progress, progress_bar

Frames = Iterator[tuple[Pixels, int]]  # each with the ticks for which it stands

MAX_FRAMES = {".gif": 20_000, ".mp4": 240_000}
MAX_PIXELS = {".gif": 8_000_000_000, ".mp4": 64_000_000_000}  # over all frames
MAX_MP4_WIDTH = 4096  # pixels; browsers play no more


def is_video(path: PathLike) -> bool:
    return Path(path).suffix.lower() in MAX_FRAMES


def check_video(path: PathLike, count: int = 0, *, overwrite: bool) -> None:
    """Raise unless a video of so many frames may be written there. Call it before long work, to fail early."""
    if not is_video(path):
        raise InputError(f"{path}: a video's name must end in .gif or .mp4")
    if (suffix := Path(path).suffix.lower()) == ".mp4":
        ffmpeg()
    check_free(path, overwrite=overwrite)
    if count > (most := MAX_FRAMES[suffix]):
        raise LimitError(f"the video would have {count:,} frames or more, but the limit is {most:,}; show less play")


def save_frames(
    frames: Frames,
    count: int,
    path: PathLike,
    tick_ms: int,
    *,
    scale: int = 1,
    palette: bytes = b"",
    overwrite: bool = False,
    progress: Progress = False,
) -> None:
    """Write `count` frames of one size, whose height is even.

    Args:
        palette: Red, green and blue of each colour. With it, frames are indices from 1 on, and else they are RGB.
    """
    check_video(path, count, overwrite=overwrite)
    first, suffix = next(frames), Path(path).suffix.lower()
    height, width = first[0].shape[:2]
    if (pixels := count * width * height * scale**2) > MAX_PIXELS[suffix]:
        raise LimitError(
            f"the video's frames would have {pixels:,} pixels in all, but the limit is {MAX_PIXELS[suffix]:,}; "
            f"{'lower the scale or ' * (scale > 1)}show less play"
        )
    if suffix == ".mp4" and width * scale > MAX_MP4_WIDTH:
        raise LimitError(
            f"the MP4 would be {width * scale:,} pixels wide, but the limit is {MAX_MP4_WIDTH:,}; lower the scale"
        )
    with writing(path, overwrite=overwrite) as scratch, progress_bar("Drawing", wanted=progress) as report:

        def counted() -> Frames:
            for done, frame in enumerate(itertools.chain([first], frames), 1):
                yield frame
                report(done, count)

        (write_gif if suffix == ".gif" else write_mp4)(counted(), scratch, (width, height), tick_ms, scale, palette)
