"""The class report: how the marks fell, and what to teach again."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field

from knotwork.problemset.model import ProblemSet, Question
from knotwork.grading.pages.feedback import LOOKS, sections
from knotwork.grading.pages.html import render
from knotwork.grading.results import Result, Standing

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
        self.tallies = {question.id: Tally(question) for question in problem_set.questions}
        self.results: list[Result] = []

    def add(self, standing: Standing) -> None:
        self.results.append(standing.result)
        for section in sections(self._problem_set, standing):
            tally = self.tallies[section.question.id]
            tally.looks[section.look] += 1
            tally.points += section.points or 0
            if standing.graded and section.look in ("partly", "wrong"):
                outcomes = standing.graded.report.of(section.question.id)
                named = [outcome.mistake for outcome in outcomes if outcome.mistake]
                tally.mistakes.update(named[:1])  # so that each student counts once
                tally.unexplained += bool(outcomes) and not named

    @property
    def is_final(self) -> bool:
        return not any(result.status == "needs-manual" for result in self.results)

    def marks(self) -> tuple[list[float], float]:
        """Each known mark and their maximum: the tests' alone until the written ones are in."""
        rows = [row for row in self.results if row.status in ("graded", "needs-manual")]
        if self.is_final:
            return [row.score or 0 for row in rows], self._problem_set.points
        most = sum(question.points for question in self._problem_set.autograded)
        return [row.autograded or 0 for row in rows], most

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
            attention=[r for r in self.results if r.status in ("needs-review", "unreadable")],
            looks=LOOKS,
        )
