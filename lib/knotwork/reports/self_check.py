"""What `knotwork check` prints."""

import re

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from knotwork.check.verdict import SYMBOLS, Status
from knotwork.judge import code
from knotwork.judge.report import Report
from knotwork.problemset.model import ProblemSet, Question

_STYLES = {
    Status.PASSED: "green",
    Status.WRONG: "yellow",
    Status.CRASHED: "red",
    Status.NOT_ATTEMPTED: "dim",
}


def show(problem_set: ProblemSet, report: Report, hidden: bool, console: Console) -> None:
    table = Table(title=Text(problem_set.title), title_justify="left", box=box.SIMPLE_HEAD)
    table.add_column("Question")
    table.add_column("Result", no_wrap=True)
    if hidden:
        table.add_column("Points", justify="right", no_wrap=True)
    for question in problem_set.questions:
        row = [Text(f"{question.number}. {question.title}"), _result(report, question, hidden)]
        if hidden:
            earned = sum(outcome.points for outcome in report.of(question.id))
            row.append(Text(f"{'–' if question.written else f'{earned:g}'} / {question.points:g}"))
        table.add_row(*row)
    console.print(table)
    told = set()
    for question in problem_set.questions:
        failed = [o for o in report.of(question.id) if o.status in (Status.WRONG, Status.CRASHED)]
        # After a visible failure, a hidden one is news only if it names a mistake.
        for message in dict.fromkeys(o.message for o in failed if o is failed[0] or o.mistake):
            told.add(question.answer.id)
            _paragraph(console, f"Question {question.number}", message)
    sources = {cell.id: cell.source for cell in report.cells}
    for note in report.notes:
        if note.cell not in told:
            told.add(note.cell)
            opening = sources[note.cell].strip().partition("\n")[0]
            _paragraph(console, f"The cell that starts {opening[:50]!r}", note.message)
    if hidden:
        possible = sum(outcome.max_points for outcome in report.outcomes)
        console.print(f"{report.points:g} of {possible:g} autograded points.")
    else:
        passed = f"{sum(outcome.passed for outcome in report.outcomes)} of {len(report.outcomes)}"
        console.print(f"{passed} visible tests pass. Hidden tests run at grading.", soft_wrap=True)


def _result(report: Report, question: Question, hidden: bool) -> Text:
    if question.written:
        done = question.id in report.answered
        return Text("written: answered" if done else "written: still blank", style="dim")
    status = next((o.status for o in report.of(question.id) if not o.passed), Status.PASSED)
    # A check can't confirm a value without giving it away, as it can a function's result.
    is_value = not code.read(question.answer.source).functions & set(question.names)
    form_only = status == Status.PASSED and is_value and not hidden
    return Text(f"{SYMBOLS[status]} {status}{' (form only)' * form_only}", style=_STYLES[status])


def _paragraph(console: Console, heading: str, message: str) -> None:
    text = Text.assemble((f"{heading}: ", "bold"), message, "\n")
    text.highlight_regex(re.compile(r"`[^`\n]+`"), "cyan")
    console.print(text)
