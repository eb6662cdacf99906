"""The notebook that formgrader shows: the student's work, the verdicts and the mark scheme."""

import re

from nbformat import NotebookNode, from_dict

from knotwork.problemset.model import TEST_ROLES, Cell
from knotwork.grading.book.records import Graded
from knotwork.grading.master import Master
from knotwork.grading.pages.html import prose, shortened


def marker_notebook(master: Master, repaired: NotebookNode, graded: Graded) -> NotebookNode:
    """Formgrader prints Markdown as it stands, so the student's is made harmless here.

    It also offers to open this notebook with a live, unconfined kernel. The student's code is
    therefore shown as text, and no cell that can be run is theirs.
    """
    given = {cell.id: cell for cell in master.problem_set.cells}
    said = {note.cell: note.message for note in graded.report.notes}
    for outcome in graded.report.outcomes:
        lines = f"{outcome.status.capitalize()}. {outcome.message}", outcome.author_detail
        said[outcome.cell] = "\n".join(lines).strip()

    cells = []
    remarks = [*graded.repairs, *(f"To check: {doubt.text}." for doubt in graded.doubts)]
    if remarks := [*remarks, *filter(None, [graded.report.failure])]:
        cells.append(_aside("remarks", "warning", str(prose("\n\n".join(remarks)))))
    if written := [question for question in master.problem_set.questions if question.written]:
        links = (f'<a href="#{each.answer.id}">question {each.number}</a>' for each in written)
        cells.append(_aside("to-mark", "info", f"Written answers: {', '.join(links)}"))
    for cell in repaired.cells:
        own = given.get(cell.id)
        is_students = own is None or own.role == "answer"
        # A test's verdict is what a marker needs, and its source would fill the page.
        is_test = own is not None and own.role in TEST_ROLES
        shown = {**cell, "source": cell.source.split("\n")[0] if is_test else cell.source}
        text = said.get(cell.id)
        if is_students:
            shown = {"id": cell.id, "metadata": cell.metadata, "cell_type": "markdown"}
            if cell.cell_type == "code":
                shown["source"] = _fenced(cell.source, "python") + (_fenced(text) if text else "")
            else:
                shown["source"] = _html_block(str(prose(cell.source)))
        elif cell.cell_type == "code":
            stream = {"output_type": "stream", "name": "stdout", "text": text}
            shown["outputs"] = [stream] if text else []
        cells.append(shown)
        if own and own.role == "answer" and not own.is_code:
            cells.append(_aside(f"{own.question}-scheme", "info", _scheme(own)))
    return from_dict({**repaired, "cells": cells})


def mark_scheme(answer: Cell) -> str:
    """The model answer and its mark scheme, as Markdown."""
    text = answer.source.replace("=== BEGIN MARK SCHEME ===", "**Mark scheme**\n")
    kept = [line for line in text.split("\n") if not line.startswith(("### ", "=== "))]
    return "\n".join(kept).strip()


def _scheme(answer: Cell) -> str:
    return str(prose(f"**Model answer** (students never see this box)\n\n{mark_scheme(answer)}"))


def _fenced(text: str, language: str = "text") -> str:
    text = shortened(text)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}\n"


def _aside(id: str, tone: str, html: str) -> dict[str, object]:
    source = _html_block(html, f' class="alert alert-{tone}"')
    return {"id": id, "cell_type": "markdown", "metadata": {}, "source": source}


def _html_block(html: str, attributes: str = "") -> str:
    # On one line, because after an empty line Markdown would start to read it again.
    one_line = html.strip().replace("\n", "&#10;")
    return f"<div{attributes}>{one_line}</div>"
