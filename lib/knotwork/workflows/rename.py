"""`knotwork rename`: giving a set another name, with its marks.

Every step can be repeated, and the gradebook changes last, so a killed run is finished by the next.
"""

import re

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.gradebook.deadlines import rename_deadlines
from knotwork.gradebook.store import changing, graded_sets, rename_assignment
from knotwork.problemset.editions import kept_editions
from knotwork.problemset.model import ProblemSet


def rename(settings: Settings, old: str, new: str) -> bool:
    """If the master was moved by hand already, only the records follow. Returns if it is graded."""
    course = settings.course
    with changing(settings, f"rename-{old}") as gradebook:
        graded = graded_sets(gradebook)
        if old not in (*graded, *course.sets()):
            raise KnotworkError(f"There is no problem set {old!r}.")
        has_records = all((course.editions / name).exists() for name in (old, new))
        if (
            new in graded
            or has_records
            or old.casefold() == new.casefold()
            or _differ(course, old, new)
        ):
            raise KnotworkError(f"There is already another set called {new}.")
        was_moved = new in course.masters()
        folders = [course.editions / old, settings.results(old)]
        folders += [] if was_moved else [course.exercises / old, course.solutions / old]
        for place in (
            settings.submitted,
            settings.autograded,
            settings.feedback,
            settings.originals,
        ):
            folders += [each / old for each in place("", "").glob("*/")]
        for folder in folders:
            if folder.is_dir():
                folder.rename(folder.with_name(new))
        rename_deadlines(settings, old, new)
        if old not in course.masters() and course.outline.is_file():
            name = rf"(?i)(?<=[\"']){re.escape(old)}(?=[\"'])"
            text = re.sub(
                r"\bsets\s*=\s*(\[[^\]]*|.*)",
                lambda sets: re.sub(name, new, sets[0]),
                course.outline.read_text(encoding="utf-8-sig"),
            )
            write_whole(course.outline, text.encode())
        rename_assignment(gradebook, old, new)
    return old in graded


def _differ(course: Course, old: str, new: str) -> bool:
    """Whether `new` has a master, and not that of an edition which the class was given as `old`."""
    if new not in course.masters() or old not in course.sets():
        return False
    given = [*kept_editions(course, old).values(), *kept_editions(course, new).values()]
    names = [[q.names for q in each.questions] for each in given]
    return [q.names for q in ProblemSet.read(course.master(new)).questions] not in names
