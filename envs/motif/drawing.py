"""The picture of Motif."""

from playbench.envs.general.look import AMBER, GREEN, LIGHT, MIST, NIGHT, PANEL, RED, SKY, SLATE, disc, gauge
from playbench.envs.general.simulator import States
from playbench.envs.general.staging import Scene
from playbench.envs.motif.rules import CELLS, SIDE, TURNS, Motif
from playbench.envs.pictures import Pixels, pygame
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.toptrumps.drawing.paint import box, canvas, mix, pixels_of

_SIZE = 720, 460
_BOARD, _TARGET = pygame.Rect(36, 124, 306, 306), pygame.Rect(378, 124, 306, 306)


class MotifScene(Scene):
    def draw(self, state: States, action: int | None = None) -> Pixels:
        view, surface = Motif().view(state), canvas(_SIZE, NIGHT)
        own, wanted, turn = view.data[0, :CELLS], view.data[0, CELLS:-1], int(view.data[0, -1])
        matches = int((own == wanted).sum())
        for board, name, label, share, colour in (
            (_BOARD, "Board", f"Flips left {TURNS - turn}", 1 - turn / TURNS, SKY),
            (_TARGET, "Target", f"Matching {matches} of {CELLS}", matches / CELLS, GREEN),
        ):
            gauge(surface, pygame.Rect(board.left, 26, board.width, 40), label, share, colour)
            write(surface, name, board.move_to(top=board.top - 34, height=28), 17, MIST, align="center")
            box(surface, board, PANEL, 18)
        for cell in range(CELLS):
            place = _cell(_BOARD, cell)
            if cell == action:
                box(surface, place.inflate(10, 10), SKY, 17)
            box(surface, place, AMBER if own[cell] else SLATE, 12)
            box(surface, _cell(_TARGET, cell), LIGHT if wanted[cell] else mix(PANEL, SLATE, 0.5), 12)
            if view.status[0]:
                right = own[cell] == wanted[cell]
                disc(surface, place.center, 19, NIGHT)
                mark, colour = ("\N{CHECK MARK}", GREEN) if right else ("\N{BALLOT X}", RED)
                write(surface, mark, place, 24, colour, bold=True, align="center")
            else:
                write(surface, str(cell + 1), place, 18, NIGHT if own[cell] else MIST, align="center")
        return pixels_of(surface, NIGHT)

    def action_at(self, point: tuple[int, int]) -> int | None:
        return next((cell for cell in range(CELLS) if _cell(_BOARD, cell).collidepoint(point)), None)


def _cell(board: pygame.Rect, cell: int) -> pygame.Rect:
    return pygame.Rect(board.left + 12 + 98 * (cell % SIDE), board.top + 12 + 98 * (cell // SIDE), 86, 86)
