"""Copies of the gradebook, taken before each command that changes it."""

import filecmp
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError

KEPT = 30
_ROOM = 10**9  # bytes; a gradebook so large that 30 would not fit keeps fewer, but at least 5
_DISK_FAULTS = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "the file or its disk is read-only",
    sqlite3.SQLITE_CANTOPEN: "its folder is missing, full or read-only",
    sqlite3.SQLITE_BUSY: "another program is holding it",
}


class Damaged(KnotworkError):
    """The gradebook itself is at fault, and not the disk that it lies on."""


def database_error(place: object, error: object) -> KnotworkError:
    if fault := _DISK_FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
        return KnotworkError(f"{place} can't be written: {fault}. No mark was lost.")
    return Damaged(
        f"The gradebook {place} can't be used: {error}. `knotwork restore` lists its snapshots."
    )


def snapshots(settings: Settings) -> list[Path]:
    """Oldest first."""
    return sorted(settings.snapshots.glob("[0-9]*-before-*.db"))


def snapshot(settings: Settings, why: str) -> None:
    """Copy the gradebook, unless the latest copy is the same."""
    if settings.gradebook is None or not settings.gradebook.is_file():
        return
    earlier = snapshots(settings)
    settings.snapshots.mkdir(exist_ok=True)
    partial = settings.snapshots / ".snapshot.partial"
    try:
        copy_database(settings.gradebook, partial)
        if earlier and filecmp.cmp(partial, earlier[-1], shallow=False):
            return
        number = int(earlier[-1].name.partition("-")[0]) + 1 if earlier else 1
        now = f"{datetime.now(UTC):%Y-%m-%d-%H%MZ}"
        partial.replace(settings.snapshots / f"{number:05d}-{now}-before-{why}.db")
    finally:
        partial.unlink(missing_ok=True)
    kept = min(KEPT, max(5, _ROOM // max(1, settings.gradebook.stat().st_size)))
    for path in earlier[: 1 - kept]:
        path.unlink()


def copy_database(source: Path, destination: Path) -> None:
    """A consistent copy, even while formgrader is saving a mark."""
    try:
        with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(destination)) as new:
            old.backup(new)
    except sqlite3.DatabaseError as error:
        is_disk = isinstance(error, sqlite3.OperationalError)
        raise database_error(destination.parent if is_disk else source, error) from error
