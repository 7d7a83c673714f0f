import openpyxl
import pytest

from triagym.files.errors import InputError
from triagym.files.tables import read_table
from triagym.files.text import decode

CLEAN = "name,dose\nJosé Müller,1.5\nÅsa,2\n"


def read(tmp_path, content, max_rows=10):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(tmp_path / "t.csv", ["name", "dose"], max_rows)
    return table.cells[table.require(["name"])].tolist(), table.numbers(table.require(["dose"])).tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Doses, by name\n\n NAME , "Dose"\n\n,\nJosé Müller , 1.5,\nÅsa,2.0',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == (["José Müller", "Åsa"], [1.5, 2])


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("data")
    for row in (["Doses"], [], [None, "Name", "Dose"], [None, "Åsa", 2], [None, 7, "x"]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["name", "dose"], 10)
    assert table.cells.to_dict("index") == {4: {"Name": "Åsa", "Dose": "2"}, 5: {"Name": "7", "Dose": "x"}}
    assert table.notes == ("Only the sheet 'data' of t.xlsx was read.",)

    book.create_sheet("more").append(["dose", "name"])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="'data' and 'more' both fit"):
        read_table(tmp_path / "t.xlsx", ["name", "dose"], 10)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("name,dose\n", "no rows"),
        ("name,dose\na,1\nb,1,5\n", "row 3: more cells"),
        ('name,dose\n"a,1\nb,2\n', "row 2: a quotation mark"),
        ("name;dose\na;1,234\n", "row 2, column 'dose': '1,234' may be a decimal or thousands"),
        ("name,dose\n\na,inf\n", "row 3, column 'dose': 'inf' is not a number"),
        ("name,dose,Dose\na,1,2\n", "2 columns are named 'dose'"),
        ("name,dose\n" + "a,1\n" * 11, "limit of 10 rows"),
        (b"PK\x03\x04 cut short", "not a workbook"),
        (bytes(range(256)), "not a text file"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_valid_utf8_is_never_read_as_a_code_page():
    assert decode("Q2,a,✓\n".encode(), "file") == "Q2,a,✓\n"
