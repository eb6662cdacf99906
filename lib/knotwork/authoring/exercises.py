"""Generating exercises through nbgrader, away from `exercises/` and the class's gradebook."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from knotwork.authoring.masters import tidy_master
from knotwork.authoring.settings import exercise_settings
from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import visible_files, write_whole
from knotwork.judge.pool import Pool
from knotwork.judge.proof import prove
from knotwork.problemset.model import ProblemSet

_QUIET = logging.Logger("generate_assignment", logging.CRITICAL)


def generate(course: Course, name: str) -> dict[Path, bytes]:
    """The files of the set's exercise, by their place in the course."""
    with tempfile.TemporaryDirectory() as scratch:
        config = exercise_settings()
        config.GenerateAssignment.no_database = True
        coursedir = CourseDirectory(
            root=str(course.root),
            source_directory=course.solutions.name,
            release_directory=scratch,
            assignment_id=name,
            db_url="sqlite://",
        )
        try:
            GenerateAssignment(coursedir=coursedir, config=config, log=_QUIET).start()
        except NbGraderException as error:
            raise KnotworkError(str(error)) from error
        # Read as text, so that the line ends are the same on every system.
        return {
            course.exercises / path.relative_to(scratch): path.read_text("utf-8").encode()
            for path in visible_files(Path(scratch))
        }


def proving_pool(course: Course) -> Pool:
    """The pool in which masters prove themselves, under the limits that students will have."""
    return Pool.for_own_code(Settings.load(course).limits)


def build_exercise(course: Course, name: str, pool: Pool) -> bool:
    """Tidy and prove the set's master, and update its exercise; return whether that changed."""
    tidy_master(course.master(name))
    prove(ProblemSet.read(course.master(name)), pool)
    files = generate(course, name)
    strays = [path for path in visible_files(course.exercises / name) if path not in files]
    changed = [write_whole(path, content) for path, content in files.items()]
    for path in strays:
        path.unlink()
    return any(changed) or bool(strays)


def stale(course: Course, names: Sequence[str]) -> list[str]:
    """Those of the sets whose exercise is not what its master gives."""

    def stored(name: str) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in visible_files(course.exercises / name)}

    return [name for name in names if stored(name) != generate(course, name)]


def orphans(course: Course) -> list[str]:
    """What `exercises/` holds that no master accounts for."""
    held = {path.relative_to(course.exercises).parts[0] for path in visible_files(course.exercises)}
    return sorted(held - set(course.masters()) - {"README.md"})
