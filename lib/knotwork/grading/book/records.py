"""What Knotwork remembers of each student's hand-in. It commits together with the marks."""

import json
import zlib
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader.api import Gradebook, Student

from knotwork.grading.book.connection import RECORDS
from knotwork.judge import Report
from knotwork.judge.repair import Doubt


@dataclass(frozen=True)
class Graded:
    """The last grading of a hand-in, and what it was based on."""

    digest: str
    tests: str
    version: str
    report: Report
    points: dict[str, float]  # what each graded cell was out of
    answers: dict[str, str]  # by question
    answered: list[str]
    added: dict[str, str]  # those added cells that the report has a note on
    repairs: list[str]
    doubts: list[Doubt]
    cleared: dict[str, str]  # by question: the mark or comment that a changed answer undid
    shelved: dict[str, Any]  # by cell and answer: what was undone, in case that answer returns
    credited: list[str]  # the questions for which everyone has full credit


@dataclass(frozen=True)
class Record:
    """`id` names the student in the gradebook and on disk; `student` is as the source had it."""

    id: str
    student: str
    name: str
    layout: str
    late: bool
    attachment: int | None
    timestamp: str | None
    digests: list[str]  # of every hand-in so far; the last is the one that counts
    status: str  # intake's: "ok", "unreadable" or "needs-review"
    note: str
    dated: str | None = None  # the time on its files, by the clock of whoever made the zip
    pinned: bool = False  # the instructor chose it, so only provably newer work replaces it
    passed_over: str = ""  # the folder of an upload that may be older, and was never counted
    graded: Graded | None = None

    @property
    def digest(self) -> str:
        return self.digests[-1]

    def graded_by(self, tests: str) -> Graded | None:
        """The grading, if it is of this hand-in and by these tests."""
        graded = self.graded
        current = graded and (graded.digest, graded.tests) == (self.digest, tests)
        return graded if current and self.status == "ok" else None


def graded_sets(gradebook: Gradebook) -> list[str]:
    return sorted(gradebook.db.scalars(sql.select(RECORDS.c.assignment).distinct()))


def sets_on_moodle(gradebook: Gradebook, participants: Collection[str]) -> set[str]:
    """The sets that were handed in under any of these numbers, which Moodle never reuses."""
    query = sql.select(RECORDS.c.assignment, RECORDS.c.student).where(RECORDS.c.layout == "moodle")
    return {row.assignment for row in gradebook.db.execute(query) if row.student in participants}


class Records:
    """One assignment's records. Nothing here commits."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._db = gradebook.db
        self._assignment = assignment
        self._mine = RECORDS.c.assignment == assignment
        self._by_id = sql.select(RECORDS.c.record).where(*self._row(sql.bindparam("id")))

    def ids(self) -> list[str]:
        """Whoever has a record, unless nbgrader has since removed them."""
        column = RECORDS.c.student_id
        query = sql.select(column).where(self._mine, column.in_(sql.select(Student.id)))
        return list(self._db.scalars(query.order_by(column)))

    def get(self, id: str) -> Record | None:
        data = self._db.scalar(self._by_id, {"id": id})
        if data is None:
            return None
        if graded := data["graded"]:
            report = Report.from_json(graded["report"])
            doubts = [Doubt(**doubt) for doubt in graded["doubts"]]
            data["graded"] = Graded(**graded | {"report": report, "doubts": doubts})
        return Record(**data)

    def __getitem__(self, id: str) -> Record:
        if (record := self.get(id)) is None:
            raise KeyError(id)
        return record

    def notebook(self, id: str) -> dict[str, Any]:
        """The notebook that intake chose: not repaired, and without outputs."""
        packed = self._db.scalar(sql.select(RECORDS.c.notebook).where(*self._row(id)))
        return json.loads(zlib.decompress(packed))

    def put(self, record: Record, notebook: dict[str, Any] | None = None) -> None:
        values: dict[str, Any] = {"student": record.student, "layout": record.layout}
        values |= {"name": record.name, "record": asdict(record)}
        if notebook is not None:
            values["notebook"] = zlib.compress(json.dumps(notebook).encode())
        if not self._db.execute(RECORDS.update().where(*self._row(record.id)), values).rowcount:
            key = {"assignment": self._assignment, "student_id": record.id}
            self._db.execute(RECORDS.insert(), key | values)

    def _row(self, id: object) -> tuple[sql.ColumnElement[bool], ...]:
        return self._mine, RECORDS.c.student_id == id
