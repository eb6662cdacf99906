"""Copies of the gradebook, taken before each command that changes it."""

import filecmp
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.grading.book.connection import open_gradebook, sole_writer
from knotwork.course.settings import Settings

KEPT = 30
_ROOM = 10**9  # bytes; a gradebook so large that 30 would not fit keeps fewer, but at least 5


@contextmanager
def changing(settings: Settings, why: str) -> Iterator[Gradebook]:
    """The gradebook, for this process alone to write, once a snapshot has been taken."""
    with sole_writer(settings):
        snapshot(settings, why)
        with open_gradebook(settings) as gradebook:
            yield gradebook


def snapshots(settings: Settings) -> list[Path]:
    """Oldest first."""
    return sorted(settings.snapshots.glob("[0-9]*-before-*.db"))


def snapshot(settings: Settings, why: str) -> None:
    """Copy the gradebook, unless the latest copy is the same."""
    if settings.gradebook is None or not settings.gradebook.is_file():
        return
    earlier = snapshots(settings)
    settings.snapshots.mkdir(exist_ok=True)
    partial = settings.snapshots / ".partial"
    partial.unlink(missing_ok=True)
    copy_database(settings.gradebook, partial)
    if earlier and filecmp.cmp(partial, earlier[-1], shallow=False):
        partial.unlink()
        return
    number = int(earlier[-1].name.partition("-")[0]) + 1 if earlier else 1
    now = f"{datetime.now(UTC):%Y-%m-%d-%H%MZ}"
    partial.replace(settings.snapshots / f"{number:05d}-{now}-before-{why}.db")
    kept = min(KEPT, max(5, _ROOM // max(1, settings.gradebook.stat().st_size)))
    for path in earlier[: 1 - kept]:
        path.unlink()


def copy_database(source: Path, destination: Path) -> None:
    """A consistent copy, even while formgrader is saving a mark."""
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(destination)) as new:
            old.backup(new)
    except sqlite3.DatabaseError as error:
        raise KnotworkError(
            f"The gradebook {source} can't be used: {error}. "
            "`knotwork restore` lists its snapshots."
        ) from error
