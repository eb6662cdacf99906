"""Saving a class in one zip, starting a new year, and going back to an archive or a snapshot."""

import json
import os
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, unused_name, write_whole
from knotwork.gradebook.accounts import has_real_students, keep_apart
from knotwork.gradebook.deadlines import read_deadlines
from knotwork.gradebook.files import remove, replace_file, seals
from knotwork.gradebook.format import FORMAT, VERSION, check_format
from knotwork.gradebook.snapshots import Damaged, copy_database, snapshot
from knotwork.gradebook.store import EMPTYING, Records, graded_sets, open_gradebook, sole_writer

_MANIFEST = "knotwork-archive.json"
_RESTORING = ".restoring"  # while an archive is unpacked, this file holds its fingerprint
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError)


def archive(settings: Settings, path: Path, *, new_year: bool = False) -> list[str]:
    """Save the class with the masters and data that marked it. Returns what to say."""
    course, gradebook, places = settings.course, _gradebook(settings), _class_places(settings)
    if new_year and (course.records / EMPTYING).exists():
        with sole_writer(settings):
            return _empty(settings)
    if path.exists():
        raise KnotworkError(f"{path} already exists, and is never overwritten. Name another file.")
    if any(path.resolve().is_relative_to(each.resolve()) for each in [*places, settings.snapshots]):
        raise KnotworkError(f"{path} lies among the class's own files. Name another folder.")
    if outside := [each for each in [*places, gradebook] if not each.is_relative_to(course.root)]:
        raise KnotworkError(f"{outside[0]} lies outside the course, and so can't be archived.")
    if not gradebook.is_file():
        raise KnotworkError("There is no class to archive: nothing has been graded or enrolled.")
    kept = course.records / "nbgrader_config.py", course.outline, course.solutions, course.exercises
    copy, partial = gradebook.with_name(".copy.partial"), path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with sole_writer(settings), open_gradebook(settings) as book:
        manifest = {"format": FORMAT, "sets": graded_sets(book)}
        book.close()  # Windows can't remove a file that is open
        try:
            copy_database(gradebook, copy)
            with zipfile.ZipFile(
                partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as packed:
                packed.writestr(_MANIFEST, json.dumps(manifest))
                packed.write(copy, gradebook.relative_to(course.root))
                for place in (*places, *kept, course.root / "data"):
                    for file in _files(place):
                        packed.write(file, file.relative_to(course.root))
            with zipfile.ZipFile(partial) as packed:
                _check(packed, path)
            with partial.open("rb+") as file_on_disk:
                os.fsync(file_on_disk.fileno())
            partial.replace(path)
        finally:
            copy.unlink(missing_ok=True)
            partial.unlink(missing_ok=True)
        if not new_year:
            return [_saved(path)]
        write_whole(course.records / EMPTYING, os.fsencode(path.resolve()))
        return _empty(settings)


def _saved(path: Path) -> str:
    with zipfile.ZipFile(path) as packed:
        sets = json.loads(packed.read(_MANIFEST))["sets"]
    return f"Saved the class ({', '.join(sets) or 'nothing graded'}) in {path}"


def _empty(settings: Settings) -> list[str]:
    """The marker goes last, so that a run which is cut short is finished by the next."""
    marker = settings.course.records / EMPTYING
    if not (path := Path(os.fsdecode(marker.read_bytes()))).is_file():
        raise KnotworkError(
            f"The class was saved in {path}. Put that file back, and run this again."
        )
    news = [_saved(path), *_retire_hub_exchange(settings, path.stem)]
    for place in (*_class_places(settings), settings.snapshots, _gradebook(settings), marker):
        remove(place)
    news.append("The course is empty, and ready for a new roster.")
    if read_deadlines(settings):
        news.append(f"{settings.course.outline} still has last year's dates. Change them.")
    if not (exchange := _exchange(settings)).is_relative_to(settings.course.root):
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
        course, marker = Course(root.resolve()), root / _RESTORING
        contents = fingerprint([(each.filename, each.CRC) for each in packed.infolist()])
        if marker.is_file() and contents.startswith(marker.read_text("ascii")):
            for partial in list(root.rglob(".*.partial")):
                partial.unlink()
        elif (course.records / "nbgrader_config.py").is_file():
            _make_way(Settings.load(course))
        elif root.exists() and any(root.iterdir()):
            raise KnotworkError(f"{root} holds other files. Name a new folder, or a course.")
        root.mkdir(parents=True, exist_ok=True)
        marker.write_text(contents, encoding="ascii")
        replaced = []
        # The gradebook goes last, so that no command takes half a class for a whole one.
        for entry in reversed(packed.infolist()[1:]):
            target, data = root / entry.filename, packed.read(entry)
            if target.is_file() and target.read_bytes() != data:
                aside = unused_name(course.records / "replaced" / entry.filename)
                aside.parent.mkdir(parents=True, exist_ok=True)
                target.replace(aside)
                replaced.append(f"{entry.filename} differed; yours is now {aside}")
            replace_file(target, data)
    with open_gradebook(Settings.load(course)):  # which migrates one of an earlier format
        marker.unlink()
    return [*replaced, f"Restored the class in {root}"]


def restore_snapshot(settings: Settings, path: Path) -> list[str]:
    """Put the gradebook back as it was. Returns its sets, whose files have yet to follow."""
    gradebook = _gradebook(settings)
    with sole_writer(settings):
        copy = gradebook.with_name(".copy.partial")
        try:
            copy_database(path, copy)
            with closing(sqlite3.connect(copy)) as database:
                if (VERSION.name,) not in database.execute("SELECT name FROM sqlite_master"):
                    raise KnotworkError(f"{path} is neither a snapshot nor an archive.")
                check_format(path, *database.execute(f"SELECT * FROM {VERSION.name}").fetchone())
            try:
                snapshot(settings, "restore")
            except Damaged:
                gradebook.replace(unused_name(gradebook.with_suffix(".damaged")))
            # Copied into the file, not over it, so that an open formgrader sees the change.
            copy_database(copy, gradebook)
        finally:
            copy.unlink(missing_ok=True)
        with open_gradebook(settings) as book:
            for name in settings.course.sets():
                _forget_later_work(settings, name, {each.account for each in Records(book, name)})
            return graded_sets(book)


def _forget_later_work(settings: Settings, assignment: str, known: set[str]) -> None:
    """Remove what Knotwork wrote for hand-ins that the gradebook lacks. The originals stay."""
    if not known:
        remove(settings.results(assignment))
    for path in list(settings.submitted("", "").glob(f"*/{assignment}/")):
        account = path.parent.name
        if account not in known and any(seals(path).values()):
            for folder in (settings.submitted, settings.autograded, settings.feedback):
                remove(folder(account, assignment))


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
            if has_real_students(gradebook):
                raise KnotworkError(
                    f"{settings.course.root} already holds a class. Restore with --into DIR, "
                    "or first put this class away with `knotwork archive --new-year`."
                )
            keep_apart(gradebook, settings, simulated=False)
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


def _class_places(settings: Settings) -> list[Path]:
    steps = settings.originals, settings.submitted, settings.autograded, settings.feedback
    places = [step("", "") for step in steps]
    places += [settings.results(""), settings.marking, settings.deadlines, settings.course.editions]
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
    """Ordinary files only: a student could link to anything. A folder that can't be read raises."""

    def fail(error: OSError) -> None:
        raise error

    if place.is_file():
        yield place
    for folder, below, names in os.walk(place, onerror=fail) if place.is_dir() else ():
        below[:] = sorted(set(below) - {"__pycache__", ".ipynb_checkpoints"})
        paths = (Path(folder, name) for name in sorted(names))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())
