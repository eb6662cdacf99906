"""A student's check of their own notebook, against the course's pristine tests."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from knotwork import content
from knotwork.problemset.model import ProblemSet, Question
from knotwork.check.verdict import SYMBOLS, Status
from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.judge import CodeCell, Engine, Report, code_cells, confinement_problem
from knotwork.grading.intake import Unreadable, read_notebook
from knotwork.judge.repair import THIS_SET, likeness, repair

_STYLES = {
    Status.PASSED: "green",
    Status.WRONG: "yellow",
    Status.CRASHED: "red",
    Status.NOT_ATTEMPTED: "dim",
}


@dataclass(frozen=True)
class Checked:
    problem_set: ProblemSet
    cells: list[CodeCell]
    answered: tuple[str, ...]
    report: Report
    hidden: bool

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.report.outcomes)


def check_notebook(path: Path, *, hidden: bool, course: Path | None) -> Checked:
    try:
        notebook = read_notebook(path.read_bytes())
    except Unreadable as error:
        raise KnotworkError(f"{path} {error}.") from error
    problem_set, template = _recognize(notebook, path, _templates(path, hidden, course))
    repaired = repair(template, notebook)
    cells = _in_written_order(code_cells(repaired.notebook), code_cells(notebook))
    with Engine(confined=confinement_problem() is None, workers=1) as engine:
        report = engine.grade(problem_set, cells, hidden=hidden)
    if report.failure:
        raise KnotworkError(f"{path} couldn't be checked. {report.failure}")
    return Checked(problem_set, cells, repaired.answered, report, hidden)


def _templates(notebook: Path, hidden: bool, folder: Path | None) -> list[Path]:
    """The masters or the exercises: of the course at hand, then of the installed one."""
    courses = [Course.find(folder)] if folder else []
    for start in () if folder else (notebook.parent, Path.cwd()):
        with suppress(KnotworkError):
            courses.append(Course.find(start))
    courses = list(dict.fromkeys([*courses, Course(content.ROOT)]))
    if not hidden:
        return [path for c in courses for path in sorted(c.exercises.glob("[!.]*/*.ipynb"))]
    if masters := [path for course in courses for path in course.masters().values()]:
        return masters
    raise KnotworkError(
        "--hidden needs the course's solutions, and this copy has none. Leave it out to run the "
        "visible tests, or pass --course DIR if you have the full course."
    )


def _recognize(
    notebook: dict[str, Any], path: Path, templates: list[Path]
) -> tuple[ProblemSet, dict[str, Any]]:
    for file in sorted(templates, key=lambda file: file.parent.name not in path.name):
        template = json.loads(file.read_bytes())
        for cell in template["cells"]:
            cell["source"] = "".join(cell["source"])
        if likeness(template, notebook) >= THIS_SET:
            return ProblemSet.parse(template, file), template
    raise KnotworkError(f"{path} is not one of the course's problem sets.")


def _in_written_order(repaired: list[CodeCell], written: list[CodeCell]) -> list[CodeCell]:
    """Grading forgives a helper below its use, by repeating it above. A check should catch it."""
    originals = Counter(cell.source for cell in written)
    copies = Counter(cell.source for cell in repaired)
    cells = []
    for cell in repaired:
        if cell.id.startswith("added") and copies[cell.source] > max(originals[cell.source], 1):
            copies[cell.source] -= 1
        else:
            cells.append(cell)
    return cells


def show(checked: Checked, console: Console) -> None:
    questions, report = checked.problem_set.questions, checked.report
    table = Table(title=Text(checked.problem_set.title), title_justify="left", box=box.SIMPLE_HEAD)
    table.add_column("Question")
    table.add_column("Result", no_wrap=True)
    if checked.hidden:
        table.add_column("Points", justify="right", no_wrap=True)
    for question in questions:
        row = [Text(f"{question.number}. {question.title}"), _result(checked, question)]
        if checked.hidden:
            earned = sum(outcome.points for outcome in report.of(question.id))
            row.append(Text(f"{'–' if question.written else f'{earned:g}'} / {question.points:g}"))
        table.add_row(*row)
    console.print(table)
    told = set()
    for question in questions:
        failed = [o for o in report.of(question.id) if o.status in (Status.WRONG, Status.CRASHED)]
        # After a visible failure, a hidden one is news only if it names a mistake.
        for message in dict.fromkeys(o.message for o in failed if o is failed[0] or o.mistake):
            told.add(question.answer.id)
            _paragraph(console, f"Question {question.number}", message)
    sources = dict(checked.cells)
    for note in report.notes:
        if note.cell not in told:
            opening = sources.get(note.cell, note.cell).strip().partition("\n")[0]
            _paragraph(console, f"The cell that starts {opening[:50]!r}", note.message)
    console.print(_summary(checked), soft_wrap=True)


def _result(checked: Checked, question: Question) -> Text:
    if question.written:
        done = question.id in checked.answered
        return Text("written: answered" if done else "written: still blank", style="dim")
    failed = (o.status for o in checked.report.of(question.id) if not o.passed)
    status = next(failed, Status.PASSED)
    form_only = status == Status.PASSED and not checked.hidden and not question.tests[0].points
    return Text(f"{SYMBOLS[status]} {status}{' (form only)' * form_only}", style=_STYLES[status])


def _paragraph(console: Console, heading: str, message: str) -> None:
    text = Text.assemble((f"{heading}: ", "bold"), message, "\n")
    text.highlight_regex(re.compile(r"`[^`\n]+`"), "cyan")
    console.print(text)


def _summary(checked: Checked) -> str:
    outcomes = checked.report.outcomes
    if checked.hidden:
        possible = sum(outcome.max_points for outcome in outcomes)
        return f"{checked.report.points:g} of {possible:g} autograded points."
    passed = sum(outcome.passed for outcome in outcomes)
    return f"{passed} of {len(outcomes)} visible tests pass. Hidden tests run at grading."
