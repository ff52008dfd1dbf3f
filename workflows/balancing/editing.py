"""Making, shrinking and undoing changes, by the model alone."""

import heapq
from collections.abc import Sequence

import numpy as np

from playbench.workflows.balancing.cells import Mask
from playbench.workflows.balancing.duels import Ints
from playbench.workflows.balancing.model import Model

# Work is counted as cells scanned times the deck's cells.
_WIDE_WORK = 10_000_000
_NARROW_WORK = 400_000
_PRICES = ((), (0.02,), (0.1,))
_NEW_CHANGE = 0.5  # as a size
_REUSE = 8  # how much more a gain is worth from a cell that is changed already
_REWORK = 4_000_000  # tries times the deck's cells
_TRIES_A_CHANGE, _TRIES = 40, 200
_LENIENCE = 0.1  # of a column
_INTERTWINED = 16  # among so few changes, a new one often lets any other shrink
_NOTHING = 1e-12


class Editor:
    def __init__(self, model: Model, free: Mask, rng: np.random.Generator) -> None:
        self._model, self._free, self._rng = model, free.ravel(), rng

    def grow(self, limit: int, steps: int, work: int = _WIDE_WORK, prices: Sequence[float] = ()) -> bool:
        """Take the most helpful steps, up to `limit` changes in all. Returns whether more steps might help.

        `prices` make size dear at first. That leads to smaller changes, but often to more of them.
        """
        model = self._model
        for price in [*prices, model.least_price]:
            model.price = price
            while steps > 0 and (loss := model.loss()) > 0:
                cells = self._promising(work, changed_only=len(model.changes) >= limit)
                # In a large deck, most steps leave the others' gains alone, so one scan serves several.
                if not (taken := self._take_best(cells, loss, limit, min(steps, -(-model.cards // 32)))):
                    break
                steps -= taken
        return steps == 0 and model.loss() > 0

    def shrink(self, cells: list[int]) -> None:
        """Undo each of these changes that is not needed, and then make the others as small as they can be."""
        model = self._model
        self.prune(cells, _NOTHING)
        for cell in sorted(model.changes.keys() & cells, key=lambda cell: (-model.size(cell), cell)):
            option = model.option(cell)
            if option.loss + model.price * option.size < model.loss() + model.price * model.size(cell):
                model.put(cell, option.strength)

    def prune(self, cells: list[int], price: float) -> None:
        """Undo the changes that remove less loss than `price`."""
        model = self._model
        for cell in sorted(model.changes.keys() & cells, key=lambda cell: (model.size(cell), cell)):
            loss, strength = model.loss(), model.changes[cell]
            model.revert(cell)
            if model.loss() >= loss + price:
                model.put(cell, strength)

    def rework(self) -> None:
        """Undo a few changes at a time and mend the deck anew, in search of fewer or smaller ones."""
        model = self._model
        self.shrink(list(model.changes))
        best, least = dict(model.changes), self._standard()
        tries = min(_TRIES_A_CHANGE * len(best), max(_TRIES, 2 * model.cards))
        tries = min(tries, _REWORK // (model.cards * model.categories))
        for attempt in range(tries):
            if not model.changes:
                return
            kept, (loss, count, size) = dict(model.changes), self._standard()
            self._replace_some(loss)
            standard = self._standard()
            # Slightly larger changes pass at first, as a way out of a dead end.
            if standard > (loss, count, size + _LENIENCE * (1 - attempt / tries)):
                model.restore(kept)
            elif standard < least:
                best, least = dict(model.changes), standard
        model.restore(best)

    def _replace_some(self, loss: float) -> None:
        model, kept, undone = self._model, dict(self._model.changes), self._related_changes()
        for cell in undone:
            model.revert(cell)
        # With all cells to choose from, the same changes would come back.
        allowed = self._free & (self._rng.random(len(self._free)) < self._rng.uniform(0.3, 1.1))
        allowed[list(model.changes)] = True
        prices = _PRICES[self._rng.integers(len(_PRICES))]
        Editor(model, allowed, self._rng).grow(len(kept), len(undone) + 2, _NARROW_WORK, prices)
        if model.loss() <= loss + _NOTHING:
            new = [cell for cell, _ in model.changes.items() - kept.items()]
            self.shrink(list(model.changes) if len(kept) <= _INTERTWINED else new)

    def _standard(self) -> tuple[float, int, float]:
        return self._model.loss(), len(self._model.changes), self._model.total_size()

    def _related_changes(self) -> list[int]:
        """One to three changes, more likely of one card or one category."""
        cells = np.array(sorted(self._model.changes))
        cards, categories = cells // self._model.categories, cells % self._model.categories
        first = int(self._rng.integers(len(cells)))
        kinship = 2.0 * (cards == cards[first]) + 0.3 * (categories == categories[first])
        return list(cells[np.argsort(self._rng.random(len(cells)) - kinship)[: self._rng.integers(1, 4)]].tolist())

    def _promising(self, work: int, changed_only: bool) -> Ints:
        """As many cells as `work` allows: first those of cards and categories that miss a goal, and changed ones."""
        model = self._model
        cells = np.array(sorted(model.changes), np.int64) if changed_only else np.flatnonzero(self._free)
        room = max(work // (model.cards * model.categories), 3 * model.categories)
        if len(cells) <= room:
            return cells
        missing = model.gaps() > 0
        cards, categories = cells // model.categories, cells % model.categories
        promise = (missing[: model.cards] * self._rng.uniform(1, 2, model.cards))[cards]
        promise += (1 + 1.2 * missing[model.cards + categories]) * self._rng.random(len(cells))
        promise += 0.3 * np.isin(cells, list(model.changes)) + 3 * model.faulty_cards()[cards]
        return cells[np.argsort(-promise, kind="stable")[:room]]

    def _take_best(self, cells: Ints, loss: float, limit: int, steps: int) -> int:
        """Lazy greedy: a cell's gain is worked out again only when its old one is the highest."""
        model, taken = self._model, 0
        _, losses, sizes = model.options(cells, zooms=1).T
        merits = map(self._merit, cells.tolist(), (loss - losses).tolist(), sizes.tolist())
        queue = [(-merit, cell) for merit, cell in zip(merits, cells.tolist(), strict=True)]
        # A coarse scan can miss the fine adjustment of a changed cell.
        queue = [entry for entry in queue if entry[0] < 0 or entry[1] in model.changes]
        heapq.heapify(queue)
        while queue and taken < steps and loss > 0:
            cell = heapq.heappop(queue)[1]
            if cell not in model.changes and len(model.changes) >= limit:
                continue
            option = model.option(cell)
            merit = self._merit(cell, loss - option.loss, option.size)
            if merit > 0 and queue and merit < -0.9 * queue[0][0]:
                heapq.heappush(queue, (-merit, cell))
            elif merit > 0:
                model.put(cell, option.strength)
                loss, taken = option.loss, taken + 1
        return taken

    def _merit(self, cell: int, gain: float, size: float) -> float:
        if gain <= _NOTHING:
            return 0
        model = self._model
        if cell in model.changes:
            return _REUSE * (gain - model.price * (size - model.size(cell)))
        return gain - model.price * (size + _NEW_CHANGE)
