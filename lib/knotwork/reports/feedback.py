"""A student's feedback page. Of the master it shows only titles, points and tests' messages."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from knotwork.check.verdict import Status
from knotwork.gradebook.results import Marked, Result
from knotwork.problemset.model import Question
from knotwork.problemset.notebooks import KERNEL
from knotwork.problemset.pictures import Pictures
from knotwork.reports.html import render

LOOKS = {
    "right": ("✓", "Right"),
    "partly": ("◐", "Partly right"),
    "wrong": ("✗", "Not right"),
    "crashed": ("!", "Crashed"),
    "blank": ("○", "Not attempted"),
    "waiting": ("…", "Not marked yet"),
    "unmarked": ("·", "Carries no marks"),
}


@dataclass(frozen=True)
class Line:
    """A test's verdict, or a change to the points. A question's lines add up to its mark."""

    look: str
    label: str
    message: str = ""
    points: float = 0
    max_points: float = 0


@dataclass(frozen=True)
class Section:
    question: Question
    look: str
    points: float | None
    max_points: float
    answer: str
    lines: list[Line]
    comment: str


@dataclass(frozen=True)
class Feedback:
    """A written page, in the forms that an LMS can deliver."""

    html: bytes

    def page(self) -> bytes:
        return self.html

    def notebook(self) -> bytes:
        """The page's content as one Markdown cell, so that there is nothing to run."""
        body = self.html.decode().partition("<main>")[2].rpartition("</main>")[0]
        # Jupyter drops MathML, and draws LaTeX itself.
        body = re.sub(r'<span data-tex="([^"]*)">.*?</span>', r"\1", body, flags=re.DOTALL)
        source = "<div>" + body.strip().replace("\n", "&#10;") + "</div>"
        cell = {"id": "feedback", "cell_type": "markdown", "metadata": {}, "source": source}
        metadata = {"kernelspec": KERNEL}  # or JupyterLab would ask for one first
        whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": [cell]}
        return json.dumps(whole).encode()


def feedback_page(title: str, result: Result, pictures: Pictures) -> bytes:
    marked = result.marked
    report = marked.grading.report if marked else None
    notes = reversed(report.notes) if report else ()
    first = {note.cell: note.message for note in notes}  # later ones often only follow from it
    return render(
        "feedback.html",
        title=marked.master.title if marked else title,
        result=result,
        uncapped=marked.score.uncapped if marked else None,
        # Any other cause is the instructor's business, and may quote a hidden test.
        cause=result.submission.note if result.submission and result.submission.problem else "",
        sections=sections(marked) if marked else [],
        repairs=report.repairs if report else [],
        troubles=[(first[id], source) for id, source in report.added.items()] if report else [],
        pictures=pictures,
        looks=LOOKS,
    )


def sections(marked: Marked) -> list[Section]:
    """Each question as it went for this student."""
    report, found = marked.grading.report, []
    for question in marked.master.questions:
        cells = marked.score.of(question.id).values()
        most = sum(cell.out_of for cell in cells)
        points = None if any(cell.waiting for cell in cells) else marked.score.points(question.id)
        is_answered = question.id in report.answered
        statuses = {outcome.status for outcome in report.of(question.id)}
        look = _look(points, most, statuses if is_answered else {Status.NOT_ATTEMPTED})
        lines = [*_verdicts(marked, question)] if is_answered or points else []
        lines += _changes(marked, question)
        answer = report.answers[question.id] if is_answered else ""
        comment = marked.comments.get(question.id, "")
        found.append(Section(question, look, points, most, answer, lines, comment))
    return found


def _verdicts(marked: Marked, question: Question) -> Iterator[Line]:
    report = marked.grading.report
    outcomes = report.of(question.id)
    notes = [note for note in report.notes if note.cell == question.answer.id]
    if notes and not any(outcome.status == Status.CRASHED for outcome in outcomes):
        yield Line("crashed", "Running your answer cell", notes[0].message)
    said: set[str] = set()
    for outcome in outcomes:
        is_news = not outcome.passed and (outcome.mistake or outcome.message) not in said
        said.add(outcome.mistake or outcome.message)
        # A check that carries no points is worth showing only if it has something to say.
        is_all_there_is = not outcome.hidden and not any(each.max_points for each in outcomes)
        if outcome.max_points or is_news or is_all_there_is:
            label = "Hidden tests" if outcome.hidden else "The check in your notebook"
            yield Line(
                _look(outcome.points, outcome.max_points, {outcome.status}),
                f"{label}: {outcome.case}" if outcome.case else label,
                outcome.message if is_news else "",
                outcome.points,
                outcome.max_points,
            )


def _changes(marked: Marked, question: Question) -> Iterator[Line]:
    cells = marked.score.of(question.id).values()
    tested = sum(outcome.points for outcome in marked.grading.report.of(question.id))
    change = round(sum(cell.base or 0 for cell in cells) - tested, 6)
    extra = sum(cell.extra for cell in cells)
    if question.id in marked.credited:
        yield Line("unmarked", "Everyone was given full credit for this question", points=change)
    elif (
        change
        and any(cell.by_hand is not None for cell in cells)
        and (extra or not question.written)
    ):
        yield Line("unmarked", "Given by your marker", points=change)
    if extra:
        yield Line("unmarked", "Extra credit", points=extra)


def _look(points: float | None, most: float, statuses: set[Status]) -> str:
    if points is None:
        return "waiting"
    if points:
        return "right" if points >= most else "partly"
    if statuses == {Status.NOT_ATTEMPTED}:
        return "blank"
    if not most and statuses <= {Status.PASSED}:
        return "right" if statuses else "unmarked"
    return "crashed" if Status.CRASHED in statuses else "wrong"
