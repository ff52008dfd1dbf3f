"""Streams frames to ffmpeg, for an MP4 that browsers play."""

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from playbench.envs.pictures import Pixels
from playbench.errors import PlaybenchError, import_extra

_ENCODING = (
    "-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p -movflags +faststart "
    # Without these, each player guesses at the colours.
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
)


def ffmpeg() -> str:
    """The program's path."""
    return str(import_extra("imageio_ffmpeg", "video", "writing MP4").get_ffmpeg_exe())


def write_mp4(
    frames: Iterable[tuple[Pixels, int]], path: Path, size: tuple[int, int], tick_ms: int, scale: int, palette: bytes
) -> None:
    """See `save_frames` for the arguments."""
    width, height = size
    colours = np.frombuffer(palette, np.uint8).reshape(-1, 3)
    source = f"-loglevel error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate 1000/{tick_ms} -i -"
    # H.264 needs an even width.
    filters = f"pad=iw+{width * scale % 2}:ih,scale=iw*{scale}:ih*{scale}:flags=neighbor:out_color_matrix=bt709"
    command = [ffmpeg(), *source.split(), "-vf", filters, *_ENCODING.split(), "-y", f"file:{path}"]
    path.touch()  # so that a folder which cannot be written gets the usual error
    with tempfile.TemporaryFile() as complaints:
        # With SIGXFSZ still ignored, a file past the size limit gets its message.
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=complaints, restore_signals=False)
        assert encoder.stdin
        try:
            with suppress(BrokenPipeError):  # if ffmpeg gives up, its status tells
                for pixels, ticks in frames:
                    encoder.stdin.writelines([(colours.take(pixels, 0) if palette else pixels).tobytes()] * ticks)
            encoder.communicate()
        finally:
            encoder.kill()  # after an error, it could still make the file that has been cleared away
            with suppress(BrokenPipeError):
                encoder.stdin.close()
            encoder.wait()
        if encoder.returncode:
            complaints.seek(0)
            cause = complaints.readline().decode(errors="replace").strip() or f"status {encoder.returncode}"
            raise PlaybenchError(f"ffmpeg could not write the MP4: {cause}")
