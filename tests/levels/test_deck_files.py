import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from playbench.envs.toptrumps.drawing import draw_card
from playbench.envs.toptrumps.drawing.figures import column_figures
from playbench.errors import InputError, OverwriteError
from playbench.levels import Deck
from playbench.levels.deck import EXAMPLE_PATH
from playbench.levels.deck_files import DeckFile

CARDS = "Name,A,B\nx,1,40\ny,2,50\nz,7,70\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "deck.csv").write_text(text, encoding="utf-8")
        return DeckFile.load(tmp_path / "deck.csv", **options)

    return load


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Car,A,Text\nx,1,one\nx,2,two\n", ["x", "x"]),
        ("#,Kind,Name,A\n7,car,205,1\n9,car,2.0,2\n", ["205", "2.0"]),
        ("Size,Name,A\nBig,x,1\nAverage,y,2\n", ["x", "y"]),
        ("#,Name,A\n1,x,1\n2,y,2\nTotal,,3\n", ["x", "y"]),
        ("Model,A\n205,1\n306,2\n", ["205", "306"]),
        ("Car,A\n205 GTI,1\n2CV,2\n308 SW,3\n", ["205 GTI", "2CV", "308 SW"]),
        ("Card,Animal,A\n1,x,1\n2,y,2\n", ["x", "y"]),
        (",Animal,A\n0,x,1\n1,y,2\n", ["x", "y"]),
        ("ID,Animal,A\nA1,x,1\nA2,y,2\n", ["x", "y"]),
        ("ID,A\nA1,1\nA2,2\n", ["A1", "A2"]),
        (",A\nx\u00a0y,1\nz,2\n", ["x y", "z"]),
        ("No.,A,Description\n1,1,one\n2,2,two\n", ["Card 1", "Card 2"]),
        ("A\n1\n2\n", ["Card 1", "Card 2"]),
        ("Name,A\n,1\ny,2\n", ["Card 1", "y"]),
    ],
)
def test_names_and_ids_are_no_categories(load, text, names):
    assert load(text).deck == Deck([[card + 1] for card in range(len(names))], names)


def test_options(load):
    text = "Name,A (Lower wins),2020,Year,\nx,1,2,1999,8\ny,3,4,soon,9\n"
    file = load(text, ignore=["year", "E"], lower_wins="2020", bounds=(0, 10))
    assert file.deck == Deck([[1, 2], [3, 4]], "xy", ["A", "2020"], lower_wins=[0, 1], bounds=(0, 10))
    assert file.left_out == ["column D ('Year'): ignored", "column E: ignored"]
    with pytest.raises(InputError, match="did you mean 'Year'"):
        load(text, ignore="Yeer")


@pytest.mark.parametrize(
    "rows",
    [
        "Total,10,160",
        "\nTOTAL:,11,",
        "Sum,10,160\nAverage,3.3,53\nMax,7,70",
        ",10,160",
        "All,10,160",
        "Deck mean,3.3,53",
    ],
)
def test_summaries_are_no_cards(load, rows):
    file = load(CARDS + rows)
    assert file.left_out[0].endswith(": a summary")
    assert file.deck == load(CARDS).deck


@pytest.mark.parametrize("name", ["Max", "Mean Machine", "Total Eclipse"])
def test_cards_with_a_summarys_name(load, name):
    assert load(f"{CARDS}{name},5,45").deck.names[-1] == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CARDS + ",3,53", "row 5, column A .* no name"),
        (CARDS + "Subtotal,10,160\nw,1,1", "row 5, column A .* sum up"),
        (CARDS + "w,,1", r"deck.csv: row 5, column B \('A'\): the cell is empty"),
        ("Car,A\n205,1\n306,2\nClio,3\n", 'row 4, column A .* head the column "Name"'),
        ("Name,A,a\nx,1,2\ny,3,4\n", "column C .* same header as column B"),
        ("Name,A,\nx,1,2\ny,3,4\n", "column C holds numbers but has no header"),
        ("Name,A,B (lower wins)\nx,1,few\ny,3,many\n", "row 2, column C .* not a number"),
        ("Name,A\nx,few\ny,many\n", "no column holds numbers"),
        ("Name,A\nx,1\n", "at least 2 cards"),
        pytest.param("Name,A\n" + "x,1\n" * 5000, "room for 5,000 cards", id="tall"),
    ],
)
def test_what_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


VALUES_OF_SIX = [[42, 142, 20], [150, 174, 5], [245, 159, 9], [114, 153, 12], [189, 110, 7], [440, 300, 4]]
SIX = Deck(VALUES_OF_SIX, "uvwxyz", ["Power", "Speed", "Time"])
SUMS = SIX.values.sum(axis=1).astype(int).tolist()


def six_with(header, cells, *, first=False):
    rows = [["Name", *SIX.categories], *([name, *row] for name, row in zip(SIX.names, VALUES_OF_SIX, strict=True))]
    rows = ([cell, *row] if first else [*row, cell] for cell, row in zip([header, *cells], rows, strict=True))
    return "".join(";".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    ("header", "cells", "reason"),
    [
        ("Bild", [f"0{card}.png" for card in range(6)], "file names"),
        ("Bild", [f"{card * 3}a.JPG" for card in range(6)], "file names"),
        ("Kartennummer", [1, 2, 4, 5, 8, 9], "card numbers"),
        ("Karte", range(1, 7), "card numbers"),
        ("Position", [f"{card}." for card in range(101, 107)], "card numbers"),
        ("Points", SUMS, "sum of other columns, which goes stale"),
        ("Total", [1, *SUMS[1:]], "sum of other columns"),
        ("Rating", [f"{total / 3:.1f}" for total in SUMS], "mean of other columns"),
        ("Total", [power + speed for power, speed, _ in VALUES_OF_SIX], "sum of other columns"),
        ("Length", [f"ca. {card} m" for card in range(6)], "'ca. 0 m' in row 2 is not a number"),
        ("Lap", [f"1:2{card}" for card in range(6)], "'1:20' in row 2 is not a number"),
    ],
)
def test_columns_that_are_no_categories(load, header, cells, reason, first):
    file = load(six_with(header, cells, first=first))
    (left_out,) = file.left_out
    assert file.deck == SIX and header in left_out and reason in left_out


@pytest.mark.parametrize("cells", [range(1, 7), SUMS])
def test_a_category_that_looks_like_a_numbering_or_a_total(load, tmp_path, cells):
    text = six_with("Rank", cells)
    deck = load(text, higher_wins="rank").deck
    assert deck.values[:, 3].tolist() == list(cells) and deck == load(six_with("Rank (higher wins)", cells)).deck
    assert load(text, lower_wins="Rank").deck.lower_wins.tolist() == [False, False, False, True]
    for name in ("saved.csv", "saved.xlsx"):
        deck.save(tmp_path / name)
        assert Deck.load(tmp_path / name) == deck


def turned(text):
    return "".join(";".join(row) + "\n" for row in zip(*csv.reader(text.splitlines()), strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EXAMPLE_PATH.read_text(encoding="utf-8"), "reads like a category"),
        ("Car,Speed,Weight (kg),Seats\nx,20,30,40\ny,30,20,50\n", "'Speed' in column A"),
        ("Name,A,B\n" + "".join(f"n{card},{card * 7 % 9},{card * 5 % 11}\n" for card in range(8)), "8 columns"),
        ("Name,A,B\nx,2,4000\ny,9,1500\nz,5,8000\n", "of one size along each row"),
    ],
)
def test_cards_in_columns_are_never_read_as_categories(load, text, cause):
    with pytest.raises(InputError, match=f"{cause}.*--cards-in columns"):
        load(turned(text))
    assert load(turned(text), cards_in="columns").deck == load(text).deck


def test_cards_in_columns_are_written_back_and_named_as_they_stand(load, tmp_path):
    text = "My cars\n\nName;x;y;x\nSpeed;1,5;{};3,0\nWeight;9;4;7\nNotes;a;b;c\n"
    file = load(text.format("2,5"), cards_in="columns")
    assert file.deck.labels[2] == "x (column D)" and "row 6 ('Notes'): text" in file.left_out
    file.save([[1.5, 9], [2, 4], [3, 7]], tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text(encoding="utf-8") == text.format("2,0")
    with pytest.raises(InputError, match=r"column C, row 4 \('Speed'\): the cell is empty"):
        load(text.format(""), cards_in="columns")


def test_a_deck_with_more_categories_than_cards(load, tmp_path):
    deck = Deck(np.random.default_rng(0).integers(0, 99, (3, 9)))
    deck.save(tmp_path / "wide.csv")
    assert Deck.load(tmp_path / "wide.csv") == deck
    assert len(load(turned(CARDS + "w,3,900\n"), cards_in="rows").deck) == 2


@pytest.mark.parametrize(("highest", "cards", "changed"), [(1000, 10, 4), (10, 32, 8), (10, 12, 6)])
def test_a_mean_stays_out_of_play_in_a_changed_copy(load, tmp_path, highest, cards, changed):
    values = np.random.default_rng(1).integers(highest, size=(cards, 3))
    file = load("A,B,C,Rating\n" + "".join(f"{a},{b},{c},{round((a + b + c) / 3)}\n" for a, b, c in values))
    values[:changed, 0] += highest
    file.save(values, new := tmp_path / "new.csv")
    assert Deck.load(new, **file.options) == Deck(values)
    assert (Deck.load(new) == Deck(values)) == (2 * changed < cards)


def test_a_total_of_an_ignored_column_too(load):
    assert load(six_with("Points", SUMS), ignore="Power").deck.categories == ["Speed", "Time"]


def test_a_dash_for_the_cents(load):
    file = load(six_with("Preis", ["1.500,- €", "2.500,50 €", "900,- €", "3,- €", "70,- €", "8,- €"]))
    assert file.deck.values[:3, 3].tolist() == [1500, 2500.5, 900]
    assert [file.shown("Preis", value) for value in (1200, 7.5)] == ["1.200,- €", "7,50 €"]


@pytest.mark.parametrize("form", ["{:03}", "{}. Platz"])
def test_a_form_that_cannot_be_copied_is_never_rewritten(load, tmp_path, form):
    file = load(six_with("Code", map(form.format, [7, 3, 9, 20, 1, 5])))
    assert file.fixed.tolist() == [[False, False, False, True]] * 6 and form.format(7) in file.unwritable[0]
    with pytest.raises(InputError, match="row 2, column E"):
        file.save(file.deck.values + 1, tmp_path / "new.csv")


def test_names_come_from_the_column_that_tells_cards_apart(load):
    text = six_with("Type", ["Hunter", "Grazer"] * 3, first=True).replace("Name", "Dinosaur")
    assert load(text).deck == SIX
    assert load(text, names="type").deck.labels[:3] == ["Hunter (row 2)", "Grazer (row 3)", "Hunter (row 4)"]


@pytest.mark.parametrize("row", [";hp;km/h;s;", "Sports cars;;;;"])
def test_rows_without_numbers_are_skipped(load, row):
    file = load(six_with("Place", range(1, 7)).replace("\n", f"\n{row}\n", 1))
    assert file.deck == SIX and file.left_out[-1] == "row 2: no number in any category"
    assert file.deck.origin.places[0] == "row 3"


@pytest.mark.parametrize(
    ("header", "title"),
    [
        ("B (low wins)", "B"),
        ("B (Lowest Wins)", "B"),
        ("B [lower is better]", "B"),
        ("B - fewer is better", "B"),
        ("B (weniger ist besser)", "B"),
        ("B (s, lower wins)", "B (s)"),
    ],
)
def test_ways_to_say_that_lower_wins(load, header, title):
    deck = load(f"Name;A;{header}\nx;1;4\ny;3;2\n").deck
    assert deck.categories == ["A", title] and deck.lower_wins.tolist() == [False, True]


def test_a_header_that_may_mean_lower_wins_is_asked_about(load):
    text = "Name,Time the lower the better\nx,1\ny,3\n"
    with pytest.raises(InputError, match=r"column B .* --lower-wins"):
        load(text)
    assert load(text, lower_wins="B").deck.lower_wins.all()


def test_ansi_points_to_cp1252(load):
    with pytest.raises(InputError, match='"ANSI" is cp1252'):
        load(CARDS, encoding="ansi")
    with pytest.raises(InputError, match="unknown encoding"):
        load(CARDS, encoding="\0")


def test_cards_show_values_as_the_file_does(load, tmp_path):
    deck = load("Name;Price\nx;1.200,50 €\ny;3,00 €\n").deck
    assert column_figures(deck.values[:, 0], deck.origin.styles[0]) == ["1.200,50 €", "3,00 €"]
    assert not np.array_equal(draw_card(deck, 0), draw_card(Deck(deck.values, deck.names, deck.categories), 0))
    book = openpyxl.Workbook()
    for row in (["Name", "Speed"], ["x", 108.1185874492961], ["y", 88.5]):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = '0 "km/h"'
    book.save(tmp_path / "deck.xlsx")
    file = DeckFile.load(tmp_path / "deck.xlsx")
    assert [file.shown(0, value) for value in file.deck.values[:, 0]] == ["108 km/h", "89 km/h"]


def test_writing_a_file_back(load, tmp_path):
    text = "Name;Price;Legs\n=x;{};4\n'+y;2,00 €;6\nTotal;1.002,50 €;10\n"
    file = load(text.format("1.000,50 €"))
    assert (file.deck.names, file.decimals.tolist(), file.fixed.any()) == (["=x", "+y"], [2, 0], False)
    assert file.shown("price", 3) == "3,00 €"
    file.save([[2500, 4], [2, 6]], new := tmp_path / "new.csv")
    assert new.read_text(encoding="utf-8") == text.format("2.500,00 €")
    with pytest.raises(OverwriteError):
        file.save(file.deck.values, file.path)
    with pytest.raises(InputError, match="categories, but there are 2"):
        file.save([[1], [2]], tmp_path / "other.csv")


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    deck = Deck([[-1], [2], [4], [8], [9]], ["=1+1", "+a", "-b", "@c", "'=d"], ["=A1"])
    deck.save(tmp_path / "deck.csv")
    deck.save(tmp_path / "deck.xlsx")
    rows = list(csv.reader((tmp_path / "deck.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [rows[0][1], *(row[0] for row in rows[1:])] == [f"'{name}" for name in deck.categories + deck.names]
    page = openpyxl.load_workbook(tmp_path / "deck.xlsx").active
    assert {cell.data_type for cell in [*page["A"], *page[1]]} == {"s"}
    assert Deck.load(tmp_path / "deck.csv") == Deck.load(tmp_path / "deck.xlsx") == deck


def test_what_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="ends in"):
        Deck([[1], [2]]).save(tmp_path / "deck.pdf")
    with pytest.raises(InputError, match="name of its own"):
        Deck([[1, 2], [2, 1]], categories="Aa").save(tmp_path / "deck.csv")
    with pytest.raises(InputError, match="control character"):
        Deck([[1], [2]], ["a\x07", "b"]).save(tmp_path / "deck.xlsx")
    assert list(tmp_path.iterdir()) == []


LABELS = st.sampled_from(["Total", "Max", "Name", "id", "Card", "Card number", "205", "a (lower wins)", "Notes"]) | (
    st.text("aé1 ,;.\"'=+-@#|", min_size=1, max_size=6).map(lambda text: " ".join(text.split())).filter(bool)
)
VALUES = st.integers(0, 3) | st.sampled_from([1.234, 1e22, 1e-7]) | st.floats(-1e100, 1e100)


@st.composite
def decks(draw):
    names = draw(st.lists(LABELS, min_size=2, max_size=5))
    categories = draw(st.lists(LABELS, min_size=1, max_size=3, unique_by=str.casefold))
    values = np.array([[draw(VALUES) for _ in categories] for _ in names], float)
    return Deck(values, names, categories, lower_wins=[name for name in categories if draw(st.booleans())])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@given(deck=decks())
@example(deck=Deck([[0], [1]], categories=["Card"]))
@example(deck=Deck([[0], [1]], [";1;1", ";1;1"]))
def test_a_saved_deck_loads_back_equal(tmp_path_factory, suffix, deck):
    deck.save(path := tmp_path_factory.mktemp("saved") / f"deck.{suffix}")
    assert Deck.load(path) == deck


PIECES = st.sampled_from([*",;\t\n\r\"' .-%e01", "Name", "Total", "1,234", "sep=", "\ufeff", "x,1,2\n"])


@given(
    content=st.binary(max_size=40) | st.lists(PIECES, max_size=40).map(lambda pieces: "".join(pieces).encode()),
    kept=st.sampled_from([0, 120, 300]),
)
def test_any_bytes_give_a_deck_or_our_error(tmp_path_factory, content, kept):
    (path := tmp_path_factory.mktemp("bytes") / "deck.csv").write_bytes(EXAMPLE_PATH.read_bytes()[:kept] + content)
    try:
        Deck.load(path)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
