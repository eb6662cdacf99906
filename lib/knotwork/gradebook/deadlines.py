"""When each set is due and who has longer, from `course/deadlines.csv` and the outline."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from nbgrader.api import Gradebook

from knotwork.course.outline import Outline
from knotwork.course.settings import Settings
from knotwork.course.times import due_time
from knotwork.errors import KnotworkError
from knotwork.gradebook.roster import Roster
from knotwork.lms.names import is_simulated
from knotwork.lms.spreadsheets import read_rows, write_rows
from knotwork.lms.students import Student


@dataclass(frozen=True)
class Deadline:
    assignment: str
    student: str  # "" for the whole class
    due: datetime


def read_deadlines(settings: Settings) -> list[Deadline]:
    """The sheet's rows, and the outline's time for each set that has no row for the class."""
    path, course = settings.deadlines, settings.course
    sets = {name.casefold(): name for name in course.sets()}
    deadlines = []
    for line, row in read_rows(path, ("set", "student", "due")) if path.is_file() else ():
        if (assignment := sets.get(row["set"].casefold())) is None:
            raise KnotworkError(f"{path}, row {line}: there is no problem set {row['set']!r}.")
        text = _with_zone(row)
        try:
            deadlines.append(Deadline(assignment, row["student"], due_time(text)))
        except ValueError as cause:
            raise KnotworkError(f"{path}, row {line}: {text!r} {cause}.") from None
    overridden = {each.assignment for each in deadlines if not each.student}
    by_week = _due_by_week(Outline.of(course), sets) if course.outline.is_file() else ()
    return deadlines + [each for each in by_week if each.assignment not in overridden]


def _due_by_week(outline: Outline, sets: dict[str, str]) -> Iterator[Deadline]:
    for week in outline.weeks:
        for name in week.sets:
            if week.due and name.casefold() not in sets:
                outline.refuse(week.number, "sets", f"there is no set {name!r}")
            elif week.due:
                yield Deadline(sets[name.casefold()], "", week.due)


class DueTimes:
    """One set's due time for each student."""

    def __init__(self, settings: Settings, assignment: str, roster: Roster) -> None:
        self._times: dict[Student | None, datetime] = {}
        for deadline in read_deadlines(settings):
            if deadline.assignment != assignment:
                continue
            person = roster.find(deadline.student) if deadline.student else None
            if deadline.student and person is None:
                # Without a roster, a student is unknown until their first hand-in.
                if is_simulated(deadline.student) or not (roster.listed or settings.penalty):
                    continue
                raise KnotworkError(
                    f"{settings.deadlines} gives an extension to {deadline.student!r}, who is not "
                    "in the class. Correct the id, or update the class: `knotwork roster SHEET`."
                )
            if self._times.setdefault(person, deadline.due) != deadline.due:
                raise KnotworkError(
                    f"{settings.deadlines} gives {person or 'the class'} two due times for "
                    f"{assignment}. Remove one."
                )

    def of(self, person: Student | None) -> datetime | None:
        """An extension never ends before the class's own time, which may since have moved."""
        return max(filter(None, map(self._times.get, (person, None))), default=None)

    def tell_nbgrader(self, gradebook: Gradebook, assignment: str) -> None:
        if due := self.of(None):
            naive = due.astimezone(UTC).replace(tzinfo=None)
            gradebook.update_or_create_assignment(assignment, duedate=naive)


def set_deadline(
    settings: Settings, roster: Roster, assignment: str, student: str | None, text: str
) -> None:
    """Put a row in the file, in place of any for the same set and student."""
    try:
        due_time(text)
    except ValueError as cause:
        raise KnotworkError(f"{text!r} {cause}.") from None
    if student and (roster.listed or roster.find(student)):
        student = roster[student].id
    path, new = settings.deadlines, {"set": assignment, "student": student or "", "due": text}
    rows = [row for _, row in read_rows(path, tuple(new))] if path.is_file() else []

    def is_replaced(row: dict[str, str]) -> bool:
        person = roster.find(row["student"]) if row["student"] else None
        who = person.id if person else row["student"]
        return (row["set"].casefold(), who) == (assignment.casefold(), new["student"])

    rows = [*(row for row in rows if not is_replaced(row)), new]
    rows.sort(key=lambda row: (row["set"].casefold(), row["student"]))
    write_rows(path, list(dict.fromkeys([*new, *(title for row in rows for title in row)])), rows)


def rename_deadlines(settings: Settings, old: str, new: str) -> None:
    path = settings.deadlines
    rows = [row for _, row in read_rows(path, ("set", "student", "due"))] if path.is_file() else []
    if named := [row for row in rows if row["set"].casefold() == old.casefold()]:
        for row in named:
            row["set"] = new
        write_rows(path, list(rows[0]), rows)


def _with_zone(row: dict[str, str]) -> str:
    zone = row.get("zone") or row.get("time zone") or row.get("timezone") or ""
    return f"{row['due']} {zone}".strip()
