"""Bringing the roster in line with an LMS's sheet or a plain one."""

from collections import Counter
from dataclasses import dataclass, field, replace

from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.accounts import keep_apart, open_accounts
from knotwork.gradebook.roster import Roster, listed_students, store_students
from knotwork.gradebook.store import Records
from knotwork.lms.names import is_simulated
from knotwork.lms.sheet import Sheet
from knotwork.lms.students import KINDS, Directory, Student, normal

# Where two sheets share no kind of id, these may still be the same.
_AKIN = {
    "lms": ("id",),
    "sis": ("id",),
    "id": ("lms", "sis", "login"),
    "login": ("email", "mailbox", "id"),
    "email": ("login",),
    "mailbox": ("login",),
}


@dataclass
class Changes:
    joined: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    news: list[str] = field(default_factory=list)


def update_roster(
    gradebook: Gradebook,
    settings: Settings,
    sheets: list[Sheet],
    *,
    drop: bool = True,
    rejoin: bool = True,
) -> Changes:
    """Add and update everyone in the sheets; `drop` the rest. Nothing is ever deleted.

    Without `rejoin`, those who have dropped stay so, as suits a sheet that may be an old one.
    """
    for sheet in sheets:
        if not any(student.ids for student in sheet.students.values()):
            raise KnotworkError(
                f"{sheet.path.name} gives no email addresses, and its numbers change with each "
                "assignment. Download it with names and addresses shown."
            )
    simulated = any(is_simulated(s.id) for sheet in sheets for s in sheet.students.values())
    changes = Changes(news=keep_apart(gradebook, settings, simulated=simulated))
    roster = listed_students(gradebook)
    before = {student for student in roster if student.enrolled}
    present = {s for sheet in sheets for s in merge(roster, sheet, rejoin=rejoin).values()}
    if drop and len(before) > 1 and not before & present:
        raise KnotworkError(
            f"None of the {len(before)} students on the roster is in {sheets[0].path.name}, or it "
            "shares no kind of id with the last sheet. For another section, pass --add. For a new "
            "year, run `knotwork archive --new-year` first."
        )
    for student in roster:
        student.enrolled &= student in present or not drop
        if student.enrolled != (student in before):
            (changes.joined if student.enrolled else changes.dropped).append(str(student))
    open_accounts(gradebook, roster)
    for sheet in sheets:
        changes.news += note_times(gradebook, sheet)
    return changes


def note_times(gradebook: Gradebook, sheet: Sheet) -> list[str]:
    """Store when each student last handed in, if it is the sheet that tells. Returns any news."""
    times = {id: time for row, time in sheet.times.items() for id in sheet.students[row].other_ids}
    news = []
    for account, uploads in Roster(gradebook).uploads.items() if times else ():
        for assignment, upload in uploads.items():
            time = times.get(upload.ids[0]) if upload.ids else None
            if time and (not upload.time or upload.is_older_than(replace(upload, time=time))):
                records = Records(gradebook, assignment)
                records.put(replace(records[account], upload=replace(upload, time=time)))
                news += [
                    f"{upload.name} handed {assignment} in again at {time:%Y-%m-%d %H:%M}. "
                    "That is now its time. If your zip is older than that, grade a new one."
                ] * bool(upload.time)
    return news


def link(gradebook: Gradebook, stray: str, typed: str) -> str:
    """Count the work handed in under `stray` as this student's. Returns what to say."""
    roster = Roster(gradebook, listed := listed_students(gradebook))
    owner, other = roster[typed], roster[stray]
    if owner not in roster.listed:
        raise KnotworkError(f"{owner} is not on the roster. Name the student second.")
    named = [
        id
        for id in roster.accounts[other]
        if normal(stray)
        in map(normal, [id, *(each.student for each in roster.uploads[id].values())])
    ]
    ties = [("account", id) for id in named or roster.accounts[other]]
    for student in listed:
        student.other_ids = [tie for tie in student.other_ids if tie not in ties]
    owner.other_ids += ties
    store_students(gradebook, listed)
    return f"Work handed in as {stray} now counts for {owner}."


def merge(roster: list[Student], sheet: Sheet, *, rejoin: bool) -> dict[int, Student]:
    """Update `roster` from a sheet. Returns the student of each row that has a lasting id."""
    by_row = _distinct(sheet)
    rows, directory = list(dict.fromkeys(by_row.values())), Directory(roster)
    matched: dict[Student, Student] = {}
    taken: set[Student] = set()
    # The surest kinds of id first, so that a mistyped address can't claim somebody else.
    for kind in KINDS:
        for row in rows:
            if row not in matched and kind in row.ids:
                for known in directory.find(row.ids[kind], kind)[:1]:
                    if known not in taken and not _differ(row, known, KINDS[: KINDS.index(kind)]):
                        taken.add(matched.setdefault(row, known))
    for row in rows:
        ids = row.ids | {"mailbox": row.ids.get("email", "").partition("@")[0]}
        alike = {
            known: None
            for kind, key in ids.items()
            for known in directory.find(key, kind, *_AKIN[kind])
            if known not in taken and not _differ(row, known, KINDS)
            if kind != "mailbox" or "login" not in row.ids
        }
        # Two earlier sheets may each have given a half of this person.
        if row in matched or not any(_differ(a, b, KINDS) for a in alike for b in alike):
            for known in alike:
                taken.add(known)
                if (kept := matched.setdefault(row, known)) is not known:
                    kept.ids, kept.other_ids = (
                        known.ids | kept.ids,
                        kept.other_ids + known.other_ids,
                    )
                    roster.remove(known)
    for row in rows:
        if (student := matched.setdefault(row, row)) is row:
            roster.append(row)
            continue
        now, then = (
            row.ids | {"name": row.name or student.name},
            student.ids | {"name": student.name},
        )
        former = [(kind, key) for kind, key in then.items() if key and now.get(kind, key) != key]
        student.other_ids += [id for id in former + row.other_ids if id not in student.other_ids]
        student.name, student.ids = now["name"], student.ids | row.ids
        student.enrolled = row.enrolled and (rejoin or student.enrolled)
    return {at: matched[row] for at, row in by_row.items()}


def _distinct(sheet: Sheet) -> dict[int, Student]:
    """Copies of the sheet's students, each person once, without the ids that several share."""
    people: dict[tuple[str, ...], Student] = {}
    by_row = {}
    for at, row in sheet.students.items():
        key = tuple(map(normal, [*row.ids.values(), *(id for _, id in row.other_ids)]))
        by_row[at] = people.setdefault(key, replace(row, other_ids=list(row.other_ids)))
    uses = Counter((kind, normal(key)) for row in people.values() for kind, key in row.ids.items())
    for row in people.values():
        shared = [kind for kind, key in row.ids.items() if uses[kind, normal(key)] > 1]
        is_all = len(shared) == len(row.ids) and not row.other_ids
        if shared and (is_all or set(shared) - {"email", "sis"}):
            raise KnotworkError(
                f"{sheet.path.name} gives {row.ids[shared[0]]!r} to {row.name or 'one student'} "
                "and to another. Each needs an id of their own."
            )
        row.ids = {kind: key for kind, key in row.ids.items() if kind not in shared}
    return {at: row for at, row in by_row.items() if row.ids}


def _differ(one: Student, other: Student, kinds: tuple[str, ...]) -> bool:
    shared = one.ids.keys() & other.ids.keys() & set(kinds)
    return any(normal(one.ids[kind]) != normal(other.ids[kind]) for kind in shared)
