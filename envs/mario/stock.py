"""The shelves of levels that a batch's games are on, end to end in one array."""

import numpy as np

from playbench.devices import Device
from playbench.envs.mario.episodes import Numbers
from playbench.envs.mario.shelf import ENTRY, ENTRY_WORDS, Shelf
from playbench.envs.mario.state import Words
from playbench.kernels import kernel
from playbench.sharing import lanes, share


class Stock:
    """When it is full, the shelves that no game uses are dropped, so its size stays in step with those in use.

    Attributes:
        places: Where each game's shelf begins in `words`.
    """

    def __init__(self, games: int, device: Device) -> None:
        self._device, self.words, self._used = device, device.empty(0, np.uint64), 0
        self.places, self._lengths = np.zeros((2, games), np.int64)

    def add(self, games: Numbers, shelf: Shelf) -> None:
        """Give these games the shelf to share."""
        place = self._make_room(games, len(shelf.words))
        self.words[place : self._used] = shelf.words
        self.places[games], self._lengths[games] = place, len(shelf.words)

    def deal(self, games: Numbers, shelf: Shelf) -> None:
        """Give each game a shelf with one of these levels, all of one size. So a long game keeps only its own."""
        device, table, length = self._device, shelf.size * ENTRY_WORDS, len(shelf.words) // shelf.size
        entries = device.get(shelf.words[:table]).view(ENTRY).copy()
        shifts = entries["start"] - ENTRY_WORDS
        for part in ("start", "cells", "chart", "end"):
            entries[part] -= shifts
        place = self._make_room(games, len(shelf.words))
        shelves = self.words[place : self._used].reshape(-1, length)
        shelves[:, :ENTRY_WORDS] = device.put(entries.view(np.uint64).reshape(-1, ENTRY_WORDS))
        shelves[:, ENTRY_WORDS:] = shelf.words[table:].reshape(shelf.size, -1)
        self.places[games], self._lengths[games] = np.arange(place, self._used, length), length

    def _make_room(self, leaving: Numbers, room: int) -> int:
        self._lengths[leaving] = 0
        if self._used + room > len(self.words):
            staying = np.flatnonzero(self._lengths)
            olds, firsts, which = np.unique(self.places[staying], return_index=True, return_inverse=True)
            news = np.cumsum(np.append(0, self._lengths[staying[firsts]]))
            self._used, self.places[staying] = int(news[-1]), news[which]
            # Zeros take up memory only once they are written over.
            old, self.words = self.words, self._device.zeros(2 * self._used + room, np.uint64)
            if len(olds):
                self._device.run(_move, len(olds), old, self.words, *self._device.put((olds, news)), team=True)
        self._used += room
        return self._used - room


@kernel
def _move(old: Words, new: Words, olds: Numbers, news: Numbers) -> None:
    for shelf in share(0, len(olds)):
        source, target = old[olds[shelf] :], new[news[shelf] : news[shelf + 1]]
        for word in lanes(len(target)):
            target[word] = source[word]
