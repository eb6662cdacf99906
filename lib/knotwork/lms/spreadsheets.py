"""Reading and writing sheets, so that a spreadsheet opens them correctly and never runs them."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.tables import read_table

# Apostrophes already in front of a formula gain one more, so that reading undoes exactly one.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"


def number_text(value: float, decimals: int = 6) -> str:
    """A number without trailing zeros or an exponent."""
    return f"{round(value, decimals) + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write a sheet of our own. `None` is an empty cell."""
    write_table(path, [columns, *([row.get(column) for column in columns] for row in rows)])


def write_table(
    path: Path, rows: Sequence[Sequence[object]], separator: str = ",", verbatim: Iterable[int] = ()
) -> None:
    """A workbook if `path` ends in .xlsx, and otherwise UTF-8 with the mark that Excel needs.

    Text that looks like a formula is guarded, except in the `verbatim` columns.
    """
    if path.suffix.lower() == ".xlsx":
        write_whole(path, _workbook(rows))
        return
    text, verbatim = io.StringIO(), set(verbatim)
    csv.writer(text, delimiter=separator).writerows(
        [value if at in verbatim else _guarded(value) for at, value in enumerate(row)]
        for row in rows
    )
    write_whole(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def read_rows(path: Path, titles: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row below the header that has these titles, with its number in a spreadsheet.

    The cells are trimmed, and the titles are in lower case.
    """
    header: list[str] = []
    rows = []
    for number, row in enumerate(load_table(path), 1):
        cells = [re.sub(f"^'(?={_FORMULA})", "", cell).strip() for cell in row]
        if set(titles) <= set(lowered := [cell.casefold() for cell in cells]):
            header = lowered
        elif header and any(cells):
            named = zip(header, cells + [""] * len(header), strict=False)
            rows.append((number, {title: cell for title, cell in named if title}))
            if any(cells[len(header) :]):
                raise KnotworkError(
                    f"{path.name}, row {number}, has more cells than the header has titles. "
                    "Text with a comma in it needs quotation marks."
                )
    if not header:
        raise KnotworkError(f"{path.name} has no header with the titles {', '.join(titles)}.")
    return rows


def load_table(path: Path) -> list[list[str]]:
    try:
        return read_table(path)
    except ValueError as error:
        raise KnotworkError(str(error)) from error


def _guarded(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return number_text(value)
    text = str(value)
    return f"'{text}" if re.match(_FORMULA, text) else text


def _workbook(rows: Sequence[Sequence[object]]) -> bytes:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    for number, row in enumerate(rows, 1):
        for at, value in enumerate(row, 1):
            cell = book.active.cell(number, at)
            if isinstance(value, str):
                cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub("", value), "s"
            else:
                cell.value = _guarded(value) if isinstance(value, bool) else value
    book.save(data := io.BytesIO())
    return data.getvalue()
