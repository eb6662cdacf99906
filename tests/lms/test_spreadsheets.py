import csv
import random
from datetime import datetime

import openpyxl
import pytest

from knotwork.errors import KnotworkError
from knotwork.lms.spreadsheets import load_table, read_rows, write_rows


def read_csv(path, title="id"):
    return [row for _, row in read_rows(path, [title])]


def test_excel_gets_a_mark_plain_numbers_and_no_formulas(tmp_path):
    values = [
        "=1+1",
        " @SUM(A1)",
        "-x",
        "Smith, Jr.",
        "张伟",
        None,
        8.0,
        0.1 + 0.2,
        -1.5,
        0.0,
        True,
    ]
    write_rows(tmp_path / "a.csv", ["n", "v"], [{"n": 10, "v": value} for value in values])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbfn,v\r\n10,")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["v"] for row in csv.DictReader(file)]
    assert cells[:5] == ["'=1+1", "' @SUM(A1)", "'-x", "Smith, Jr.", "张伟"]
    assert cells[5:] == ["", "8", "0.3", "-1.5", "0", "yes"]


def test_any_text_comes_back_as_it_was(tmp_path):
    rng = random.Random(3)
    texts = ["".join(rng.choices("'=+-@\t\r\n\",; aé", k=rng.randint(0, 5))) for _ in range(500)]
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    write_rows(tmp_path / "a.csv", ["id", "text"], rows)
    assert read_csv(tmp_path / "a.csv") == [row | {"text": row["text"].strip()} for row in rows]


@pytest.mark.parametrize("separator", ",;\t")
def test_cells_of_several_lines_do_not_hide_the_separator(tmp_path, separator):
    scheme = "Take the scales, since:\n\n- one, two\n- three, four\n- five; six\n- seven; eight"
    rows = [{"student": name, "mark": "1,5", "scheme": scheme} for name in ("ann", "bob", "cat")]
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([rows[0], *map(dict.values, rows)])
    assert read_csv(tmp_path / "a.csv", "mark") == rows


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz Wiśniewski", "Małgorzata Żółć", "Jiří Dvořák"]),
        ("cp1251", ["Иван Петров", "Мария Смирнова", "Олег Кузнецов"]),
        ("cp1252", ["José Müller", "Zoë Lefèvre", "Søren Åberg"]),
        ("gbk", ["张伟", "王芳", "李秀英", "刘洋"]),
        ("shift_jis", ["山田 太郎", "佐藤 さくら", "鈴木 一郎"]),
        ("mac_roman", ["José Müller", "Zoë Lefèvre", "François Pérez"]),
        ("utf-8", ["Zoë"]),
        ("utf-16", ["张伟"]),
    ],
)
def test_a_roster_is_read_in_its_own_code_page(tmp_path, encoding, names):
    lines = ["login,name", *(f"s{n},{name}" for n, name in enumerate(names))]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding=encoding)
    assert [row["name"] for row in read_csv(tmp_path / "a.csv", "name")] == names


def test_a_workbook_gives_the_text_that_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([20240101, 7.5, 12.0, datetime(2027, 2, 1, 23, 59), None, "007"])
    book.save(tmp_path / "named like.csv")
    expected = ["20240101", "7.5", "12", "2027-02-01 23:59", "", "007"]
    assert load_table(tmp_path / "named like.csv") == [expected]


def test_text_stays_text_in_a_workbook(tmp_path):
    write_rows(tmp_path / "a.xlsx", ["name", "mark"], [{"name": "=1+1\x07", "mark": 1.5}])
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (1.5, "n")]


@pytest.mark.parametrize("data", [b"PK\x03\x04\0\0", b"\xd0\xcf\x11\xe0" + bytes(600)])
def test_a_damaged_or_old_workbook_is_refused(tmp_path, data):
    (tmp_path / "a.xls").write_bytes(data)
    with pytest.raises(KnotworkError, match="a.xls .*.xlsx"):
        load_table(tmp_path / "a.xls")
