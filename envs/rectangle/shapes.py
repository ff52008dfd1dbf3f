"""Where the body meets walls and diamonds, by separating axes."""

import math

from playbench.envs.rectangle.state import DIAMOND_ANGLE, DIAMOND_HALF, MAX_CONTACTS, Body, Wall, World
from playbench.kernels import inlined, subkernel

# Faces that share less than this length slip past each other, so a seam in a floor is no kerb.
BEVEL = 0.3
# A wall's face bears no load this near its end. Fitted: without it, a square climbs 2 pixels less than the original's.
BLUNT = 3.0
_DIAMOND_COS, _DIAMOND_SIN = math.cos(DIAMOND_ANGLE), math.sin(DIAMOND_ANGLE)


@inlined
def reach(body: Body) -> tuple[float, float]:
    """Half the width and height of the upright box around the body."""
    cos, sin = abs(body.cos), abs(body.sin)
    return 0.5 * (cos * body.width + sin * body.height), 0.5 * (sin * body.width + cos * body.height)


@inlined
def find_near(world: World, x: float, y: float, across: float, down: float) -> int:
    """List in `world.near` the walls that reach into an upright box, given by its centre and half sizes."""
    count = 0
    for index in range(len(world.walls)):
        wall = world.walls[index]
        if wall.top < y + down and wall.bottom > y - down and wall.left < x + across and wall.right > x - across:
            world.near[count] = index
            count += 1
    return count


@inlined
def touches_diamond(body: Body, x: float, y: float) -> bool:
    dx, dy = x - body.x, y - body.y
    if dx * dx + dy * dy > 140.0**2:
        return False
    cos = abs(body.cos * _DIAMOND_COS + body.sin * _DIAMOND_SIN)
    sin = abs(body.sin * _DIAMOND_COS - body.cos * _DIAMOND_SIN)
    across, down, diamond = 0.5 * body.width, 0.5 * body.height, DIAMOND_HALF * (cos + sin)
    return bool(
        abs(dx * body.cos + dy * body.sin) <= across + diamond
        and abs(dy * body.cos - dx * body.sin) <= down + diamond
        and abs(dx * _DIAMOND_COS + dy * _DIAMOND_SIN) <= DIAMOND_HALF + across * cos + down * sin
        and abs(dy * _DIAMOND_COS - dx * _DIAMOND_SIN) <= DIAMOND_HALF + across * sin + down * cos
    )


@inlined
def add_contacts(world: World, count: int, body: Body, wall: Wall, margin: float) -> int:
    """Add the points, up to two, at which a wall is nearer than `margin`. Return the new count."""
    wall_x, wall_y = 0.5 * (wall.right - wall.left), 0.5 * (wall.bottom - wall.top)
    dx, dy = body.x - (wall.left + wall_x), body.y - (wall.top + wall_y)
    body_x, body_y, cos, sin = 0.5 * body.width, 0.5 * body.height, body.cos, body.sin
    across, down = reach(body)
    gap_x, gap_y = abs(dx) - wall_x - across, abs(dy) - wall_y - down
    along_u, along_v = dx * cos + dy * sin, dy * cos - dx * sin
    gap_u = abs(along_u) - body_x - wall_x * abs(cos) - wall_y * abs(sin)
    gap_v = abs(along_v) - body_y - wall_x * abs(sin) - wall_y * abs(cos)
    if max(gap_x, gap_y, gap_u, gap_v) > margin or count + 2 > MAX_CONTACTS:
        return count

    if max(gap_u, gap_v) > max(gap_x, gap_y) + 0.01:
        if gap_u > gap_v:
            sign = math.copysign(1.0, along_u)
            nx, ny, depth, span = sign * cos, sign * sin, body_x, body_y
        else:
            sign = math.copysign(1.0, along_v)
            nx, ny, depth, span = -sign * sin, sign * cos, body_y, body_x
        if wall.sharp >> ((nx > 0) + 2 * (ny > 0)) & 1:  # its corner meets a face of the body
            x, y, ex, ey = _facing_edge(nx, ny, 1.0, 0.0, wall_x, wall_y)
            edge = (x - dx, y - dy, ex, ey)
            return _clip(world, count, edge, nx, ny, -1.0, depth, 0.0, span, margin, wall.friction)

    if gap_x > gap_y:
        nx, ny, depth, span = math.copysign(1.0, dx), 0.0, wall_x - abs(dx), wall_y
    else:
        nx, ny, depth, span = 0.0, math.copysign(1.0, dy), wall_y - abs(dy), wall_x
    edge = _facing_edge(-nx, -ny, cos, sin, body_x, body_y)
    return _clip(world, count, edge, nx, ny, 1.0, depth, dx * ny - dy * nx, span, margin, wall.friction)


@inlined
def _facing_edge(
    nx: float, ny: float, cos: float, sin: float, across: float, down: float
) -> tuple[float, float, float, float]:
    """The edge of a box that best faces a direction: its middle from the box's centre, and from there to an end."""
    along_u, along_v = nx * cos + ny * sin, ny * cos - nx * sin
    if abs(along_u) > abs(along_v):
        out = math.copysign(across, along_u)
        return out * cos, out * sin, -down * sin, down * cos
    out = math.copysign(down, along_v)
    return -out * sin, out * cos, across * cos, across * sin


@subkernel
def _clip(
    world: World,
    count: int,
    edge: tuple[float, float, float, float],
    nx: float,
    ny: float,
    facing: float,
    depth: float,
    middle: float,
    span: float,
    margin: float,
    friction: float,
) -> int:
    """Add the ends of the part of an edge that lies over a face. Places are measured from the body's centre.

    The face looks along `facing` times the normal, and lies at `depth` that way. Along the tangent it reaches `span`
    to either side of `middle`.
    """
    x, y, ex, ey = edge
    centre, half = y * nx - x * ny, ey * nx - ex * ny
    low, high = max(centre - abs(half), middle - span), min(centre + abs(half), middle + span)
    if high - low < BEVEL:
        return count
    blunt = min(BLUNT, 0.5 * (high - low)) if facing > 0 else 0.0
    for along in (low, high):
        share = (along - centre) / half
        out = (x + share * ex) * nx + (y + share * ey) * ny
        gap = facing * out - depth
        if gap <= margin:
            contact = world.contacts[count]
            contact.nx, contact.ny, contact.gap, contact.friction = nx, ny, gap, friction
            contact.normal_arm = -min(max(along, middle - span + blunt), middle + span - blunt)
            contact.tangent_arm = out
            count += 1
    return count
