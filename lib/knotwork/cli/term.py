"""Commands that run a term: the roster, deadlines and excuses, archiving and restoring."""

import zipfile
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knotwork.cli.options import CourseOption
from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.files import unused_name
from knotwork.reports.terminal import listing, say

if TYPE_CHECKING:
    from knotwork.course.settings import Settings

app = typer.Typer()
SetArgument = Annotated[str, typer.Argument(metavar="SET", help="A problem set, such as ps01.")]


def settings_of(course: Path | None, assignment: str | None = None) -> "Settings":
    """The course's settings. A wrong folder or set is refused before the slow imports."""
    found = Course.find(course)
    if assignment is not None and assignment not in found.sets():
        found.master(assignment)

    from knotwork.course.settings import Settings

    return Settings.load(found)


@app.command(rich_help_panel="Instructors")
def roster(
    sheets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SHEET",
            exists=True,
            dir_okay=False,
            help="Your LMS's gradebook or worksheet, or a plain sheet; one for each section.",
        ),
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Drop nobody whom the sheet lacks.")] = False,
    link: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ID STUDENT", help="Count work handed in as ID for this student."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Read the class list, and say who joined and who dropped. Without a sheet, list the class."""
    settings = settings_of(course)

    from knotwork.gradebook import enrolment
    from knotwork.gradebook.roster import Roster
    from knotwork.gradebook.store import changing, open_gradebook
    from knotwork.lms.systems import read_sheet
    from knotwork.reports.publish import refresh

    read, changes = [read_sheet(path) for path in sheets or []], bool(sheets or link)
    with changing(settings, "roster") if changes else open_gradebook(settings) as gradebook:
        if read:
            had_roster = bool(Roster(gradebook).listed)
            done = enrolment.update_roster(gradebook, settings, read, drop=not add)
            say(done.news)
            listing("Joined", done.joined, brief=not had_roster)
            listing("Dropped, with their marks kept", done.dropped)
        if link:
            say([enrolment.link(gradebook, *link)])
        gradebook.db.commit()
        roster = Roster(gradebook)
        say(refresh(gradebook, settings) if changes else [])
    for student in [] if changes else roster.everyone:
        ids = [id for id in dict.fromkeys(student.ids.values()) if id != student.id]
        is_dropped = student in roster.listed and not student.enrolled
        say(["  ".join([str(student), *ids, *["dropped"] * is_dropped])])
    strays = list(map(str, roster.strays()))
    listing("Handed in work, but not on the roster; --link says whose it is", strays)
    say([f"Students in the class: {sum(student.enrolled for student in roster.everyone)}"])


# So that an offset such as -05:00 is not taken for an option.
@app.command(context_settings={"ignore_unknown_options": True}, rich_help_panel="Instructors")
def deadline(
    assignment: Annotated[str | None, typer.Argument(metavar="[SET]")] = None,
    time: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TIME]", help='Such as "2027-02-01 23:59 America/New_York".'),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Give this one student an extension.")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Put a due time or an extension in course/deadlines.csv, and list those that it holds."""
    if student and not time:
        raise KnotworkError("An extension needs a set and a time: deadline SET TIME --student ID.")
    settings = settings_of(course, assignment)

    from knotwork.gradebook import deadlines
    from knotwork.gradebook.roster import Roster
    from knotwork.gradebook.store import open_gradebook
    from knotwork.reports.publish import refresh

    with open_gradebook(settings) as gradebook:
        roster = Roster(gradebook)
        if assignment and time:
            deadlines.set_deadline(settings, roster, assignment, student, " ".join(time))
        found = [
            d for d in deadlines.read_deadlines(settings) if assignment in (None, d.assignment)
        ]
        for name in dict.fromkeys(each.assignment for each in found):
            deadlines.DueTimes(settings, name, roster).tell_nbgrader(gradebook, name)
        say(refresh(gradebook, settings, assignment))
    for each in found:
        who = each.student and (roster.find(each.student) or f"{each.student} (not seen yet)")
        say([f"{each.assignment}  {each.due:%a %d %b %Y, %H:%M} {each.due.tzinfo}  {who}".strip()])
    if not found:
        say([f"{settings.deadlines} holds no due time."])


@app.command(rich_help_panel="Instructors")
def excuse(
    assignment: SetArgument,
    students: Annotated[list[str], typer.Argument(metavar="ID", help="One student, or several.")],
    undo: Annotated[bool, typer.Option("--undo", help="Count the set again.")] = False,
    course: CourseOption = None,
) -> None:
    """Leave a problem set out of a student's total."""
    settings = settings_of(course, assignment)

    from knotwork.gradebook.store import changing
    from knotwork.reports.publish import refresh
    from knotwork.workflows import corrections

    with changing(settings, f"excuse-{assignment}") as gradebook:
        people = corrections.excuse(gradebook, assignment, students, undo=undo)
        listing(f"{'No longer excused' if undo else 'Excused'} from {assignment}", people)
        say(refresh(gradebook, settings, assignment))


@app.command(rich_help_panel="Instructors")
def archive(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="The zip to write. By default, in course/archives."),
    ] = None,
    new_year: Annotated[
        bool, typer.Option("--new-year", help="Then empty the course, for the next class.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Save the gradebook, the students' files, the results and the masters in one zip."""
    settings = settings_of(course)

    from knotwork.gradebook.archive import archive
    from knotwork.gradebook.store import EMPTYING, open_gradebook
    from knotwork.reports.publish import refresh

    folder = settings.course.records / "archives"
    file = file or unused_name(folder / f"class-{date.today()}.zip")
    is_half_emptied = (settings.course.records / EMPTYING).exists()
    if settings.gradebook and settings.gradebook.is_file() and not (new_year and is_half_emptied):
        with open_gradebook(settings) as gradebook:
            say(refresh(gradebook, settings))
    say(archive(settings, file, new_year=new_year))


@app.command(rich_help_panel="Instructors")
def restore(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", exists=True, dir_okay=False, help="A zip or a snapshot."),
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Unpack an archive in a new folder."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Bring back an archived class, or a snapshot of the gradebook. Without a file, list them."""
    from knotwork.gradebook.archive import restore_archive, restore_snapshot
    from knotwork.gradebook.snapshots import snapshots
    from knotwork.workflows.grade import rewrite_files

    if file and (file.suffix == ".zip" or zipfile.is_zipfile(file)):
        say(restore_archive(file, into or Course.find(course).root))
        return
    if into:
        raise KnotworkError("--into goes with a zip that `knotwork archive` wrote.")
    settings = settings_of(course)
    if file is None:
        found = [*sorted(settings.course.records.glob("archives/*.zip")), *snapshots(settings)]
        say(map(str, found) if found else ["There is no archive or snapshot yet."])
        return
    for assignment in restore_snapshot(settings, file):
        rewrite_files(settings, assignment)
    say([f"The gradebook is as it was in {file.name}. To undo this, see `knotwork restore`."])
