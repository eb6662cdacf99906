"""Keeping `hub/released/` equal to what students may have now. The grader's account runs this."""

import shutil
import time
import zlib
from dataclasses import replace
from datetime import UTC, datetime
from logging import Logger
from pathlib import Path

from knotwork.course import Course
from knotwork.course.outline import Outline
from knotwork.course.release import Release
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, visible_files, write_whole
from knotwork.workflows.releasing import class_deadlines
from knotwork_hub.layout import OUTBOUND, RELEASED, STAMP, TITLE

_POLL = 1.5  # seconds: less than it takes a student to fetch a set and start its kernel
# Inside outbound/, so that a new year takes it away too. nbgrader overlooks a name with a dot.
_WITHHELD = OUTBOUND / ".withheld"


class Publisher:
    """While `problem` is set, students keep what was last released."""

    def __init__(self, course: Course, log: Logger) -> None:
        self._course, self._log = course, log
        self._published: object = None
        self.problem = ""

    def follow(self) -> None:
        while True:
            time.sleep(_POLL)
            self.catch_up()

    def catch_up(self) -> None:
        try:
            if (sources := self._sources()) != self._published:
                self._published = None
                publish(self._course)
                self._published = sources
            self.problem = ""
        except Exception as error:  # whatever staff have written, the next week must still come
            problem = str(error) if isinstance(error, KnotworkError) else repr(error)
            if problem != self.problem:
                self._log.error("Nothing new is being released. %s", problem)
            self.problem = problem

    def _sources(self) -> object:
        """Something cheap that changes whenever the release might."""
        course, now = self._course, datetime.now(UTC)
        paths = [*course.masters().values(), *course.data_files()]
        paths += [*visible_files(course.lectures), *visible_files(OUTBOUND)]
        for pattern in ("course/*.toml", "course/*.md", "course/*.csv", "course/*.py", "data/*.md"):
            paths += course.root.glob(pattern)
        weeks = [week.is_released(now) for week in Outline.of(course).weeks]
        return weeks, {path: path.stat().st_ctime_ns for path in paths}


def publish(course: Course) -> None:
    term = Term(course)
    due = term.released()
    _withhold_all_but(due.sets)
    # A set and its data wait for formgrader's Release too, and are what it released.
    masters = course.masters()
    exercises = {
        course.exercises / name / path.name: path.read_bytes()
        for name in due.sets
        if (path := OUTBOUND / name / masters[name].name).is_file()
    }
    chosen = replace(due, sets=[path.parent.name for path in exercises])
    files = Release(term, chosen, exercises, due=class_deadlines(course)).files()
    wanted = {RELEASED / name: data for name, data in files.items()}
    wanted[TITLE] = term.outline.title.encode()
    _remove_all_but({*wanted, STAMP})
    for path, data in wanted.items():
        write_whole(path, data)
    write_whole(STAMP, fingerprint({name: zlib.crc32(files[name]) for name in files}).encode())


def _withhold_all_but(sets: list[str]) -> None:
    """Take a set out of the exchange while the outline keeps it private, and then put it back."""
    for path in list(OUTBOUND.glob("[!.]*")):
        if path.name not in sets:
            _WITHHELD.mkdir(mode=0o700, exist_ok=True)
            shutil.rmtree(_WITHHELD / path.name, ignore_errors=True)
            path.rename(_WITHHELD / path.name)
    for path in list(_WITHHELD.glob("*")):
        if (OUTBOUND / path.name).exists():  # it has been released afresh
            shutil.rmtree(path)
        elif path.name in sets:
            path.rename(OUTBOUND / path.name)


def _remove_all_but(wanted: set[Path]) -> None:
    kept = wanted | {folder for path in wanted for folder in path.parents}
    for path in sorted(set(RELEASED.rglob("*")) - kept, reverse=True):
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink()
