"""What the judge is given, and what it finds in one notebook."""

from dataclasses import dataclass, field
from typing import NamedTuple

from knotwork.check.verdict import Cause, Status
from knotwork.problemset.model import Cell, ProblemSet


@dataclass(frozen=True)
class Job:
    """A notebook to run. Unless `forgiving`, its cells run just as Jupyter would run them."""

    master: ProblemSet
    cells: tuple[Cell, ...]
    hidden: bool
    forgiving: bool = True
    readable: tuple[str, ...] = ()  # the files in data/ that confined code may open


class Data(NamedTuple):
    """All that a student process is told of its job: where its data is."""

    edition: str | None
    readable: tuple[str, ...]

    @classmethod
    def of(cls, job: Job) -> "Data":
        return cls(str(job.master.data) if job.master.data else None, job.readable)


@dataclass(frozen=True)
class Outcome:
    """The result of a test cell, or of one of its cases."""

    cell: str
    question: str
    hidden: bool
    status: Status
    points: float
    max_points: float
    message: str
    mistake: str | None = None
    author_detail: str = ""  # the only part that must be kept from the student
    cause: Cause | None = None
    case: str | None = None

    @property
    def passed(self) -> bool:
        return self.status == Status.PASSED


@dataclass(frozen=True)
class Note:
    """A statement that failed. `names` are those that it would have set or changed."""

    cell: str
    message: str
    cause: Cause
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Doubt:
    """A reason for a person to look, if `question` (None: any question) lost points."""

    question: str | None
    text: str
    cause: Cause | None = None


@dataclass(frozen=True)
class Report:
    """A notebook's results. If `failure` gives a cause, there are no outcomes."""

    outcomes: tuple[Outcome, ...] = ()
    notes: tuple[Note, ...] = ()
    failure: str | None = None
    answers: dict[str, str] = field(default_factory=dict)  # each answer cell's text, by question
    answered: tuple[str, ...] = ()  # the questions whose answer is more than the exercise's stub
    repairs: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    added: dict[str, str] = field(default_factory=dict)  # the text of added cells that have a note
    # These two are not stored with the marks.
    cells: tuple[Cell, ...] = field(default=(), compare=False)  # the repaired notebook
    traceback: str = field(default="", compare=False)  # of the judge itself, if it crashed

    @property
    def points(self) -> float:
        return round(sum(outcome.points for outcome in self.outcomes), 6)

    def of(self, question: str) -> tuple[Outcome, ...]:
        return tuple(outcome for outcome in self.outcomes if outcome.question == question)
