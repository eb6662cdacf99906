"""Opening nbgrader's accounts, and keeping simulated students apart from real ones."""

import re

import sqlalchemy as sql
from nbgrader import api

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.files import remove
from knotwork.gradebook.format import EDITIONS, RULINGS, SUBMISSIONS, read_upload
from knotwork.gradebook.roster import Roster, store_students
from knotwork.lms.names import FITS_A_FOLDER, folder_name, is_simulated, safe_id
from knotwork.lms.students import Student, normal
from knotwork.lms.system import Upload
from knotwork.lms.systems import COLLECTED, HOSTED, SYSTEMS
from knotwork.problemset.editions import FROZEN

_ACCOUNTS = api.Student.__table__
_UPLOAD = sql.select(SUBMISSIONS.c.upload).filter_by(
    account=sql.bindparam("account"), assignment=sql.bindparam("assignment")
)


def account_for(gradebook: api.Gradebook, roster: Roster, assignment: str, upload: Upload) -> str:
    """The account under which this upload is filed, which is opened if it is new."""
    db, given, lms = gradebook.db, upload.student, SYSTEMS[upload.lms]
    student, known = roster.directory.only(upload.ids), []
    if student and not lms.ids_are_for_one_set and upload.ids[0][0] != "name":
        # Not an account that was linked by hand, since that link may yet be corrected.
        known += [
            id
            for id in roster.work(student, assignment) + roster.accounts[student]
            if all(
                roster.directory.only(each.ids) is student for each in roster.uploads[id].values()
            )
            if assignment in roster.uploads[id] or not roster.is_for_one_set(id)
        ]
    # One system's number may be another's for somebody else. A folder's name may be either.
    earlier = sql.select(SUBMISSIONS.c.account, SUBMISSIONS.c.upload).filter_by(student=given)
    systems = [(row.account, SYSTEMS[read_upload(row.upload).lms]) for row in db.execute(earlier)]
    is_apart = lms.ids_are_for_one_set and bool(roster.listed)
    others = {id for id, its in systems if its != lms and ({its, lms} <= {*HOSTED} or is_apart)}
    known += [id for id, _ in systems if id not in others]
    if not is_apart:
        is_given = (_ACCOUNTS.c.lms_user_id == given) | (_ACCOUNTS.c.id == given)
        known += [
            id for id in db.scalars(sql.select(_ACCOUNTS.c.id).where(is_given)) if id not in others
        ]
    for id in filter(FITS_A_FOLDER.fullmatch, known):
        # Work under two of a student's ids is kept apart, for the instructor to choose between.
        held = db.scalar(_UPLOAD, {"account": id, "assignment": assignment})
        other = read_upload(held) if held else upload
        if other.lms != upload.lms or normal(other.student) == normal(given):
            return id
    # nbgrader's exchange returns feedback to a login, so a login stays as it is if it can.
    names = [folder_name(given)] * (lms is COLLECTED) + [
        safe_id(given),
        safe_id(f"{lms.name}-{given}"),
    ]
    same = sql.select(_ACCOUNTS.c.id).where(sql.func.lower(_ACCOUNTS.c.id) == sql.bindparam("id"))
    if new := next((name for name in names if not db.scalar(same, {"id": name.lower()})), None):
        # The name stays out of nbgrader's table: formgrader would print it as HTML.
        db.execute(_ACCOUNTS.insert().values(id=new, lms_user_id=dict(upload.ids).get("lms")))
    return new or names[-1]


def open_accounts(gradebook: api.Gradebook, listed: list[Student]) -> None:
    """Store the roster, and put everyone on it among nbgrader's students. It doesn't commit."""
    roster = Roster(gradebook, listed)
    taken = {id.casefold() for id in roster.of_account}
    for student in listed:
        id = folder_name(student.id)
        if student.enrolled and not roster.accounts[student] and id.casefold() not in taken:
            taken.add(id.casefold())
            student.other_ids.append(("account", id))
            name = re.sub(r'[<>&"]', "", student.name)  # formgrader prints it as HTML
            last, comma, first = name.partition(", ")
            first, _, last = (first, comma, last) if comma else name.rpartition(" ")
            gradebook.db.execute(
                _ACCOUNTS.insert(), {"id": id, "first_name": first, "last_name": last}
            )
    store_students(gradebook, listed)


def has_real_students(gradebook: api.Gradebook) -> bool:
    return not all(map(is_simulated, gradebook.db.scalars(sql.select(_ACCOUNTS.c.id))))


def keep_apart(gradebook: api.Gradebook, settings: Settings, *, simulated: bool) -> list[str]:
    """Make way for a real class, or refuse to mix a simulated one with it. Returns what to say."""
    if simulated and has_real_students(gradebook):
        raise KnotworkError(
            "This is a simulated class, and the gradebook holds real students. "
            "Try it in another copy of the course."
        )
    ids = list(filter(is_simulated, gradebook.db.scalars(sql.select(_ACCOUNTS.c.id))))
    if simulated or not ids:
        return []
    folders = settings.submitted, settings.autograded, settings.feedback, settings.originals
    places = [folder(id, "") for id in ids for folder in folders]
    if all(map(is_simulated, gradebook.db.scalars(sql.select(SUBMISSIONS.c.account)))):
        places += [settings.results(""), settings.marking]
        places += [marker.parent for marker in settings.course.editions.glob(f"*/*/{FROZEN}")]
        gradebook.db.execute(EDITIONS.delete())
        gradebook.db.execute(RULINGS.delete().filter_by(kind="full-credit"))
    if not has_real_students(gradebook):
        store_students(gradebook, [])
        gradebook.db.execute(RULINGS.delete())
    for place in places:
        remove(place)
    gradebook.db.execute(SUBMISSIONS.delete().where(SUBMISSIONS.c.account.in_(ids)))
    for id in ids:
        gradebook.remove_student(id)
    return [f"Removed the simulated class ({len(ids)}) from the gradebook."]
