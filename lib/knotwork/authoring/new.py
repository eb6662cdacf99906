"""Starting a set, a lecture or an outline, from the files in `course/`."""

import re
import tomllib
from pathlib import Path

from knotwork.course import Course
from knotwork.course.selection import number_of
from knotwork.errors import KnotworkError
from knotwork.files import unused_name, write_whole

_LAST_RESERVED = 21
_SETTINGS = """\
# The course, week by week. What no week lists is private: no bundle, wheel, site or hub has it.
title = "Knotwork"
# instructor = "Your name"
# url = "https://example.org/regression"  # this course's website
# full_course_url = "https://example.org/knotwork"  # where links to omitted lectures go
# zone = "America/New_York"  # of the dates below
"""
_IN_FIRST_WEEK = """\
data = ["credit"]  # handed out although no notebook loads it
# release = 2027-01-11
# due = 2027-01-18T23:59:00
"""


def check_name(name: str) -> None:
    """It becomes a folder's name on every system, and a pattern in nbgrader."""
    if not re.fullmatch(r"[^\W_][\w-]{0,49}", name):
        raise KnotworkError(
            f"{name!r} can't be a name. Use up to 50 letters, digits, hyphens and underscores."
        )
    if (number := number_of(name)) is not None and number <= _LAST_RESERVED:
        raise KnotworkError(
            f"Numbers up to {_LAST_RESERVED} are Knotwork's own, and an update would clash with "
            f"{name}. Use a word, such as midterm."
        )


def new_set(course: Course, name: str) -> Path:
    check_name(name)
    folders = (path.name for path in course.solutions.glob("*"))
    if name.casefold() in map(str.casefold, (*course.sets(), *folders)):
        raise KnotworkError(f"There is already a set called {name}.")
    master = course.solutions / name / f"{name}.ipynb"
    write_whole(master.with_name("attempts.py"), _template(course, "attempts.py", name))
    write_whole(master, _template(course, "set.ipynb", name))
    return master


def new_lecture(course: Course, name: str) -> Path:
    check_name(name)
    if name.casefold() in (path.stem.casefold() for path in course.lectures.glob("*.ipynb")):
        raise KnotworkError(f"There is already a lecture called {name}.")
    write_whole(path := course.lectures / f"{name}.ipynb", _template(course, "lecture.ipynb", name))
    return path


def _template(course: Course, file: str, name: str) -> bytes:
    title = re.sub("[-_]+", " ", name)
    text = (course.records / "templates" / file).read_text(encoding="utf-8")
    return text.replace("# TITLE", f"# {title[0].upper()}{title[1:]}").encode()


def new_outline(course: Course, route: str) -> Path | None:
    """Give the outline that route's weeks, and keep its settings. Returns the old one's copy."""
    routes = tomllib.loads((course.records / "routes.toml").read_text(encoding="utf-8"))
    if (weeks := routes.get(route.casefold())) is None:
        raise KnotworkError(f"There is no route {route!r}. Choose from {', '.join(routes)}.")
    old = course.outline.read_bytes() if course.outline.is_file() else None
    settings = old.decode("utf-8-sig", "replace").replace("\r\n", "\n") if old else _SETTINGS
    text = re.split(r"(?m)^\s*\[\[\s*week", settings)[0].rstrip() + "\n"
    for numbers in weeks:
        is_first = numbers is weeks[0]
        lectures = ", ".join(f'"{number:02}"' for number in numbers)
        sets = ", ".join(f'"ps{number:02}"' for number in [0] * is_first + numbers)
        text += (
            f"\n[[week]]\nlectures = [{lectures}]\nsets = [{sets}]\n" + _IN_FIRST_WEEK * is_first
        )
    kept = None
    if old not in (None, text.encode()):
        write_whole(kept := unused_name(course.records / "replaced" / "course.toml"), old or b"")
    write_whole(course.outline, text.encode())
    return kept
