"""The cells of a CSV file or a workbook, however a spreadsheet saved it."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path

import chardet

# Commas come last, and so lose a tie: they also turn up inside cells, as in "0,5".
_SEPARATORS = "\t;|,"
_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
# Those that spreadsheets save in. A short roster is too little to choose among all that exist.
_CODE_PAGES = (
    *(f"cp{number}" for number in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs", "mac-roman"),
)
_LARGEST_MB = 200  # of a workbook, unpacked; a gradebook of 10,000 students is about 10


def read_table(
    path: str | PathLike[str], code_pages: Sequence[str] = _CODE_PAGES
) -> list[list[str]]:
    """Every row, with titles and empty rows left in place. `ValueError` says what is wrong."""
    path = Path(path)
    data = path.read_bytes()
    if data.startswith(b"PK\x03\x04"):
        return _workbook_rows(path.name, data)
    known = [*_UNICODE, *code_pages]
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    if encoding is None:
        raise ValueError(f"{path.name} is not text. Save it as CSV, or as an .xlsx workbook.")
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    try:
        readings = [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
            for separator in _SEPARATORS
            if separator in text or separator == ","
        ]
    except csv.Error as error:
        raise ValueError(f"{path.name} is not a CSV file: {error}.") from None
    return max(readings, key=_aligned_share)


def _aligned_share(rows: list[list[str]]) -> float:
    """The largest share of rows that split into the same number of cells.

    Not their count: under a wrong separator, a cell with several lines makes several rows.
    """
    widths = Counter(len(row) for row in rows if row)
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)


def _workbook_rows(name: str, data: bytes) -> list[list[str]]:
    """The worksheet that was in front when the workbook was saved."""
    import openpyxl

    try:
        size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if size > _LARGEST_MB * 2**20:
            raise ValueError(f"it unpacks to more than {_LARGEST_MB} MB")
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).active
        sheet.reset_dimensions()  # some programs state them wrongly
        return [list(map(_text, row)) for row in sheet.iter_rows(values_only=True)]
    except Exception as error:  # openpyxl has no common class for what a damaged file raises
        raise ValueError(
            f"{name} can't be read as an .xlsx workbook ({error}): save it as CSV."
        ) from None


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value.replace(microsecond=0)).removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)
