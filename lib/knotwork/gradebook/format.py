"""The stored format: Knotwork's tables in nbgrader's database, their JSON, and their migrations.

The dataclasses may change freely. What is written here changes only with a new `FORMAT` and a
migration. Results, marking sheets and archives carry the same number.
"""

import json
import statistics
import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from knotwork.check.verdict import Cause, Status
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.gradebook.records import GradeStatus, Grading, Mark, Submission
from knotwork.gradebook.recovery import Recovered, recover_edition
from knotwork.judge.report import Doubt, Note, Outcome, Report
from knotwork.lms.students import ANY, Student
from knotwork.lms.system import Upload

FORMAT = 2

Json = dict[str, Any]


def _key(name: str, length: int = 128) -> sql.Column:
    return sql.Column(name, sql.String(length), primary_key=True)


TABLES = sql.MetaData()
VERSION = sql.Table("knotwork_format", TABLES, sql.Column("version", sql.Integer, primary_key=True))
SUBMISSIONS = sql.Table(
    "knotwork_submission",
    TABLES,
    _key("assignment"),
    _key("account"),
    sql.Column("student", sql.Text, nullable=False, index=True),  # as the download spelled it
    sql.Column("upload", sql.JSON, nullable=False),
    sql.Column("record", sql.JSON, nullable=False),
    sql.Column("notebook", sql.LargeBinary),  # compressed JSON, without outputs
)
EDITIONS = sql.Table(
    "knotwork_edition",
    TABLES,
    _key("assignment"),
    _key("edition"),
    sql.Column("notebook", sql.Text, nullable=False),  # its name in nbgrader's tables and folders
    sql.Column("tests", sql.Text, nullable=False),  # a grading by any other tests is out of date
)
ROSTER = sql.Table(
    "knotwork_roster",
    TABLES,
    sql.Column("place", sql.Integer, primary_key=True, autoincrement=False),
    sql.Column("listing", sql.JSON, nullable=False),
)
RULINGS = sql.Table(
    "knotwork_ruling",
    TABLES,
    _key("assignment"),
    _key("kind", 16),  # "full-credit", of "EDITION/QUESTION", or "excused", of a student's id
    _key("subject", 256),
)

_UPLOAD = "lms", "student", "ids", "name", "late", "number", "is_group", "reply_to"
_SUBMISSION = "digests", "problem", "note", "edition", "pinned", "passed_over"
_GRADING = "digest", "edition", "tests", "version", "points", "credited", "cleared", "shelved"
_REPORT = "failure", "answers", "answered", "repairs", "added"
_OUTCOME = (
    *("cell", "question", "hidden", "status", "points", "max_points", "message", "mistake"),
    *("author_detail", "cause", "case"),
)
_NOTE = "cell", "message", "cause", "names"
_DOUBT = "question", "text", "cause"
# What JSON holds as text or as a list.
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("digests", "credited", "answered", "repairs", "names"), tuple),
    **dict.fromkeys(("time", "dated", "handed_in"), datetime.fromisoformat),
    "ids": lambda pairs: tuple(map(tuple, pairs)),
    "problem": GradeStatus,
    "status": Status,
    "cause": Cause,
}


def check_format(what: object, version: int) -> None:
    if version > FORMAT:
        raise KnotworkError(
            f"{what} is in format {version}, and this Knotwork knows only format {FORMAT}. "
            "Update Knotwork."
        )


def _stored(value: object, names: tuple[str, ...]) -> Json:
    return {name: getattr(value, name) for name in names}


def _read(data: Json, names: tuple[str, ...]) -> Json:
    values = ((name, data.get(name)) for name in names)
    return {n: _TYPES[n](v) if n in _TYPES and v is not None else v for n, v in values}


def submission_row(submission: Submission) -> Json:
    upload, record = submission.upload, _stored(submission, _SUBMISSION)
    if grading := submission.grading:
        report = grading.report
        record["grading"] = _stored(grading, _GRADING) | _stored(report, _REPORT)
        record["grading"] |= {
            "given": {id: [m.points, m.out_of, shown] for id, (m, shown) in grading.given.items()},
            "outcomes": [_stored(outcome, _OUTCOME) for outcome in report.outcomes],
            "notes": [_stored(note, _NOTE) for note in report.notes],
            "doubts": [_stored(doubt, _DOUBT) for doubt in report.doubts],
        }
    record["handed_in"] = submission.handed_in and submission.handed_in.isoformat()
    record["earlier"] = {digest: _upload(each) for digest, each in submission.earlier.items()}
    return {"student": upload.student, "upload": _upload(upload), "record": record}


def _upload(upload: Upload) -> Json:
    times = {name: t and t.isoformat() for name, t in _stored(upload, ("time", "dated")).items()}
    return _stored(upload, _UPLOAD) | times


def read_upload(data: Json) -> Upload:
    return Upload(**_read(data, (*_UPLOAD, "time", "dated")))


def read_submission(account: str, upload: Json, record: Json) -> Submission:
    grading = None
    if data := record.get("grading"):
        report = Report(
            outcomes=tuple(Outcome(**_read(each, _OUTCOME)) for each in data["outcomes"]),
            notes=tuple(Note(**_read(each, _NOTE)) for each in data["notes"]),
            doubts=tuple(Doubt(**_read(each, _DOUBT)) for each in data["doubts"]),
            **_read(data, _REPORT),
        )
        given = {id: (Mark(*mark), shown) for id, (*mark, shown) in data["given"].items()}
        grading = Grading(report=report, given=given, **_read(data, _GRADING))
    earlier = {digest: read_upload(each) for digest, each in record.get("earlier", {}).items()}
    fields = _read(record, (*_SUBMISSION, "handed_in"))
    return Submission(account, read_upload(upload), earlier=earlier, grading=grading, **fields)


def packed_notebook(notebook: Json) -> bytes:
    return zlib.compress(json.dumps(notebook).encode())


def unpacked_notebook(packed: bytes) -> Json:
    return json.loads(zlib.decompress(packed))


def listing(student: Student) -> Json:
    names = {"name": "name", "keys": "ids", "also": "other_ids", "enrolled": "enrolled"}
    return {stored: getattr(student, name) for stored, name in names.items()}


def read_listing(data: Json) -> Student:
    return Student(data["name"], data["keys"], list(map(tuple, data["also"])), data["enrolled"])


# Format 1 had no editions. It kept each submission as one JSON record, in this table.
_RECORDS_1 = sql.table(
    "knotwork_record",
    *map(sql.column, ("assignment", "student_id", "notebook")),
    sql.column("record", sql.JSON),
)


def migrate_from_1(connection: sql.Connection, settings: Settings) -> None:
    """Give each graded set the edition that it was graded by. No mark moves."""
    TABLES.create_all(connection)
    old = _RECORDS_1.c
    # Without those whom nbgrader has since removed.
    rows = _RECORDS_1.select().where(old.student_id.in_(sql.select(api.Student.id)))
    for name in connection.scalars(sql.select(old.assignment).distinct()).all():
        own = connection.execute(rows.where(old.assignment == name)).all()
        sample = (unpacked_notebook(row.notebook) for row in own if row.notebook)
        if found := recover_edition(connection, settings, name, sample):
            _migrate_set(connection, name, own, found)
    connection.exec_driver_sql(f"DROP TABLE {_RECORDS_1.name}")
    config = settings.course.records / "nbgrader_config.py"
    text = config.read_bytes().replace(b"knotwork.grading.plugins", b"knotwork.workflows.plugins")
    write_whole(config, text)


def _migrate_set(connection: sql.Connection, name: str, rows: Sequence, found: Recovered) -> None:
    is_credit = (RULINGS.c.assignment == name) & (RULINGS.c.kind == "full-credit")
    subject = f"{found.edition}/" + RULINGS.c.subject
    connection.execute(RULINGS.update().where(is_credit).values(subject=subject))
    tests = []
    for row in rows:
        record = row.record | {"edition": None if row.record["status"] != "ok" else found.edition}
        record["problem"] = None if record["status"] == "ok" else record["status"]
        if graded := record["graded"]:
            tests.append(
                found.tests if graded["tests"] == found.format_1_tests else graded["tests"]
            )
            report = graded["report"]
            causes = {True: Cause.DIED, False: Cause.ERROR}
            record["grading"] = graded | report
            record["grading"] |= {
                "edition": found.edition,
                "tests": tests[-1],
                "points": {id: graded["points"].get(id, 0.0) for id in found.graded_cells},
                "given": {},
                "shelved": {f"{found.edition} {k}": v for k, v in graded["shelved"].items()},
                "notes": [n | {"cause": causes[n["lost"]], "names": []} for n in report["notes"]],
                "doubts": graded["doubts"]
                + [{"text": report["failure"]}] * bool(report["failure"]),
            }
        values = submission_row(read_submission(row.student_id, _upload_from_1(record), record))
        key = {"assignment": name, "account": row.student_id, "notebook": row.notebook}
        connection.execute(SUBMISSIONS.insert().values(key | values))
    # If the tests were mended and nobody was regraded, the marks stand until the next `grade`.
    in_force = found.tests if found.tests in tests or not tests else statistics.mode(tests)
    edition = {"edition": found.edition, "notebook": found.notebook, "tests": in_force}
    connection.execute(EDITIONS.insert().values(assignment=name, **edition))


def _upload_from_1(record: Json) -> Json:
    student, number = record["student"], record["attachment"]
    ids = {
        "canvas": [["lms", student], ["id", student]],
        "moodle": [["moodle", student], ["name", record["name"]]],
    }
    return record | {
        "lms": record["layout"],
        "ids": ids.get(record["layout"], [[ANY, student]]),
        "late": record["late"] if number or record["pinned"] else None,
        "time": record["timestamp"],
        "number": number,
        "is_group": False,
        "reply_to": f"{number}.ipynb" if number else "",
    }
