"""Points that the grader itself may have cost a student, which a person must look at."""

import re
import sys

from knotwork.check.verdict import Cause, Status
from knotwork.judge import code
from knotwork.judge.report import Doubt, Report
from knotwork.problemset.model import ProblemSet, Question
from knotwork.problemset.notebooks import SHOWED_A_PASS, Notebook

_THE_GRADERS = {
    Cause.PACKAGE: "may need a package that the grader lacks",
    Cause.RESOURCE: "may need a file, a command or the network, which the grader lacks",
    Cause.KEYBOARD: "may need input from the keyboard",
    Cause.LIMIT: "was stopped at a limit, and may be right but slow",
    Cause.DIED: "ended the Python process, which confinement can cause",
}


def grader_doubts(master: ProblemSet, report: Report, notebook: Notebook) -> list[Doubt]:
    """At most one doubt for each answered question that lost points."""
    causes = dict(_THE_GRADERS)
    if _python_version(notebook) > sys.version_info[:2]:
        causes[Cause.SYNTAX] = "may use syntax from a later Python than the grader's"
    doubts = (
        _doubt(question, report, notebook, causes)
        for question in master.autograded
        if question.id in report.answered
        if any(outcome.points < outcome.max_points for outcome in report.of(question.id))
    )
    return [doubt for doubt in doubts if doubt]


def _doubt(
    question: Question, report: Report, notebook: Notebook, causes: dict[Cause, str]
) -> Doubt | None:
    def doubt(text: str, cause: Cause | None = None, message: str = "") -> Doubt:
        said = message.partition("\n")[0].removesuffix(", at this line:").rstrip(".")
        text = f"question {question.number} {text}" + f" ({said})" * bool(said)
        return Doubt(question.id, text, cause)

    check, *_ = outcomes = report.of(question.id)
    failed = [outcome for outcome in outcomes if not outcome.passed]
    for outcome in failed:
        if outcome.cause and outcome.cause in causes:
            return doubt(causes[outcome.cause], outcome.cause, outcome.message)
    # A wrong value is the student's own, unless it rests on a statement that failed here.
    is_wrong = all(outcome.status == Status.WRONG for outcome in failed)
    needed = code.names_behind(question.names, [c.source for c in report.cells if c.is_code])
    setups = {cell.id for cell in report.cells if cell.role == "setup"}
    for note in report.notes:
        if not is_wrong or needed.intersection(note.names):
            if note.cell in setups:
                return doubt(f"may need {note.cell}, which failed", note.cause, note.message)
            if note.cause in causes:
                return doubt(causes[note.cause], note.cause, note.message)
    if check.passed and any(outcome.cause == Cause.TEST for outcome in failed):
        return doubt("passed its check, but its hidden test couldn't use the answer", Cause.TEST)
    # After an undefined name, what passed was a kernel's memory of a cell that is no longer there.
    is_crash = check.status == Status.CRASHED and check.cause != Cause.UNDEFINED
    if is_crash and _showed_a_pass(question, notebook):
        text = "passed its check in the student's notebook but crashes here, perhaps because their "
        return doubt(text + "Python or packages are of another version", check.cause)
    return None


def _showed_a_pass(question: Question, notebook: Notebook) -> bool:
    """Its check is found by its first line, since an editor may drop ids."""
    heading = question.tests[0].source.partition("\n")[0].strip()
    return any(
        cell["metadata"].get(SHOWED_A_PASS) and cell["source"].partition("\n")[0].strip() == heading
        for cell in notebook["cells"]
    )


def _python_version(notebook: Notebook) -> tuple[int, ...]:
    match notebook["metadata"].get("language_info"):
        case {"version": str(version)}:
            return tuple(map(int, re.findall(r"\d{1,3}", version)[:2]))
    return ()
