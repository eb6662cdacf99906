"""Opening the gradebook, one writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import filelock
import sqlalchemy as sql
from nbgrader.api import Base, Gradebook

from knotwork.errors import KnotworkError
from knotwork.course.settings import Settings

FORMAT = 1
"""The version of the tables, results, marking sheets and archives. Raise it with a converter."""

TABLES = sql.MetaData()
_format = sql.Table("knotwork_format", TABLES, sql.Column("version", sql.Integer, primary_key=True))
RECORDS = sql.Table(
    "knotwork_record",
    TABLES,
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student_id", sql.String(128), primary_key=True),
    sql.Column("student", sql.Text, nullable=False, index=True),
    sql.Column("layout", sql.String(16), nullable=False),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("record", sql.JSON, nullable=False),
    sql.Column("notebook", sql.LargeBinary),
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
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("kind", sql.String(16), primary_key=True),
    sql.Column("subject", sql.String(256), primary_key=True),
)


def check_format(what: object, version: int) -> None:
    if version > FORMAT:
        raise KnotworkError(
            f"{what} is in format {version}, and this Knotwork knows only format {FORMAT}. "
            "Update Knotwork."
        )


@contextmanager
def open_gradebook(settings: Settings) -> Iterator[Gradebook]:
    url = settings.directory.db_url
    try:
        prepare(url)
        with Gradebook(url, settings.directory.course_id) as gradebook:
            yield gradebook
    except sql.exc.DatabaseError as error:
        raise KnotworkError(f"The gradebook {url} can't be used: {error.orig}.") from error


@contextmanager
def sole_writer(settings: Settings) -> Iterator[None]:
    """Refuse to start while another run is grading. A killed run leaves no lock behind."""
    lock = filelock.FileLock(settings.course.records / "gradebook.lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise KnotworkError(
            "Another run is grading this course. Try again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()


def prepare(url: str) -> None:
    """Make the gradebook if it is new, and refuse one from a later Knotwork."""
    engine = sql.create_engine(url)
    try:
        with engine.begin() as connection:
            if not sql.inspect(connection).has_table(_format.name):
                _create(connection)
            version = connection.scalar(sql.select(_format))
            if version is None:
                connection.execute(_format.insert().values(version=FORMAT))
            else:
                check_format(f"The gradebook {url}", version)
    finally:
        engine.dispose()


def _create(connection: sql.Connection) -> None:
    """Make every table at once, so that a kill can't leave half a gradebook.

    Left to itself nbgrader runs the `alembic` program, which is slow, and is not found unless
    the environment has been activated.
    """
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    is_new = not sql.inspect(connection).get_table_names()
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    if is_new:
        Base.metadata.create_all(connection)
        revisions = ScriptDirectory(str(files("nbgrader") / "alembic"))
        MigrationContext.configure(connection).stamp(revisions, "head")
    TABLES.create_all(connection)
