"""`knotwork mark`: sheets of written answers, which assistants mark and send back.

Each row's key records the answer and the mark that it was written with. Reading it back is then
a three-way merge: only what the assistant changed is taken, and only if nobody else changed it.
"""

import base64
import difflib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, unused_name, write_whole
from knotwork.gradebook.format import FORMAT, check_format
from knotwork.gradebook.records import GradeStatus
from knotwork.gradebook.results import Results
from knotwork.lms.names import safe_id
from knotwork.lms.sheet import parse_number
from knotwork.lms.spreadsheets import read_rows, write_rows
from knotwork.lms.students import Student
from knotwork.problemset.model import Question
from knotwork.problemset.pictures import ATTACHED, pictures_in
from knotwork.problemset.regions import mark_scheme
from knotwork.reports.html import shortened

COLUMNS = ("student", "question", "answer", "mark", "out of", "comment", "mark scheme", "key")
_SAME_TEXT = 0.6  # of the words in order; a lossy encoding changes only those with accents
_KEY = re.compile(r"v(\d+)/([^/]+)/(q\d+)/([^/]+)/(\w{8})/(\w{8})/(\w{8})")


@dataclass(frozen=True)
class Answer:
    """A written answer, and its mark and comment in the gradebook."""

    account: str
    notebook: str  # nbgrader's name for its edition
    student: Student
    question: Question
    out_of: float
    text: str
    mark: float | None
    comment: str
    is_waiting: bool
    is_needed: bool  # not once its student is excused, or its question has full credit

    @property
    def stamp(self) -> str:
        return _stamp([self.text.strip(), self.out_of])

    def __str__(self) -> str:
        return f"{self.student.id}, question {self.question.number}"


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
    behind: list[str] = field(default_factory=list)  # rows as they were written, and since outdated


def write_sheets(
    results: Results, markers: list[str], *, marked_too: bool = False
) -> dict[Path, int]:
    """Share the answers out evenly, by question, so that few mark each. Returns the sizes."""
    answers = [a for a in _answers(results) if a.is_needed and (a.is_waiting or marked_too)]
    written = {}
    for at, marker in enumerate(markers):
        share = answers[at * len(answers) // len(markers) : (at + 1) * len(answers) // len(markers)]
        # An earlier sheet may have been marked where it lies, so it is never written over.
        name = f"{results.assignment}-{safe_id(marker.casefold())}.csv"
        path = unused_name(results.settings.marking / name)
        if share:
            write_rows(path, COLUMNS, (_row(results, answer, path) for answer in share))
            written[path] = len(share)
    return written


def read_sheets(results: Results, paths: list[Path], *, overwrite: bool = False) -> Reading:
    """Store what the sheets add, without committing. `overwrite` prefers them to the gradebook."""
    answers = {(a.account.casefold(), a.question.id): a for a in _answers(results)}
    reading = Reading()
    proposed: dict[Answer, list[Proposal]] = defaultdict(list)
    for path in paths:
        for line, row in read_rows(path, ("key", "mark", "comment")):
            place = f"{path.name}, row {line}"
            try:
                if proposal := _proposal(results, answers, row, place, reading):
                    proposed[proposal.answer].append(proposal)
            except ValueError as cause:
                reading.refused.append(f"{place}: {cause}")

    settled = set()
    for answer, proposals in proposed.items():
        (mark, comment), *others = {(each.mark, each.comment) for each in proposals}
        if others or (any(each.is_contested for each in proposals) and not overwrite):
            said = "; ".join(f"{p.place} has {_said(p.mark, p.comment)}" for p in proposals)
            held = _said(answer.mark, answer.comment)
            reading.conflicts.append(f"{answer}: {said}; the gradebook has {held}")
        elif (mark, comment) != (answer.mark, answer.comment):
            results.grades.mark(answer.account, answer.notebook, answer.question.id, mark, comment)
            reading.stored += 1
            if mark is not None:
                settled.add(answer)
            if answer.mark not in (None, mark) or answer.comment not in ("", comment):
                was = _said(answer.mark, answer.comment)
                reading.replaced.append(f"{answer}: {was} becomes {_said(mark, comment)}")
    reading.waiting = sum(a.is_needed and a.is_waiting for a in {*answers.values()} - settled)
    return reading


def _proposal(
    results: Results,
    answers: dict[tuple[str, str], Answer],
    row: dict[str, str],
    place: str,
    reading: Reading,
) -> Proposal | None:
    """None if the assistant left the row alone. `ValueError` says why it can't be used."""
    if not (row["mark"] or row["comment"]):
        return None
    if not (key := _KEY.fullmatch(row["key"])):
        raise ValueError("its key is missing or has been edited")
    version, assignment, question, account, stamp, old_mark, old_comment = key.groups()
    check_format(place, int(version))
    # A name that has no records may be this set's former one, which the stamp will show.
    if (
        assignment != results.assignment
        and (results.settings.course.editions / assignment).exists()
    ):
        raise KnotworkError(f"{place} is for {assignment}, not {results.assignment}.")
    answer = answers.get((account.casefold(), question))
    if answer is None:
        raise ValueError("that answer is no longer among the graded work; see grades.csv")
    if answer.stamp != stamp:
        raise ValueError("the answer or its points have changed since the sheet was written")
    if not _belongs(results, row, answer):
        raise ValueError("its key is another row's. Were the columns sorted without the key?")
    typed, comment = parse_number(row["mark"]), _tidy(row["comment"])
    if row["mark"] and (typed is None or not 0 <= typed <= answer.out_of):
        raise ValueError(f"{row['mark']!r} is not a mark from 0 to {answer.out_of:g}")
    # An empty cell never clears anything.
    new_mark = typed is not None and _stamp(typed) != old_mark
    new_comment = bool(comment) and _stamp(comment) != old_comment
    if typed is not None and not new_mark and _stamp(answer.mark) != old_mark:
        reading.behind.append(f"{answer}: {place} has {typed:g}; kept {_said(answer.mark, '')}")
    is_contested = (new_mark and _stamp(answer.mark) not in (old_mark, _stamp(typed))) or (
        new_comment and _stamp(answer.comment) not in (old_comment, _stamp(comment))
    )
    mark, comment = typed if new_mark else answer.mark, comment if new_comment else answer.comment
    return Proposal(answer, mark, comment, is_contested, place) if new_mark or new_comment else None


def _belongs(results: Results, row: dict[str, str], answer: Answer) -> bool:
    """Whether the row's other cells are those that were written beside its key."""
    student = results.roster.find(row["student"]) if row.get("student") else None
    number = re.match(r"\d+", row.get("question", ""))
    # A spreadsheet may have changed the spacing, and any letter that its encoding lacks.
    texts = row.get("answer", ""), _shown(answer, "")
    shown, own = (
        re.findall(r"[a-zA-Z0-9]+", re.sub(r"\[picture: .*?\]", "", text))[:300] for text in texts
    )
    return (
        student in (None, answer.student)
        and (not number or int(number[0]) == answer.question.number)
        and (not shown or difflib.SequenceMatcher(None, shown, own, False).ratio() > _SAME_TEXT)
    )


def _answers(results: Results) -> list[Answer]:
    answers = []
    for result in results:
        if not (result.submission and (marked := result.marked)):
            continue
        report = marked.grading.report
        for question in marked.master.questions:
            cell = marked.score.cells.get(question.answer.id)
            if cell and cell.out_of and question.id in report.answered:
                answer = Answer(
                    account=result.submission.account,
                    notebook=results.editions[marked.grading.edition].notebook,
                    student=result.student,
                    question=question,
                    out_of=cell.out_of,
                    text=report.answers[question.id],
                    mark=None if cell.by_hand is None else round(cell.by_hand, 6),
                    comment=_tidy(marked.comments.get(question.id, "")),
                    is_waiting=cell.waiting,
                    is_needed=result.status != GradeStatus.EXCUSED
                    and question.id not in marked.credited,
                )
                answers.append(answer)
    return sorted(answers, key=lambda answer: answer.question.number)


def _row(results: Results, answer: Answer, sheet: Path) -> dict[str, object]:
    question, folder = answer.question, sheet.with_name(f"{sheet.stem}-pictures")
    if names := ATTACHED.findall(answer.text):
        pictures = pictures_in(results.records.notebook(answer.account)["cells"])
        for name in pictures.keys() & names:
            write_whole(folder / name, base64.b64decode("".join(pictures[name].values())))
    key = f"v{FORMAT}", results.assignment, question.id, answer.account, answer.stamp
    return {
        "student": answer.student.id,
        "question": f"{question.number}. {question.title}",
        "answer": _shown(answer, folder.name),
        "mark": answer.mark,
        "out of": answer.out_of,
        "comment": answer.comment,
        "mark scheme": f"Model answer: {mark_scheme(question.answer).replace('**', '')}",
        "key": "/".join([*key, _stamp(answer.mark), _stamp(answer.comment)]),
    }


def _shown(answer: Answer, folder: str) -> str:
    """A sheet can't hold a picture, so it names the file beside it."""
    text = re.sub(rf"!\[picture\]\({ATTACHED.pattern}\)", rf"[picture: {folder}/\1]", answer.text)
    return shortened(text.strip())


def _stamp(value: object) -> str:
    return fingerprint(value)[:8]


def _tidy(comment: str) -> str:
    return "\n".join(comment.strip().splitlines())


def _said(mark: float | None, comment: str) -> str:
    return ("no mark" if mark is None else f"{mark:g}") + (f" ({comment!r})" if comment else "")
