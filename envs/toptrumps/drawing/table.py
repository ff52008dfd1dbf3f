"""A game as one seat sees it: the players above, its own card on the left, and the latest trick on the right."""

import math
from collections.abc import Sequence

import pygame

from playbench.envs.pictures import Pixels
from playbench.envs.toptrumps.drawing.card import RADIUS, back, faces_of
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.envs.toptrumps.drawing.paint import GOLD, INK, WHITE, Colour, box, canvas, pixels_of
from playbench.envs.toptrumps.game import Game, Trick
from playbench.errors import InputError

YOU = "You"

_FELT = (24, 78, 66)
_SHADE = (17, 60, 51)
_PALE = (176, 208, 196)

_GAP = 20
_SEATS = 76  # heights
_CAPTION = 40
_STATUS = 76
_LEAST_BODY = 392
_TRICK_WIDTH = 624
_HAND = _GAP, _GAP + _SEATS + _CAPTION + 14  # the top left of the seat's own card


def draw_table(
    game: Game, seat: int, *, names: Sequence[str] | None = None, cursor: int | None = None, hint: str = ""
) -> Pixels:
    """Only what the seat may know. The size depends on the deck alone.

    Args:
        names: One for each seat. By default "You", and "Player 1" and so on.
        cursor: A category to mark on the seat's card.
        hint: A line at the bottom, such as the keys to press.
    """
    card, players = game.card(seat), game.rules.players
    names = names or [YOU if other == seat else f"Player {other}" for other in range(players)]
    if len(names) != players:
        raise InputError(f"the game has {players} players, but there are {len(names)} names")
    faces = faces_of(game.deck)
    hand = pygame.Rect(_HAND, faces.size)
    middle = pygame.Rect(hand.right + _GAP, hand.top, _TRICK_WIDTH, max(hand.height, _LEAST_BODY) + 44)
    table = canvas((middle.right + _GAP, middle.bottom + _STATUS), _FELT)

    _seats(table, game, names)
    box(table, middle.union(middle.move(0, -_CAPTION)), _SHADE, RADIUS)
    if card is None:
        _empty_hand(table, hand, game, seat)
    else:
        _caption(table, "Your card" if names[seat] == YOU else f"Card of {names[seat]}", hand)
        _lay(table, faces.full(card, () if cursor is None else [cursor], numbered=True), hand, _PALE, 1)
    if trick := game.trick:
        _trick(table, middle, game, trick, names)
    else:
        write(table, "The cards of each trick are turned up here", middle, 15, _PALE, align="center")
    status = pygame.Rect(_GAP, middle.bottom + 10, table.width - 2 * _GAP, 32)
    write(table, _status(game, names), status, 20, GOLD, bold=True)
    write(table, hint, status.move(0, 28), 14, _PALE)
    write(table, _progress(game), status, 15, WHITE, align="midright")
    return pixels_of(table, _FELT)


def category_at(game: Game, point: tuple[int, int]) -> int | None:
    """The category of the seat's own card that lies at (x, y) in the table's picture."""
    rows = faces_of(game.deck).rows
    return next((category for category, row in enumerate(rows) if row.move(_HAND).collidepoint(point)), None)


def _seats(table: pygame.Surface, game: Game, names: Sequence[str]) -> None:
    gap = 10
    stride = (table.width - 2 * _GAP + gap) // len(names)
    for seat, (name, score, pile) in enumerate(zip(names, game.scores, game.pile_sizes, strict=True)):
        place = pygame.Rect(_GAP + seat * stride, _GAP, stride - gap, _SEATS)
        if seat == (game.winner if game.over else game.chooser):
            box(table, place.inflate(6, 6), GOLD, RADIUS)
        box(table, place, _SHADE, RADIUS - 3)
        box(table, pygame.Rect(place.left + 9, place.top + 16, 36, 50), _FELT, 4)
        for depth in range(min(pile, 3)):
            table.blit(back((36, 50)), (place.left + 9 + 3 * depth, place.top + 16 - 3 * depth))
        line = pygame.Rect(place.left + 60, place.top + 7, place.width - 66, 20)
        write(table, name, line, 15, WHITE, bold=True)
        write(table, _counted(score, _unit(game)), line.move(0, 22), 18, GOLD, bold=True)
        if not game.rules.keep_cards:
            write(table, f"{_counted(pile, 'card')} left", line.move(0, 43), 12, _PALE)


def _empty_hand(table: pygame.Surface, hand: pygame.Rect, game: Game, seat: int) -> None:
    box(table, hand, _SHADE, RADIUS)
    if not game.over:
        text = "Out of cards"
    elif game.scores[seat] < max(game.scores):
        text = "Defeat"
    else:
        text = "Draw" if game.winner is None else "Victory!"
    write(table, text, hand.inflate(-20, 0), 36, GOLD if game.winner == seat else WHITE, bold=True, align="center")
    if game.over:
        scores = " : ".join(map(str, game.scores))
        write(table, scores, hand.inflate(-20, 0).move(0, 46), 20, _PALE, align="center")


def _trick(table: pygame.Surface, middle: pygame.Rect, game: Game, trick: Trick, names: Sequence[str]) -> None:
    faces, players = faces_of(game.deck), len(names)
    tie = " tied, and goes to the pot" * (trick.taker is None)
    _caption(table, f"Trick {game.round}{tie}: {names[trick.chooser]} chose {faces.label(trick.category)}", middle)
    rows = 1 if players <= 3 else 2
    columns = math.ceil(players / rows)
    cell = pygame.Rect(middle.topleft, (middle.width // columns, middle.height // rows))
    whole = players == 2 and faces.columns == 1
    size = faces.size if whole else (min(cell.width - 16, 280), min(cell.height - 44, 260))
    for seat, card in enumerate(trick.cards):
        place = pygame.Rect((0, 0), size)
        place.midtop = cell.move(seat % columns * cell.width, seat // columns * cell.height).midtop
        place.top += 0 if whole else (cell.height - 44 - place.height) // 2
        tag = pygame.Rect(place.left, place.bottom + 8, place.width, 24)
        if card is None:
            box(table, place, _FELT, RADIUS)
            _tag(table, tag, f"{names[seat]}: out", _PALE, _SHADE)
            continue
        face = faces.full(card, [trick.category]) if whole else faces.brief(card, trick.category, size)
        if seat == trick.taker:
            _lay(table, face, place, GOLD, 4)
            _tag(table, tag, f"{_does(names[seat], 'take')} it", INK, GOLD)
        else:
            _lay(table, face, place, _PALE, 1)
            _tag(table, tag, names[seat], WHITE, _FELT)


def _lay(table: pygame.Surface, face: pygame.Surface, place: pygame.Rect, rim: Colour, width: int) -> None:
    box(table, place.inflate(2 * width, 2 * width), rim, RADIUS + width)
    table.blit(face, place)


def _tag(table: pygame.Surface, place: pygame.Rect, text: str, ink: Colour, ground: Colour) -> None:
    box(table, place, ground, 12)
    write(table, text, place.inflate(-12, 0), 14, ink, bold=True, align="center")


def _caption(table: pygame.Surface, text: str, over: pygame.Rect) -> None:
    write(
        table,
        text,
        pygame.Rect(over.left + 8, over.top - _CAPTION, over.width - 16, _CAPTION),
        16,
        WHITE,
        align="center",
    )


def _status(game: Game, names: Sequence[str]) -> str:
    if game.over:
        return "The game is drawn" if game.winner is None else f"{_does(names[game.winner], 'win')} the game"
    return f"{_does(names[game.chooser], 'choose')} a category"


def _progress(game: Game) -> str:
    pot = f"Pot: {_counted(game.pot, _unit(game))}  ·  " * game.rules.pot
    return f"{pot}{game.round:,} of {'at most ' * game.rules.keep_cards}{_counted(game.max_rounds, 'trick')} played"


def _unit(game: Game) -> str:
    return "card" if game.rules.keep_cards else "trick"


def _does(name: str, verb: str) -> str:
    return f"{name} {verb}{'s' * (name != YOU)}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
