"""Refusing a master from which something secret would reach students.

The rules say what may stand outside the markers, so a marker that is missing, misplaced or
misspelt beyond recognition is caught by what it leaves exposed.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.nbgraderformat.common import SchemaMismatchError

from knotwork.authoring import notebooks
from knotwork.errors import KnotworkError
from knotwork.files import visible_files
from knotwork.problemset.model import Cell, ProblemSet, Question
from knotwork.problemset.regions import HIDDEN_TESTS, MARK_SCHEME, SOLUTION, Region, blank_answer

_MARKER = re.compile(
    r"^.*(?:BEGIN|END) (?:SOLUTION|HIDDEN TEST|MARK SCHEME).*$"
    r"|(?i:^[ \t#=*]*(?:begin|start|end)[ \t_-]*(?:sol|hid|mark)\w*(?:[ \t_-]+\w+)?[ \t#=*]*$)"
    r"|^[ \t]*(?:#+|=+)[ \t]*[A-Z]+ (?:SOLUTIONS?|HIDDEN TESTS?|MARK SCHEME)[ \t#=]*$",
    re.MULTILINE,
)
_EXPLANATION = re.compile(r"^\s*\*\*Solution[.:]?\*\*", re.MULTILINE | re.IGNORECASE)
# Shorter solutions, such as `choice = "b"`, turn up in other cells by chance.
_TELLING_LENGTH = 15
_LAYOUT = re.compile(r"[\s#`>]|\breturn\b")


def audit(master: Path) -> ProblemSet:
    """The problem set in `master`, if it is safe to make an exercise of."""
    return audit_notebook(notebooks.read(master), master)


def audit_notebook(notebook: NotebookNode, master: Path) -> ProblemSet:
    """The same, for a `notebook` that is to be stored as `master`."""
    problem_set = ProblemSet.parse(notebook, master)
    secrets = list(_secrets(problem_set))
    faults = [
        f"{path.relative_to(master.parent)} lies beside {master.name}, and nbgrader would hand "
        "both out. Keep only the master and attempts.py there; data belongs in data/."
        for path in visible_files(master.parent)
        if path not in (master, master.with_name("attempts.py"))
    ]
    for cell, stored in zip(problem_set.cells, notebook.cells, strict=True):
        locked = stored.metadata.get("nbgrader", {}).get("locked")
        if not locked and cell.role not in ("answer", "explanation"):
            faults.append(f'{cell.id} needs the nbgrader type "Read-only".')
        faults += (f"{cell.id} {fault}" for fault in _cell_faults(cell, problem_set))
        if cell.role != "explanation":
            shown = _LAYOUT.sub("", HIDDEN_TESTS.remove(SOLUTION.remove(cell.source)))
            faults += sorted({f"{cell.id} repeats {what}." for what, x in secrets if x in shown})
    try:
        MetadataValidator().validate_nb(notebook)
    except (ValidationError, SchemaMismatchError) as error:
        faults.append(f"nbgrader rejects its metadata: {str(error).splitlines()[0]}")
    if faults:
        raise KnotworkError("\n  - ".join([f"{master.name} is not safe to release:", *faults]))
    return problem_set


def _cell_faults(cell: Cell, problem_set: ProblemSet) -> Iterator[str]:
    if cell.role == "hidden":
        yield from _hidden_faults(cell)
    elif cell.role == "answer":
        question = problem_set.question(str(cell.question))
        yield from _written_faults(cell) if question.written else _code_faults(question)
    else:
        yield from _stray_markers(cell.source)
        if cell.role != "explanation" and _EXPLANATION.search(cell.source):
            yield "holds an explanation, which belongs in a qK-explanation cell."


def _stray_markers(text: str, region: Region | None = None) -> Iterator[str]:
    if match := _MARKER.search(text):
        advice = (
            f"Write {region.begin!r} and {region.end!r}, in pairs, each on its own line."
            if region
            else "No marker belongs in this kind of cell."
        )
        yield f"has a mistyped, unpaired or misplaced marker, {match[0].strip()!r}. {advice}"


def _hidden_faults(cell: Cell) -> Iterator[str]:
    yield from _stray_markers(HIDDEN_TESTS.unmark(cell.source), HIDDEN_TESTS)
    shown = HIDDEN_TESTS.remove(cell.source).strip()
    if not HIDDEN_TESTS.texts(cell.source) or not re.fullmatch("#.*", shown):
        yield (
            f"must be one comment line, then everything else between {HIDDEN_TESTS.begin!r} "
            f"and {HIDDEN_TESTS.end!r}."
        )


def _written_faults(cell: Cell) -> Iterator[str]:
    if not SOLUTION.texts(cell.source) or SOLUTION.remove(cell.source).strip():
        yield f"must lie wholly between {SOLUTION.begin!r} and {SOLUTION.end!r}."
    elif not MARK_SCHEME.texts(cell.source):
        yield f"needs a mark scheme, between {MARK_SCHEME.begin!r} and {MARK_SCHEME.end!r}."
    else:
        yield from _stray_markers(MARK_SCHEME.unmark(SOLUTION.unmark(cell.source)), MARK_SCHEME)


def _code_faults(question: Question) -> Iterator[str]:
    source = question.answer.source
    if stray := list(_stray_markers(SOLUTION.unmark(source), SOLUTION)):
        yield from stray
        return
    if not SOLUTION.texts(source):
        yield f"has no solution between {SOLUTION.begin!r} and {SOLUTION.end!r}."
        return
    try:
        shown = ast.parse(SOLUTION.replace(source, lambda indent, text: f"{indent}pass\n"))
        ast.parse(blank_answer(question))
    except SyntaxError:
        yield "is not valid Python without its solution. Are the markers placed and indented right?"
        return
    if exposed := next(_working_code(shown.body), None):
        yield (
            f"shows students `{ast.unparse(exposed).splitlines()[0]}`. Only signatures, "
            "docstrings, comments and imports may stand outside the solution markers; code "
            f"that students are given belongs in {question.id}-setup."
        )


def _working_code(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.FunctionDef):
            yield from _working_code(node.body)
        elif not is_docstring and not isinstance(node, ast.Pass | ast.Import | ast.ImportFrom):
            yield node


def _secrets(problem_set: ProblemSet) -> Iterator[tuple[str, str]]:
    """Each secret's name, and its text without the layout that pasting would change."""
    for question in problem_set.questions:
        solutions = SOLUTION.texts(question.answer.source)
        kinds = {
            "solution": [MARK_SCHEME.remove(text) for text in solutions],
            "mark scheme": MARK_SCHEME.texts("".join(solutions)),
            "hidden test": HIDDEN_TESTS.texts(question.hidden.source) if question.hidden else [],
        }
        for kind, texts in kinds.items():
            uncommented = [re.sub("#.*", "", text) for text in texts]
            for text in texts + uncommented:
                if len(secret := _LAYOUT.sub("", text)) >= _TELLING_LENGTH:
                    yield f"the {kind} of {question.id}", secret
