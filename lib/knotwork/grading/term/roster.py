"""`knotwork roster`: bringing the class list in line with an LMS's sheet or a plain CSV."""

from collections import Counter
from dataclasses import dataclass, field

from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.grading.book import students
from knotwork.grading.book.members import Member, Members
from knotwork.grading.book.roster import KINDS, Directory, Listing, read_roster, write_roster
from knotwork.grading.intake import is_simulated
from knotwork.course.settings import Settings
from knotwork.grading.sheets import Person, Sheet
from knotwork.grading.sheets.matching import normal, whole_number

_CANVAS_STAND_IN = ("student, test", "test student")  # made by Canvas's "Student View"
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
    read = [_listings(sheet) for sheet in sheets]
    simulated = any(is_simulated(row.student) for rows in read for row in rows)
    changes = Changes(news=students.keep_apart(gradebook, settings, simulated=simulated))
    roster = read_roster(gradebook)
    before = {listing for listing in roster if listing.enrolled}
    gone = set() if rejoin else set(roster) - before
    present = {listing for rows in read for listing in _merge(roster, rows)}
    if drop and len(before) > 1 and not before & present:
        raise KnotworkError(
            f"None of the {len(before)} students on the roster is in {sheets[0].path.name}, or it "
            "shares no kind of id with the last sheet. For another section, pass --add. For a new "
            "year, run `knotwork archive --new-year` first."
        )
    for listing in roster:
        if listing in gone or (drop and listing not in present):
            listing.enrolled = False
        if listing.enrolled != (listing in before):
            (changes.joined if listing.enrolled else changes.dropped).append(str(listing))
    students.open_accounts(gradebook, roster)
    return changes


def link(gradebook: Gradebook, stray: str, student: str) -> str:
    """Count the work handed in under `stray` as this student's. Returns what to say."""
    members = Members(gradebook)
    owner, other = members[student], members[stray]
    if owner.listing is None:
        raise KnotworkError(f"{owner} is not on the roster. Name the student second.")
    accounts = [stray] if stray in members.of_account else other.accounts
    ties = [["account", id] for id in accounts]
    roster = read_roster(gradebook)
    for listing in roster:
        listing.also = [tie for tie in listing.also if tie not in ties]
        if listing.keys == owner.listing.keys:
            listing.also += ties
    write_roster(gradebook, roster)
    return f"Work handed in as {stray} now counts for {owner}."


def described(member: Member) -> str:
    """A line of the class list, with every id that the student goes by."""
    ids = [*(member.listing.keys.values() if member.listing else ()), member.lms_id, member.email]
    others = [id for id in dict.fromkeys(ids) if id not in ("", member.student)]
    is_dropped = member.listing is not None and not member.listing.enrolled
    return "  ".join([str(member), *others, *["dropped"] * is_dropped])


def _listings(sheet: Sheet) -> list[Listing]:
    """Each person once, without the ids that several of them share."""
    rows = [_listing(sheet, person) for person in sheet.people if not _is_remark(sheet, person)]
    rows = list({tuple(map(normal, row.keys.values())): row for row in rows if row.keys}.values())
    if not rows:
        raise KnotworkError(
            f"{sheet.path.name} gives no email addresses, and Moodle's participant numbers change "
            "with each assignment. Download it with names and addresses shown."
        )
    uses = Counter((kind, normal(key)) for row in rows for kind, key in row.keys.items())
    for row in rows:
        shared = [kind for kind, key in row.keys.items() if uses[kind, normal(key)] > 1]
        if shared and (len(shared) == len(row.keys) or set(shared) - {"email", "sis"}):
            raise KnotworkError(
                f"{sheet.path.name} gives {row.keys[shared[0]]!r} to {row.name or 'one student'} "
                "and to another. Each needs an id of their own."
            )
        row.keys = {kind: key for kind, key in row.keys.items() if kind not in shared}
    return rows


def _is_remark(sheet: Sheet, person: Person) -> bool:
    """A line such as "Total: 30", alone in its row below the students."""
    cells = [cell.strip() for cell in sheet.table.rows[person.row] if cell.strip()]
    has_columns = sum(map(bool, sheet.table.rows[sheet.header_row])) > 1
    return has_columns and len(cells) == 1 and not students.FITS_A_FOLDER.fullmatch(cells[0])


def _listing(sheet: Sheet, person: Person) -> Listing:
    keys = {"login": person.login, "email": person.email, "sis": person.sis_id}
    id, also = whole_number(person.id) or person.id, []
    if sheet.kind == "moodle":
        also.append(["moodle", id])
    elif sheet.kind == "canvas":
        keys["lms"] = id
    else:
        keys["id" if id.isdigit() or person.login else "login"] = id
    is_real = sheet.kind != "canvas" or person.name.casefold() not in _CANVAS_STAND_IN
    name = " ".join(person.name.split())
    return Listing(name, {kind: key for kind, key in keys.items() if key}, also, is_real)


def _merge(roster: list[Listing], rows: list[Listing]) -> list[Listing]:
    """Update `roster` from one sheet's rows. Returns the listing of each row."""
    directory = Directory(roster)
    matched: dict[Listing, Listing] = {}
    taken: set[Listing] = set()
    # The surest kinds of id first, so that a mistyped address can't claim somebody else.
    for kind in KINDS:
        for row in rows:
            if row not in matched and kind in row.keys:
                for known in directory.find(row.keys[kind], kind)[:1]:
                    if known not in taken and not _differ(row, known, KINDS[: KINDS.index(kind)]):
                        taken.add(matched.setdefault(row, known))
    for row in rows:
        keys = row.keys | {"mailbox": row.keys.get("email", "").partition("@")[0]}
        alike = {
            known: None
            for kind, key in keys.items()
            for known in directory.find(key, kind, *_AKIN[kind])
            if known not in taken and not _differ(row, known, KINDS)
            if kind != "mailbox" or "login" not in row.keys
        }
        # Two earlier sheets may each have given a half of this person.
        if row in matched or len(alike) == 1 or not _any_differ(list(alike)):
            for known in alike:
                taken.add(known)
                if (kept := matched.setdefault(row, known)) is not known:
                    kept.keys, kept.also = known.keys | kept.keys, kept.also + known.also
                    roster.remove(known)
    for row in rows:
        if (listing := matched.setdefault(row, row)) is row:
            roster.append(row)
            continue
        former = [
            [kind, key] for kind, key in listing.keys.items() if row.keys.get(kind, key) != key
        ]
        listing.also += [pair for pair in former + row.also if pair not in listing.also]
        listing.name, listing.enrolled = row.name or listing.name, row.enrolled
        listing.keys |= row.keys
    return list(matched.values())


def _differ(one: Listing, other: Listing, kinds: tuple[str, ...]) -> bool:
    shared = one.keys.keys() & other.keys.keys() & set(kinds)
    return any(normal(one.keys[kind]) != normal(other.keys[kind]) for kind in shared)


def _any_differ(listings: list[Listing]) -> bool:
    return any(_differ(one, other, KINDS) for one in listings for other in listings)
