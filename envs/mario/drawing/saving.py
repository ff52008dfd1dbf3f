"""Writes playthroughs as GIF or MP4."""

from collections.abc import Sequence

from playbench.envs.mario.codes import SCREEN, TICK_MS
from playbench.envs.mario.drawing.canvas import checked_scale, to_indices
from playbench.envs.mario.drawing.frame import draw_frame, draw_label
from playbench.envs.mario.drawing.palette import GOLD, PALETTE
from playbench.envs.mario.recording import Playthrough
from playbench.envs.mario.replay import Actions
from playbench.envs.pictures import check_suffix
from playbench.envs.video import Frames, save_frames
from playbench.errors import InputError
from playbench.files import PathLike
from playbench.levels import Level
from playbench.progress import Progress

_HOLD = 40  # ticks for which a playthrough's last frame stands
_COLOURS = bytes(channel for colour in PALETTE for channel in colour.rgb)


def save_video(
    playthroughs: Sequence[Playthrough],
    path: PathLike,
    *,
    scale: int = 2,
    notes: Sequence[Sequence[str]] = (),
    overwrite: bool = False,
    progress: Progress = False,
) -> None:
    """Write a Recording, or a list of playthroughs, as a .gif or .mp4 at the game's speed, with a pause after each.

    `notes` may give each playthrough a `Rollout`'s aims, which are shown step by step.

    Raises:
        LimitError: If there would be more frames or pixels than docs/limits.md allows.
    """
    if len(widths := {playthrough.camera_width for playthrough in playthroughs}) != 1:
        raise InputError("a video needs one playthrough or more, all with the same camera_width")
    scale = checked_scale(scale, widths.pop(), SCREEN)
    frames, count = _frames(playthroughs, notes), sum(len(playthrough.actions) + 1 for playthrough in playthroughs)
    save_frames(frames, count, path, TICK_MS, scale=scale, palette=_COLOURS, overwrite=overwrite, progress=progress)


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
        LimitError: If there would be more frames or pixels than docs/limits.md allows.
    """
    check_suffix(path, ".gif")
    playthrough = Playthrough.of(level, actions, mode=mode, timer=timer, camera_width=camera_width)
    save_video([playthrough], path, scale=scale, overwrite=overwrite)


def _frames(playthroughs: Sequence[Playthrough], notes: Sequence[Sequence[str]]) -> Frames:
    for number, playthrough in enumerate(playthroughs):
        for step, game in enumerate(playthrough.replay()):
            frame = draw_frame(game)
            if number < len(notes) and step < len(notes[number]):
                draw_label(frame, notes[number][step], GOLD, 18)
            yield to_indices(frame), _HOLD if step == len(playthrough.actions) else 1
