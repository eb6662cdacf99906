"""The rules that an instructor can set: limits on students' code, and the late penalty."""

import math
from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True)
class Limits:
    """What one cell, or all the calls of one test, may use. Times are in seconds."""

    cpu: float = 20.0
    waiting: float = 10.0
    memory_mb: int = 2048
    written_mb: int = 256
    threads: int = 64
    notebook_time: float = 300.0  # CPU and waiting, for the whole notebook with its replays


@dataclass(frozen=True)
class LatePenalty:
    """Each day or part of one costs a share of the set's maximum."""

    percent_per_day: float = 0
    grace_minutes: float = 0
    zero_after_days: float = math.inf

    def points(self, late_by: timedelta, score: float, most: float) -> float:
        if late_by <= timedelta(minutes=self.grace_minutes):
            return 0.0
        days = late_by / timedelta(days=1)
        share = 1 if days > self.zero_after_days else math.ceil(days) * self.percent_per_day / 100
        return round(max(0.0, min(score, share * most)), 6)
