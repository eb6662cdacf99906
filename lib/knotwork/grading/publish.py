"""Writing `course/results/<assignment>/` from the gradebook."""

import hashlib
import json
import re
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import filelock
from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.grading import folders
from knotwork.grading.book.cells import align
from knotwork.grading.book.connection import FORMAT, check_format
from knotwork.grading.book.members import Members
from knotwork.grading.book.records import Record, graded_sets
from knotwork.grading.book.students import folder_name
from knotwork.grading.master import Master
from knotwork.grading.pages.class_report import ClassReport
from knotwork.grading.pages.feedback import feedback_page
from knotwork.grading.results import Standing, standings
from knotwork.course.settings import Settings
from knotwork.grading.sheets import write_csv
from knotwork.grading.term.deadlines import DueTimes

COLUMNS = (
    *("student", "name", "status", "late", "autograded", "manual", "score", "max_score", "note"),
    *("penalty", "final"),
)


def refresh(gradebook: Gradebook, settings: Settings, assignment: str | None = None) -> list[str]:
    """Bring the results of one graded set, or of all, up to date. Returns what went wrong."""
    members, problems = Members(gradebook), []
    for name in graded_sets(gradebook):
        try:
            if assignment in (None, name):
                publish(gradebook, aligned(gradebook, settings, name), members)
        except KnotworkError as error:
            problems.append(f"The results of {name} are out of date. {error}")
    return problems


def aligned(gradebook: Gradebook, settings: Settings, assignment: str) -> Master:
    """A graded set's master, once it is known to fit the gradebook."""
    master = Master.read(settings, assignment)
    if assignment not in graded_sets(gradebook):
        raise KnotworkError(
            f"{assignment} has not been graded. Run `knotwork grade {assignment}` first."
        )
    align(gradebook, master)
    return master


def publish(
    gradebook: Gradebook,
    master: Master,
    members: Members | None = None,
    *,
    afresh: bool = False,
    each: Callable[[Standing], None] | None = None,
) -> ClassReport:
    """Write grades.csv, the feedback pages that have changed, their zip and the class report."""
    settings, assignment = master.settings, master.assignment
    folder, members = settings.results(assignment), members or Members(gradebook)
    DueTimes(settings, assignment, members).tell_nbgrader(gradebook, assignment)
    questions = [question.id for question in master.problem_set.questions]
    report, rows = ClassReport(master.problem_set), []
    try:
        # `knotwork teach` publishes too, and must not put older marks over newer.
        with filelock.FileLock(settings.course.records / "gradebook.results.lock"):
            pages = _Pages(master, afresh)
            for standing in standings(gradebook, master, members):
                report.add(standing)
                points = {q: standing.points(q) for q in questions} if standing.sheet else {}
                rows.append(points | vars(standing.result))
                pages.add(standing)
                if each:
                    each(standing)
            pages.finish()
            write_whole(folder / "report.html", report.page())
            write_csv(folder / "grades.csv", [*COLUMNS, *questions], rows)
    except PermissionError as error:
        raise KnotworkError(
            f"{Path(error.filename2 or error.filename)} can't be written. If it is open in another "
            "program, close it and run this again; the marks are safe in the gradebook."
        ) from error
    return report


class _Pages:
    """The feedback pages. `format.json` notes what each was made from, to spare those unchanged."""

    def __init__(self, master: Master, afresh: bool) -> None:
        self._master = master
        self._folder = master.settings.results(master.assignment)
        self._notes = self._folder / "format.json"
        self._before: dict[str, list[str]] = {}
        self._now: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, KeyError):
            notes = json.loads(self._notes.read_bytes())
            check_format(self._folder, notes["format"])
            self._before = {} if afresh else notes["pages"]

    def add(self, standing: Standing) -> None:
        master, record = self._master, standing.record
        if record is None:
            return
        source = repr((master.version, standing.result, standing.sheet, record))
        made_from = hashlib.sha256(source.encode()).hexdigest()[:16]
        # Named as in grades.csv, whichever of the student's ids the work came under.
        id = folder_name(standing.member.student) if standing.member.listing else record.id
        id = f"{id}-{made_from}" if id in self._now else id
        self._now[id] = [made_from, _name_in_zip(record, id, master.assignment)]
        path = self._path(id)
        if self._now[id] != self._before.get(id) or not path.is_file():
            # Without the notes, a run that is killed here is followed by one that redoes it all.
            self._notes.unlink(missing_ok=True)
            write_whole(path, feedback_page(master.problem_set, standing))
        _for_the_exchange(master, record, path)

    def finish(self) -> None:
        whole, partial = self._folder / "feedback.zip", self._folder / ".feedback.zip.partial"
        if self._now == self._before and self._notes.is_file() and whole.is_file():
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for id, (_, name) in self._now.items():
                archive.writestr(name, self._path(id).read_bytes())
        partial.replace(whole)
        for path in set(self._folder.glob("feedback/*.html")) - set(map(self._path, self._now)):
            path.unlink()
        write_whole(self._notes, json.dumps({"format": FORMAT, "pages": self._now}).encode())

    def _path(self, id: str) -> Path:
        return self._folder / "feedback" / f"{id}.html"


def _name_in_zip(record: Record, id: str, assignment: str) -> str:
    """A name from which the LMS's bulk upload can tell whose page it is."""
    # Both split the name at underscores, and Canvas takes the first two numbers for its ids.
    name = " ".join(re.findall(r"[^\W\d_]+", record.name)) or "student"
    page = f"{assignment}-feedback.html"
    if record.layout == "moodle":
        return f"{name}_{record.student}_assignsubmission_file_{page}"
    if record.layout == "canvas" and record.attachment:
        name = name if record.name else "anon"
        return f"{name}_{record.student}_{record.attachment}_{page}"
    return f"{id}.html"


def _for_the_exchange(master: Master, record: Record, page: Path) -> None:
    """`nbgrader release_feedback` stops at a page without the exchange's files, so write none."""
    submitted = master.settings.submitted(record.id, master.assignment)
    feedback = master.settings.feedback(record.id, master.assignment)
    is_exchanged = all((submitted / name).is_file() for name in (folders.SECRET, folders.TIMESTAMP))
    if is_exchanged or feedback.is_dir():
        folders.copy_exchange_files(submitted, feedback)
        folders.replace_file(feedback / f"{master.problem_set.path.stem}.html", page.read_bytes())
