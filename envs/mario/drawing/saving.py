"""Writes playthroughs as GIF or MP4."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pygame

from playbench.envs.mario.codes import SCREEN, TICK_MS
from playbench.envs.mario.drawing.canvas import checked_scale, to_rgb
from playbench.envs.mario.drawing.frame import draw_frame, draw_label
from playbench.envs.mario.drawing.gif import write_gif
from playbench.envs.mario.drawing.palette import GOLD
from playbench.envs.mario.recording import Playthrough
from playbench.envs.mario.replay import Actions
from playbench.envs.mp4 import ffmpeg, write_mp4
from playbench.envs.pictures import check_suffix
from playbench.errors import InputError, LimitError
from playbench.files import PathLike, check_free, writing
from playbench.levels import Level
from playbench.progress import progress_bar

MAX_FRAMES = 20_000  # ten minutes of play
MAX_GIF_PIXELS = 8_000_000_000  # over all frames; it keeps the time to write one to about a minute
MAX_MP4_FRAMES = 240_000  # two hours
MAX_MP4_PIXELS = 64_000_000_000
MAX_MP4_SIDE = 4096  # pixels; browsers play no more

_HOLD = 40  # ticks for which a playthrough's last frame stands


def _write_mp4(frames: Iterator[tuple[pygame.Surface, int]], path: Path, width: int, scale: int) -> None:
    write_mp4(((to_rgb(surface, 1), ticks) for surface, ticks in frames), path, (width, SCREEN), TICK_MS, scale)


_FORMATS = {".gif": (write_gif, MAX_FRAMES, MAX_GIF_PIXELS), ".mp4": (_write_mp4, MAX_MP4_FRAMES, MAX_MP4_PIXELS)}
VIDEO_SUFFIXES = tuple(_FORMATS)


def check_video_path(path: PathLike, *, overwrite: bool) -> None:
    """Raise unless a video may be written there. Call it before long work, to fail early."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(f"{path}: a video's name must end in .gif or .mp4")
    if suffix == ".mp4":
        ffmpeg()
    check_free(path, overwrite=overwrite)


def save_video(
    playthroughs: Sequence[Playthrough],
    path: PathLike,
    *,
    scale: int = 2,
    notes: Sequence[Sequence[str]] = (),
    overwrite: bool = False,
    progress: bool = False,
) -> None:
    """Write a Recording, or a list of playthroughs, as a .gif or .mp4 at the game's speed, with a pause after each.

    `notes` may give each playthrough a `Rollout`'s aims, which are shown step by step.

    Raises:
        LimitError: If there would be more frames or pixels than docs/limits.md allows.
    """
    check_video_path(path, overwrite=overwrite)
    if len(widths := {playthrough.camera_width for playthrough in playthroughs}) != 1:
        raise InputError("a video needs one playthrough or more, all with the same camera_width")
    width, suffix = widths.pop(), Path(path).suffix.lower()
    scale = checked_scale(scale, width, SCREEN)
    count = sum(len(playthrough.actions) + 1 for playthrough in playthroughs)
    _check_size(suffix, count + _HOLD * (len(playthroughs) - 1), width, scale)
    with writing(path, overwrite=overwrite) as scratch, progress_bar("Drawing", wanted=progress) as report:
        _FORMATS[suffix][0](_frames(playthroughs, notes, lambda done: report(done, count)), scratch, width, scale)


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
    _check_size(".gif", len(actions) + 1, 1, 1)
    playthrough = Playthrough.of(level, actions, mode=mode, timer=timer, camera_width=camera_width)
    save_video([playthrough], path, scale=scale, overwrite=overwrite)


def _check_size(suffix: str, count: int, width: int, scale: int) -> None:
    name, (_, most_frames, most_pixels) = suffix[1:].upper(), _FORMATS[suffix]
    if count > most_frames:
        raise LimitError(f"the {name} would have {count:,} frames, but the limit is {most_frames:,}; show less play")
    if (pixels := count * width * SCREEN * scale**2) > most_pixels:
        raise LimitError(
            f"the {name}'s frames would have {pixels:,} pixels in all, but the limit is {most_pixels:,}; "
            "lower the scale or show less play"
        )
    if suffix == ".mp4" and width * scale > MAX_MP4_SIDE:
        raise LimitError(
            f"the MP4 would be {width * scale:,} pixels wide, but the limit is {MAX_MP4_SIDE:,}; lower the scale"
        )


def _frames(
    playthroughs: Sequence[Playthrough], notes: Sequence[Sequence[str]], report: Callable[[int], None]
) -> Iterator[tuple[pygame.Surface, int]]:
    done = 0
    for number, playthrough in enumerate(playthroughs):
        for step, game in enumerate(playthrough.replay()):
            frame = draw_frame(game)
            if number < len(notes) and step < len(notes[number]):
                draw_label(frame, notes[number][step], GOLD, 18)
            yield frame, _HOLD if step == len(playthrough.actions) else 1
            done += 1
            report(done)
