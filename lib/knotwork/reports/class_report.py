"""The class report: how the marks fell, and what to teach again."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field

from knotwork.gradebook.records import GradeStatus
from knotwork.gradebook.results import Result
from knotwork.problemset.model import ProblemSet, Question
from knotwork.reports.feedback import LOOKS, sections
from knotwork.reports.html import render

_MOST_BARS = 21


@dataclass
class Tally:
    """How one question went for the class."""

    question: Question
    looks: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    points: float = 0.0
    unexplained: int = 0

    @property
    def marked(self) -> int:
        return self.looks.total() - self.looks["waiting"]

    @property
    def pass_rate(self) -> float:
        return self.looks["right"] / self.marked if self.marked else 0.0


class ClassReport:
    """Takes one student at a time, so that a large class needs no more memory."""

    def __init__(self, problem_set: ProblemSet) -> None:
        self._problem_set = problem_set
        # By title too, since in another edition a number may be another question's.
        self.tallies = {(q.id, q.title): Tally(q) for q in problem_set.questions}
        self.results: list[Result] = []
        self._autograded: list[float] = []

    def add(self, result: Result) -> None:
        self.results.append(result.brief())
        if (marked := result.marked) is None:
            return
        if result.status in (GradeStatus.GRADED, GradeStatus.NEEDS_MANUAL):
            self._autograded.append(marked.score.autograded or 0)
        for section in sections(marked):
            question = section.question
            tally = self.tallies.setdefault((question.id, question.title), Tally(question))
            tally.looks[section.look] += 1
            tally.points += section.points or 0
            if section.look in ("partly", "wrong"):
                outcomes = marked.grading.report.of(question.id)
                named = [outcome.mistake for outcome in outcomes if outcome.mistake]
                tally.mistakes.update(named[:1])  # so that each student counts once
                tally.unexplained += bool(outcomes) and not named

    @property
    def is_final(self) -> bool:
        return not any(result.status == GradeStatus.NEEDS_MANUAL for result in self.results)

    @property
    def attention(self) -> list[Result]:
        statuses = GradeStatus.NEEDS_REVIEW, GradeStatus.UNREADABLE
        return [result for result in self.results if result.status in statuses]

    def marks(self) -> tuple[list[float], float]:
        """Each known mark and their maximum: the tests' alone until the written ones are in."""
        if self.is_final:
            return [r.score for r in self.results if r.score is not None], self._problem_set.points
        return self._autograded, sum(question.points for question in self._problem_set.autograded)

    def page(self) -> bytes:
        marks, most = self.marks()
        width = max(1, math.ceil((most + 1) / _MOST_BARS))
        counts = Counter(int(min(mark, most) // width) for mark in marks)
        bars = [
            (
                f"{low}" if (high := min(low + width - 1, int(most))) == low else f"{low}–{high}",
                counts[place],
            )
            for place, low in enumerate(range(0, int(most) + 1, width))
        ]
        marked = [tally for tally in self.tallies.values() if tally.marked and tally.pass_rate < 1]
        marked = [tally for tally in marked if not tally.looks["unmarked"]]
        return render(
            "class_report.html",
            title=self._problem_set.title,
            statuses=Counter(result.status for result in self.results),
            is_final=self.is_final,
            count=len(marks),
            most=most,
            mean=statistics.fmean(marks) if marks else None,
            median=statistics.median(marks) if marks else None,
            bars=bars,
            tallest=max(counts.values(), default=1),
            tallies=list(self.tallies.values()),
            hardest=sorted(
                (t for t in marked if not t.looks["waiting"]), key=lambda t: t.pass_rate
            )[:3],
            attention=self.attention,
            looks=LOOKS,
        )
