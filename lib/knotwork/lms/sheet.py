"""A class list with columns for marks, from whichever system."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from knotwork.lms.students import Student, whole_number

# Titles without case, spaces or punctuation. Where a sheet has two of a kind, the earlier wins.
_TITLES = {
    "id": ("id", "studentid", "userid", "lmsuserid", "lmsid", "identifier"),
    "login": ("sisloginid", "login", "loginid", "username", "user", "netid"),
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname", "forename", "first"),
    "last": ("lastname", "surname", "familyname", "last"),
    "email": ("email", "emailaddress", "mail"),
    "sis": ("sisuserid", "idnumber", "studentnumber", "sid", "orgdefinedid"),
    "other": ("section", "integrationid", "rootaccount", "endoflineindicator"),
}
_NAMES = ("name", "first", "last")
_NUMBER = re.compile(r"-?(?:\d+(?:[.,]\d+)?|[.,]\d+)")


def parse_number(cell: str) -> float | None:
    """A mark with a decimal point or comma. No LMS writes thousands separators in marks."""
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def decimal_sign(cells: list[str]) -> str:
    return "," if any("," in cell and parse_number(cell) is not None for cell in cells) else "."


@dataclass(frozen=True)
class Column:
    """A column for marks. `label` is its title without what the LMS adds to it."""

    index: int
    title: str
    label: str
    maximum: float | None


@dataclass(frozen=True)
class Sheet:
    """A table below its header, and what an LMS's module has made of it. Rows count from 0."""

    path: Path
    header: list[str]
    rows: list[list[str]]
    lms: str = ""
    students: dict[int, Student] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)
    dropped: frozenset[int] = frozenset()  # columns that a filled copy holds only if it fills them
    times: dict[int, datetime] = field(default_factory=dict)  # when each student handed in
    decimal: str = "."
    separator: str = ","  # the one that the LMS's importer wants

    @cached_property
    def titles(self) -> list[str]:
        return [re.sub(r"[\W_]", "", title).casefold() for title in self.header]

    def places(self) -> dict[str, int]:
        """The column that holds each kind of name or id, going by the usual titles."""
        found = {kind: [t for t in known if t in self.titles] for kind, known in _TITLES.items()}
        return {kind: self.titles.index(present[0]) for kind, present in found.items() if present}

    def impersonal(self) -> frozenset[int]:
        """The columns that don't say who a student is."""
        personal = {title for known in _TITLES.values() for title in known}
        return frozenset(at for at, title in enumerate(self.titles) if title not in personal)

    def cells(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.rows]

    def read_students(self, places: dict[str, int], id_kind: str = "") -> dict[int, Student]:
        """Each row that holds an id. `id_kind` is what the column for "id" holds, if known."""
        students = {}
        for at, row in enumerate(self.rows):
            cells = {kind: row[place].strip() for kind, place in places.items() if kind != "other"}
            name, first, last = (cells.pop(kind, "") for kind in _NAMES)
            if id := cells.pop("id", ""):
                id = whole_number(id) or id
                cells[id_kind or ("id" if id.isdigit() or cells.get("login") else "login")] = id
            if ids := {kind: key for kind, key in cells.items() if key}:
                students[at] = Student(" ".join((name or f"{first} {last}").split()), ids)
        return students
