import itertools
import json
import re
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playbench.envs.toptrumps.rules import Rules
from playbench.errors import InputError, OverwriteError
from playbench.levels.deck import Deck
from playbench.suites.deck_measures import measure_deck
from playbench.workflows.balancing import balance

EXAMPLE = Deck.example()
NO_CARD_GOALS = ["strongest_card <= 1", "weakest_card >= 0", "rarest_category >= 0"]


def fair_deck(cards=12, categories=4):
    """Each card is best in one category and worst in another."""
    places = (np.arange(cards)[:, np.newaxis] + np.arange(categories) * (cards // categories)) % cards
    return Deck(places + 1)


def with_useless_card(deck):
    return Deck(np.vstack([deck.values[1:], deck.values.min(axis=0)]), categories=deck.categories)


def tags_in(page):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    return tags


@pytest.fixture(scope="module")
def balanced():
    return balance(EXAMPLE)


def test_the_example_is_mended_with_a_change_for_each_flawed_card(balanced):
    before = balanced.summary()["before"]
    assert "Thunder Yak" in before["too_strong"] and "Dust Bunny" in before["too_weak"]
    assert before["neglected"] == []
    assert balanced.unmet == [] and len(balanced.changes) <= len(before["too_strong"] + before["too_weak"])
    assert all(change.card in str(balanced) for change in balanced.changes)
    assert "Games became less close" in str(balanced)


def test_the_goals_hold_in_other_games_of_the_saved_file(balanced, tmp_path):
    balanced.save(tmp_path)
    loaded = Deck.load(tmp_path / "deck.csv")
    assert loaded == balanced.deck
    figures = measure_deck(loaded, episodes=50_000, seed=99)
    assert all(goal.low <= figures[goal.figure].mean <= goal.high for goal in balanced.goals)
    summary = json.loads((tmp_path / "result.json").read_text())
    again = measure_deck(loaded, episodes=summary["episodes"], seed=summary["episodes_seed"])
    assert summary["format"] == 1 and summary["after"]["figures"]["skill"] == again["skill"]._asdict()


def test_a_deck_that_meets_the_goals_is_left_alone(balanced):
    for deck in (balanced.deck, fair_deck()):
        result = balance(deck, seed=5)
        assert result.changes == [] and result.unmet == [] and "as it is" in str(result)


@pytest.mark.parametrize("goal", ["skill >= 0.65", "0.45 <= skill <= 0.5", "chooser_changes >= 2.8"])
def test_a_goal_for_a_figure_is_reached(goal, monkeypatch):
    monkeypatch.setattr("playbench.workflows.balancing.editing._TRIES_A_CHANGE", 2)  # how few is not at issue
    result = balance(EXAMPLE, require=goal, episodes=10_000)
    assert result.unmet == [] and goal in [each.text for each in result.goals]


@pytest.mark.parametrize("rules", [Rules(6, pot=True), Rules(3, keep_cards=True, pot=True, max_rounds=40)], ids=str)
def test_other_rules(rules):
    result = balance(with_useless_card(fair_deck(18, 6)), rules=rules, episodes=4000)
    assert result.unmet == [] and 1 <= len(result.changes) <= 3


def test_a_goal_replaces_the_default_for_its_figure():
    result = balance(EXAMPLE, require="Weakest card >= 0.01", max_changes=0, episodes=500)
    assert [goal.low for goal in result.goals if goal.figure == "weakest_card"] == [0.01] and len(result.goals) == 3


def test_a_goal_in_percent():
    goal = balance(EXAMPLE, require="57% <= skill <= 70 %", max_changes=0, episodes=500).goals[-1]
    assert (goal.low, goal.high) == (0.57, 0.7)


def test_where_the_lower_value_wins_the_changes_are_mirrored():
    deck = with_useless_card(fair_deck())
    mirrored = Deck(-deck.values, lower_wins=deck.categories)
    assert (balance(mirrored, episodes=4000).deck.values == -balance(deck, episodes=4000).deck.values).all()


@pytest.mark.parametrize("seed", range(3))
def test_no_fewer_and_hardly_smaller_changes_exist(seed):
    """Brute force over all single changes, for goals made a little harder to stand for the safety margin."""
    rng = np.random.default_rng(seed)
    deck = with_useless_card(Deck(fair_deck(8, 4).values + rng.integers(0, 2, (8, 4))))
    result = balance(deck, require=["weakest_card >= 0.2", "strongest_card <= 0.8", "rarest_category >= 0"])
    sizes = []
    for card, category in itertools.product(range(8), range(4)):
        column = deck.values[:, category]
        for value in np.arange(column.min(), column.max() + 1):
            values = deck.values.copy()
            values[card, category] = value
            figures = measure_deck(Deck(values), episodes=3000)
            if (
                figures["weakest_card"].mean >= 0.23
                and figures["strongest_card"].mean <= 0.77
                and figures["valid"].mean
            ):
                sizes.append(abs(value - column[card]))
    assert result.unmet == [] and len(result.changes) == 1
    assert abs(result.changes[0].new - result.changes[0].old) <= min(sizes) + 1


def test_one_least_step_can_mend_two_faults():
    values = 5 * fair_deck().values
    values[3], values[7] = values[2], 65
    result = balance(Deck(values), require=NO_CARD_GOALS, episodes=500)
    assert len(result.before.deck.faults()) == 2 and result.deck.valid
    # One of the twins draws level with the card that beat all.
    assert [(change.old, change.new) for change in result.changes] == [(60, 65)]


def test_an_invalid_deck_is_never_written(tmp_path):
    deck = Deck([[1, 2], [1, 2], [2, 1], [0, 3]])
    result = balance(deck, lock=["Card 1", "Card 2"], episodes=500)
    (tmp_path / "deck.csv").write_text("an earlier result")
    result.save(tmp_path, overwrite=True)
    assert "a valid deck" in result.unmet and result.changes == []
    assert {path.name for path in tmp_path.iterdir()} == {"result.json", "report.html"}


def test_a_goal_out_of_reach_is_named_and_does_not_wreck_the_deck():
    result = balance(EXAMPLE, require="rounds >= 30", episodes=5000)
    assert result.unmet == ["rounds >= 30"] and len(result.changes) <= 12 and "NOT MET" in str(result)
    assert "The search reached rounds 16.00" in str(result)


@st.composite
def jobs(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    cards, width = draw(st.integers(3, 12)), draw(st.integers(1, 5))
    steps = rng.choice([0.01, 0.1, 0.25, 1, 5, 50], width)
    values = np.round(rng.integers(-3, draw(st.sampled_from([0, 9, 200])), (cards, width)) * steps, 2)
    deck = Deck(values, lower_wins=np.flatnonzero(rng.random(width) < 0.3).tolist())
    rules = Rules(draw(st.integers(2, 3)), draw(st.booleans()), draw(st.booleans()), 20)
    return (
        deck,
        steps,
        rng.random(values.shape) < 0.3,
        rules,
        draw(st.sampled_from([1, 2, 4])),
        draw(st.sampled_from([None, 0.5])),
    )


@settings(max_examples=20)
@given(jobs())
def test_locks_ranges_precision_and_validity_are_kept(job):
    deck, steps, locked, rules, most, move = job
    cells = [(deck.names[card], deck.categories[category]) for card, category in np.argwhere(locked)]
    result = balance(deck, lock=cells, rules=rules, max_changes=most, max_move=move, episodes=1000)
    old, new = deck.values, result.deck.values
    assert (new[locked] == old[locked]).all() and (new != old).sum() == len(result.changes) <= most
    assert move is None or (np.abs(new - old) <= 1.001 * move * np.abs(old)).all()
    assert (old.min(axis=0) <= new).all() and (new <= old.max(axis=0)).all()
    assert (np.round(np.round(new / steps) * steps, 2) == new).all()
    assert result.deck.valid or ("a valid deck" in result.unmet and not result.changes)
    json.dumps(result.summary(), allow_nan=False)


def test_locks_by_name():
    deck = with_useless_card(fair_deck())
    result = balance(deck, lock=["a", "Card 12:B", ("Card 12", "C"), "card 1"], episodes=4000)
    assert [(change.card, change.category) for change in result.changes] == [("Card 12", "D")]


def test_an_interrupted_search_resumes_to_the_same_result(tmp_path):
    deck, calls = with_useless_card(with_useless_card(fair_deck())), []
    saved = tmp_path / "checkpoint"

    def interrupt(done, total):
        if done >= 2:
            raise KeyboardInterrupt

    whole = balance(deck, episodes=4000, workers=1, progress=lambda *call: calls.append(call))
    with pytest.raises(KeyboardInterrupt):
        balance(deck, episodes=4000, checkpoint=saved, progress=interrupt)
    intact = saved.read_text()
    saved.write_text(intact.replace('"round": 2', '"round": 1'))
    with pytest.raises(InputError, match="damaged"):
        balance(deck, episodes=4000, checkpoint=saved)
    saved.write_text(intact)
    later = []
    resumed = balance(deck, episodes=4000, workers=3, checkpoint=saved, progress=lambda *call: later.append(call))
    assert resumed.summary() == whole.summary() and later == calls[2:]
    assert calls[-1][0] == calls[-1][1]
    other = {"episodes": 4000, "lock": "C"}
    assert balance(deck, checkpoint=saved, **other).changes == balance(deck, **other).changes != whole.changes


def test_the_page_is_one_file_in_which_names_stay_text(tmp_path):
    deck = with_useless_card(fair_deck())
    names = [*deck.names[:-3], "龍", r"$\nonsense{$", "<script>alert(1)</script>"]
    result = balance(Deck(deck.values, names, ['"><b>', r"$\x$", "C", "D"]), episodes=4000)
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    tags = tags_in(page)
    assert not {"script", "b", "link"} & {tag for tag, _ in tags}
    sources = [attributes["src"] for tag, attributes in tags if tag == "img"]
    assert len(sources) == 5 and all(source.startswith("data:image/png") for source in sources)
    assert "&lt;script&gt;alert(1)" in page and result.verdict in page
    with pytest.raises(OverwriteError):
        result.save(tmp_path)


def test_a_workbook_keeps_its_other_cells(tmp_path):
    deck, book = with_useless_card(fair_deck()), openpyxl.Workbook()
    book.active.append(["Name", *deck.categories, "Notes"])
    for name, values in zip(deck.names, deck.values.tolist(), strict=True):
        book.active.append([name, *values, f"about {name}"])
    book.save(tmp_path / "cards.xlsx")
    result = balance(tmp_path / "cards.xlsx", episodes=4000)
    result.save(tmp_path / "out")
    assert Deck.load(tmp_path / "out/deck.xlsx") == result.deck != deck
    assert openpyxl.load_workbook(tmp_path / "out/deck.xlsx").active["F13"].value == "about Card 12"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "skil >= 0.6"}, "did you mean 'skill'"),
        ({"require": "skill"}, "needs a bound"),
        ({"require": "skill = 0.6"}, "needs a bound"),
        ({"require": ["skill > 0.6", "skill < 0.5"]}, "contradict"),
        ({"require": [0.6]}, "a goal is text"),
        ({"lock": "Thunder Yack"}, "did you mean 'Thunder Yak'"),
        ({"lock": "Thunder Yak:Magik"}, "did you mean 'Magic'"),
        ({"lock": "Nobody:Magic"}, "unknown card"),
        ({"lock": ":" * 100_000}, "unknown card"),
        ({"lock": [3]}, "a lock is a name"),
        ({"max_changes": -1}, "max_changes"),
        ({"seed": -1}, "seed"),
        ({"episodes": 1}, "episodes"),
        ({"rules": 3}, "expected Rules"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        balance(EXAMPLE, **options)


def test_a_category_that_is_seldom_a_cards_best_is_neglected():
    deck = Deck([[1, card, -card] for card in range(32)], categories=list("XAB"))
    assert balance(deck, max_changes=0, episodes=2000).summary()["before"]["neglected"] == ["X"]


def test_the_order_of_the_columns_favours_no_category(balanced):
    turned = balance(Deck(EXAMPLE.strengths[:, ::-1]), max_changes=0, episodes=5000)
    shares = [share.mean for share in balanced.before.categories]
    assert [share.mean for share in turned.before.categories[::-1]] == pytest.approx(shares, abs=0.01)
