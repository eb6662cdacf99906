"""Where each student stands on one set, read from the gradebook and the class's editions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook import scoring
from knotwork.gradebook.deadlines import DueTimes
from knotwork.gradebook.files import originals
from knotwork.gradebook.nbgrader_tables import Grades
from knotwork.gradebook.records import GradeStatus, Grading, Submission
from knotwork.gradebook.roster import Roster
from knotwork.gradebook.store import Records, graded_sets
from knotwork.judge.report import Doubt
from knotwork.lms.students import Student
from knotwork.problemset.editions import editions, kept_editions
from knotwork.problemset.model import ProblemSet


@dataclass(frozen=True)
class Marked:
    """A submission whose grading is current, with its master, its score and people's comments."""

    master: ProblemSet
    grading: Grading
    score: scoring.Score
    comments: dict[str, str]
    credited: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """One student's result on one set. A number that isn't known is None, never 0."""

    student: Student
    status: GradeStatus
    max_score: float
    notes: tuple[str, ...] = ()
    due: datetime | None = None
    late: bool | None = None
    score: float | None = None
    penalty: float | None = None
    doubts: tuple[Doubt, ...] = ()  # those that nobody has settled
    may_be_a_groups: bool = False
    submission: Submission | None = field(default=None, repr=False)
    marked: Marked | None = field(default=None, repr=False)

    @property
    def final(self) -> float | None:
        """The score less the penalty: what is exported."""
        if self.score is None or self.penalty is None:
            return None
        return round(self.score - self.penalty, 6)

    @property
    def is_untimed(self) -> bool:
        """Whether only a time that the late rule needs keeps it from a final mark."""
        return self.score is not None and self.penalty is None

    @property
    def is_due(self) -> bool:
        return self.due is None or self.due < datetime.now(UTC)

    @property
    def note(self) -> str:
        # Only a capital that starts a word of prose: a cell's id or a file's name stays as it is.
        return " ".join(
            (n[0].upper() + n[1:] if n.split()[0].rstrip(":").isalpha() else n).rstrip(".") + "."
            for n in filter(str.strip, self.notes)
        )

    def brief(self) -> "Result":
        """Without the work itself, so that a large class needs no more memory."""
        return replace(self, submission=None, marked=None)


class Results:
    """A graded set's results. It reads nothing from `solutions/`, so no change there moves one."""

    def __init__(
        self,
        gradebook: Gradebook,
        settings: Settings,
        assignment: str,
        roster: Roster | None = None,
    ) -> None:
        if assignment not in graded_sets(gradebook):
            raise KnotworkError(
                f"{assignment} has not been graded. Run `knotwork grade {assignment}` first."
            )
        self.settings, self.assignment = settings, assignment
        self.roster = roster = roster or Roster(gradebook)
        self.records, self.grades = Records(gradebook, assignment), Grades(gradebook, assignment)
        self.due_times = DueTimes(settings, assignment, roster)
        self.editions = self.records.editions()
        kept = kept_editions(settings.course, assignment)
        if lost := self.editions.keys() - kept.keys():
            folder = settings.course.editions / assignment / min(lost)
            raise KnotworkError(f"{folder} has lost its master. Put it back, from an archive.")
        self.masters = {edition: kept[edition] for edition in self.editions}
        # Those who handed in nothing are taken to have had the edition that was graded first.
        if first := min(self.editions.values(), key=lambda row: len(row.notebook), default=None):
            self.master = self.masters[first.edition]
        else:
            *_, self.master = editions(settings.course, assignment).values()
        points = self.grades.points(first.notebook) if first else {}
        self.max_score = sum(points.values()) if points else self.master.points
        self._credited = self.records.credited()
        self._excused = set(map(roster.find, self.records.rulings("excused")))

    def __iter__(self) -> Iterator[Result]:
        """Everyone who is enrolled or has handed in work."""
        for student in self.roster.everyone:
            if student.enrolled or self.roster.work(student, self.assignment):
                yield self.of(student)

    def of(self, student: Student) -> Result:
        due, roster = self.due_times.of(student), self.roster
        result = Result(student, GradeStatus.NEEDS_REVIEW, self.max_score, due=due)
        submissions = [self.records[id] for id in roster.work(student, self.assignment)]
        if submission := max(submissions, key=lambda each: each.pinned, default=None):
            result = self._handed_in(replace(result, submission=submission), submissions)
            result = self._with_lateness(result, submission)
        elif any(
            self.settings.submitted(id, self.assignment).is_dir() for id in roster.accounts[student]
        ):
            result = replace(result, notes=(self._not_graded,))
        else:
            note = "" if result.is_due else "not due yet"
            result = replace(result, status=GradeStatus.MISSING, notes=(note,))
        if student in self._excused:
            result = replace(result, status=GradeStatus.EXCUSED, score=None, penalty=None)
            result = replace(result, notes=(), doubts=())
        notes: tuple[str, ...] = ()
        if submission and (place := self._passed_over(submission, submissions)):
            notes += (f"another upload was not counted: {place}",)
        if roster.listed and not student.enrolled:
            notes += ("dropped the course" if student in roster.listed else "not on the roster",)
        return replace(result, notes=result.notes + notes)

    def _passed_over(self, submission: Submission, submissions: list[Submission]) -> str:
        """The folder of work that lost to a choice made by hand, or to files of a later date."""
        for other in submissions if submission.pinned else ():
            if other.digest not in submission.digests:
                folder = originals(self.settings, other.account, self.assignment, other.digest)
                return folder.relative_to(self.settings.course.root).as_posix()
        return submission.passed_over

    @property
    def _not_graded(self) -> str:
        return f"not graded as it now stands: run `knotwork grade {self.assignment}`"

    def _handed_in(self, result: Result, submissions: list[Submission]) -> Result:
        submission, student = result.submission, result.student
        assert submission
        upload, choose = submission.upload, f"`knotwork grade {self.assignment} --student ID FILE`"
        others = [each.upload.student for each in submissions if each.digest != submission.digest]
        if others and not submission.pinned:
            note = f"different work came in as {upload.student} and as {' and '.join(others)}"
            return replace(result, notes=(note, f"choose with {choose}"))
        if upload.is_group or (
            upload.is_group is None and student.is_misnamed(upload.ids[0], upload.name)
        ):
            note = f"it was handed in as {upload.name!r}, which may be a group"
            advice = f"give the file to each student whose work it is, with {choose}"
            return replace(result, notes=(note, advice), may_be_a_groups=True)
        if submission.problem:
            earlier = submission.grading and submission.grading.report.points
            note = "" if earlier is None else f"an earlier hand-in passed tests worth {earlier:g}"
            return replace(result, status=submission.problem, notes=(submission.note, note))
        if submission.edition is None:
            folder = f"course/editions/{self.assignment}/"
            note = f"it is on an edition of {self.assignment} that this course doesn't hold"
            return replace(result, notes=(note, f"put that master in a new folder in {folder}"))
        edition = self.editions.get(submission.edition)
        grading = submission.graded_by(edition.tests) if edition else None
        markings = self.grades.read(submission.account, edition.notebook) if edition else None
        if not (grading and markings):
            return replace(result, notes=(self._not_graded,))
        credited = self._credited.get(grading.edition, ())
        score = scoring.score(grading, markings, credited)
        marked = Marked(self.masters[grading.edition], grading, score, markings.comments, credited)
        notes = [*(doubt.text for doubt in score.doubts), submission.note, *_remarks(marked)]
        notes += ["flagged in formgrader"] * markings.flagged
        return replace(
            result,
            status=score.status,
            max_score=score.out_of,
            score=score.total,
            doubts=score.doubts,
            notes=tuple(notes),
            marked=marked,
        )

    def _with_lateness(self, result: Result, submission: Submission) -> Result:
        upload = replace(submission.upload, time=submission.time)
        due, rule = result.due, self.settings.penalty
        if upload.time and not upload.time.tzinfo and due:
            # The LMS's clock is taken to be that of the class's deadline.
            zone = (self.due_times.of(None) or due).tzinfo
            upload = replace(upload, time=upload.time.replace(tzinfo=zone))
        if due is None and self.grades.due and upload.time and upload.time.tzinfo:
            # A due date that was set in formgrader flags work as late, and costs nothing.
            due, rule = self.grades.due.replace(tzinfo=UTC), None
        late, penalty = scoring.lateness(upload, due, rule, result.score or 0, result.max_score)
        notes = result.notes
        if penalty is None:
            lacking = "when it was handed in" if due else "when it was due"
            notes += (f"no final mark: there is a late rule, and no record of {lacking}",)
        penalty = None if result.score is None else penalty
        return replace(result, late=late, penalty=penalty, notes=notes)


def _remarks(marked: Marked) -> Iterator[str]:
    report, score = marked.grading.report, marked.score
    for question, what in marked.grading.cleared.items():
        if all(cell.by_hand is None for cell in score.of(question).values()):
            yield f"the answer to question {question[1:]} changed, so {what} was cleared"
    if score.uncapped != score.total:
        yield f"extra credit gave {score.uncapped:g}, which was cut to the maximum"
    if report.repairs:
        yield f"repaired: {report.repairs[0][0].lower()}{' '.join(report.repairs)[1:]}"
    if not report.answered:
        yield "no question was answered"
