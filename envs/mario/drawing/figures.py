"""Draws the player, creatures and items. Their (x, y) is the pixel at the middle of their feet."""

from functools import cache

import pygame

from playbench.envs.mario.codes import Kind, Mode
from playbench.envs.mario.drawing.sheets import sheet

WINGED = (Kind.WINGED_GOOMBA, Kind.WINGED_RED_KOOPA, Kind.WINGED_GREEN_KOOPA, Kind.WINGED_SPIKY)
# These come out of a pipe or a block, which must hide them until they have.
EMERGING = (Kind.PLANT, Kind.MUSHROOM, Kind.FLOWER, Kind.ONE_UP)

_STEM = 5  # pixels of a plant's picture below its position, so that it still reaches its pipe when fully out
_WINGS_RISE = 3  # pixels by which wings stand above the middle of a body


def draw_sprite(
    canvas: pygame.Surface, kind: int, x: int, y: int, *, facing: int = -1, winged: bool = False, phase: int = 0
) -> None:
    """Draw a creature or an item. `phase`, 0 or 1, picks the picture of one that moves."""
    body = _sprite(kind, phase, facing < 0)
    place = body.get_rect(midbottom=(x, y + 1 + (_STEM if kind == Kind.PLANT else 0)))
    if winged:
        wings = sheet("sprites")[f"wings_{phase}"]
        canvas.blit(wings, wings.get_rect(center=(x, place.centery - _WINGS_RISE)))
    canvas.blit(body, place)


def draw_hero(canvas: pygame.Surface, mode: int, pose: str, x: int, y: int, *, facing: int = 1) -> None:
    """Draw the player in one of the poses of art/hero.txt."""
    name = pose if pose == "defeated" else f"{Mode(mode).name.lower()}_{pose}"
    body = _turned("hero", name, facing < 0)
    canvas.blit(body, body.get_rect(midbottom=(x, y + 1)))


@cache
def _sprite(kind: int, phase: int, leftwards: bool) -> pygame.Surface:
    name = Kind(kind).name.lower().removeprefix("winged_")
    return _turned("sprites", name if name in sheet("sprites") else f"{name}_{phase}", leftwards)


@cache
def _turned(sheet_name: str, name: str, leftwards: bool) -> pygame.Surface:
    return pygame.transform.flip(sheet(sheet_name)[name], flip_x=leftwards, flip_y=False)
