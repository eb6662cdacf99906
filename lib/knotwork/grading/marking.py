"""The steps from a hand-in to its marks, shared by `knotwork grade` and `nbgrader autograde`.

A step writes its files first and commits last, so one that is killed is simply done again.
"""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from nbformat import NotebookNode
from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.grading import folders
from knotwork.grading.book import students
from knotwork.grading.book.cells import align
from knotwork.grading.book.marks import Marks, Sheet
from knotwork.grading.book.members import Members
from knotwork.grading.book.records import Graded, Record, Records
from knotwork.grading.book.rulings import rulings
from knotwork.judge import Engine, Report, confinement_problem
from knotwork.grading.intake import HandIn, is_simulated
from knotwork.grading.lacking import lacks
from knotwork.grading.master import Master
from knotwork.grading.pages.marker import marker_notebook
from knotwork.judge.repair import Repaired, repair
from knotwork.course.settings import Settings

_RESCALED = "The points have changed. Any marks given by hand were scaled to match."
_NEWER = "the newer work already taken in"
_CLOCKS_DIFFER_BY = timedelta(minutes=1)


def new_engine(settings: Settings) -> Engine:
    if not settings.unconfined and (problem := confinement_problem()):
        raise KnotworkError(
            f"Students' code can't be confined here: {problem} It could read the solutions and "
            "your own files, and change marks. Grade on Linux, or accept that with "
            "`knotwork grade --unconfined` (for nbgrader and formgrader, set "
            "c.Judge.unconfined = True in course/nbgrader_config.py)."
        )
    return Engine(confined=not settings.unconfined, limits=settings.limits)


class Marking:
    """One assignment in an open gradebook. `news` gathers what the instructor should be told."""

    def __init__(self, gradebook: Gradebook, master: Master) -> None:
        self.gradebook, self.master = gradebook, master
        align(gradebook, master, regrading=True)
        self.news: list[str] = []
        self.outdated: list[str] = []  # students whose upload was older than their current work
        self.records = Records(gradebook, master.assignment)
        self.marks = Marks(gradebook, master.assignment)
        self.credited = rulings(gradebook, master.assignment, "full-credit")
        self._holds_simulated: bool | None = None

    @cached_property
    def members(self) -> Members:
        """The class as it was when first asked for."""
        return Members(self.gradebook)

    def take_in_collected(self, student: str) -> None:
        """Take in what is new in the student's folder in nbgrader's `submitted/`."""
        before = self.records.get(student)
        if hand_in := folders.collected(self.master, student, has_record=before is not None):
            self.keep_real_and_simulated_apart(student)
            account = student if before else None
            id = students.enrol(self.gradebook, hand_in, "nbgrader", account)
            before = before or self.records.get(id)
            # `nbgrader collect --before-duedate` goes back to an earlier hand-in on purpose.
            is_recollected = before and _iso(hand_in.timestamp) not in (None, before.timestamp)
            if before and not is_recollected and hand_in.digest in before.digests[:-1]:
                folders.keep_originals(self.master, id, hand_in)
            else:
                self.make_current(id, hand_in, "nbgrader")

    def take_in(self, hand_in: HandIn, layout: str) -> None:
        """Keep the files, and make this the student's current hand-in unless it may be older."""
        self.keep_real_and_simulated_apart(hand_in.student)
        assignment = self.master.assignment
        account = students.account_on_roster(self.members, assignment, hand_in.student, layout)
        id = students.enrol(self.gradebook, hand_in, layout, account)
        before = self.records.get(id)
        if before is None or not (reason := _reason_to_keep(before, hand_in)):
            self.make_current(id, hand_in, layout)
            return
        folders.keep_originals(self.master, id, hand_in)
        who = str(self.members.of_account.get(id, before.student))
        if reason == _NEWER:
            self.outdated.append(who)
        else:
            folder = folders.originals(self.master, id, hand_in.digest)
            place = folder.relative_to(self.master.settings.course.root).as_posix()
            self.records.put(replace(before, passed_over=place))
            command = f"knotwork grade {assignment} --student {id} {place}"
            self.news.append(f"{who}: kept {reason}. To count this one: {command}")
        self.gradebook.db.commit()

    def make_current(self, id: str, hand_in: HandIn, layout: str, *, pinned: bool = False) -> None:
        folders.keep_originals(self.master, id, hand_in)
        digest = hand_in.digest
        record = Record(
            id=id,
            student=hand_in.student,
            name=hand_in.name,
            layout=layout,
            late=hand_in.late,
            attachment=hand_in.attachment,
            timestamp=_iso(hand_in.timestamp),
            digests=[digest],
            status=hand_in.status,
            note=hand_in.note,
            dated=_iso(hand_in.dated),
            pinned=pinned,
        )
        if before := self.records.get(id):
            # A file sent by hand says nothing of who or when, so what was known stands.
            knows = hand_in.attachment is not None
            source = record if knows or layout == "moodle" else before
            age = before if before.digest == digest and not pinned else record
            record = replace(
                record,
                student=source.student,
                layout=source.layout,
                name=record.name or before.name,
                late=record.late if knows else before.late,
                attachment=record.attachment or before.attachment,
                timestamp=record.timestamp or before.timestamp,
                digests=[*(each for each in before.digests if each != digest), digest],
                dated=age.dated,
                pinned=age.pinned,
                passed_over=age.passed_over,
                graded=before.graded,
            )
        if record != before:
            self.records.put(record, hand_in.notebook)
        self.gradebook.db.commit()

    def reusable_report(self, record: Record) -> Report | None:
        """The judge's last report, if running it again could change nothing."""
        graded = record.graded_by(self.master.tests)
        return graded.report if graded and not graded.report.failure else None

    def is_done(self, record: Record, sheet: Sheet | None) -> bool:
        """Whether the marks and the files that nbgrader reads are up to date, bar full credit."""
        master = self.master
        return bool(
            self.reusable_report(record)
            and record.graded
            and record.graded.version == master.version
            and sheet
            and all(mark.points is not None or mark.waiting for mark in sheet.marks.values())
            and (
                master.settings.autograded(record.id, master.assignment) / master.file_name
            ).is_file()
            and folders.is_canonical(master, record.id, record.graded)
        )

    def apply_full_credit(self, record: Record) -> None:
        """Give or withdraw it, which changes only the gradebook. The caller commits."""
        if record.graded and record.graded.credited != self.credited:
            graded = replace(record.graded, credited=self.credited)
            self.records.put(replace(record, graded=self.marks.write(record, graded)))

    def repaired(self, student: str) -> Repaired:
        return repair(self.master.notebook, self.records.notebook(student))

    def save(self, record: Record, repaired: Repaired, report: Report) -> NotebookNode:
        """Store the marks. Returns the notebook that formgrader shows."""
        master = self.master
        noted = {note.cell for note in report.notes} - repaired.answers.keys()
        as_handed_in = self.records.notebook(record.id)
        lacking = lacks(master.problem_set, report, repaired.answered, as_handed_in)
        graded = Graded(
            digest=record.digest,
            tests=master.tests,
            version=master.version,
            report=report,
            points={cell.id: cell.points for cell in master.problem_set.cells if cell.points},
            answers={id.split("-")[0]: text for id, text in repaired.answers.items()},
            answered=list(repaired.answered),
            added={cell.id: cell.source for cell in repaired.notebook.cells if cell.id in noted},
            repairs=list(repaired.notes),
            doubts=[*repaired.doubts, *lacking],
            cleared={},
            shelved={},
            credited=self.credited,
        )
        if record.graded and record.graded.points != graded.points and _RESCALED not in self.news:
            self.news.append(_RESCALED)
        shown = marker_notebook(master, repaired.notebook, graded)
        folders.write_canonical(master, record, graded, repaired.notebook)
        autograded = master.settings.autograded(record.id, master.assignment)
        folders.copy_exchange_files(
            master.settings.submitted(record.id, master.assignment), autograded
        )
        folders.write_notebook(autograded / master.file_name, shown)
        self.records.put(replace(record, graded=self.marks.write(record, graded)))
        self.gradebook.db.commit()
        return shown

    def keep_real_and_simulated_apart(self, student: str) -> None:
        simulated = is_simulated(student)
        if simulated != self._holds_simulated:
            settings = self.master.settings
            self.news += students.keep_apart(self.gradebook, settings, simulated=simulated)
            self.credited = rulings(self.gradebook, self.master.assignment, "full-credit")
            self._holds_simulated = simulated


def _reason_to_keep(current: Record, hand_in: HandIn) -> str:
    """What `current` is, if `hand_in` must not replace it."""
    time = datetime.fromisoformat(current.timestamp) if current.timestamp else None
    if hand_in.older_than(current.attachment, time):
        return _NEWER
    pairs = (hand_in.attachment, current.attachment), (hand_in.timestamp, time)
    is_newer = any(new and old and new > old for new, old in pairs)  # type: ignore[operator]
    if is_newer or hand_in.digest == current.digest:
        return ""
    if hand_in.digest in current.digests:
        return _NEWER
    if current.pinned:
        return "the work that you chose by hand"
    dated = datetime.fromisoformat(current.dated) if current.dated else None
    if dated and hand_in.dated and hand_in.dated < dated - _CLOCKS_DIFFER_BY:
        return "the work already taken in, since this upload's files are dated earlier"
    return ""


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
