"""Writing `course/results/SET/` from the gradebook."""

import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, write_whole
from knotwork.gradebook.files import copy_exchange_files, replace_file
from knotwork.gradebook.format import FORMAT, check_format
from knotwork.gradebook.results import Result, Results
from knotwork.gradebook.roster import Roster
from knotwork.gradebook.store import graded_sets, results_lock
from knotwork.lms.folders import SECRET, TIMESTAMP
from knotwork.lms.names import folder_name
from knotwork.lms.spreadsheets import write_rows
from knotwork.lms.system import Upload
from knotwork.lms.systems import SYSTEMS
from knotwork.problemset.pictures import ATTACHED, pictures_in
from knotwork.reports.class_report import ClassReport
from knotwork.reports.feedback import Feedback, feedback_page
from knotwork.reports.sheets import grades_row


def refresh(gradebook: Gradebook, settings: Settings, assignment: str | None = None) -> list[str]:
    """Bring the results of one graded set, or of all, up to date. Returns what went wrong."""
    roster, problems = Roster(gradebook), []
    for name in graded_sets(gradebook):
        try:
            if assignment in (None, name):
                publish(Results(gradebook, settings, name, roster))
        except (KnotworkError, OSError) as error:
            problems.append(f"The results of {name} are out of date. {error}")
    return problems


def publish(
    results: Results, *, afresh: bool = False, each: Callable[[Result], None] | None = None
) -> ClassReport:
    """Write grades.csv, the feedback pages that have changed, their zip and the class report."""
    folder = results.settings.results(results.assignment)
    report, rows = ClassReport(results.master), []
    with results_lock(results.settings):
        pages = _Pages(results, afresh)
        for result in results:
            report.add(result)
            rows.append(grades_row(result))
            pages.add(result)
            if each:
                each(result)
        pages.finish()
        write_whole(folder / "report.html", report.page())
        questions = [q.id for master in results.masters.values() for q in master.questions]
        titles = [title for row in rows for title in row]
        write_rows(folder / "grades.csv", list(dict.fromkeys(titles + questions)), rows)
    return report


def page_of(results: Results, result: Result) -> bytes:
    """One student's feedback. Their notebook is fetched only for its pictures."""
    answers = result.marked.grading.report.answers.values() if result.marked else ()
    pictures = {}
    if result.submission and any(map(ATTACHED.search, answers)):
        pictures = pictures_in(results.records.notebook(result.submission.account)["cells"])
    return feedback_page(results.master.title, result, pictures)


class _Pages:
    """The feedback pages. `format.json` notes what each was made from, to spare those unchanged."""

    def __init__(self, results: Results, afresh: bool) -> None:
        self._results = results
        self._folder = results.settings.results(results.assignment)
        self._notes = self._folder / "format.json"
        self._wording = {
            edition: fingerprint(repr(m.cells)) for edition, m in results.masters.items()
        }
        self._before: dict[str, str] = {}
        self._now: dict[str, str] = {}
        self._uploads: dict[str, Upload] = {}
        with suppress(OSError, ValueError, KeyError):
            notes = json.loads(self._notes.read_bytes())
            check_format(self._folder, notes["format"])
            self._before = {} if afresh else notes["pages"]

    def add(self, result: Result) -> None:
        submission, marked = result.submission, result.marked
        if submission is None:
            return
        marks = marked and (marked.score, marked.comments, marked.credited)
        made_from = fingerprint(repr((self._wording, result, submission, marks)))[:16]
        # Named as in grades.csv, whichever of the student's ids the work came under.
        is_listed = result.student in self._results.roster.listed
        id = folder_name(result.student.id) if is_listed else submission.account
        id = f"{id}-{made_from}" if id in self._now else id
        self._now[id], self._uploads[id] = made_from, submission.upload
        if made_from != self._before.get(id) or not self._path(id).is_file():
            # Without the notes, a run that is killed here is followed by one that redoes it all.
            self._notes.unlink(missing_ok=True)
            write_whole(self._path(id), page_of(self._results, result))
        self._for_the_exchange(submission.account, result, self._path(id))

    def finish(self) -> None:
        whole, partial = self._folder / "feedback.zip", self._folder / ".feedback.zip.partial"
        if self._now == self._before and self._notes.is_file() and whole.is_file():
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
            for id, upload in self._uploads.items():
                feedback = Feedback(self._path(id).read_bytes())
                file = SYSTEMS[upload.lms].feedback_file(upload, self._results.assignment, feedback)
                archive.writestr(*file or (f"{id}.html", feedback.page()))
        partial.replace(whole)
        for path in set(self._folder.glob("feedback/*.html")) - set(map(self._path, self._now)):
            path.unlink()
        write_whole(self._notes, json.dumps({"format": FORMAT, "pages": self._now}).encode())

    def _path(self, id: str) -> Path:
        return self._folder / "feedback" / f"{id}.html"

    def _for_the_exchange(self, account: str, result: Result, page: Path) -> None:
        """Put the page where `nbgrader release_feedback` looks, if the exchange can return it."""
        settings, assignment = self._results.settings, self._results.assignment
        submitted, feedback = (
            f(account, assignment) for f in (settings.submitted, settings.feedback)
        )
        if feedback.is_dir() or all((submitted / name).is_file() for name in (SECRET, TIMESTAMP)):
            master = result.marked.master if result.marked else self._results.master
            copy_exchange_files(submitted, feedback)
            replace_file(feedback / f"{master.path.stem}.html", page.read_bytes())
