"""Balancing on one core: the whole command, with its page."""

import json
import tempfile
from pathlib import Path

import numpy as np
from timing import one_core, process_cost, report

from playbench.levels.deck import Deck


def made_up(cards, categories, seed):
    """Some cards are better all round, and columns differ in skew and precision."""
    rng = np.random.default_rng(seed)
    merit = 1.2 * rng.normal(size=(cards, 1)) + rng.normal(size=(cards, categories))
    kinds = [
        lambda column: 5 * np.round(30 + 5 * column),
        lambda column: np.round(np.exp(column / 2), 2),
        lambda column: np.round(5.5 - 1.2 * column).clip(1, 10),
    ]
    values = np.column_stack([kinds[index % 3](column) for index, column in enumerate(merit.T)])
    return Deck(values, lower_wins=range(2, categories, 3))


def run():
    jobs = [
        ("The example deck", Deck.example(), []),
        ("The same, with skill >= 0.7", Deck.example(), ["--require", "skill>=0.7"]),
        ("The same, for 4 players who keep cards", Deck.example(), ["--players", 4, "--keep-cards", "--pot"]),
        ("32 cards, 6 categories", made_up(32, 6, seed=101), []),
        ("500 cards, 20 categories", made_up(500, 20, seed=103), []),
    ]
    with one_core(), tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "cards.csv"), Path(folder, "out")
        for job, deck, options in jobs:
            deck.save(path, overwrite=True)
            command = ["-m", "playbench", "balance", path, "--out", out, "--force", *options]
            # The better of two runs leaves out compiling.
            seconds, megabytes, _ = process_cost(*command, repeats=2 if len(deck) < 100 else 1)
            result = json.loads((out / "result.json").read_text())
            flawed = len(result["before"]["too_strong"] + result["before"]["too_weak"])
            changes = f"flawed cards: {flawed}, changes: {len(result['changes'])}"
            report(job, f"{seconds:.1f} s, {megabytes:.0f} MB; {changes}")
