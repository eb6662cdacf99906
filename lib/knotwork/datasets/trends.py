"""Google Trends' "Interest over time" export."""

import re
import unicodedata
from collections import Counter
from os import PathLike
from pathlib import Path

import pandas as pd

from knotwork.datasets.trend_dates import looks_like_date, parse_dates
from knotwork.tables import read_table

_QUERY_AND_PLACE = re.compile(r"(.+?)\s*[:：]\s*[(（].*[)）]")
_BELOW_ONE = 0.5

Line = tuple[int, list[str]]


def read_trends(path: str | PathLike[str]) -> pd.DataFrame:
    """Read the CSV file that Google Trends exports from its "Interest over time" chart.

    The export may be in any language and at any step from months to minutes, and a spreadsheet
    may have saved it again. Anything else raises a `ValueError` that names the cause, as do dates
    that could be read in two ways.

    Returns
    -------
    DataFrame
        A float column for each query, on a sorted `DatetimeIndex` named "date". The heading
        "yahoo: (Worldwide)" gives the column "yahoo", unless only the place tells two columns
        apart. "<1" reads as 0.5. Times keep their UTC offset, or become UTC if it changes.
    """
    # A file of numbers holds too few letters to tell one code page from another.
    rows = read_table(path, code_pages=["cp1252"])
    width = max(map(len, rows), default=0)
    lines = [
        (number, [cell.strip() for cell in row] + [""] * (width - len(row)))
        for number, row in enumerate(rows, start=1)
        if "".join(row).strip()
    ]
    try:
        return _interest_over_time(lines)
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def _interest_over_time(lines: list[Line]) -> pd.DataFrame:
    when, start = _find_dates(lines)
    heading_row = _find_heading(lines[:start], when)
    headings, body = lines[heading_row][1], lines[heading_row + 1 :]
    numbers = [number for number, _ in body]
    dates = parse_dates([_plain(cells[when]) for _, cells in body], numbers)

    has_places = any(map(_QUERY_AND_PLACE.fullmatch, headings))
    queries = {}
    for column, heading in enumerate(headings):
        cells = [cells[column] for _, cells in body]
        if column == when or not (heading or any(cells)):
            continue
        known = {cell: _interest(cell) for cell in set(cells)}
        is_notes = has_places and not _QUERY_AND_PLACE.fullmatch(heading)
        if is_notes and set(known.values()) == {None}:
            continue
        if not heading:
            raise ValueError(f"column {column + 1} has values but no heading")
        if heading in queries:
            raise ValueError(f"two columns have the heading {heading!r}")
        queries[heading] = values = [known[cell] for cell in cells]
        if None in values:
            row = values.index(None)
            raise ValueError(
                f"line {numbers[row]} has {repr(cells[row]) if cells[row] else 'no value'} for "
                f"{heading!r}, where Google Trends gives a number from 0 to 100, or '<1'"
            )
    if not queries:
        raise ValueError("it has dates but no column of search interest")
    table = pd.DataFrame(queries, index=dates.rename("date"), dtype=float).sort_index()
    names = [_QUERY_AND_PLACE.sub(r"\1", heading) for heading in queries]
    return table.set_axis(names, axis="columns") if len(set(names)) == len(names) else table


def _find_dates(lines: list[Line]) -> tuple[int, int]:
    """The column that holds the dates, and the position of the first line that has one there."""
    if not lines:
        raise ValueError("the file is empty")
    found = [
        (column, row)
        for row, (_, cells) in enumerate(lines[:50])
        for column, cell in enumerate(cells)
        if looks_like_date(_plain(cell))
    ]
    if found:
        [(when, _)] = Counter(column for column, _ in found).most_common(1)
        return when, next(row for column, row in found if column == when)
    if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", lines[-1][1][0]):
        raise ValueError(
            f"the dates have become a spreadsheet's serial numbers, such as {lines[-1][1][0]}; "
            "format that column as dates and save it again"
        )
    raise ValueError(
        "no line has a date. In Google Trends, download an 'Interest over time' chart that shows "
        "some data. In a spreadsheet, format the dates as 2004-01-31. For a plain column of "
        "numbers, use pandas.read_csv"
    )


def _find_heading(above: list[Line], when: int) -> int:
    """The position of the line that names the queries, among those above the first date."""
    for row in reversed(range(len(above))):
        if any(map(_QUERY_AND_PLACE.fullmatch, above[row][1])):
            return row
    if above:
        names = [cell for column, cell in enumerate(above[-1][1]) if cell and column != when]
        if any(_interest(name) is None for name in names):
            return len(above) - 1
    raise ValueError("the line above the first date should name the queries, as in 'Month,yahoo'")


def _plain(cell: str) -> str:
    """Full-width digits and no-break spaces as their ordinary forms."""
    return unicodedata.normalize("NFKC", cell)


def _interest(cell: str) -> float | None:
    text = _plain(cell).replace(" ", "").replace(",", ".")
    if text == "<1":
        return _BELOW_ONE
    try:
        value = float(text)
    except ValueError:
        return None
    return value if 0 <= value <= 100 else None
