"""Reading a date and time. One that could mean two moments is refused."""

import re
import warnings
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from knotwork.course.zones import zone_named

_EXAMPLE = "2027-02-01 23:59 America/New_York"
_ZONED = re.compile(
    r"(?P<time>.*(?:\d:\d\d(?:\.\d+)?|\d ?[ap]\.?m\.?(?![a-z])))\s*"
    r"(?:(?P<name>[a-z]+(?:/[\w+-]+)+)"
    r"|(?:UTC|GMT)?\s*(?P<sign>[+−-])(?P<hours>[01]?\d):?(?P<minutes>[0-5]\d)?|UTC|GMT|Z)",
    re.IGNORECASE,
)
# Two defaults show which parts were left out. A time without seconds lasts to its minute's end.
_DEFAULTS = datetime(2000, 1, 1, 0, 0, 59), datetime(2004, 3, 2, 1, 0, 59)


def due_time(text: str) -> datetime:
    """An aware time. `ValueError` says what is unclear, in words that follow the text."""
    if not (match := _ZONED.fullmatch(" ".join(text.split()))):
        raise ValueError(
            "needs a time of day and a clear zone: a place or an offset, since letters such as "
            f"CST name several zones. Write it as {_EXAMPLE} or 2027-02-01 23:59 -05:00"
        )
    local = local_time(match["time"]).replace(tzinfo=_zone(match))
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError("falls in the hour when the clocks change. Give an offset such as -05:00")
    return local


def local_time(text: str) -> datetime:
    """A time without a zone, in any spelling that can mean only one day."""
    year_first = re.match(r"\d{4}", text) is not None
    try:
        with warnings.catch_warnings(action="error"):  # a second zone is only warned of
            readings = {
                parser.parse(text, default=default, dayfirst=day_first and not year_first)
                for default in _DEFAULTS
                for day_first in (False, True)
            }
    except (ValueError, OverflowError, Warning):
        raise ValueError(f"is not a date and time. Write it as {_EXAMPLE}") from None
    time = readings.pop()
    if readings or time.tzinfo or str(time.year) not in text:
        raise ValueError(f"could be more than one day. Write it as {_EXAMPLE}")
    return time


def _zone(match: re.Match[str]) -> tzinfo:
    if match["name"]:
        if (zone := zone_named(match["name"])) is None:
            raise ValueError(f"names no known zone. Write it as {_EXAMPLE}")
        return zone
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset)
    return UTC
