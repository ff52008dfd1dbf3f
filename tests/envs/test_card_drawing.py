import os
from itertools import combinations

import numpy as np
import pytest

from playbench.envs.pictures import pygame
from playbench.envs.toptrumps import Game, Rules
from playbench.envs.toptrumps.drawing import category_at, draw_card, draw_deck, draw_table, sheet
from playbench.envs.toptrumps.drawing.card import faces_of
from playbench.envs.toptrumps.drawing.figures import column_format, figure
from playbench.envs.toptrumps.drawing.lettering import write
from playbench.errors import InputError, LimitError
from playbench.levels.deck import Deck
from support import run_python

ODD_TEXTS = [
    "",
    " ",
    "\u200b",
    "a\0b\nc\x1b\ud800",
    "Žluťoučký Лада 東京 😀",
    "שלום 12 مرحبا",
    "W" * 5000,
    "so long " * 30,
]


def deck_of(cards=12, categories=4):
    return Deck(np.random.default_rng(0).integers(0, 5, (cards, categories)), bounds=(0, 9))


def changed_area(first, second):
    rows, columns = np.nonzero((first != second).any(axis=2))
    return pygame.Rect(columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)


def written(text):
    surface = pygame.Surface((200, 40))
    write(surface, text, pygame.Rect(20, 5, 160, 30), 16, (255, 255, 255))
    return pygame.surfarray.array_red(surface).T


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2.5, 0.1 + 0.2], "1.0 2.5 0.3"),
        ([950, 1_250_000], "950 1,250,000"),
        ([1969, 2024], "1969 2024"),
        ([-0.25, 3], "-0.25 3.00"),
        ([0, 0], "0 0"),
        ([np.pi, -1e-9], "3.14 0.00"),
        ([np.pi, np.pi + 0.001], "3.142 3.143"),
        ([-1e100, 2.5e13], "-1.00e100 2.50e13"),
        ([1e-7, 3e-9], "1.00e-07 3.00e-09"),
    ],
)
def test_a_column_is_written_alike(values, expected):
    spec = column_format(np.array(values, float))
    assert " ".join(figure(value, spec) for value in values) == expected.replace("-", "\N{MINUS SIGN}")


@pytest.mark.parametrize("text", ODD_TEXTS, ids=range(len(ODD_TEXTS)))
def test_any_text_stays_in_its_place(text):
    ink = written(text)
    assert not ink[:, :19].any() and not ink[:, 181:].any()
    assert ink.any() == any(map(str.isalpha, text))
    assert draw_card(Deck([[1e100], [-1e100]], [text, "B"], [text]), 0).shape == draw_card(deck_of(2, 1), 0).shape


def test_hebrew_runs_leftward_and_its_numbers_do_not():
    assert np.array_equal(written("ש 12")[:, :40], written("12")[:, :40])


@pytest.mark.parametrize("categories", [1, 10, 11, 15, 16, 30, 31, 50])
def test_a_value_or_a_highlight_changes_its_own_row_alone(categories):
    deck, last = deck_of(3, categories), categories - 1
    values = deck.values.copy()
    values[0, last] = 9
    plain, rows = draw_card(deck, 0), faces_of(deck).rows
    assert plain.dtype == np.uint8 and plain.shape[0] < 650
    assert not any(first.colliderect(second) for first, second in combinations(rows, 2))
    assert rows[last].contains(changed_area(plain, draw_card(deck.with_values(values), 0)))
    assert rows[last].contains(changed_area(plain, draw_card(deck, 0, highlight=np.array([last]))))


def test_lower_wins_is_marked():
    values = [[5], [5]]  # the bar is the same either way
    assert not np.array_equal(draw_card(Deck(values), 0), draw_card(Deck(values, lower_wins="A"), 0))


def test_the_emblem_follows_the_name():
    def art(deck, card):
        return draw_card(deck, card)[50:160]

    deck = Deck([[1], [2]], ["Ant", "Bee"])
    assert np.array_equal(art(deck, 0), art(Deck([[7], [8]], ["Cat", "Ant"]), 1))
    assert not np.array_equal(art(deck, 0), art(deck, 1))


def test_wrong_indices_are_refused():
    for draw in (
        lambda: draw_card(deck_of(), 12),
        lambda: draw_card(deck_of(), 0, highlight=[4]),
        lambda: draw_table(Game(deck_of()), 2),
        lambda: draw_table(Game(deck_of()), 0, names=["Ann"]),
    ):
        with pytest.raises(InputError):
            draw()


def test_a_sheet_has_every_card_and_shrinks_to_the_limit(monkeypatch):
    deck = deck_of(7)
    whole = draw_deck(deck)
    assert not np.array_equal(whole, draw_deck(Deck(deck.values, [*deck.names[:-1], "Last"], bounds=(0, 9))))
    monkeypatch.setattr(sheet, "MAX_PIXELS", whole.size // 6)
    assert draw_deck(deck).size <= whole.size // 2
    monkeypatch.undo()
    with pytest.raises(LimitError, match="2,000 cards with 50 categories"):
        draw_deck(deck_of(2000, 50))


@pytest.mark.parametrize(
    ("rules", "categories"),
    [(Rules(), 4), (Rules(3, pot=True), 1), (Rules(6, keep_cards=True, pot=True, max_rounds=5), 50)],
)
def test_the_table_keeps_its_size_and_never_shows_a_hidden_card(rules, categories):
    deck = deck_of(18, categories)
    game = Game(deck, rules, seed=1)
    frames = []
    while True:
        frames.append(draw_table(game, 1))
        seen = {game.card(1), *(game.trick.cards if game.trick else ())}
        hidden = [card for card in range(len(deck)) if card not in seen]
        values = deck.values.copy()
        values[hidden] = 9 - values[hidden]
        other = game.copy()
        other.deck = Deck(
            values, [name + "?" * (card in hidden) for card, name in enumerate(deck.names)], bounds=(0, 9)
        )
        assert np.array_equal(frames[-1], draw_table(other, 1))
        for card in seen - {None}:
            other.deck = Deck(
                deck.values, [name + "?" * (name == deck.names[card]) for name in deck.names], bounds=(0, 9)
            )
            assert not np.array_equal(frames[-1], draw_table(other, 1))
        if game.over:
            break
        game.step(0)
    assert len({frame.shape for frame in frames}) == 1


def test_a_category_is_found_where_it_is_drawn():
    game = Game(deck_of(4, 20), seed=0)
    for category in (0, 9, 19):
        marked = changed_area(draw_table(game, 0), draw_table(game, 0, cursor=category))
        assert category_at(game, marked.center) == category
    assert category_at(game, (0, 0)) is None


def test_drawing_is_silent_needs_no_display_and_outlives_pygame(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SDL", "PYGAME", "DISPLAY"))]:
        monkeypatch.delenv(name)
    out, _ = run_python(
        "from playbench.envs.toptrumps.drawing import draw_card; from playbench.levels.deck import Deck;"
        "import pygame, sys; deck = Deck([[1], [2]]); first = draw_card(deck, 0);"
        "assert not pygame.display.get_init() and 'matplotlib' not in sys.modules;"
        "pygame.quit(); pygame.font.init(); assert (draw_card(deck, 0) == first).all()"
    )
    assert out == ""
