"""A game as someone watches it: its scene above what the player is trying to do. And videos of that."""

from collections.abc import Sequence

import numpy as np

from playbench.agents.general.mind import Move
from playbench.agents.general.playing import Playthrough, start_of
from playbench.envs.general import Status
from playbench.envs.general.look import AMBER, LIGHT, MIST, NIGHT, PANEL, RED
from playbench.envs.general.staging import Staging
from playbench.envs.pictures import Pixels, from_rgb, pygame
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.video import Frames, save_frames
from playbench.files import PathLike
from playbench.progress import Progress
from playbench.workflows.playing.programme import Programme
from playbench.workflows.playing.unseen import in_words

REST = 2  # seconds for which the end of a game stands

_FPS = 25  # of a video
_LINE, _INSET, _ALARM = 32, 16, 6  # pixels


class Showing:
    """The game of an episode, from its start."""

    def __init__(self, staging: Staging, programme: Programme, episode: int) -> None:
        self._game, self.scene = staging.game, staging.scene()
        self._state = start_of(staging.game, programme.seed, episode)
        self._player = programme.agent or "you"
        self._moves, self._emergencies, self._alarmed = 0, 0, False
        self.ending: str | None = None
        self._look()

    def play(self, moves: Sequence[Move]) -> None:
        for move in moves:
            self._moves += int(self._game.step(self._state, np.array([move.action], np.int64))[0])
            self._emergencies += move.emergency and not self._alarmed
            self._alarmed = move.emergency
            self.scene.follow(self._state, move.emergency)
        self._look()

    def frame(self, coming: Sequence[Move] = (), hint: str | None = None) -> Pixels:
        """With the moves that are about to be played. The sides are even, as videos need."""
        move = next((move for move in coming if move.emergency), coming[0] if coming else None)
        picture = self.scene.draw(self._state, move and move.action)
        height, width = picture.shape[:2]
        image = np.empty((height + height % 2 + _LINE * (1 + (hint is not None)) + 8, width + width % 2, 3), np.uint8)
        surface, line = from_rgb(image), pygame.Rect(_INSET, height + 4, width - 2 * _INSET, _LINE)
        alarmed = move is not None and move.emergency
        surface.fill(RED if alarmed else PANEL)
        image[:height, :width] = picture
        if alarmed:
            pygame.draw.rect(surface, RED, surface.get_rect(), _ALARM)
        if hint:
            write(surface, hint, line.move(0, _LINE - 2), 14, NIGHT if alarmed else MIST)
        if self._emergencies:
            count = f"Emergencies: {self._emergencies}"
            line.width -= _INSET + write(surface, count, line, 15, NIGHT if alarmed else RED, align="midright").width
        if self.ending:
            write(surface, self.ending, line, 17, AMBER, bold=True)
        else:
            goal = move.goal if move else None
            words = ": ".join(filter(None, ["EMERGENCY" if alarmed else self._player, goal]))
            write(surface, "Your move" if words == "you" else words, line, 17, LIGHT, bold=alarmed)
        return image

    def _look(self) -> None:
        view = self._game.view(self._state)
        if view.status[0]:
            self.ending = in_words(self._player, Status(view.status[0]), view.scores[0], self._moves)


def save_video(
    programme: Programme,
    games: Sequence[Playthrough],
    path: PathLike,
    *,
    overwrite: bool = False,
    progress: Progress = False,
) -> None:
    """The programme's first episodes, at the game's pace."""
    staging = programme.staging()
    steps, stands = max(staging.pace // _FPS, 1), max(_FPS // staging.pace, 1)
    count = sum(-(-len(game.moves) // steps) + 1 for game in games)

    def frames() -> Frames:
        for episode, game in enumerate(games):
            showing = Showing(staging, programme, episode)
            for first in range(0, len(game.moves), steps):
                yield showing.frame(moves := game.moves[first : first + steps]), stands
                showing.play(moves)
            yield showing.frame(), REST * _FPS

    save_frames(frames(), count, path, 1000 // _FPS, overwrite=overwrite, progress=progress)
