"""`course/course.toml`: the course's title, and what each week holds.

Building a wheel reads it too, so this module uses only the standard library.
"""

import difflib
import re
import tomllib
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, NoReturn
from zoneinfo import ZoneInfo

from knotwork.course.folders import Course
from knotwork.course.zones import zone_named
from knotwork.errors import KnotworkError

_TEXTS = "title", "instructor", "url", "full_course_url", "zone"
_LISTS = "lectures", "sets", "data"
_TIMES = {"release": time(0, 0), "due": time(23, 59)}  # what a date alone means


@dataclass(frozen=True)
class Week:
    """`data` names data sets to hand out although no notebook loads them."""

    number: int
    lectures: tuple[str, ...]
    sets: tuple[str, ...]
    data: tuple[str, ...]
    release: datetime | None
    due: datetime | None

    def is_released(self, now: datetime) -> bool:
        return self.release is None or self.release <= now


class Outline:
    """The file's settings and weeks. Whether the notebooks that it names exist is not checked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = path.read_text(encoding="utf-8-sig")
            table = tomllib.loads(self._text)
        except FileNotFoundError:
            raise KnotworkError(
                f"{path} is missing, so nothing is released. `knotwork new course` writes one."
            ) from None
        except UnicodeDecodeError:
            raise KnotworkError(f"{path} must be saved as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise KnotworkError(
                f"{path} is not valid TOML: {error}. Each week starts with [[week]], and has "
                'lines such as lectures = ["01"], in straight quotes, and release = 2027-01-11.'
            ) from None
        self._refuse_unknown(table, 0, (*_TEXTS, "week"))
        for key in _TEXTS:
            if not isinstance(text := table.get(key, ""), str):
                self.refuse(0, key, f"{key} must be text in quotes")
            if text and key.endswith("url") and not re.fullmatch(r"https?://[^\s<>()]+", text):
                self.refuse(0, key, f"{key} must be an address that starts with https://")
        self.title: str = table.get("title") or "Knotwork"
        self.instructor: str = table.get("instructor", "")
        self.url: str = table.get("url", "")
        self.full_course_url: str = table.get("full_course_url", "")
        self._zone = self._read_zone(table["zone"]) if table.get("zone") else None
        weeks = table.get("week", [])
        if not isinstance(weeks, list) or not all(isinstance(week, dict) for week in weeks):
            self.refuse(0, "week", "each week starts with [[week]], in double brackets")
        for number, week in enumerate(weeks, start=1):  # first, since a misplaced zone is here
            self._refuse_unknown(week, number, (*_LISTS, *_TIMES))
        self.weeks = [self._read_week(number, week) for number, week in enumerate(weeks, start=1)]

    @classmethod
    def of(cls, course: Course) -> "Outline":
        return cls(course.outline)

    def refuse(self, week: int, key: str, cause: str) -> NoReturn:
        """Raise with the line of `key` in that week's table; week 0 is the top of the file."""
        lines = self._text.split("\n")
        starts = [0, *(n for n, line in enumerate(lines) if re.match(r"\s*\[\[\s*week", line))]
        start = starts[min(week, len(starts) - 1)]
        pattern = rf"[\s\[\"']*{re.escape(key)}\b"
        found = (n for n in range(start, len(lines)) if re.match(pattern, lines[n]))
        raise KnotworkError(f"{self.path}, line {next(found, start) + 1}: {cause}.")

    def _refuse_unknown(self, table: dict[str, Any], week: int, known: tuple[str, ...]) -> None:
        for key in table:
            if key not in known:
                close = difflib.get_close_matches(key.lower(), known, n=1)
                advice = f"Write {close[0]}" if close else f"Choose from {', '.join(known)}"
                if key in _TEXTS:
                    advice = "Move it above the first [[week]]"
                self.refuse(week, key, f"{'a week' if week else 'a course'} has no {key}. {advice}")

    def _read_zone(self, name: str) -> ZoneInfo:
        if (zone := zone_named(name)) is None:
            self.refuse(0, "zone", f"{name!r} is no zone. Name a place, such as America/New_York")
        return zone

    def _read_week(self, number: int, table: dict[str, Any]) -> Week:
        lectures, sets, data = (self._read_names(number, key, table.get(key, [])) for key in _LISTS)
        release, due = (self._read_time(number, key, table.get(key)) for key in _TIMES)
        if release and due and due < release:
            self.refuse(number, "due", f"week {number} is due before it is released")
        # A time without seconds lasts until the end of its minute, as in deadlines.csv.
        due = due and due.replace(second=due.second or 59)
        return Week(
            number, lectures, sets, tuple(n.removesuffix(".csv") for n in data), release, due
        )

    def _read_names(self, week: int, key: str, value: Any) -> tuple[str, ...]:
        names = value if isinstance(value, list) else [value]
        if not all(type(name) in (str, int) for name in names):
            self.refuse(week, key, f'{key} must be a list of names, such as ["01", "02"]')
        return tuple(str(name).strip() for name in names)

    def _read_time(self, week: int, key: str, value: Any) -> datetime | None:
        if value is None:
            return None
        if not isinstance(value, date):
            cause = f"{key} must be a date without quotes: 2027-01-18 or 2027-01-18T23:59:00"
            self.refuse(week, key, cause)
        moment = value if isinstance(value, datetime) else datetime.combine(value, _TIMES[key])
        if moment.tzinfo:
            return moment
        if not self._zone:
            self.refuse(
                week, key, 'a date needs a zone: write zone = "America/New_York" at the top'
            )
        moment = moment.replace(tzinfo=self._zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset() and moment.time() != time(0):
            self.refuse(week, key, "the clocks change in that hour. Add an offset such as -05:00")
        return moment
