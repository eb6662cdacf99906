"""The class: its students, and the accounts under which nbgrader files their work.

One student can have several accounts. They are tied to the roster each time that it is read, so
a later or corrected roster links work that is already graded, and no mark ever has to be moved.
"""

import difflib
from collections import defaultdict

import sqlalchemy as sql
from nbgrader import api

from knotwork.errors import KnotworkError
from knotwork.gradebook import format
from knotwork.gradebook.format import ROSTER, SUBMISSIONS
from knotwork.lms.students import ANY, Directory, Student, normal
from knotwork.lms.system import Upload
from knotwork.lms.systems import SYSTEMS


def listed_students(gradebook: api.Gradebook) -> list[Student]:
    rows = gradebook.db.scalars(sql.select(ROSTER.c.listing).order_by(ROSTER.c.place))
    return list(map(format.read_listing, rows))


def store_students(gradebook: api.Gradebook, students: list[Student]) -> None:
    """Replace the roster. It doesn't commit."""
    gradebook.db.execute(ROSTER.delete())
    if rows := [{"place": at, "listing": format.listing(s)} for at, s in enumerate(students)]:
        gradebook.db.execute(ROSTER.insert(), rows)


class Roster:
    """The `listed` students, by default the stored ones, and anyone else who has an account."""

    def __init__(self, gradebook: api.Gradebook, listed: list[Student] | None = None) -> None:
        listed = listed_students(gradebook) if listed is None else listed
        self.listed, self.directory = set(listed), Directory(listed)
        self.of_account: dict[str, Student] = {}
        self.accounts: dict[Student, list[str]] = defaultdict(list)
        self.uploads: dict[str, dict[str, Upload]] = defaultdict(dict)  # by account, then by set
        self._known_as: dict[str, dict[Student, None]] = defaultdict(dict)

        columns = SUBMISSIONS.c.account, SUBMISSIONS.c.assignment, SUBMISSIONS.c.upload
        for row in gradebook.db.execute(sql.select(*columns).order_by(SUBMISSIONS.c.assignment)):
            self.uploads[row.account][row.assignment] = format.read_upload(row.upload)
        for account in gradebook.db.execute(api.Student.__table__.select()):
            self._add(account)
        everyone = dict.fromkeys([*listed, *self.of_account.values()])
        self.everyone = sorted(everyone, key=lambda student: student.id.casefold())

    def work(self, student: Student, assignment: str) -> list[str]:
        """The student's accounts that handed in this set."""
        return [id for id in self.accounts[student] if assignment in self.uploads[id]]

    def is_for_one_set(self, account: str) -> bool:
        return any(SYSTEMS[each.lms].ids_are_for_one_set for each in self.uploads[account].values())

    def strays(self, assignment: str | None = None) -> list[Student]:
        """Those who handed in work, or this set, under an id that the roster lacks."""
        return [
            student
            for student in self.everyone
            if self.listed and student not in self.listed
            if any(
                assignment in (None, name)
                for id in self.accounts[student]
                for name in self.uploads[id]
            )
        ]

    def find(self, typed: str) -> Student | None:
        """Whom an id that the instructor typed means."""
        found = self.directory.find(typed, ANY) or list(self._known_as.get(normal(typed), ()))
        if len(found := [student for student in found if student.id == typed] or found) > 1:
            raise KnotworkError(f"{typed!r} could be {' or '.join(map(str, found))}.")
        return found[0] if found else None

    def __getitem__(self, typed: str) -> Student:
        if student := self.find(typed):
            return student
        names = {text.casefold(): s for s in self.everyone for text in (s.name, s.id) if text}
        close = difflib.get_close_matches(typed.casefold(), names, n=1)
        raise KnotworkError(
            f"No student has the id {typed!r}. "
            + (f"Did you mean {names[close[0]]}? " if close else "")
            + "`knotwork roster` lists the class, and `knotwork roster SHEET` updates it."
        )

    def _add(self, account: sql.Row) -> None:
        uploads = list(self.uploads[account.id].values())
        clues = [(("account", account.id),), *(upload.ids for upload in uploads)]
        own = {"lms": account.lms_user_id, "email": account.email}
        if not self.is_for_one_set(account.id):
            clues += [((kind, key), (ANY, key)) for kind, key in own.items() if key]
        clues += [] if uploads else [((ANY, account.id),)]
        student = next(filter(None, map(self.directory.only, clues)), None)
        if student is None:
            name = " ".join(filter(None, (account.first_name, account.last_name)))
            own["login"] = uploads[-1].student if uploads else account.id
            student = Student(
                name or next((upload.name for upload in uploads if upload.name), ""),
                {kind: key for kind, key in own.items() if key},
                enrolled=not self.listed and not self.is_for_one_set(account.id),
            )
        self.of_account[account.id] = student
        self.accounts[student].append(account.id)
        for key in {account.id, account.lms_user_id, *(each.student for each in uploads)} - {None}:
            self._known_as[normal(key)][student] = None
