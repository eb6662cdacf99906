"""What releasing a set needs from the class's records."""

from datetime import datetime

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.gradebook.deadlines import read_deadlines


def class_deadlines(course: Course) -> dict[str, datetime]:
    """Each set's due time, for those without an extension."""
    deadlines = read_deadlines(Settings.load(course))
    return {each.assignment: each.due for each in deadlines if not each.student}


def require_released(course: Course, name: str) -> None:
    term = Term(course)
    if name not in term.released().sets:
        week = term.week_of(name)
        why = (
            f"its week is released on {week.release:%Y-%m-%d at %H:%M}"
            if week
            else "no week lists it"
        )
        raise KnotworkError(f"{name} is private: {why}. Change {course.outline} to release it.")
