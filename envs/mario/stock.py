"""The shelves of levels that a batch's games are on, end to end in one array."""

import numpy as np

from playbench.devices import Array, Device
from playbench.envs.mario.shelf import Shelf


class Stock:
    """When it is full, the shelves that no game uses are dropped, so its size stays in step with those in use."""

    def __init__(self, device: Device) -> None:
        self._device, self.words = device, device.empty(0, np.uint64)
        self._lengths: dict[int, int] = {}  # by place
        self._used = 0

    def add(self, shelf: Shelf, places: Array) -> int:
        """Returns the new shelf's place. `places` are those in use, and are updated if shelves move."""
        if self._used + len(shelf.words) > len(self.words):
            places[:] = self._device.put(self._move(self._device.get(places), len(shelf.words)))
        place, self._used = self._used, self._used + len(shelf.words)
        self.words[place : self._used] = shelf.words
        self._lengths[place] = len(shelf.words)
        return place

    def _move(self, places: Array, room: int) -> Array:
        placed = places >= 0
        kept, which = np.unique(places[placed], return_inverse=True)
        lengths = [self._lengths[place] for place in kept.tolist()]
        *starts, self._used = np.cumsum([0, *lengths]).tolist()
        # Zeros take up memory only once they are written over.
        words = self._device.zeros(2 * self._used + room, np.uint64)
        for old, new, length in zip(kept.tolist(), starts, lengths, strict=True):
            words[new : new + length] = self.words[old : old + length]
        self.words, self._lengths = words, dict(zip(starts, lengths, strict=True))
        places[placed] = np.array(starts, np.int64)[which]
        return places
