"""The picture of Cards."""

import math

from playbench.envs.cards.rules import FIRST_LIFE, SHOWN, TURNS, Cards
from playbench.envs.cards.staging import MOST_GAIN
from playbench.envs.general.look import AMBER, LIGHT, MIST, NIGHT, PANEL, RED, SKY, disc, gauge
from playbench.envs.general.simulator import States, Status
from playbench.envs.general.staging import Scene
from playbench.envs.pictures import Pixels, pygame
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.toptrumps.drawing.paint import INK, PAPER, Colour, box, canvas, mix, pixels_of

_SIZE = 720, 440
_CARDS = [pygame.Rect(36 + 226 * card, 112, 196, 280) for card in range(SHOWN)]
_LIFT = 12  # pixels by which the chosen card rises


class CardsScene(Scene):
    def draw(self, state: States, action: int | None = None) -> Pixels:
        view, surface = Cards().view(state), canvas(_SIZE, NIGHT)
        gain, life, *cards, turn = map(int, view.data[0])
        for place, (label, share, colour) in zip(
            _CARDS,
            [
                (f"Gain {gain}", gain / MOST_GAIN, AMBER),
                (f"Life {max(life, 0)}", life / (2 * FIRST_LIFE), RED),
                (f"Turns left {TURNS - turn}", 1 - turn / TURNS, SKY),
            ],
            strict=True,
        ):
            gauge(surface, pygame.Rect(place.left, 26, place.width, 40), label, share, colour)
        if view.status[0]:
            _draw_end(surface, view.status[0] == Status.DEAD, gain)
        else:
            for card, place in enumerate(_CARDS):
                _draw_card(surface, place, cards[2 * card], cards[2 * card + 1], life, card == action)
                write(surface, str(card + 1), place.move_to(top=place.bottom + 8, height=28), 16, MIST, align="center")
        return pixels_of(surface, NIGHT)

    def action_at(self, point: tuple[int, int]) -> int | None:
        return next(
            (card for card, place in enumerate(_CARDS) if place.inflate(0, 2 * _LIFT).collidepoint(point)), None
        )


def _draw_card(surface: pygame.Surface, place: pygame.Rect, gain: int, cost: int, life: int, chosen: bool) -> None:
    if chosen:
        place = place.move(0, -_LIFT)
        box(surface, place.inflate(12, 12), SKY, 22)
    box(surface, place, PAPER, 16)
    upper = pygame.Rect(place.left + 10, place.top + 10, place.width - 20, place.height // 2 - 15)
    for half, name, change, colour in (
        (upper, "gain", gain, AMBER),
        (upper.move(0, upper.height + 10), "life", cost, RED),
    ):
        box(surface, half, mix(PAPER, colour, 0.3) if change > 0 else mix(PAPER, MIST, 0.2), 10)
        for index in range(abs(change)):
            centre = half.centerx + 56 * index - 28 * (abs(change) - 1), half.top + 44
            (_coin if name == "gain" else _heart)(surface, centre, colour if change > 0 else MIST)
        deadly = name == "life" and life + change <= 0
        words = f"{change:+d} {name}{': fatal' * deadly}".replace("-", "\N{MINUS SIGN}")
        line = half.move_to(top=half.top + 80, height=36)
        write(surface, words, line, 22, RED if deadly else INK, bold=True, align="center")


def _draw_end(surface: pygame.Surface, dead: bool, gain: int) -> None:
    place = _CARDS[0].union(_CARDS[-1])
    box(surface, place, PANEL, 16)
    verdict, colour = ("Out of life", RED) if dead else ("Survived", AMBER)
    write(surface, verdict, place.move(0, -30), 44, colour, bold=True, align="center")
    write(surface, f"Score {0 if dead else gain}", place.move(0, 36), 28, LIGHT, align="center")


def _coin(surface: pygame.Surface, centre: tuple[int, int], colour: Colour) -> None:
    for radius, shade in ((23, 0.25), (21, 0), (15, 0.18), (13, 0)):
        disc(surface, centre, radius, mix(colour, INK, shade))


def _heart(surface: pygame.Surface, centre: tuple[int, int], colour: Colour) -> None:
    fine = canvas((200, 200), colour, 0)
    outline = [
        (
            100 + 92 * math.sin(t) ** 3,
            86 - 74 * math.cos(t) + 29 * math.cos(2 * t) + 12 * math.cos(3 * t) + 5 * math.cos(4 * t),
        )
        for t in (step * math.tau / 80 for step in range(80))
    ]
    pygame.draw.polygon(fine, colour, outline)
    heart = pygame.transform.smoothscale(fine, (50, 50))
    surface.blit(heart, heart.get_rect(center=centre))
