"""Sheets of written answers, which assistants mark on their own machines and send back.

Each row's key records the answer and the mark that it was written with. Reading it back is then
a three-way merge: only what the assistant changed is taken, and only if nobody else changed it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.problemset.model import Question
from knotwork.errors import KnotworkError
from knotwork.files import unused_name
from knotwork.grading.book.connection import FORMAT
from knotwork.grading.book.marks import Marks
from knotwork.grading.intake import safe_id
from knotwork.grading.master import Master, fingerprint
from knotwork.grading.pages.html import shortened
from knotwork.grading.pages.marker import mark_scheme
from knotwork.grading.results import standings
from knotwork.grading.sheets import read_rows, write_csv
from knotwork.grading.sheets.sheet import parse_number

COLUMNS = ("student", "question", "answer", "mark", "out of", "comment", "mark scheme", "key")
_KEY = re.compile(r"v(\d+)/([^/]+)/(q\d+)/([^/]+)/(\w{8})/(\w{8})/(\w{8})")


@dataclass(frozen=True)
class Answer:
    """A written answer, and its mark and comment in the gradebook."""

    account: str
    student: str
    question: Question
    text: str
    mark: float | None
    comment: str
    is_waiting: bool

    @property
    def stamp(self) -> str:
        return _stamp([self.text.strip(), self.question.points])

    def __str__(self) -> str:
        return f"{self.student}, question {self.question.number}"


@dataclass(frozen=True)
class Proposal:
    """What a row would make of an answer. `is_contested`: that undoes somebody else's change."""

    answer: Answer
    mark: float | None
    comment: str
    is_contested: bool
    place: str


@dataclass
class Reading:
    stored: int = 0
    waiting: int = 0
    replaced: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def write_sheets(
    gradebook: Gradebook, master: Master, markers: list[str], *, marked_too: bool = False
) -> dict[Path, int]:
    """Share the answers out evenly, by question, so that few mark each. Returns the sizes."""
    answers = [each for each in _answers(gradebook, master) if each.is_waiting or marked_too]
    written = {}
    for at, marker in enumerate(markers):
        share = answers[at * len(answers) // len(markers) : (at + 1) * len(answers) // len(markers)]
        # An earlier sheet may have been marked where it lies, so it is never written over.
        name = f"{master.assignment}-{safe_id(marker.casefold())}.csv"
        path = unused_name(master.settings.marking / name)
        if share:
            write_csv(path, COLUMNS, (_row(master, answer) for answer in share))
            written[path] = len(share)
    return written


def read_sheets(
    gradebook: Gradebook, master: Master, paths: list[Path], *, overwrite: bool = False
) -> Reading:
    """Store what the sheets add, and commit. `overwrite` prefers them to the gradebook."""
    answers = {(a.account.casefold(), a.question.id): a for a in _answers(gradebook, master)}
    reading = Reading()
    proposed: dict[Answer, list[Proposal]] = defaultdict(list)
    for path in paths:
        for line, row in read_rows(path, ("key", "mark", "comment")):
            place = f"{path.name}, row {line}"
            try:
                if proposal := _proposal(master, answers, row, place):
                    proposed[proposal.answer].append(proposal)
            except ValueError as cause:
                reading.refused.append(f"{place}: {cause}")

    marks, settled = Marks(gradebook, master.assignment), set()
    for answer, proposals in proposed.items():
        (mark, comment), *others = {(each.mark, each.comment) for each in proposals}
        if others or (any(each.is_contested for each in proposals) and not overwrite):
            said = "; ".join(f"{p.place} has {_said(p.mark, p.comment)}" for p in proposals)
            held = _said(answer.mark, answer.comment)
            reading.conflicts.append(f"{answer}: {said}; the gradebook has {held}")
        elif (mark, comment) != (answer.mark, answer.comment):
            marks.mark_by_hand(answer.account, answer.question.answer.id, mark, comment)
            reading.stored += 1
            if mark is not None:
                settled.add(answer)
            if answer.mark not in (None, mark) or answer.comment not in ("", comment):
                was = _said(answer.mark, answer.comment)
                reading.replaced.append(f"{answer}: {was} becomes {_said(mark, comment)}")
    gradebook.db.commit()
    reading.waiting = sum(each.is_waiting and each not in settled for each in answers.values())
    return reading


def _proposal(
    master: Master, answers: dict[tuple[str, str], Answer], row: dict[str, str], place: str
) -> Proposal | None:
    """None if the assistant left the row alone. `ValueError` says why it can't be used."""
    if not (row["mark"] or row["comment"]):
        return None
    if not (key := _KEY.fullmatch(row["key"])):
        raise ValueError("its key is missing or has been edited")
    version, assignment, question, account, stamp, old_mark, old_comment = key.groups()
    if int(version) > FORMAT:
        raise KnotworkError(f"{place} was written by a later Knotwork. Update Knotwork.")
    if assignment != master.assignment:
        raise KnotworkError(f"{place} is for {assignment}, not {master.assignment}.")
    answer = answers.get((account.casefold(), question))
    if answer is None or answer.stamp != stamp:
        raise ValueError("the answer or its points have changed since the sheet was written")
    typed, comment = parse_number(row["mark"]), _tidy(row["comment"])
    if row["mark"] and (typed is None or not 0 <= typed <= answer.question.points):
        raise ValueError(f"{row['mark']!r} is not a mark from 0 to {answer.question.points:g}")
    # An empty cell never clears anything.
    new_mark = typed is not None and _stamp(typed) != old_mark
    new_comment = bool(comment) and _stamp(comment) != old_comment
    is_contested = (new_mark and _stamp(answer.mark) not in (old_mark, _stamp(typed))) or (
        new_comment and _stamp(answer.comment) not in (old_comment, _stamp(comment))
    )
    mark, comment = typed if new_mark else answer.mark, comment if new_comment else answer.comment
    return Proposal(answer, mark, comment, is_contested, place) if new_mark or new_comment else None


def _answers(gradebook: Gradebook, master: Master) -> list[Answer]:
    questions = [q for q in master.problem_set.questions if q.written and q.points]
    answers = []
    for standing in standings(gradebook, master):
        record, graded, sheet = standing.record, standing.graded, standing.sheet
        if not (record and graded and sheet) or standing.result.status == "excused":
            continue
        for question in questions:
            if question.id in graded.answered and question.id not in standing.credited:
                mark = sheet.marks[question.answer.id]
                answer = Answer(
                    account=record.id,
                    student=standing.result.student,
                    question=question,
                    text=graded.answers[question.id],
                    mark=None if mark.manual is None else round(mark.manual, 6),
                    comment=_tidy(sheet.comments.get(question.id, "")),
                    is_waiting=mark.waiting,
                )
                answers.append(answer)
    return sorted(answers, key=lambda answer: answer.question.number)


def _row(master: Master, answer: Answer) -> dict[str, object]:
    question = answer.question
    key = f"v{FORMAT}", master.assignment, question.id, answer.account, answer.stamp
    return {
        "student": answer.student,
        "question": f"{question.number}. {question.title}",
        "answer": shortened(answer.text.strip()),
        "mark": answer.mark,
        "out of": question.points,
        "comment": answer.comment,
        "mark scheme": f"Model answer: {mark_scheme(question.answer).replace('**', '')}",
        "key": "/".join([*key, _stamp(answer.mark), _stamp(answer.comment)]),
    }


def _stamp(value: object) -> str:
    return fingerprint(value)[:8]


def _tidy(comment: str) -> str:
    return "\n".join(comment.strip().splitlines())


def _said(mark: float | None, comment: str) -> str:
    return ("no mark" if mark is None else f"{mark:g}") + (f" ({comment!r})" if comment else "")
