"""The key to the pictures: every tile and creature, with its symbols and its name."""

import numpy as np
import pygame

from playbench.envs.mario.codes import CELL, Kind, Mode, Tile
from playbench.envs.mario.drawing.canvas import blank, checked_scale, to_rgb
from playbench.envs.mario.drawing.figures import WINGED, draw_hero, draw_sprite
from playbench.envs.mario.drawing.font import lettering
from playbench.envs.mario.drawing.palette import GOLD, SKY, WHITE
from playbench.envs.mario.drawing.terrain import draw_backdrops, draw_blocks
from playbench.envs.pictures import Pixels

_Subject = Mode | Kind | list[list[Tile]]

_ENTRIES: list[tuple[str, str, _Subject]] = [
    ("ground", "X", [[Tile.GROUND], [Tile.GROUND]]),
    ("stair", "#", [[Tile.STAIR]]),
    ("platform", "%", [[Tile.PLATFORM_LEFT, Tile.PLATFORM_MIDDLE, Tile.PLATFORM_RIGHT]]),
    ("backdrop", "|", [[Tile.PLATFORM_SINGLE], [Tile.PLATFORM_BACKDROP]]),
    ("exit", "F", [[Tile.FLAG_TOP], [Tile.FLAG_POLE]]),
    ("brick", "S", [[Tile.BRICK]]),
    ("coin brick", "C", [[Tile.COIN_BRICK]]),
    ("power-up brick", "U", [[Tile.POWER_BRICK]]),
    ("1-up brick", "L", [[Tile.LIFE_BRICK]]),
    ("coin", "o", [[Tile.COIN]]),
    ("used block", "D", [[Tile.USED_BLOCK]]),
    ("coin block", "Q!", [[Tile.COIN_BLOCK]]),
    ("power-up block", "?@", [[Tile.POWER_BLOCK]]),
    ("hidden 1-up", "1", [[Tile.HIDDEN_LIFE]]),
    ("hidden coin", "2", [[Tile.HIDDEN_COIN]]),
    ("pipe", "t<>[]", [[Tile.PIPE_TOP_LEFT, Tile.PIPE_TOP_RIGHT], [Tile.PIPE_LEFT, Tile.PIPE_RIGHT]]),
    ("narrow pipe", "t", [[Tile.NARROW_PIPE_TOP], [Tile.NARROW_PIPE]]),
    ("passable pipe", "t", [[Tile.NARROW_PIPE_GHOST]]),
    ("cannon head", "B*", [[Tile.CANNON_HEAD]]),
    ("cannon base", "b*", [[Tile.CANNON_NECK], [Tile.CANNON_BASE]]),
    ("goomba", "gE", Kind.GOOMBA),
    ("red koopa", "r", Kind.RED_KOOPA),
    ("green koopa", "k", Kind.GREEN_KOOPA),
    ("spiky", "y", Kind.SPIKY),
    ("plant", "T", Kind.PLANT),
    ("winged goomba", "G", Kind.WINGED_GOOMBA),
    ("winged red koopa", "R", Kind.WINGED_RED_KOOPA),
    ("winged green koopa", "K", Kind.WINGED_GREEN_KOOPA),
    ("winged spiky", "Y", Kind.WINGED_SPIKY),
    ("bullet", "", Kind.BULLET),
    ("mushroom", "", Kind.MUSHROOM),
    ("fire flower", "", Kind.FLOWER),
    ("1-up", "", Kind.ONE_UP),
    ("shell", "", Kind.SHELL),
    ("fireball", "", Kind.FIREBALL),
    ("small player", "M", Mode.SMALL),
    ("large player", "", Mode.LARGE),
    ("fire player", "", Mode.FIRE),
]
_COLUMNS = 5
_CARD_WIDTH, _CARD_HEIGHT, _GAP = 94, 56, 4  # pixels
_BASELINE = 38  # the y within a card on which its subject stands


def draw_legend(scale: int = 2) -> Pixels:
    """Every tile and creature with its name and its symbols in the "framework" dialect, as an RGB array."""
    rows = -(-len(_ENTRIES) // _COLUMNS)
    canvas = blank(_GAP + _COLUMNS * (_CARD_WIDTH + _GAP), _GAP + rows * (_CARD_HEIGHT + _GAP), WHITE)
    scale = checked_scale(scale, *canvas.get_size())
    for number, entry in enumerate(_ENTRIES):
        row, column = divmod(number, _COLUMNS)
        canvas.blit(_card(*entry), (_GAP + column * (_CARD_WIDTH + _GAP), _GAP + row * (_CARD_HEIGHT + _GAP)))
    return to_rgb(canvas, scale)


def _card(name: str, symbols: str, subject: _Subject) -> pygame.Surface:
    card = blank(_CARD_WIDTH, _CARD_HEIGHT, SKY)
    middle = _CARD_WIDTH // 2
    if isinstance(subject, Mode):
        draw_hero(card, subject, "stand", middle, _BASELINE - 1)
    elif isinstance(subject, Kind):
        draw_sprite(card, subject, middle, _BASELINE - 1, facing=1, winged=subject in WINGED)
    else:
        tiles = np.array(subject, np.uint8)
        for draw in (draw_backdrops, draw_blocks):
            draw(card, tiles, middle - tiles.shape[1] * CELL // 2, _BASELINE - tiles.shape[0] * CELL)
    caption = lettering(name)
    card.blit(caption, caption.get_rect(midbottom=(middle, _CARD_HEIGHT - 2)))
    if symbols:
        label = lettering(symbols)
        card.fill(GOLD, label.get_rect().inflate(6, 4).move(3, 2))
        card.blit(label, (3, 3))
    return card
