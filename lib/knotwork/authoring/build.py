"""Rebuilding many notebooks at once, so that one failure does not hold up the others."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from knotwork.authoring.lectures import build_lecture
from knotwork.course import Course
from knotwork.course.release import SYLLABUS
from knotwork.course.selection import Selection
from knotwork.course.syllabus import Timetable
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.files import write_whole


def rebuild(course: Course, chosen: Selection) -> Iterator[str]:
    """Yield a line for each notebook built, then raise if any could not be."""
    failures: list[str] = []

    def attempt(name: str, work: Callable[[], bool]) -> str:
        try:
            return f"{name}: {'updated' if work() else 'unchanged'}"
        except KnotworkError as error:
            failures.append(str(error))
            return f"{name}: failed, and left as it was"

    # Before any kernel starts: nbgrader changes this process's folder while it works.
    if chosen.sets:
        from knotwork.authoring.exercises import build_exercise, proving_pool

        with proving_pool(course) as judges:
            for name in chosen.sets:
                yield attempt(name, partial(build_exercise, course, name, judges))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        yield from pool.map(
            lambda path: attempt(path.stem, partial(build_lecture, path)), chosen.lectures
        )
    if failures:
        raise KnotworkError("\n\n".join(failures))


def write_syllabus(term: Term) -> None:
    """Bring the stored syllabus's weeks in line with the outline."""
    if (path := term.course.root / SYLLABUS).is_file():
        timetable = Timetable(term, [name for held in term.weeks.values() for name in held.sets])
        write_whole(path, timetable.syllabus(path.read_text("utf-8-sig"), routes=True).encode())


def check_exercises(course: Course, chosen: Selection) -> None:
    """Raise unless `exercises/` is just what the masters give."""
    from knotwork.authoring.exercises import orphans, stale

    if names := stale(course, chosen.sets):
        raise KnotworkError(f"exercises/ is stale. Run: knotwork build {' '.join(names)}")
    if chosen.sets == list(course.masters()) and (names := orphans(course)):
        raise KnotworkError(f"exercises/{names[0]} has no master. Delete it.")
