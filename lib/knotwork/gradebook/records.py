"""What the gradebook remembers of a student's work on one set."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from knotwork.judge.report import Report
from knotwork.lms.system import Upload


class GradeStatus(StrEnum):
    GRADED = "graded"
    NEEDS_MANUAL = "needs-manual"
    NEEDS_REVIEW = "needs-review"
    UNREADABLE = "unreadable"
    MISSING = "missing"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Mark:
    """A person's mark as it was given, with what it was out of."""

    points: float
    out_of: float

    def scaled(self, most: float) -> float | None:
        """Half marks stay half marks. A mark out of nothing says nothing about any other scale."""
        if most == self.out_of:
            return self.points
        return self.points * most / self.out_of if self.out_of else None


@dataclass(frozen=True)
class Typed:
    """What formgrader holds for one graded cell."""

    mark: float | None = None
    extra: float | None = None
    needs_look: bool = True


@dataclass(frozen=True)
class Markings:
    """What formgrader holds for one submission: marks by cell, and comments by question."""

    cells: dict[str, Typed] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    flagged: bool = False


@dataclass(frozen=True)
class Grading:
    """The last grading of a submission, and what it was based on."""

    digest: str
    edition: str
    tests: str  # a fingerprint of all that decides a mark
    version: str  # a fingerprint of the whole master, wording included
    report: Report
    points: dict[str, float]  # what each graded cell was out of
    credited: tuple[str, ...] = ()  # the questions for which formgrader shows full credit
    # By cell: a mark that formgrader shows on another scale, and the number that it shows.
    given: dict[str, tuple[Mark, float | None]] = field(default_factory=dict)
    cleared: dict[str, str] = field(default_factory=dict)  # by question: what a new answer undid
    shelved: dict[str, Any] = field(default_factory=dict)  # the same, in case the old one returns


@dataclass(frozen=True)
class Submission:
    """The work that counts for one account, which is a student as nbgrader knows them."""

    account: str
    upload: Upload
    digests: tuple[str, ...]  # of every attempt so far; the last is the one that counts
    problem: GradeStatus | None  # set if there is no notebook to grade
    note: str
    edition: str | None = None  # None if the course holds none that fits
    pinned: bool = False  # the instructor chose it, so only provably newer work replaces it
    passed_over: str = ""  # the folder of an upload that may be older, and was never counted
    earlier: dict[str, Upload] = field(default_factory=dict)  # how they came, by their digests
    grading: Grading | None = None
    handed_in: datetime | None = None  # the instructor's correction to the upload's time

    @property
    def time(self) -> datetime | None:
        return self.handed_in or self.upload.time

    @property
    def digest(self) -> str:
        return self.digests[-1]

    def graded_by(self, tests: str | None) -> Grading | None:
        """The grading, if it is of this attempt and by these tests."""
        grading = self.grading
        is_current = grading and (grading.digest, grading.tests) == (self.digest, tests)
        return grading if is_current and not self.problem else None
