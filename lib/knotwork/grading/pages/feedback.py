"""A student's feedback page. Of the master it shows only titles, points and tests' messages."""

from dataclasses import dataclass

from knotwork.problemset.model import ProblemSet, Question
from knotwork.check.verdict import Status
from knotwork.grading.pages.html import render
from knotwork.grading.results import Standing

LOOKS = {
    "right": ("✓", "Right"),
    "partly": ("◐", "Partly right"),
    "wrong": ("✗", "Not right"),
    "crashed": ("!", "Crashed"),
    "blank": ("○", "Not attempted"),
    "waiting": ("…", "Not marked yet"),
    "unmarked": ("·", "Carries no marks"),
}


@dataclass(frozen=True)
class Line:
    """One test's verdict."""

    look: str
    label: str
    points: float | None
    max_points: float
    message: str


@dataclass(frozen=True)
class Section:
    question: Question
    look: str
    points: float | None
    answer: str
    lines: list[Line]
    comment: str


def feedback_page(problem_set: ProblemSet, standing: Standing) -> bytes:
    graded = standing.graded
    notes = graded.report.notes if graded else ()
    return render(
        "feedback.html",
        title=problem_set.title,
        result=standing.result,
        # Any other cause is the instructor's business, and may quote a hidden test.
        is_set_aside=standing.record is not None and standing.record.status != "ok",
        sections=sections(problem_set, standing),
        repairs=graded.repairs if graded else [],
        troubles=[
            (n.message, graded.added[n.cell]) for n in notes if graded and n.cell in graded.added
        ],
        credited=standing.credited,
        looks=LOOKS,
    )


def sections(problem_set: ProblemSet, standing: Standing) -> list[Section]:
    """Each question as it went for this student; none if their work has not been graded."""
    graded, sheet = standing.graded, standing.sheet
    if graded is None or sheet is None:
        return []
    found = []
    for question in problem_set.questions:
        outcomes = graded.report.of(question.id)
        lines = [
            Line("crashed", "Running your answer cell", None, 0, note.message)
            for note in graded.report.notes
            if note.cell == question.answer.id and question.id in graded.answered
            if not any(note.message in outcome.message for outcome in outcomes)
        ]
        said: set[str] = set()
        # A check that carries no points is worth showing only if it has something more to say.
        for outcome in sorted(outcomes, key=lambda each: not each.max_points):
            message = "" if outcome.passed or outcome.message in said else outcome.message
            said.add(outcome.message)
            # Under full credit a test still says how it went, but its points no longer matter.
            is_credited = question.id in standing.credited
            points = outcome.points if is_credited else sheet.marks[outcome.cell].points
            if points != outcome.points:
                message = f"{message}\nYour marker changed these points by hand.".strip()
            if outcome.max_points or message or not (question.points or outcome.hidden):
                label = "Hidden tests" if outcome.hidden else "The check in your notebook"
                look = _look(points, outcome.max_points, {outcome.status})
                most = 0 if is_credited else outcome.max_points
                lines.append(Line(look, label, points, most, message))
        points = standing.points(question.id)
        statuses = {outcome.status for outcome in outcomes}
        if question.id not in graded.answered:
            statuses = {Status.NOT_ATTEMPTED}
        found.append(
            Section(
                question,
                _look(points, question.points, statuses),
                points,
                graded.answers[question.id] if question.id in graded.answered else "",
                lines if question.id in graded.answered or points else [],
                sheet.comments.get(question.id, ""),
            )
        )
    return found


def _look(points: float | None, most: float, statuses: set[Status]) -> str:
    if points is None:
        return "waiting"
    if points:
        return "right" if points >= most else "partly"
    if statuses == {Status.NOT_ATTEMPTED}:
        return "blank"
    if not most and statuses <= {Status.PASSED}:
        return "right" if statuses else "unmarked"
    return "crashed" if Status.CRASHED in statuses else "wrong"
