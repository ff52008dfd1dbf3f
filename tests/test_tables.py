"""Tables as people save them are read rightly or refused clearly, and written back with only the changes."""

import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference

from playbench.errors import InputError, LimitError, OverwriteError
from playbench.tables import Table, sheet, table, workbook
from playbench.tables.numerals import Style


def text_file(folder, text, encoding="utf-8"):
    (path := folder / "table.csv").write_bytes(text.encode(encoding))
    return path


def book_file(folder, *sheets, formats=()):
    book = openpyxl.Workbook()
    for index, rows in enumerate(sheets):
        page = book.create_sheet(f"Page {index + 1}")
        for row in rows:
            page.append(row)
    for cell, number_format in dict(formats).items():
        book["Page 1"][cell].number_format = number_format
    book.save(path := folder / "table.xlsx")
    return path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit_sheet(path, old, new):
    before = parts(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in before.items():
            archive.writestr(name, re.sub(old, new, content) if "worksheets/" in name else content)


def numbers(loaded):
    return loaded.numbers([column for column in loaded.columns if column.numeric])


def read(path, **options):
    return {found.column.header: found.values.tolist() for found in numbers(Table(path, **options))}


def rewrite(path, values, **options):
    loaded = Table(path, **options)
    loaded.save(zip(numbers(loaded), values, strict=True), new := path.with_stem("new"), overwrite=True)
    return new


@pytest.mark.parametrize(
    "text",
    [
        "Name,A,B\nx,1.5,-1200\ny,2,3\n",
        "\ufeffName,A,B\r\nx,1.5,-1200\r\ny,2,3",
        "Name\tA\tB\rx\t1,5\t-1200\ry\t2\t3\r",
        "Name;A;B\nx;1,5;-1.200\ny;2;3\n",
        "Cars, 2024\nby me, myself\n\nName;A;B\nx;1,5;\u22121\u202f200\ny;2,0;3\n",
        "sep=;\nName;A;B\nx;1.5;-1'200\ny;2;3\n",
        'Name,A,B\nx,1.5,"-1,200"\ny,2,3\n',
        'Name,A,B\nx,"1,5",-1 200\ny,2,3\n',
        'Name , A , B\n "x, ""the""\nfirst" , 1.5 , "-1200" \n y ,2,3\n',
        ",,,,\n,My deck,,,\n,Author,Me,,\n,,,,\n,Name,A,,B\n,x,1.5,,-1200\n,,,,\n,y,2,,3\n\n,Source: me,,,\n",
        "Name,A,B,Note\nx,1.5%,-$1200\ny,2 %,$3,fine; really\n",
        "Name,A,B\nx,1.5 km/h,-1.2E+03\ny,+2 km/h,\uff13\n",
        "Name,A,B\nx,1.5 years,-1200 €\ny,2 year,3 €\n",
    ],
)
def test_ways_to_save_one_table(tmp_path, text):
    path = text_file(tmp_path, text)
    assert read(path) == {"A": [1.5, 2], "B": [-1200, 3]}
    assert rewrite(path, [[1.5, 2], [-1200, 3]]).read_bytes() == path.read_bytes()
    assert read(rewrite(path, [[0.5, 2], [-1200, 45678]])) == {"A": [0.5, 2], "B": [-1200, 45678]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("N;A\nx;2\ny;1.234\n", r"row 3, column B \('A'\): '1.234' could be 1.234 or 1234; .*decimal="),
        ('N,A\nx,"1,234"\ny,2\n', "row 2, column B .* could be"),
        ("N;A;B;C\nx;1,5;1.5;1,234\ny;1;2;3\n", "row 2, column D .* could be"),
        ("N;A\nx;1,5\ny;2.5\n", "row 3, column B .* another decimal mark"),
        ("N,A\nx,1 kg\ny,2 kg\nz,300 g\n", "row 4, column B .* another unit"),
        ("N,A\nx,1\ny,2\nz,30k\n", "row 4, column B .* another unit"),
        ("N,A,B\nx,lots,1\ny,2,2\n", "row 2, column B .* 'lots' is not a number"),
        ("N,A,B\nx,n/a,1\ny,?,2\nz,3,3\n", "row 2, column B .* 'n/a' is not a number"),
        ("N,A,B\nx,(5),1\ny,~7,2\nz,3,3\n", "row 2, column B .* is not a number"),
        ("N,A,B\nx\ny,2,2\nz,3,3\n", "row 2, column B .* empty"),
        ("N,A\nx,1\ny,1e999\n", "row 3, column B .* too large"),
        ("N,A\nx,1\ny,2,5\n", "row 3, column C: .* more cells than the header"),
        ('N,A\n"x,1\ny,2\n', "line 2: the quote .* is not closed"),
        ('N,A\n"x,1\n"y",2\n', "line 2: the quote .* is not closed"),
        ("x,1,2\ny,3,4\n", "add a header row"),
        ("N,A\n", "nothing below the header"),
        ("\n,,\n", "empty"),
    ],
)
def test_what_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(text_file(tmp_path, text))


def test_the_decimal_mark_comes_from_the_option_the_column_or_the_file(tmp_path):
    path = text_file(tmp_path, "N;A\nx;1.234\ny;2\n")
    assert read(path, decimal=".") == {"A": [1.234, 2]}
    assert read(path, decimal=",") == {"A": [1234, 2]}
    assert read(text_file(tmp_path, "N,A\nx,1.234\ny,2\n")) == {"A": [1.234, 2]}
    assert read(text_file(tmp_path, "N;A\nx;1.234\ny;0.234\n")) == {"A": [1.234, 0.234]}
    assert read(text_file(tmp_path, "N;A\nx;1,234\ny;12,34,567\n")) == {"A": [1234, 1234567]}
    with pytest.raises(InputError, match=r"row 3, column B .* decimal mark ','"):
        read(path, decimal=",")
    with pytest.raises(InputError, match="decimal mark is"):
        read(path, decimal="comma")


@pytest.mark.parametrize(("encoding", "saved"), [("cp1252", "cp1252"), ("utf-16", "utf-16-be"), ("utf-8-sig", "utf-8")])
def test_other_encodings_are_named_and_kept(tmp_path, encoding, saved):
    text = "\ufeff" * (encoding == "utf-16") + "Name,Größe\nx,1\ny,2\n"
    path = text_file(tmp_path, text, saved)
    assert read(path, encoding=encoding) == {"Größe": [1, 2]}
    assert rewrite(path, [[1, 3]], encoding=encoding).read_bytes() == text.replace("2", "3").encode(saved)
    if saved != "utf-8":
        with pytest.raises(InputError, match=r"not utf-8 text.*encoding="):
            read(path)


def test_only_the_changed_cells_are_rewritten(tmp_path):
    text = '\ufeffsep=;\r\nTitle\r\n\r\nN;A;B\r\n=x; "{}" ;{}\n"y\r\nz";1.000,00 €;  \u22125%\r\n'
    path = text_file(tmp_path, text.format("2,50 €", "7%"))
    new = rewrite(path, [[12345.1 + 0.2, 1000], [-3, -5]])
    assert new.read_bytes() == text.format("12.345,30 €", "\u22123%").encode()
    with pytest.raises(OverwriteError):
        Table(path).save([], new)
    with pytest.raises(InputError, match="is a text file"):
        Table(path).save([], tmp_path / "new.xlsx")


@given(
    data=st.data(),
    separator=st.sampled_from(",;\t"),
    marks=st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " "), (",", "\u00a0")]),
    unit=st.sampled_from([("", ""), ("$", ""), ("CHF ", ""), ("", "%"), ("", " km/h"), ("", " €")]),
    decimals=st.integers(0, 4),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    top=st.sampled_from(["", "\ufeff", "A title\n", "\n\nA title, and more\n\n"]),
)
def test_any_style_is_read_and_written_back(tmp_path_factory, data, separator, marks, unit, decimals, end, top):
    style = Style(*marks, decimals, decimals, *unit)
    column = st.lists(st.integers(-(10**9), 10**9).map(lambda steps: steps / 10**decimals), min_size=2, max_size=2)
    old, new = ([-1234567.0, *data.draw(column)] for _ in range(2))

    def text(values):
        return top + end.join([f"N{separator}A", *(f'é{separator}"{style.write(value)}"' for value in values)])

    path = text_file(tmp_path_factory.mktemp("style"), text(old))
    assert read(path) == {"A": old}
    assert rewrite(path, [new]).read_bytes() == text(new).encode()


def test_a_workbook_keeps_everything_but_the_changed_cells(tmp_path):
    rows = [["Title"], [], ["N", "A", "B", "C", "D"], ["x", 1.5, 0.07, "1,50", "=B4*2"], ["y", 2, 0.5, "2,25", 9]]
    formats = {"B4": '#,##0.00 "kg"', "B5": '#,##0.00 "kg"', "C4": "0%", "C5": "0%"}
    path = book_file(tmp_path, rows, [["Notes"]], formats=formats)
    book = openpyxl.load_workbook(path)
    (chart := BarChart()).add_data(Reference(book["Page 1"], 2, 4, 2, 5))
    book["Page 1"].add_chart(chart)
    book.save(path)
    with pytest.raises(InputError, match=r"row 4, column E .* lacks the result of this formula"):
        read(path)
    edit_sheet(path, rb"</f><v ?(/>|></v>)", b"</f><v>3</v>")
    assert read(path) == {"A": [1.5, 2], "B": [7, 50], "C": [1.5, 2.25], "D": [3, 9]}
    assert [found.style.write(1234) for found in numbers(Table(path))] == ["1,234.00 kg", "1234%", "1234,00", "1234"]

    new = rewrite(path, [[1.5, 4.25], [8, 50], [1.5, 3], [3, 9]])
    assert read(new) == {"A": [1.5, 4.25], "B": [8, 50], "C": [1.5, 3], "D": [3, 9]}
    page = openpyxl.load_workbook(new)["Page 1"]
    assert [page[cell].value for cell in ("C4", "D5", "E4")] == [0.08, "3,00", "=B4*2"]
    assert page["B5"].number_format == formats["B5"]
    changed = {name for name, content in parts(path).items() if parts(new)[name] != content}
    assert changed <= {"xl/worksheets/sheet2.xml", "xl/workbook.xml"}
    assert b'fullCalcOnLoad="1"' in parts(new)["xl/workbook.xml"]
    with pytest.raises(InputError, match=r"row 4, column E .* formula"):
        rewrite(path, [[1.5, 2], [7, 50], [1.5, 2.25], [4, 9]])


def test_all_cells_of_an_array_formula_are_computed(tmp_path):
    path = book_file(tmp_path, [["N", "A"], ["x", 11], ["y", 12], ["z", 13]])
    edit_sheet(path, b"<v>11", b'<f t="array" ref="B2:B3">{11;12}</f><v>11')
    assert Table(path).columns[1].computed == [True, True, False]


def test_choosing_a_sheet(tmp_path):
    path = book_file(tmp_path, [["N", "A"], ["x", 1], ["y", 2]], [["N", "B"], ["x", 3], ["y", 4]])
    assert read(path, sheet="page 2") == {"B": [3, 4]}
    assert read(rewrite(path, [[3, 5]], sheet="Page 2"), sheet="Page 1") == {"A": [1, 2]}
    with pytest.raises(InputError, match=r"'Page 1', 'Page 2'.*sheet="):
        read(path)
    with pytest.raises(InputError, match="unknown sheet"):
        read(path, sheet="Page 3")


@pytest.mark.parametrize(("name", "message"), [("a.xlsx", "damaged"), ("a.xls", "save it as"), ("a.ods", "save it as")])
def test_files_of_other_kinds(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"PK\x03\x04 and no more")
    with pytest.raises(InputError, match=message):
        Table(tmp_path / name)


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (table, "MAX_BYTES"),
        (workbook, "MAX_UNPACKED_BYTES"),
        *((sheet, f"MAX_{n}") for n in ("ROWS", "COLUMNS", "CELLS")),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit):
    paths = [book_file(tmp_path, [["N", "A"], ["x", 1]]), text_file(tmp_path, "N,A\nx,1\n")]
    monkeypatch.setattr(module, limit, 1)
    for path in paths[: 1 if module is workbook else 2]:
        with pytest.raises(LimitError):
            Table(path)


def test_openpyxl_is_imported_only_for_workbooks():
    code = "import sys, playbench.levels as levels; levels.Deck.example(); assert 'openpyxl' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
