"""Saving a class in one zip, starting a new year, and going back to an archive or a snapshot."""

import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

from nbgrader.utils import rmtree

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.files import unused_name
from knotwork.grading import folders
from knotwork.grading.book import students
from knotwork.grading.book.connection import (
    FORMAT,
    check_format,
    open_gradebook,
    prepare,
    sole_writer,
)
from knotwork.grading.book.records import Records, graded_sets
from knotwork.grading.book.snapshots import copy_database, snapshot
from knotwork.grading.master import Master
from knotwork.grading.publish import refresh
from knotwork.course.settings import Settings

_MANIFEST = "knotwork-archive.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)


def archive(settings: Settings, path: Path, *, new_year: bool = False) -> list[str]:
    """Save the class with the masters and data that marked it. Returns what to say."""
    root, gradebook, places = settings.course.root, _gradebook(settings), _class_places(settings)
    if path.exists():
        raise KnotworkError(f"{path} already exists, and is never overwritten. Name another file.")
    if any(path.resolve().is_relative_to(each) for each in [*places, settings.snapshots]):
        raise KnotworkError(f"{path} lies among the class's own files. Name another folder.")
    if outside := [each for each in [*places, gradebook] if not each.is_relative_to(root)]:
        raise KnotworkError(f"{outside[0]} lies outside the course, and so can't be archived.")
    if not gradebook.is_file():
        raise KnotworkError("There is no class to archive: nothing has been graded or enrolled.")
    course = settings.course
    kept = [
        course.records / "nbgrader_config.py",
        course.solutions,
        course.exercises,
        root / "data",
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with sole_writer(settings), tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with open_gradebook(settings) as book:
            news, sets = refresh(book, settings), graded_sets(book)
        copy, partial = Path(scratch, "gradebook.db"), Path(scratch, "archive.zip")
        copy_database(gradebook, copy)
        with zipfile.ZipFile(
            partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as packed:
            packed.writestr(_MANIFEST, json.dumps({"format": FORMAT, "sets": sets}))
            packed.write(copy, gradebook.relative_to(root))
            for file in (file for place in (*places, *kept) for file in _files(place)):
                packed.write(file, file.relative_to(root))
        with zipfile.ZipFile(partial) as packed:
            _check(packed, path)
        with partial.open("rb+") as file_on_disk:
            os.fsync(file_on_disk.fileno())
        partial.replace(path)
        news.append(f"Saved the class ({', '.join(sets) or 'nothing graded'}) in {path}")
        if new_year:
            news += _retire_hub_exchange(settings, path.stem)
            _clear(settings)
            news.append("The course is empty, and ready for a new roster.")
            if not (exchange := _exchange(settings)).is_relative_to(root):
                news.append(f"The exchange was left alone. Empty {exchange} before collecting.")
    return news


def restore_archive(path: Path, root: Path) -> list[str]:
    """Unpack a class into a new folder, or into a course that has none."""
    try:
        packed = zipfile.ZipFile(path)
    except _DAMAGE as error:
        raise KnotworkError(f"{path} is not an archive, or was cut short: {error}.") from error
    with packed:
        _check(packed, path)
        course = Course(root.resolve())
        if (course.records / "nbgrader_config.py").is_file():
            _make_way(Settings.load(course))
        elif root.exists() and any(root.iterdir()):
            raise KnotworkError(f"{root} holds other files. Name a new folder, or a course.")
        replaced = []
        # The gradebook goes last, so that a restore which is cut short can be run again.
        for entry in reversed(packed.infolist()[1:]):
            target, data = root / entry.filename, packed.read(entry)
            if target.is_file() and target.read_bytes() != data:
                aside = unused_name(course.records / "replaced" / entry.filename)
                aside.parent.mkdir(parents=True, exist_ok=True)
                target.replace(aside)
                replaced.append(f"{entry.filename} differed; yours is now {aside}")
            folders.replace_file(target, data)
    return [*replaced, f"Restored the class in {root}"]


def restore_snapshot(settings: Settings, path: Path) -> list[str]:
    """Put the gradebook back as it was. Returns its sets, whose files need `grade` to follow."""
    gradebook = _gradebook(settings)
    with sole_writer(settings), tempfile.TemporaryDirectory(dir=gradebook.parent) as scratch:
        copy = Path(scratch, "gradebook.db")
        copy_database(path, copy)
        with closing(sqlite3.connect(copy)) as database:
            if ("knotwork_format",) not in database.execute("SELECT name FROM sqlite_master"):
                raise KnotworkError(f"{path} is neither a snapshot nor an archive.")
        prepare(f"sqlite:///{copy}")
        try:
            snapshot(settings, "restore")
        except KnotworkError:
            gradebook.replace(gradebook.with_suffix(".damaged"))
        # Copied into the file, not over it, so that an open formgrader sees the change.
        copy_database(copy, gradebook)
        with open_gradebook(settings) as book:
            sets = graded_sets(book)
            for name in settings.course.masters():
                _forget_later_work(settings, name, set(Records(book, name).ids()))
    return sets


def _forget_later_work(settings: Settings, assignment: str, known: set[str]) -> None:
    """Remove what Knotwork wrote for hand-ins that the gradebook lacks. The originals stay."""
    if not known:
        shutil.rmtree(settings.results(assignment), ignore_errors=True)
    later = [p.parent.name for p in settings.submitted("", "").glob(f"*/{assignment}")]
    if later := [student for student in later if student not in known]:
        master = Master.read(settings, assignment)
        for student in later:
            if folders.is_canonical(master, student):
                for folder in (settings.submitted, settings.autograded, settings.feedback):
                    _remove(folder(student, assignment))


def _check(packed: zipfile.ZipFile, path: Path) -> None:
    """Read every byte, so that nothing is removed or overwritten for a damaged archive."""
    names = packed.namelist()
    if names[:1] != [_MANIFEST]:
        raise KnotworkError(f"{path} was not written by `knotwork archive`.")
    try:
        check_format(path, json.loads(packed.read(_MANIFEST))["format"])
        if damaged := packed.testzip():
            raise ValueError(f"{damaged} can't be read")
    except _DAMAGE as error:
        raise KnotworkError(f"{path} is damaged: {error}.") from error
    for name in names:
        if any(p.anchor or ".." in p.parts for p in (PurePosixPath(name), PureWindowsPath(name))):
            raise KnotworkError(f"{path} holds a path that leads outside it ({name!r}).")


def _make_way(settings: Settings) -> None:
    with sole_writer(settings):
        with open_gradebook(settings) as gradebook:
            if students.has_real_students(gradebook):
                raise KnotworkError(
                    f"{settings.course.root} already holds a class. Restore with --into DIR, "
                    "or first put this class away with `knotwork archive --new-year`."
                )
            students.keep_apart(gradebook, settings, simulated=False)
        _gradebook(settings).unlink()


def _retire_hub_exchange(settings: Settings, name: str) -> list[str]:
    """Move it aside whole: it holds students' own files, which staff may not read or remove."""
    exchange = settings.course.root / "hub" / "exchange" / settings.directory.course_id
    boxes = [
        box for each in ("inbound", "outbound", "feedback") if (box := exchange / each).exists()
    ]
    if not boxes:
        return []
    aside = unused_name(exchange / f"past-{name}")
    aside.mkdir(mode=0o700)
    for box in boxes:
        box.rename(aside / box.name)
    return [f"The hub's exchange is empty. What it held is in {aside}, closed to students."]


def _clear(settings: Settings) -> None:
    # The gradebook goes last, so that a run which is cut short leaves a class to archive again.
    for place in (*_class_places(settings), settings.snapshots, _gradebook(settings)):
        _remove(place)


def _class_places(settings: Settings) -> list[Path]:
    steps = settings.originals, settings.submitted, settings.autograded, settings.feedback
    places = [step("", "") for step in steps]
    places += [settings.results(""), settings.marking, settings.deadlines]
    exchange = _exchange(settings)
    return [*places, exchange] if exchange.is_relative_to(settings.course.root) else places


def _exchange(settings: Settings) -> Path:
    root = settings.directory.config.Exchange.get("root", "/usr/local/share/nbgrader/exchange")
    return Path(root, settings.directory.course_id)


def _gradebook(settings: Settings) -> Path:
    if settings.gradebook is None:
        raise KnotworkError("The gradebook is on a database server: use that server's backups.")
    return settings.gradebook


def _files(place: Path) -> Iterator[Path]:
    """Ordinary files only: a student could link to anything."""
    if place.is_file():
        yield place
    for folder, below, names in os.walk(place):
        below[:] = sorted(set(below) - {"__pycache__", ".ipynb_checkpoints"})
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())


def _remove(place: Path) -> None:
    if place.is_dir():
        rmtree(str(place))
    else:
        place.unlink(missing_ok=True)
