"""Time zones, by the names of places."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones


def zone_named(name: str) -> ZoneInfo | None:
    """In any letter case."""
    known = _names().get(name.casefold())
    return ZoneInfo(known) if known else None


@cache
def _names() -> dict[str, str]:
    # EST has no summer time, and Etc/GMT+5 lies five hours behind Greenwich, not ahead of it.
    places = (name for name in available_timezones() if "/" in name and "GMT" not in name)
    return {name.casefold(): name for name in (*places, "UTC")}
