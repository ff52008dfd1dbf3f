"""A picture of a map or a rectangle level, or of an agent's game on it."""

import dataclasses
from pathlib import Path

from playbench.agents.general.playing import Playthrough, start_of
from playbench.envs.pictures import save_picture
from playbench.envs.video import is_video
from playbench.progress import Progress
from playbench.workflows.playing.programme import Player, Programme
from playbench.workflows.playing.showing import Showing, save_video


def render(
    programme: Programme, out: Path, *, overwrite: bool = False, progress: Progress = False
) -> Playthrough | None:
    """A picture shows the start, or the end of the agent's game. A video's agent is "layered" unless one is named."""
    if is_video(out):
        programme = dataclasses.replace(programme, agent=programme.agent or "layered")
        played = Player(programme).play(0)
        save_video(programme, [played], out, overwrite=overwrite, progress=progress)
        return played
    staging = programme.staging()
    if programme.agent is None:
        save_picture(staging.scene().draw(start_of(staging.game)), out, overwrite=overwrite)
        return None
    played, showing = Player(programme).play(0), Showing(staging, programme, 0)
    showing.play(played.moves)
    save_picture(showing.frame(), out, overwrite=overwrite)
    return played
