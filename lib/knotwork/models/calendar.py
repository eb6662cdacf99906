"""Dates as numbers: calendar steps of their own frequency, with the first date at 1."""

import datetime
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knotwork.models.validation import Floats, refuse

Times = NDArray[np.datetime64]
Integers = NDArray[np.int64]

_HOUR, _DAY, _MONTH = np.timedelta64(1, "h"), np.timedelta64(1, "D"), np.timedelta64(1, "M")


def as_dates(name: str, values: Any) -> pd.DatetimeIndex | None:
    """`values` as a flat index if they are dates or periods, and otherwise None."""
    kind = getattr(getattr(values, "dtype", None), "kind", "O")
    if kind not in "MO":
        return None
    flat = values if isinstance(values, pd.Series | pd.Index) else _flattened(values)
    first = next(iter(flat), None)
    if not isinstance(first, datetime.date | np.datetime64 | pd.Period) and kind != "M":
        return None
    try:
        periods = isinstance(first, pd.Period)
        dates = pd.PeriodIndex(flat).to_timestamp() if periods else pd.DatetimeIndex(flat)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold dates of one kind and time zone: {error}") from None
    refuse(name, dates.isna(), "missing")
    # Nanoseconds overflow, silently, across more than 292 years.
    return dates.as_unit("us") if dates.unit == "ns" and not (dates.asi8 % 1000).any() else dates


def _flattened(values: Any) -> Any:
    if isinstance(values, np.ndarray | np.generic):
        return values.ravel()
    if isinstance(values, pd.DataFrame):
        return values.to_numpy().ravel()
    return np.asarray(values, dtype=object).ravel()


class _Ticks(ABC):
    """Numbered instants of a calendar, which need not be evenly spaced."""

    unit: str

    @abstractmethod
    def at(self, numbers: Integers) -> Times: ...

    @abstractmethod
    def near(self, times: Times) -> Integers:
        """The number of the tick just before, or just after, each time."""

    def position(self, times: Times) -> Floats:
        numbers = self.near(times)
        numbers -= self.at(numbers) > times
        before = self.at(numbers)
        return numbers + (times - before) / (self.at(numbers + 1) - before)


@dataclass(frozen=True)
class _Months(_Ticks):
    """One day of each month, or its last if the month is shorter, perhaps moved to a weekday."""

    day: int
    time_of_day: np.timedelta64
    roll: Any = None
    weekdays: str = "Mon Tue Wed Thu Fri"
    unit = "month"

    def at(self, numbers: Integers) -> Times:
        days = _day_of_month(numbers, self.day)
        if self.roll:
            days = np.busday_offset(days, 0, self.roll, self.weekdays)
        return days + self.time_of_day

    def near(self, times: Times) -> Integers:
        return times.astype("M8[M]").astype(np.int64)


@dataclass(frozen=True)
class _HalfMonths(_Ticks):
    days: tuple[int, int]
    time_of_day: np.timedelta64
    unit = "half month"

    def at(self, numbers: Integers) -> Times:
        return _day_of_month(numbers // 2, np.take(self.days, numbers % 2)) + self.time_of_day

    def near(self, times: Times) -> Integers:
        months = times.astype("M8[M]").astype(np.int64)
        return 2 * months + (times >= _day_of_month(months, self.days[1]))


@dataclass(frozen=True)
class _Weekdays(_Ticks):
    first: np.datetime64
    time_of_day: np.timedelta64
    unit = "weekday"

    def at(self, numbers: Integers) -> Times:
        return np.busday_offset(self.first, numbers) + self.time_of_day

    def near(self, times: Times) -> Integers:
        days = np.busday_offset(times.astype("M8[D]"), 0, "backward")
        return np.busday_count(self.first, days)


@dataclass(frozen=True)
class Calendar:
    """Converts dates to steps. `step` counts `ticks`, or is a duration if there are none."""

    first: np.datetime64
    step: Any
    ticks: _Ticks | None
    zone: datetime.tzinfo | None
    wall_clock: bool
    early: np.timedelta64 | None
    """The time of day that is an hour short of the others', and counts as theirs."""

    @classmethod
    def infer(cls, dates: pd.DatetimeIndex) -> "Calendar":
        """Find the frequency of at least two distinct dates, in any order and with any gaps."""
        times = _distinct(dates.tz_localize(None).to_numpy())
        early = _hour_early(times)
        times = _on_time(times, early)
        time_of_day = _time_of_day(times)
        # Daily data keeps to the wall clock when summer time starts; hourly data does not.
        daily = len(times) > 1 and bool((time_of_day == time_of_day[0]).all())
        if dates.tz is not None and not daily:
            times = _distinct(dates.tz_convert(None).to_numpy())
        gaps = np.diff(times)
        step: Any = np.gcd.reduce(gaps.astype(np.int64)).astype(gaps.dtype)
        ticks = _calendar_ticks(times, step, time_of_day[0]) if daily else None
        if ticks is not None:
            step = np.gcd.reduce(np.diff(ticks.near(times)))
        elif step < _DAY and (times[-1] - times[0]) / step >= 10 * len(dates):
            step = _DAY
        return cls(times[0], step, ticks, dates.tz, daily, early)

    def steps(self, name: str, dates: pd.DatetimeIndex) -> Floats:
        """The position of each date. One that falls between two steps gets a fraction."""
        if dates.tz is not None and self.zone is None:
            raise ValueError(f"{name} has a time zone, but the dates that were fitted have none")
        if self.zone is not None:
            local = (
                dates.tz_localize(self.zone) if dates.tz is None else dates.tz_convert(self.zone)
            )
            dates = local.tz_localize(None) if self.wall_clock else local.tz_convert(None)
        times = _on_time(dates.to_numpy(), self.early)
        if self.ticks is None:
            return 1 + (times - self.first) / self.step
        start = self.ticks.near(np.array([self.first]))
        return 1 + (self.ticks.position(times) - start) / self.step

    def __str__(self) -> str:
        if self.ticks is None and self.step % _DAY:
            return f"steps of {pd.Timedelta(self.step)}".replace("of 0 days", "of")
        count, unit = (self.step, self.ticks.unit) if self.ticks else (self.step // _DAY, "day")
        return f"steps of {count} {unit}{'s' * int(count > 1)}"


def _day_of_month(numbers: Integers, day: Any) -> Times:
    months = numbers.astype("M8[M]")
    return np.minimum(
        months.astype("M8[D]") + (day - 1) * _DAY, (months + _MONTH).astype("M8[D]") - _DAY
    )


def _time_of_day(times: Times) -> Any:
    return times - times.astype("M8[D]")


def _hour_early(times: Times) -> np.timedelta64 | None:
    """Local midnights kept in UTC move by an hour each summer. Find the earlier time of day."""
    if len(times) < 3 or np.diff(times).min() < _DAY - _HOUR:
        return None
    clock = pd.unique(_time_of_day(times))
    early = clock[np.isin((clock + _HOUR) % _DAY, clock)]
    return early[0] if len(clock) == 2 and len(early) else None


def _on_time(times: Times, early: np.timedelta64 | None) -> Times:
    return times if early is None else times + _HOUR * (_time_of_day(times) == early)


def _distinct(times: Times) -> Times:
    return times if (times[1:] > times[:-1]).all() else np.unique(times)


def _calendar_ticks(
    times: Times, step: np.timedelta64, time_of_day: np.timedelta64
) -> _Ticks | None:
    days = times.astype("M8[D]")
    if np.diff(days).min() >= 13 * _DAY:
        latest = int((days - days.astype("M8[M]")).max() / _DAY) + 1
        rules: list[_Ticks] = [
            *(_Months(day, time_of_day) for day in (31, latest)),
            _Months(1, time_of_day, "forward"),
            _Months(31, time_of_day, "backward"),
            *(_HalfMonths(pair, time_of_day) for pair in ((1, 15), (1, 16), (15, 31))),
        ]
        if step == 7 * _DAY:
            weekday = pd.Timestamp(days[0]).day_name()[:3]
            rules += [_Months(day, time_of_day, "forward", weekday) for day in (1, 8, 15, 22)]
            rules.append(_Months(31, time_of_day, "backward", weekday))
        for rule in rules:
            if (rule.at(rule.near(times)) == times).all():
                return rule
    if step == _DAY and np.is_busday(days).all():
        # A few scattered dates can miss the weekends by chance; a working calendar fills the weeks.
        weekdays = np.busday_count(days[0], days[-1]) + 1
        if len(days) > max(5, weekdays / 2):
            return _Weekdays(days[0], time_of_day)
    return None
