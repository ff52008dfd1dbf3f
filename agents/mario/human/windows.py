"""The tightest jump: on the easiest way from ledge to ledge, the jump that leaves the fewest ticks to press in.

A ledge is a row of cells to stand in. The player sets out from rest at one end of it, and runs. A take-off counts for
another ledge if any of a set of jumps from that tick lands there. Enemies are left out.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.agents.mario.human.bearings import SKY, footing, has_floor, is_open
from playbench.agents.mario.human.imagining import NEVER, imagined_cells, towards
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import CELL, Button, Status
from playbench.envs.mario.player import TOP_SPEED, move_player
from playbench.envs.mario.spawning import BOTTOM_MARGIN
from playbench.envs.mario.state import MAX_SPRITES, Records, Words, World, cell, copy_words, live_words, open_world
from playbench.envs.mario.tick import step
from playbench.kernels import kernel, record, subkernel, widen

Numbers = NDArray[np.int32]

WIDE_OPEN = 20  # ticks; a larger window counts as this
NO_JUMP = WIDE_OPEN + 1

LEDGE = record(
    first="i4",
    last="i4",
    row="i4",
    window="i4",  # the tightest on the easiest way here that is known; 0 if none is
    x="f4",  # of that jump's last take-off
    y="f4",
    listed="?",  # it has been put on the stack of ledges to run along
    below="i4",  # the next on that stack, whose top is noted in the exit
    run="i4",  # the latest run from which it was reached, and of that run:
    take_offs="i4",
    tick="i4",  # of the latest that was counted
)

_EXIT = 0  # counts as a ledge
_LONGEST_FLIGHT = 80  # ticks
# The ticks of holding jump, and those after which the player steers back.
_JUMPS = np.array([(hold, turn) for hold in (8, 5, 3, 1) for turn in (NEVER, 12, 9, 6, 3)])
_DROPS = np.array([(0, turn) for turn in (NEVER, 9, 6, 3, 0)])
_CLIMBS = (3, 5, 7)  # ticks for which a jump from rest goes straight up
_LEDGES_A_CALL = 500  # so that Ctrl-C is heard


class Window(NamedTuple):
    ticks: int  # NO_JUMP if none is needed, and 0 if no way was found
    x: float
    y: float


class Ledges:
    """The ledges of a batch's game, and the easiest ways to them."""

    def __init__(self, batch: Batch, index: int) -> None:
        cells, self._start = imagined_cells(batch.cells[index]), batch.states[index]
        game = batch.headers[index]
        self._cells, self._real_cells = cells, batch.cells[index]
        self._scratch = np.empty((3, len(self._start)), np.uint64)
        self._numbers = np.empty((game["width"], SKY + game["height"]), np.int32)
        ledges = np.zeros(self._numbers.size + 1, LEDGE)
        self._ledges = ledges[: _number_ledges(self._start, cells, self._scratch[0], self._numbers, ledges)]

    def tightest(self) -> Window:
        while not _widen_ways(self._start, self._cells, self._scratch, self._numbers, self._ledges):
            pass
        return Window(*self._ledges[_EXIT][["window", "x", "y"]].tolist())

    def tightest_with(self, route: Sequence[int]) -> Window:
        """Where no way is left, take the next hop of a winning route: a bounce, say, or a leap with carried speed."""
        actions = np.array(route, np.uint8)
        visited = np.full(len(actions) + 1, -1, np.int32)
        game = (self._start, self._real_cells, self._scratch, self._numbers, actions)
        _follow_route(*game, visited)
        steps = np.flatnonzero(visited >= 0).tolist()
        hops = [(left, landed) for left, landed in pairwise(steps) if visited[left] != visited[landed]]
        windows = self._ledges["window"]
        while not self.tightest().ticks:
            onward = [hop for hop in hops if windows[visited[hop[0]]] and not windows[visited[hop[1]]]]
            if not onward:
                break
            left, landed = onward[-1]
            source, target = self._ledges[visited[left]], self._ledges[visited[landed]]
            hop = Window(*_window_of_hop(*game, left, landed, int(visited[landed])))
            target["window"], target["x"], target["y"] = min(hop, Window(*source[["window", "x", "y"]].tolist()))
        return self.tightest()


@subkernel
def _empty_world(start: Words, world: World, state: Words) -> None:
    copy_words(start, 0, state, 0, len(start))
    world.game.listed = world.game.sprite_count = world.game.time_left_ms = 0


@subkernel
def _step_alone(world: World, action: int) -> None:
    """All that a step does to the player in a world with no sprite and no clock. He shoots nothing."""
    game = world.game
    if game.status != Status.RUNNING:
        return
    if game.player.y > CELL * game.height + BOTTOM_MARGIN:
        game.status = Status.LOSE
    else:
        move_player(world, action, MAX_SPRITES)


@subkernel
def _ledge_of(world: World, numbers: Numbers) -> int:
    """The number of the ledge on which the player stands, or -1."""
    if world.game.status == Status.WIN:
        return _EXIT
    column, row = footing(world)
    return widen(numbers[column, SKY + row]) if world.game.player.grounded else -1


@kernel
def _number_ledges(start: Words, cells: Records, state: Words, numbers: Numbers, ledges: Records) -> int:
    """Find the ledges from left to right, and the one on which the game begins. Returns how many there are."""
    copy_words(start, 0, state, 0, len(start))
    world, count = open_world(state, cells), _EXIT + 1
    for column in range(world.game.width):
        for row in range(-SKY, world.game.height):
            number = -1
            if has_floor(world, column, row) and is_open(world, column, row):
                number = widen(numbers[column - 1, SKY + row]) if column > 0 else -1
                if number < 0:
                    number, count = count, count + 1
                    ledges[number].first, ledges[number].row = column, row
                ledges[number].last = column
            numbers[column, SKY + row] = number
    return count


@kernel
def _widen_ways(start: Words, cells: Records, scratch: Words, numbers: Numbers, ledges: Records) -> bool:
    """Dijkstra's search for the widest path, for a while. Returns whether it has ended."""
    copy_words(start, 0, scratch[0], 0, len(start))
    world = open_world(scratch[0], cells)
    _empty_world(start, world, scratch[0])
    # The player may begin in the air.
    copy_words(scratch[0], 0, scratch[1], 0, len(start))
    for way in (1, -1):
        for turn in range(len(_DROPS)):
            landing = _fly(world, scratch, numbers, way, 0, _DROPS[turn, 1], 0)
            if landing >= 0:
                ledges[landing].window = NO_JUMP
    for _ in range(_LEDGES_A_CALL):
        if ledges[_EXIT].below == _EXIT:
            _list_widest(ledges)
        best = widen(ledges[_EXIT].below)
        ledge = ledges[best]
        widest, ledges[_EXIT].below = ledge.window, ledge.below
        if best == _EXIT or ledges[_EXIT].window >= widest:
            return True
        for way in (1, -1):
            near, far = (ledge.first, ledge.last) if way > 0 else (ledge.last, ledge.first)
            for column, jumping in ((far, False), (near, True)):
                if ledges[_EXIT].window < widest:
                    _empty_world(start, world, scratch[0])
                    player = world.game.player
                    player.x, player.y, player.ya = CELL * column + CELL // 2, CELL * ledge.row + CELL - 1, 3
                    player.grounded = world.game.may_jump = True
                    _run_along(world, scratch, numbers, ledges, best, way, jumping)
    return False


@subkernel
def _run_along(
    world: World, scratch: Words, numbers: Numbers, ledges: Records, source: int, way: int, jumping: bool
) -> None:
    """Run to a ledge's end and over it, and if `jumping`, try every jump on the way."""
    game = world.game
    run = 2 * source + (way > 0)
    for tick in range(CELL * game.width):
        x, y = game.player.x, game.player.y
        copy_words(scratch[0], 0, scratch[1], 0, live_words(game))
        _step_alone(world, towards(game, way, TOP_SPEED))
        copy_words(scratch[0], 0, scratch[2], 0, live_words(game))
        blocked, off = game.player.x == x, _ledge_of(world, numbers) != source
        if jumping and tick == 0:
            _climb(world, scratch, numbers, ledges, source, way, x, y)
        for jump in range(len(_JUMPS) if jumping else 0):
            landing = _fly(world, scratch, numbers, way, _JUMPS[jump, 0], _JUMPS[jump, 1], 0)
            if landing < 0:
                continue
            target = ledges[landing]
            if target.run != run:
                target.run, target.take_offs, target.tick = run, 0, -1
            if target.tick != tick:
                # Against a wall, there is all the time in the world.
                target.tick, target.take_offs = tick, target.take_offs + (WIDE_OPEN if blocked else 1)
                _offer(ledges, source, landing, min(target.take_offs, WIDE_OPEN), x, y)
        if off:
            copy_words(scratch[2], 0, scratch[1], 0, len(scratch[1]))
            for turn in range(len(_DROPS)):
                landing = _fly(world, scratch, numbers, way, 0, _DROPS[turn, 1], 0)
                if landing >= 0:
                    _offer(ledges, source, landing, NO_JUMP, x, y)
        if off or blocked:
            return
        copy_words(scratch[2], 0, scratch[0], 0, live_words(game))


@subkernel
def _climb(
    world: World, scratch: Words, numbers: Numbers, ledges: Records, source: int, way: int, x: np.float32, y: np.float32
) -> None:
    """Jump from rest on to what is just beside and above, for which there is all the time in the world."""
    for straight in _CLIMBS:
        landing = _fly(world, scratch, numbers, way, _JUMPS[0, 0], NEVER, straight)
        target = ledges[max(landing, _EXIT)]
        if landing > _EXIT and target.row < ledges[source].row and target.first <= cell(x) + way <= target.last:
            _offer(ledges, source, landing, WIDE_OPEN, x, y)


@subkernel
def _offer(ledges: Records, source: int, landing: int, window: int, x: np.float32, y: np.float32) -> None:
    before, after = ledges[source], ledges[landing]
    if min(before.window, window) > after.window:
        if window < before.window:
            after.window, after.x, after.y = window, x, y
        else:
            after.window, after.x, after.y = before.window, before.x, before.y
            if landing != _EXIT:
                _list(ledges, landing)


@subkernel
def _list(ledges: Records, number: int) -> None:
    ledges[number].listed, ledges[number].below, ledges[_EXIT].below = True, ledges[_EXIT].below, number


@subkernel
def _list_widest(ledges: Records) -> None:
    """Put on the stack the ledges with the easiest ways that have yet to be run along, the rightmost on top."""
    widest = 1
    for number in range(_EXIT + 1, len(ledges)):
        if not ledges[number].listed:
            widest = max(widest, ledges[number].window)
    for number in range(_EXIT + 1, len(ledges)):
        if not ledges[number].listed and ledges[number].window == widest:
            _list(ledges, number)


@subkernel
def _fly(world: World, scratch: Words, numbers: Numbers, way: int, hold: int, turn: int, straight: int) -> int:
    """The ledge on which a jump or a drop from the second scratch state ends, or -1."""
    game = world.game
    copy_words(scratch[1], 0, scratch[0], 0, live_words(game))
    for tick in range(_LONGEST_FLIGHT):
        steering = towards(game, way if tick < turn else -way, TOP_SPEED) if tick >= straight else 0
        _step_alone(world, steering + (Button.JUMP.value if tick < hold else 0))
        if game.player.grounded or game.status != Status.RUNNING:
            break
    return _ledge_of(world, numbers)


@kernel
def _follow_route(
    start: Words, cells: Records, scratch: Words, numbers: Numbers, route: NDArray[np.uint8], visited: Numbers
) -> None:
    """Note the ledge on which the player stands after each number of steps."""
    copy_words(start, 0, scratch[0], 0, len(start))
    world = open_world(scratch[0], cells)
    visited[0] = _ledge_of(world, numbers)
    for at in range(len(route)):
        step(world, widen(route[at]))
        visited[at + 1] = _ledge_of(world, numbers)


@kernel
def _window_of_hop(
    start: Words,
    cells: Records,
    scratch: Words,
    numbers: Numbers,
    route: NDArray[np.uint8],
    left: int,
    landed: int,
    target: int,
) -> tuple[int, float, float]:
    """By how many ticks a route's jump may be moved, its other buttons staying as they are, and where it takes off."""
    copy_words(start, 0, scratch[0], 0, len(start))
    world = open_world(scratch[0], cells)
    game, first, released = world.game, max(left - WIDE_OPEN, 0), left
    while released < landed and route[released] & Button.JUMP:
        released += 1
    for at in range(first):
        step(world, widen(route[at]))
    copy_words(scratch[0], 0, scratch[1], 0, len(start))
    ticks, x, y = 0, 0.0, 0.0
    for shift in range(first - left, WIDE_OPEN):
        copy_words(scratch[1], 0, scratch[0], 0, len(start))
        for at in range(first, landed + WIDE_OPEN):
            action = widen(route[min(at, landed - 1)])
            if left <= at < released:
                action -= Button.JUMP.value
            if left <= at - shift < released:
                action |= Button.JUMP.value
            if at == left and shift == 0:
                x, y = float(game.player.x), float(game.player.y)
            step(world, action)
            if _ledge_of(world, numbers) == target and game.status != Status.LOSE:
                ticks += 1
                break
    return min(ticks, WIDE_OPEN), x, y
