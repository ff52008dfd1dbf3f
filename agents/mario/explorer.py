"""A search for what A* has no estimate for: going back, waiting, growing, breaking bricks, bouncing.

It keeps the states that are new in some way, and sets out from them again and again with random moves, most often from
those that it has tried least and that lie near the obstacle (Go-Explore: Ecoffet et al., 2021). States that are only
a pixel better are not new, so other sallies branch off the ways that got furthest at each height, and dash on.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from playbench.agents.frontier import NOWHERE, Keys, index_of, key_of, mix, push, replace_least
from playbench.agents.mario.human.bearings import has_floor
from playbench.agents.mario.novelty import STALE, dullness
from playbench.agents.mario.search import MAX_NODES, space
from playbench.chance import STRIDE, below, scramble
from playbench.envs.mario.batch import Batch
from playbench.envs.mario.codes import CELL, Button, Mode, Status, Tile
from playbench.envs.mario.player import BOUNCE_COUNT, RUNNING_PUSH, SIDEWAYS_DRAG
from playbench.envs.mario.state import (
    HALF_WIDTH,
    Header,
    Records,
    Words,
    World,
    cell,
    copy_words,
    live_words,
    open_world,
)
from playbench.envs.mario.tick import is_running, step
from playbench.kernels import inlined, kernel, record, subkernel, widen

Bytes = NDArray[np.uint8]
Quest = Any
Spot = Any

SPOT = record(
    all_tiles="u8",
    latest_tile="u8",
    state="i4",  # where it begins in the arena
    words="i4",
    parent="i4",
    tape="i4",  # where the actions that lead to it from its parent begin
    steps="i4",
    weight="i4",
    tries="i4",
)
LEAD = record(x="f4", spot="i4")  # the furthest at one height
QUEST = record(
    chance="u8",
    beyond="f8",  # the x past which a footing is what is sought
    nodes="i8",
    spots="i8",
    views="i8",  # the entries of the table of visits, at most
    found="i8",  # the spot that was sought, or 0
    over="?",
    cannons="?",
)

_MOVES_A_SALLY = 12
_LONGEST_HOLD, _LONGEST_WAIT = 6, 40  # steps
_SEEDING_STEPS = 4
_LEADS, _LEAD_GRAIN, _LEAD_MARGIN = 256, 4, 0.125  # the latter two in pixels of height and of x
_LEAD_WEIGHT = 30  # as in `dullness`
_LONGEST_RETREAT = 50  # steps before a lead
# Of 10 sallies: those that branch off a lead; and those that end in a dash, of these and of the others.
_BRANCHING, _DASHING_BRANCHES, _DASHING_OTHERS = 4, 7, 3
_RUN = Button.RIGHT.value + Button.SPEED.value
_FOCUS = 12 * CELL  # pixels behind the obstacle at which a spot is tried half as often
_NODES_A_CALL = 100_000  # so that Ctrl-C is heard
_TAPE_A_SPOT = 24  # steps, on average
_OPENS_A_WAY = [Tile.BRICK, Tile.HIDDEN_COIN, Tile.HIDDEN_LIFE, Tile.POWER_BLOCK, Tile.POWER_BRICK]


def explore(start: Batch, route: Bytes, beyond: float, budget: int, seed: int) -> tuple[Bytes | None, int]:
    """Look for a way from the start to a win, or to a footing past `beyond`, branching off anywhere along `route`.

    Returns its actions if there is one, and the moves tried. A larger budget only goes on for longer.
    """
    state, cells = start.states[0].copy(), start.cells[0]
    slots = np.zeros(64 * start.headers["change_words"][0], bool)
    slots[cells["slot"][(cells["slot"] >= 0) & np.isin(cells["tile"], _OPENS_A_WAY, kind="table")]] = True
    mattering = np.packbits(slots, bitorder="little").view(np.uint64)
    quests = np.zeros(1, QUEST)
    quests["chance"], quests["beyond"], quests["cannons"] = seed, beyond, (cells["tile"] == Tile.CANNON_HEAD).any()
    quest, spots, tape = quests[0], np.empty(MAX_NODES, SPOT), np.empty(len(route) + _TAPE_A_SPOT * MAX_NODES, np.uint8)
    leads = np.zeros(_LEADS, LEAD)
    while not quest.over and quest.nodes < budget:
        limit = min(budget, quest.nodes + _NODES_A_CALL)
        _explore(state, cells, mattering, route, quests, limit, leads, spots, tape, *space()[1:])
    if not quest.found:
        return None, int(quest.nodes)
    parts, index = [], quest.found
    while index:
        parts.append(tape[spots[index].tape :][: spots[index].steps])
        index = spots[index].parent
    return np.concatenate(parts[::-1]), int(quest.nodes)


@kernel
def _explore(
    state: Words,
    cells: Records,
    mattering: Words,
    route: Bytes,
    quests: Records,
    limit: int,
    leads: Records,
    spots: Records,
    tape: Bytes,
    heap: Keys,
    visits: Records,
    arena: Words,
) -> None:
    """The spot after the last one kept is the draft of the next. The first sally follows `route`."""
    world, quest = open_world(state, cells), quests[0]
    game, followed = world.game, len(route)
    if quest.spots == 0:
        for index in range(len(visits)):
            visits[index].place = NOWHERE
        first = spots[0]
        first.state = first.tape = first.steps = first.all_tiles = first.latest_tile = 0
        _keep(game, state, quest, spots, heap, arena, 1)
        followed = 0

    while quest.nodes < limit and not quest.over:
        branch = _before_a_lead(quest, leads, spots) if _roll(quest, 10) < _BRANCHING else 0
        index = widen(spots[branch].parent) if branch else index_of(heap[0])
        spot, draft = spots[index], spots[quest.spots]
        copy_words(arena, spot.state, state, 0, spot.words)
        draft.parent, draft.steps, draft.all_tiles, draft.latest_tile = index, 0, spot.all_tiles, spot.latest_tile
        changes = game.blocks_bumped + game.bricks_broken
        if branch:
            draft.steps = _roll(quest, min(spots[branch].steps, _LONGEST_WAIT))
            _replay(world, tape[spots[branch].tape :][: draft.steps], tape[draft.tape :])
            quest.nodes += draft.steps // _SEEDING_STEPS
        else:
            spot.tries += 1
            replace_least(heap, quest.spots, key_of(spot.weight * (spot.tries + 1), index))

        dashing = _roll(quest, 10) < (_DASHING_BRANCHES if branch else _DASHING_OTHERS)
        random_moves = _roll(quest, 5) if dashing else _MOVES_A_SALLY
        action, moves = -1, 0
        while (followed < len(route) or moves < _MOVES_A_SALLY) and is_running(game) and not quest.over:
            draft = spots[quest.spots]
            recording = tape[draft.tape + draft.steps :]
            if followed < len(route):
                steps = min(_SEEDING_STEPS, len(route) - followed)
                _replay(world, route[followed : followed + steps], recording)
                followed += steps
            else:
                action, longest = _choose(game, quest, action) if moves < random_moves else _dash(world, quest)
                steps = _hold(world, action, longest, recording)
                quest.nodes += 1 + steps * game.sprite_count // 32
                moves += 1
            draft.steps += steps
            if game.blocks_bumped + game.bricks_broken != changes:
                changes = game.blocks_bumped + game.bricks_broken
                _note_tiles(world, mattering, draft)

            if game.status == Status.WIN or (is_running(game) and game.may_jump and game.player.x > quest.beyond):
                quest.found, quest.over = quest.spots, True
            elif is_running(game):
                weight, views = dullness(world, visits, draft.all_tiles, draft.latest_tile, quest.cannons)
                quest.views += views
                lead = leads[int(game.player.y / _LEAD_GRAIN) % len(leads)]
                if game.player.x > lead.x + _LEAD_MARGIN and game.player.y < CELL * game.height:
                    lead.x, lead.spot, weight = game.player.x, quest.spots, min(weight, _LEAD_WEIGHT)
                if weight != STALE:
                    _keep(game, state, quest, spots, heap, arena, weight)
                draft = spots[quest.spots]
                quest.over = (
                    quest.spots == len(spots) - 1
                    or 4 * quest.views > 3 * len(visits)
                    or draft.state + len(state) > len(arena)
                    or draft.tape + draft.steps + 2 * _LONGEST_WAIT > len(tape)
                )
        followed = len(route)


@subkernel
def _keep(game: Header, state: Words, quest: Quest, spots: Records, heap: Keys, arena: Words, weight: int) -> None:
    """Make a spot of the draft, and begin the next draft from it."""
    spot, draft = spots[quest.spots], spots[quest.spots + 1]
    spot.words, spot.tries = live_words(game), 0
    spot.weight = int(16 * weight * (1 + max(quest.beyond - game.player.x, 0) / _FOCUS))
    copy_words(state, 0, arena, spot.state, spot.words)
    push(heap, quest.spots, key_of(spot.weight, quest.spots))
    draft.state, draft.tape, draft.steps, draft.parent = spot.state + spot.words, spot.tape + spot.steps, 0, quest.spots
    draft.all_tiles, draft.latest_tile = spot.all_tiles, spot.latest_tile
    quest.spots += 1


@inlined
def _note_tiles(world: World, mattering: Words, draft: Spot) -> None:
    digest = np.uint64(0)
    for word in range(len(mattering)):
        if world.changed[word] & mattering[word]:
            digest ^= scramble(scramble(world.changed[word] & mattering[word]) + np.uint64(word))
    if digest != draft.all_tiles:
        player = world.game.player
        draft.all_tiles, draft.latest_tile = digest, mix(mix(STRIDE, int(player.x / CELL)), int(player.y / CELL))


@inlined
def _roll(quest: Quest, sides: int) -> int:
    quest.chance += STRIDE
    return below(quest.chance, sides)


@inlined
def _choose(game: Header, quest: Quest, latest: int) -> tuple[int, int]:
    """Buttons that tend to carry on from the latest, if there are any, and the steps for which to hold them."""
    if game.may_jump and _roll(quest, 24) == 0:
        return 0, 1 + _roll(quest, _LONGEST_WAIT)
    action = latest & ~(Button.JUMP | Button.DOWN)
    if latest < 0 and abs(game.xa) > 2 and _roll(quest, 2) == 0:
        action = Button.SPEED + (Button.RIGHT.value if game.xa > 0 else Button.LEFT.value)
    elif latest < 0 or _roll(quest, 5) == 0:
        way = _roll(quest, 10)
        action = Button.RIGHT.value if way < 5 else Button.LEFT.value if way < 8 else 0
        action += Button.SPEED.value if _roll(quest, 5) else 0
    if (game.jump_counter > 0 and _roll(quest, 6) > 0) or (game.may_jump and _roll(quest, 5) < 2):
        action += Button.JUMP.value
    if game.mode != Mode.SMALL and game.player.grounded and _roll(quest, 2 if game.ducking else 10) == 0:
        action += Button.DOWN.value
    return action, 1 + _roll(quest, _LONGEST_HOLD)


@inlined
def _before_a_lead(quest: Quest, leads: Records, spots: Records) -> int:
    """A spot on the last part of the way to a lead that is near the obstacle, or 0."""
    for _ in range(len(leads)):
        lead = leads[_roll(quest, len(leads))]
        if lead.spot and lead.x > quest.beyond - 4 * CELL - _roll(quest, _FOCUS):
            index, retreat = widen(lead.spot), _roll(quest, _LONGEST_RETREAT)
            while spots[index].parent and retreat > spots[index].steps:
                index, retreat = widen(spots[index].parent), retreat - spots[index].steps
            return index
    return 0


@inlined
def _dash(world: World, quest: Quest) -> tuple[int, int]:
    """As `_choose`, for running to the right and jumping far: mostly at an edge, and now and then before."""
    game = world.game
    if game.jump_counter > 0:
        return (_RUN + Button.JUMP.value, 2 + _roll(quest, 5)) if _roll(quest, 8) else (_RUN, 2)
    if not game.may_jump:
        return _RUN, 2 + _roll(quest, 5)
    x, xa, row, room = game.player.x, game.xa, cell(game.player.y), 0
    while room < _LONGEST_HOLD:
        x, xa = x + (xa + RUNNING_PUSH), (xa + RUNNING_PUSH) * SIDEWAYS_DRAG
        if not (has_floor(world, cell(x - HALF_WIDTH), row) or has_floor(world, cell(x + HALF_WIDTH), row)):
            break
        room += 1
    if _roll(quest, 8) < (2 if room else 7):
        return _RUN + Button.JUMP.value, 1 + _roll(quest, 8)
    return _RUN, 1 + min(max(room - 1, 0), _roll(quest, 8))


@inlined
def _replay(world: World, actions: Bytes, recording: Bytes) -> None:
    for at in range(len(actions)):
        recording[at] = actions[at]
        step(world, widen(actions[at]))


@inlined
def _hold(world: World, action: int, longest: int, recording: Bytes) -> int:
    """Hold buttons until the player can do something new, at the latest. Returns the steps."""
    game = world.game
    could_jump, steps = game.may_jump, 0
    while steps < longest and is_running(game):
        recording[steps] = action
        step(world, action)
        steps += 1
        if (game.may_jump and not could_jump) or game.jump_counter == BOUNCE_COUNT:
            break
    return steps
