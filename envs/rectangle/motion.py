"""One frame of the body's motion: in closed form while it flies or slides, and else by sequential impulses."""

import math

from playbench.envs.rectangle.shapes import BEVEL, add_contacts, find_near, reach
from playbench.envs.rectangle.state import FRAME, FRICTION, GRAVITY, RESTITUTION, Body, World
from playbench.kernels import inlined, subkernel

STRIDE = 3.0  # the farthest that a point moves in a sub-step
SLOP = 0.05  # the gap or overlap that counts as touching
BOUNCE_SPEED = 8.0  # slower impacts do not bounce
ROUNDS = 12
TOLERANCE = 0.02  # pixels a second
QUARTER = math.pi / 2


@inlined
def move(world: World, body: Body, push: float) -> None:
    across, down = reach(body)
    radius = 0.5 * (body.width + body.height)
    turning = abs(body.spin) * radius * FRAME + SLOP
    dx, dy = (body.vx + 0.5 * push * FRAME) * FRAME, (body.vy + 0.5 * GRAVITY * FRAME) * FRAME
    near = find_near(
        world, body.x + 0.5 * dx, body.y + 0.5 * dy, across + 0.5 * abs(dx) + turning, down + 0.5 * abs(dy) + turning
    )
    if near == 0:
        _fly(body, push, FRAME)
    elif not (body.vy == 0 and body.spin == 0 and body.sin * body.cos == 0 and _slide(world, near, body, push)):
        _tumble(world, body, push)


@inlined
def _fly(body: Body, push: float, seconds: float) -> None:
    body.x += (body.vx + 0.5 * push * seconds) * seconds
    body.y += (body.vy + 0.5 * GRAVITY * seconds) * seconds
    body.vx += push * seconds
    body.vy += GRAVITY * seconds
    _turn(body, body.spin * seconds)


@inlined
def _turn(body: Body, angle: float) -> None:
    if angle != 0:
        body.angle += angle
        body.angle -= math.tau * math.floor(body.angle / math.tau)
        # The angle is under 0.2, where these series are as good as the functions once the length is put right.
        square = angle * angle
        cos, sin = 1 - square * (1 / 2 - square / 24), angle * (1 - square * (1 / 6 - square / 120))
        cos, sin = body.cos * cos - body.sin * sin, body.sin * cos + body.cos * sin
        scale = 1.5 - 0.5 * (cos * cos + sin * sin)
        body.cos, body.sin = cos * scale, sin * scale


@inlined
def _slide(world: World, near: int, body: Body, push: float) -> bool:
    """Move a level body along its floor, unless anything else is near or it would tip."""
    across, down = reach(body)
    left, right = math.inf, -math.inf
    for index in range(near):
        wall = world.walls[world.near[index]]
        if abs(wall.top - body.y - down) > SLOP:
            return False
        if wall.left < body.x + across - BEVEL and wall.right > body.x - across + BEVEL:
            left, right = min(left, wall.left), max(right, wall.right)
    free = body.vx + push * FRAME
    braking = min(max(free, -FRICTION * GRAVITY * FRAME), FRICTION * GRAVITY * FRAME)
    # Friction at the foot moves the point that bears the weight ahead of the centre.
    if not left <= body.x + down * braking / (GRAVITY * FRAME) <= right:
        return False
    body.x += 0.5 * (body.vx + free - braking) * FRAME
    body.vx = free - braking
    return True


@subkernel
def _tumble(world: World, body: Body, push: float) -> None:
    radius = 0.5 * math.sqrt(body.width**2 + body.height**2)
    lightness = 3 / radius**2  # 1 over the moment of inertia
    left = FRAME
    while left > 0:
        speed = math.sqrt(body.vx**2 + body.vy**2) + abs(body.spin) * radius + 2 * GRAVITY * FRAME
        seconds = left / math.ceil(speed * left / STRIDE)
        left -= seconds
        # An impact can make one point about twice as fast as any was before.
        margin = 2 * speed * seconds + SLOP
        across, down = reach(body)
        count = 0
        for index in range(find_near(world, body.x, body.y, across + margin, down + margin)):
            count = add_contacts(world, count, body, world.walls[world.near[index]], margin)
        if count and _collide(world, count, body, push, seconds, lightness):
            body.x += body.vx * seconds
            body.y += body.vy * seconds
            _turn(body, body.spin * seconds)
            _separate(world, count, body, lightness)
            _settle(world, count, body, radius)
        else:
            _fly(body, push, seconds)


@inlined
def _collide(world: World, count: int, body: Body, push: float, seconds: float, lightness: float) -> bool:
    """Give the body the velocity that keeps it out of the walls for a sub-step. False if it meets none."""
    vx, vy, spin = body.vx + push * seconds, body.vy + GRAVITY * seconds, body.spin
    energy, met = lightness * (vx * vx + vy * vy) + spin * spin, False
    for index in range(count):
        contact = world.contacts[index]
        contact.normal_mass = 1 / (1 + lightness * contact.normal_arm**2)
        contact.tangent_mass = 1 / (1 + lightness * contact.tangent_arm**2)
        contact.normal_impulse = contact.tangent_impulse = 0.0
        contact.target = -max(contact.gap, 0.0) / seconds
        hits = vx * contact.nx + vy * contact.ny + spin * contact.normal_arm < contact.target
        closing = -(body.vx * contact.nx + body.vy * contact.ny + spin * contact.normal_arm)
        if hits and closing > BOUNCE_SPEED:
            contact.target = RESTITUTION * closing
        met |= hits or contact.gap < -SLOP
    if not met:
        return False
    for _ in range(ROUNDS):
        largest = 0.0
        for index in range(count):
            contact = world.contacts[index]
            nx, ny = contact.nx, contact.ny
            lack = contact.target - (vx * nx + vy * ny + spin * contact.normal_arm)
            normal = max(lack * contact.normal_mass, -contact.normal_impulse)
            if normal == 0 and contact.normal_impulse == 0:
                continue
            contact.normal_impulse += normal
            spin += normal * lightness * contact.normal_arm
            grip = contact.friction * contact.normal_impulse
            wanted = contact.tangent_impulse - (vy * nx - vx * ny + spin * contact.tangent_arm) * contact.tangent_mass
            tangent = min(max(wanted, -grip), grip) - contact.tangent_impulse
            contact.tangent_impulse += tangent
            vx, vy = vx + normal * nx - tangent * ny, vy + normal * ny + tangent * nx
            spin += tangent * lightness * contact.tangent_arm
            largest = max(largest, abs(normal) + abs(tangent))
        if largest < TOLERANCE:
            break
    # Restitution with friction, or at several points, can add energy.
    after = lightness * (vx * vx + vy * vy) + spin * spin
    scale = math.sqrt(energy / after) if after > energy else 1.0
    body.vx, body.vy, body.spin = vx * scale, vy * scale, spin * scale
    return True


@inlined
def _separate(world: World, count: int, body: Body, lightness: float) -> None:
    """Move the body out of any overlap, and give it no speed by that."""
    dx = dy = angle = 0.0
    for index in range(count):
        contact = world.contacts[index]
        overlap = -(contact.gap + dx * contact.nx + dy * contact.ny + angle * contact.normal_arm)
        if overlap > SLOP:
            shift = (overlap - 0.5 * SLOP) * contact.normal_mass
            dx, dy = dx + shift * contact.nx, dy + shift * contact.ny
            angle += shift * lightness * contact.normal_arm
    body.x += dx
    body.y += dy
    _turn(body, angle)


@inlined
def _settle(world: World, count: int, body: Body, radius: float) -> None:
    """Lay a body that has all but stopped rocking exactly on its floor, so that it can slide."""
    if abs(body.sin * body.cos) * radius > SLOP or abs(body.vy) + abs(body.spin) * radius > 1.0:
        return
    bearing = 0
    for index in range(count):
        contact = world.contacts[index]
        bearing += contact.ny < -0.99 and contact.normal_impulse > 0
    if bearing >= 2:
        body.angle = QUARTER * (round(body.angle / QUARTER) % 4)
        body.cos, body.sin = float(round(body.cos)), float(round(body.sin))
        body.vy = body.spin = 0.0
