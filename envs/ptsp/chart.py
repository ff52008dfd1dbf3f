"""A map as the rules look it up: a word for each cell, which tells what is there and what is within reach."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from playbench.levels.ptsp_map import PtspMap

Chart = NDArray[np.uint32]

MARGIN = 10  # cells around the map, which no probe passes
REACH = 7  # pixels within which a waypoint is visited
PROBE_LENGTH = 4.5
PROBES = np.array([(math.sin(probe * math.pi / 8), -math.cos(probe * math.pi / 8)) for probe in range(16)])

ANY_PROBE = 0xFFFF  # a bit for each probe that may touch a wall from somewhere in this cell
WALL = 1 << 16
UPRIGHT = 1 << 17  # a wall that turns back the ship's motion along x
NEAR_WAYPOINT = 1 << 18


def chart_of(course: PtspMap) -> Chart:
    walls = np.pad(course.walls, MARGIN, constant_values=True)
    real = np.pad(course.walls, 1).astype(np.uint8)
    upright = real[:-2, 1:-1] + real[2:, 1:-1] > real[1:-1, :-2] + real[1:-1, 2:]
    chart: Chart = walls * np.uint32(WALL) | np.pad(upright, MARGIN, constant_values=True) * np.uint32(UPRIGHT)
    for probe, offset in enumerate(PROBE_LENGTH * PROBES + 0.5):
        # Rounding may take a probe that lies on a cell's edge to either side.
        across, down = (range(math.floor(part - 1e-6), math.floor(part + 1e-6) + 2) for part in offset)
        touches = np.logical_or.reduce([np.roll(walls, (-y, -x), (0, 1)) for x, y in itertools.product(across, down)])
        chart |= touches * np.uint32(1 << probe)
    for x, y in course.waypoints + MARGIN:
        chart[y - REACH : y + REACH + 1, x - REACH : x + REACH + 1] |= NEAR_WAYPOINT
    return chart
