"""What `knotwork grade` prints when it has finished."""

import os
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from knotwork.check.verdict import Cause
from knotwork.gradebook.records import GradeStatus
from knotwork.reports.class_report import ClassReport
from knotwork.reports.terminal import listing, printable, say

_MOST_LISTED = 12
_STATUSES = {
    GradeStatus.GRADED: ("green", "ready to post"),
    GradeStatus.NEEDS_MANUAL: ("blue", "written answers await marks: use {} or `knotwork mark`"),
    GradeStatus.NEEDS_REVIEW: ("yellow", "no score until you have looked"),
    GradeStatus.UNREADABLE: ("red", "no score; ask for the notebook again"),
    GradeStatus.MISSING: ("default", "nothing handed in"),
    GradeStatus.EXCUSED: ("default", "left out of their totals"),
}


@dataclass(frozen=True)
class Change:
    """A student's mark before and after a run."""

    student: str
    before: str
    after: str
    is_replaced: bool  # other work now counts


@dataclass(frozen=True)
class Summary:
    report: ClassReport
    judged: int  # the notebooks that were run
    news: list[str]
    outdated: list[str]  # the students whose upload was older than their current work
    strays: list[str]
    changes: list[Change]
    folder: Path


def print_summary(console: Console, assignment: str, summary: Summary) -> None:
    report, results = summary.report, summary.report.results
    say(summary.news)
    listing("Older uploads; kept the newer work already taken in", summary.outdated, brief=True)
    changes = [
        f"{each.student}: {each.before} -> {each.after}{', on other work' * each.is_replaced}"
        for each in summary.changes
    ]
    listing("Marks before and after", changes)
    if any(each.is_replaced for each in summary.changes):
        say([f"To go back to the work before: knotwork grade {assignment} --student ID --undo"])
    listing("Not on the roster", summary.strays, brief=True)
    if summary.strays:
        say(["Link them with `knotwork roster LMS-SHEET`, or `knotwork roster --link ID STUDENT`."])
    students = f"{len(results)} {'student' if len(results) == 1 else 'students'}"
    console.print(
        Text.assemble((assignment, "bold"), f": {students}, {summary.judged} graded just now")
    )

    counts = Counter(result.status for result in results)
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", min_width=4)
    # On the hub, formgrader is already running.
    formgrader = "formgrader" if "JUPYTERHUB_API_URL" in os.environ else "`knotwork teach`"
    for status, (colour, meaning) in _STATUSES.items():
        meaning = meaning.format(formgrader)
        if status == GradeStatus.MISSING:
            absent = [
                each.student.name or each.student.id for each in results if each.status == status
            ]
            meaning += (
                f": {'; '.join(absent[:_MOST_LISTED])}{'; ...' * (len(absent) > _MOST_LISTED)}"
            )
        if counts[status]:
            table.add_row(str(counts[status]), Text(status, colour), _plain(meaning))
    console.print(table)

    marks, most = report.marks()
    if marks and most:
        scope = "" if report.is_final else " on the tests"
        console.print(
            f"Median {statistics.median(marks):g} of {most:g}{scope}; "
            f"lowest {min(marks):g}, highest {max(marks):g}."
        )
    if report.attention:
        table = Table(box=None, pad_edge=False)
        for heading in ("Needs attention", "Status", "Why"):
            table.add_column(heading, overflow="fold", no_wrap=heading == "Status")
        for each in report.attention:
            shown = Text(each.status, _STATUSES[each.status][0])
            table.add_row(_plain(str(each.student)), shown, _plain(each.note))
        console.print("", table)
    if any(doubt.cause == Cause.LIMIT for each in results for doubt in each.doubts):
        say(["To give slow answers longer, raise c.Judge.limits in course/nbgrader_config.py."])
    if untimed := [str(each.student) for each in results if each.is_untimed]:
        listing("No final mark, since the late rule needs a time", untimed, brief=True)
        say([UNTIMED_ADVICE.format(assignment)])
    console.print(Text(f"\nResults are in {summary.folder}"), soft_wrap=True)
    console.print("  grades.csv, report.html, feedback/ and feedback.zip")


UNTIMED_ADVICE = (
    "The set needs a deadline, and the work a time: from Moodle's worksheet, or from "
    "`knotwork grade {} --student ID --handed-in TIME`. If the LMS applies a penalty, remove "
    "c.LatePenalty from course/nbgrader_config.py."
)


def _plain(text: str) -> Text:
    return Text(printable(text))
