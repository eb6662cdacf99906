"""nbgrader's students: the accounts under which work is filed."""

import re
import shutil

import sqlalchemy as sql
from nbgrader import api, utils

from knotwork.errors import KnotworkError
from knotwork.grading.book.connection import RECORDS, RULINGS
from knotwork.grading.book.members import Members
from knotwork.grading.book.roster import Listing, write_roster
from knotwork.grading.intake import HandIn, is_simulated, safe_id
from knotwork.course.settings import Settings

_STUDENTS = api.Student.__table__
FITS_A_FOLDER = re.compile(r"\w[\w.@-]*")


def folder_name(login: str) -> str:
    """The login itself wherever it will do, since nbgrader's exchange goes by it."""
    return login if FITS_A_FOLDER.fullmatch(login) else safe_id(login)


def account_on_roster(members: Members, assignment: str, student: str, layout: str) -> str | None:
    """Where the roster says that this student's work on this set belongs."""
    if layout == "moodle":
        if not members.has_roster:
            return None
        # A participant's number may also be somebody else's login or student number.
        is_taken = student in members.of_account and student not in members.participants
        return f"moodle-{student}" if is_taken else student
    if (member := members.listed(layout, student)) is None:
        return None
    lasting = [id for id in member.accounts if id not in members.participants]
    return next(filter(FITS_A_FOLDER.fullmatch, member.work.get(assignment, []) + lasting), None)


def enrol(gradebook: api.Gradebook, hand_in: HandIn, layout: str, account: str | None) -> str:
    """The account for this hand-in, which is added if new. `account` settles which."""
    db, given = gradebook.db, hand_in.student
    queries = (
        sql.select(RECORDS.c.student_id).where(RECORDS.c.student == given),
        sql.select(_STUDENTS.c.id).where(_STUDENTS.c.lms_user_id == given),
        sql.select(_STUDENTS.c.id).where(_STUDENTS.c.id == given),
    )
    known = filter(FITS_A_FOLDER.fullmatch, filter(None, map(db.scalar, queries)))
    id = account or next(known, hand_in.safe_id)
    if not db.scalar(sql.select(_STUDENTS.c.id).where(_STUDENTS.c.id == id)):
        # The name stays out of nbgrader's table: formgrader would print it as HTML.
        lms_id = given if layout == "canvas" else None
        db.execute(_STUDENTS.insert().values(id=id, lms_user_id=lms_id))
    return id


def open_accounts(gradebook: api.Gradebook, listings: list[Listing]) -> None:
    """Store the roster, and put everyone on it among nbgrader's students. It doesn't commit."""
    write_roster(gradebook, listings)
    members = Members(gradebook)
    taken, rows = {id.casefold() for id in members.of_account}, []
    for listing in listings:
        member, id = members.find(listing.student), folder_name(listing.student)
        if listing.enrolled and member and not member.accounts and id.casefold() not in taken:
            taken.add(id.casefold())
            listing.also.append(["account", id])
            name = re.sub(r'[<>&"]', "", listing.name)  # formgrader prints it as HTML
            last, comma, first = name.partition(", ")
            first, _, last = (first, comma, last) if comma else name.rpartition(" ")
            rows.append({"id": id, "first_name": first, "last_name": last})
    if rows:
        gradebook.db.execute(_STUDENTS.insert(), rows)
        write_roster(gradebook, listings)


def has_real_students(gradebook: api.Gradebook) -> bool:
    return not all(map(is_simulated, gradebook.db.scalars(sql.select(_STUDENTS.c.id))))


def keep_apart(gradebook: api.Gradebook, settings: Settings, *, simulated: bool) -> list[str]:
    """Make way for a real class, or refuse to mix a simulated one with it. Returns what to say."""
    if simulated and has_real_students(gradebook):
        raise KnotworkError(
            "This is a simulated class, and the gradebook holds real students. "
            "Try it in another copy of the course."
        )
    ids = list(filter(is_simulated, gradebook.db.scalars(sql.select(_STUDENTS.c.id))))
    if simulated or not ids:
        return []
    if not has_real_students(gradebook):
        write_roster(gradebook, [])
        gradebook.db.execute(RULINGS.delete())
        shutil.rmtree(settings.results(""), ignore_errors=True)
        shutil.rmtree(settings.marking, ignore_errors=True)
    for id in ids:
        for folder in (
            settings.submitted,
            settings.autograded,
            settings.feedback,
            settings.originals,
        ):
            if folder(id, "").is_dir():
                utils.rmtree(str(folder(id, "")))
        gradebook.db.execute(RECORDS.delete().where(RECORDS.c.student_id == id))
        gradebook.remove_student(id)
    return [f"Removed the simulated class ({len(ids)}) from the gradebook."]
