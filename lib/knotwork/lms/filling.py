"""Putting a problem set's marks into a copy of an LMS's sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.lms.sheet import Column, Sheet, parse_number
from knotwork.lms.spreadsheets import number_text, write_table
from knotwork.lms.systems import SYSTEMS

_PROTECTED = {"ex": "excused in the sheet", "n/a": "not assigned this work in the sheet"}


@dataclass(frozen=True)
class Score:
    """What a student's row should get. Without `points`, `reason` says why there are none."""

    points: float | None
    out_of: float
    reason: str
    is_excused: bool = False
    is_missing: bool = False  # then a mark in the sheet was given some other way, and stays


@dataclass
class Filling:
    """The cells to write, by row, and a line for everyone whom the instructor should know about."""

    column: Column
    cells: dict[int, str] = field(default_factory=dict)
    is_scaled: bool = False
    replaced: list[str] = field(default_factory=list)  # the sheet held another mark
    left: dict[str, list[str]] = field(default_factory=dict)  # given no mark, by the reason


def fill(
    sheet: Sheet, column: Column, scores: Mapping[int, Score], scale: bool | None = None
) -> Filling:
    """Decide each cell. A mark that isn't known leaves its cell as it is."""
    lms, filling = SYSTEMS[sheet.lms], Filling(column)
    for row, score in scores.items():
        old, student = sheet.rows[row][column.index].strip(), sheet.students[row]
        if old.casefold() in _PROTECTED:
            new = None
        elif score.points is None or (score.is_missing and parse_number(old)):
            new = lms.excused if score.is_excused else None
        else:
            factor = _factor(sheet, column, score.out_of, scale)
            filling.is_scaled |= factor != 1
            new = number_text(score.points * factor, decimals=2)
            new = (lms.zero if new == "0" else new).replace(".", sheet.decimal)
        if new is None:
            reason = _PROTECTED.get(old.casefold(), score.reason)
            filling.left.setdefault(reason, []).append(f"{student}{f', keeps {old}' * bool(old)}")
            continue
        filling.cells[row] = new
        if old and parse_number(old) != parse_number(new):
            filling.replaced.append(f"{student}: {old} becomes {new}")
    return filling


def write_filled(sheet: Sheet, fillings: Sequence[Filling], path: Path) -> None:
    """Write the copy as the LMS's importer wants it, however the original was saved."""
    rows = [list(sheet.header), *map(list, sheet.rows)]
    for filling in fillings:
        for row, cell in filling.cells.items():
            rows[row + 1][filling.column.index] = cell
    dropped = sheet.dropped - {filling.column.index for filling in fillings}
    kept = [at for at in range(len(sheet.header)) if at not in dropped]
    kept = [at for at in kept if any(row[at].strip() for row in rows)]
    # Students choose their names. The other cells are the LMS's own, such as "-" for no date.
    names = {sheet.places().get(kind) for kind in ("name", "first", "last")}
    verbatim = [place for place, at in enumerate(kept) if at not in names]
    write_table(path, [[row[at] for at in kept] for row in rows], sheet.separator, verbatim)


def find_column(sheet: Sheet, assignment: str, wanted: str | None = None) -> Column:
    """The column titled `wanted`, or else the only one that names the problem set."""
    if wanted is not None:
        found = [c for c in sheet.columns if wanted.strip().casefold() in _spellings(c)]
    elif only := SYSTEMS[sheet.lms].only_column(sheet):
        return only
    else:
        found = columns_named(sheet, assignment)
    if len(found) == 1:
        return found[0]
    titles = ", ".join(repr(column.title) for column in found or sheet.columns) or "none"
    if found:
        raise KnotworkError(
            f"Several columns of {sheet.path.name} could be {wanted or assignment}: {titles}. "
            "Choose one with --column TITLE."
        )
    raise KnotworkError(
        f"No column of {sheet.path.name} is named for {wanted or assignment}. Choose one with "
        "--column TITLE, or publish the assignment in the LMS, marked in points, and download the "
        f"sheet again. The columns for marks are: {titles}."
    )


def columns_named(sheet: Sheet, assignment: str) -> list[Column]:
    """For ps01: "ps01", "PS 1: Least squares" and "Problem set #1", but not "PS 10" or "PS 1.2"."""
    pattern = re.escape(assignment.casefold())
    if match := re.fullmatch(r"([a-z]+)0*(\d+)", assignment.casefold()):
        word = r"p(?:roblem)?[\W_]*s(?:et)?" if match[1] == "ps" else match[1]
        pattern = rf"{word}[\W_]*0*{match[2]}"
    named = re.compile(rf"(?<![a-z]){pattern}(?![a-z\d]|\.\d)")
    return [column for column in sheet.columns if named.search(column.label.casefold())]


def _spellings(column: Column) -> list[str]:
    """A title in full, and without and as the id that the LMS appends."""
    id = re.findall(r"(\d+)\)?$", column.title.removeprefix(column.label))
    return [column.title.casefold(), column.label.casefold(), *id]


def _factor(sheet: Sheet, column: Column, out_of: float, scale: bool | None) -> float:
    maximum, lms = column.maximum, SYSTEMS[sheet.lms]
    if maximum is not None and isclose(maximum, out_of, abs_tol=0.005):
        return 1.0
    if scale and maximum and out_of:
        return maximum / out_of
    if scale:
        raise KnotworkError(f"{column.title!r} in {sheet.path.name} has no maximum to scale to.")
    if maximum is None:
        return 1.0
    clash = f"The set is out of {out_of:g}, but {column.title!r} is out of {maximum:g}"
    if scale is None:
        raise KnotworkError(
            f"{clash}. Pass --scale to convert the marks, or --no-scale to write them as they are."
        )
    if maximum < out_of and not lms.can_pass_maximum:
        raise KnotworkError(f"{clash}, and {lms.title} would drop marks above that. Pass --scale.")
    return 1.0
