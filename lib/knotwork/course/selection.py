"""Choosing lectures and problem sets by the names that an instructor types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from knotwork.course.folders import Course
from knotwork.errors import KnotworkError


@dataclass(frozen=True)
class Selection:
    """`data` names data sets that go out although no notebook loads them."""

    lectures: list[Path]
    sets: list[str]
    data: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ", ".join([*map(short_name, self.lectures), *self.sets])


def number_of(name: str) -> int | None:
    """10 for "10-priors" and for "ps10". A name such as "exam1" has no number."""
    match = re.match(r"(?:ps)?(\d+)(?:$|[-_ .])", name, re.IGNORECASE)
    return int(match[1]) if match else None


def short_name(lecture: Path) -> str:
    return lecture.stem if number_of(lecture.stem) is None else re.split("[-_ .]", lecture.stem)[0]


def everything(course: Course) -> Selection:
    return Selection(sorted(course.lectures.glob("[!.]*.ipynb")), list(course.masters()))


def lectures_named(lectures: Sequence[Path], name: str) -> list[Path]:
    """By its number, or by its file's name with or without the suffix."""
    stem = Path(name).name.lower().removesuffix(".ipynb")
    exact = [path for path in lectures if path.stem.lower() == stem]
    return exact or [p for p in lectures if stem.isdecimal() and number_of(p.stem) == int(stem)]


def by_name(course: Course, names: Sequence[str]) -> Selection:
    """The lectures (`10`) and sets (`ps10`) named, or everything if none is. Paths work too."""
    whole = everything(course)
    if not names:
        return whole
    lectures, sets = set(), set()
    for name in names:
        named_lectures = lectures_named(whole.lectures, name)
        named_sets = [
            each
            for each, master in course.masters().items()
            if Path(name).name.lower() in (each.lower(), master.name.lower(), master.stem.lower())
        ]
        if not named_lectures and not named_sets:
            raise KnotworkError(
                f"There is no lecture or problem set {name!r}. The names are: {whole}."
            )
        lectures.update(named_lectures)
        sets.update(named_sets)
    return Selection(sorted(lectures), sorted(sets))


def by_list(course: Course, text: str) -> Selection:
    """The numbers and names in a list such as `01-04,07,midterm`, and whatever is numbered 0."""
    whole = everything(course)
    known = {number_of(name) for name in (*(path.stem for path in whole.lectures), *whole.sets)}
    numbers, names = {0}, []
    for part in map(str.strip, text.split(",")):
        if not (match := re.fullmatch(r"(\d+)\s*(?:[-–]\s*(\d+))?", part)):
            names.append(part)
            continue
        span = int(match[1]), int(match[2] or match[1])
        if missing := [number for number in span if number not in known]:
            raise KnotworkError(f"There is no lecture or problem set numbered {missing[0]}.")
        if span[0] > span[1]:
            raise KnotworkError(f"{part!r} runs backwards. Write a range as 01-04.")
        numbers.update(number for number in known if number and span[0] <= number <= span[1])
    named = by_name(course, names) if names else Selection([], [])
    return Selection(
        [p for p in whole.lectures if number_of(p.stem) in numbers or p in named.lectures],
        [name for name in whole.sets if number_of(name) in numbers or name in named.sets],
    )
