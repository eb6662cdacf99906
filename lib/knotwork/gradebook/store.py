"""Opening the gradebook, one writer at a time, and reading and writing Knotwork's own tables."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Literal

import filelock
import sqlalchemy as sql
from nbgrader import api
from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook import format
from knotwork.gradebook.format import EDITIONS, FORMAT, RULINGS, SUBMISSIONS, TABLES, VERSION
from knotwork.gradebook.records import Submission
from knotwork.gradebook.snapshots import database_error, snapshot
from knotwork.problemset.notebooks import Notebook

EMPTYING = "gradebook.emptying"
"""While `archive --new-year` empties the course, this file names the archive."""


@contextmanager
def open_gradebook(settings: Settings) -> Iterator[Gradebook]:
    if (settings.course.records / EMPTYING).exists():
        raise KnotworkError(
            "The course is half emptied. Finish with `knotwork archive --new-year`."
        )
    url = settings.directory.db_url
    try:
        _prepare(settings)
        with Gradebook(url, settings.directory.course_id) as gradebook:
            yield gradebook
    except (sql.exc.DatabaseError, sqlite3.DatabaseError) as error:
        raise database_error(settings.gradebook or url, getattr(error, "orig", error)) from error


@contextmanager
def changing(settings: Settings, why: str) -> Iterator[Gradebook]:
    """The gradebook, for this process alone to write, once a snapshot has been taken."""
    with sole_writer(settings):
        snapshot(settings, why)
        with open_gradebook(settings) as gradebook:
            yield gradebook


@contextmanager
def sole_writer(settings: Settings) -> Iterator[None]:
    """Refuse to start while another run is writing, and tidy up after one that was killed."""
    records = settings.course.records
    lock, busy = filelock.FileLock(records / "gradebook.lock"), records / "gradebook.busy"
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise KnotworkError(
            "Another run is changing this course. Try again when it has finished."
        ) from None
    try:
        if busy.exists():
            with results_lock(settings):
                for partial in list(records.rglob(".*.partial")):
                    partial.unlink(missing_ok=True)
        busy.touch()
        yield
    finally:
        busy.unlink(missing_ok=True)
        lock.release()


def results_lock(settings: Settings) -> filelock.BaseFileLock:
    """`knotwork teach` publishes results too, and must not put older marks over newer."""
    return filelock.FileLock(settings.course.records / "gradebook.results.lock")


def _prepare(settings: Settings) -> None:
    """Make the gradebook if it is new, migrate an older one, and refuse a later one."""
    engine = sql.create_engine(settings.directory.db_url)
    try:
        with engine.begin() as connection:
            if (version := _version(connection)) == FORMAT:
                return
            format.check_format(f"The gradebook {settings.directory.db_url}", version or 0)
            if version:
                snapshot(settings, "upgrade")
            # All at once, so that a kill can't leave half a gradebook.
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            if _version(connection) == 1:
                format.migrate_from_1(connection, settings)
            elif not sql.inspect(connection).get_table_names():
                _create_nbgraders_tables(connection)
            TABLES.create_all(connection)
            connection.execute(VERSION.delete())
            connection.execute(VERSION.insert().values(version=FORMAT))
    finally:
        engine.dispose()


def _version(connection: sql.Connection) -> int | None:
    has_table = sql.inspect(connection).has_table(VERSION.name)
    return connection.scalar(sql.select(VERSION)) if has_table else None


def _create_nbgraders_tables(connection: sql.Connection) -> None:
    """nbgrader would run the `alembic` program, which is slow, and found only on the PATH."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    api.Base.metadata.create_all(connection)
    revisions = ScriptDirectory(str(files("nbgrader") / "alembic"))
    MigrationContext.configure(connection).stamp(revisions, "head")


def graded_sets(gradebook: Gradebook) -> list[str]:
    return sorted(gradebook.db.scalars(sql.select(SUBMISSIONS.c.assignment).distinct()))


def rename_assignment(gradebook: Gradebook, old: str, new: str) -> None:
    """`new` must have no submissions, though `teach` may have told nbgrader of it."""
    names = set(gradebook.db.scalars(sql.select(api.Assignment.name)))
    if {old, new} <= names:
        gradebook.remove_assignment(new)
    for table in (SUBMISSIONS, EDITIONS, RULINGS):
        gradebook.db.execute(table.update().filter_by(assignment=old).values(assignment=new))
    gradebook.db.execute(sql.update(api.Assignment).filter_by(name=old).values(name=new))
    gradebook.db.commit()


class Records:
    """One set's submissions, editions and rulings. Nothing here commits."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._db, self._mine = gradebook.db, {"assignment": assignment}
        self._one = sql.select(SUBMISSIONS.c.upload, SUBMISSIONS.c.record).filter_by(
            account=sql.bindparam("id"), **self._mine
        )

    def __iter__(self) -> Iterator[Submission]:
        """One at a time, and without those whom nbgrader has since removed."""
        account = SUBMISSIONS.c.account
        query = sql.select(account).filter_by(**self._mine).order_by(account)
        accounts = self._db.scalars(query.where(account.in_(sql.select(api.Student.id)))).all()
        return map(self.__getitem__, accounts)

    def get(self, account: str) -> Submission | None:
        row = self._db.execute(self._one, {"id": account}).first()
        return format.read_submission(account, *row) if row else None

    def __getitem__(self, account: str) -> Submission:
        return format.read_submission(account, *self._db.execute(self._one, {"id": account}).one())

    def notebook(self, account: str) -> Notebook:
        """The notebook that was chosen among the student's files, not yet repaired."""
        query = sql.select(SUBMISSIONS.c.notebook).filter_by(account=account, **self._mine)
        return format.unpacked_notebook(self._db.scalar(query))

    def put(self, submission: Submission, notebook: Notebook | None = None) -> None:
        values = format.submission_row(submission)
        values |= {"notebook": format.packed_notebook(notebook)} if notebook else {}
        self._put(SUBMISSIONS, {"account": submission.account}, values)

    def editions(self) -> dict[str, sql.Row]:
        """The editions that work was graded by, each with its `notebook` and `tests`."""
        rows = self._db.execute(EDITIONS.select().filter_by(**self._mine))
        return {row.edition: row for row in rows}

    def put_edition(self, edition: str, notebook: str, tests: str) -> None:
        self._put(EDITIONS, {"edition": edition}, {"notebook": notebook, "tests": tests})

    def forget_edition(self, edition: str) -> None:
        self._db.execute(EDITIONS.delete().filter_by(edition=edition, **self._mine))

    def rulings(self, kind: Literal["full-credit", "excused"]) -> list[str]:
        """The instructor's decisions, which every regrade keeps."""
        query = sql.select(RULINGS.c.subject).filter_by(kind=kind, **self._mine)
        return sorted(self._db.scalars(query))

    def rule(self, kind: Literal["full-credit", "excused"], subject: str, holds: bool) -> None:
        row = {"kind": kind, "subject": subject, **self._mine}
        self._db.execute(RULINGS.delete().filter_by(**row))
        if holds:
            self._db.execute(RULINGS.insert().values(row))

    def credited(self) -> dict[str, tuple[str, ...]]:
        """The questions with full credit, by edition."""
        pairs = [subject.rpartition("/") for subject in self.rulings("full-credit")]
        return {edition: tuple(q for e, _, q in pairs if e == edition) for edition, _, _ in pairs}

    def _put(self, table: sql.Table, key: dict[str, str], values: dict) -> None:
        key = key | self._mine
        if not self._db.execute(table.update().filter_by(**key), values).rowcount:
            self._db.execute(table.insert(), key | values)
