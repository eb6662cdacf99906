"""What an instructor puts right by hand: one student's file or time, a bad question, an excuse."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.gradebook.files import originals
from knotwork.gradebook.records import Submission
from knotwork.gradebook.roster import Roster
from knotwork.gradebook.store import Records
from knotwork.lms.systems import PLAIN
from knotwork.workflows.intake import Intake


def correct_student(
    intake: Intake, typed: str, path: Path | None, undo: bool, handed_in: datetime | None
) -> str:
    """Returns the student's account."""
    if path:
        _take_file(intake, typed, path)
    elif undo:
        _take_back(intake, _current(intake, typed))
    submission = _current(intake, typed)
    if handed_in:
        intake.records.put(replace(submission, handed_in=handed_in))
        intake.gradebook.db.commit()
    return submission.account


def _take_file(intake: Intake, typed: str, path: Path) -> None:
    """Make `path` this student's work, whatever its age."""
    roster, records = Roster(intake.gradebook), intake.records
    student, work = roster[typed] if roster.listed else roster.find(typed), intake.read_file(path)
    if work is None or work.notebook is None:
        cause = work.note if work else "it is empty"
        raise KnotworkError(f"{path} can't be graded: {cause}. Nothing was changed.")
    accounts = roster.work(student, intake.assignment) if student else []
    # Of two accounts, the one that handed in this very work, so that it keeps its marks.
    accounts.sort(key=lambda account: work.digest not in records[account].digests)
    for other in accounts[1:]:
        records.put(replace(records[other], pinned=False))
    intake.news += [] if student else [f"{typed} is new to the gradebook."]
    upload = replace(PLAIN.upload(student.id if student else typed), late=False)
    account = accounts[0] if accounts else intake.account_for(upload)
    intake.make_current(account, upload, work, pinned=True)


def _take_back(intake: Intake, current: Submission) -> None:
    """Go back to the attempt that counted before this one, and to the marks given to it."""
    if len(current.digests) < 2:
        raise KnotworkError(
            f"{current.upload.student} has no earlier hand-in for {intake.assignment}."
        )
    folder = originals(intake.settings, current.account, intake.assignment, current.digests[-2])
    if not folder.is_dir() or (work := intake.read_file(folder)) is None:
        raise KnotworkError(f"The earlier hand-in is no longer in {folder}.")
    intake.make_current(current.account, PLAIN.upload(current.account), work, pinned=True)


def _current(intake: Intake, typed: str) -> Submission:
    roster = Roster(intake.gradebook)
    if not (accounts := roster.work(roster[typed], intake.assignment)):
        raise KnotworkError(f"{roster[typed]} has handed in nothing for {intake.assignment}.")
    return max(map(intake.records.__getitem__, accounts), key=lambda each: each.pinned)


def full_credit(intake: Intake, questions: list[str], *, undo: bool = False) -> None:
    """Give everyone who handed in the question's points, or withdraw that."""
    masters = intake.masters.by_edition
    used = {each.edition for each in intake.records} & masters.keys()
    # Where the class has several editions, a number alone could mean different questions.
    known = {
        f"{edition}/" * (len(used) > 1) + question.id: f"{edition}/{question.id}"
        for edition in sorted(filter(None, used))
        for question in masters[edition].questions
    }
    for typed in questions if used else ():
        edition, slash, number = typed.casefold().rpartition("/")
        if (
            subject := known.get(f"{edition}{slash}q{number.removeprefix('q').lstrip('0')}")
        ) is None:
            choices = ", ".join(known)
            raise KnotworkError(f"{intake.assignment} has no {typed!r}. Choose from {choices}.")
        intake.records.rule("full-credit", subject, not undo)
    intake.gradebook.db.commit()


def excuse(gradebook: Gradebook, assignment: str, typed: list[str], *, undo: bool) -> list[str]:
    """Leave a set out of these students' totals, or withdraw that. Returns who they are."""
    roster, records = Roster(gradebook), Records(gradebook, assignment)
    chosen = [roster[id] for id in typed]
    for id in records.rulings("excused"):
        if roster.find(id) in chosen:
            records.rule("excused", id, False)
    for student in chosen:
        records.rule("excused", student.id, not undo)
    gradebook.db.commit()
    return list(map(str, chosen))
