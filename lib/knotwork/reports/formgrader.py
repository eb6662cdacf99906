"""A graded notebook as nbgrader's folders hold it: repaired, and as formgrader shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from knotwork.gradebook.records import Grading
from knotwork.problemset.model import TEST_ROLES, Cell, ProblemSet
from knotwork.problemset.notebooks import Notebook
from knotwork.problemset.pictures import ATTACHED, Pictures
from knotwork.problemset.regions import mark_scheme
from knotwork.reports.html import prose, shortened

# A browser drops the comma of "1,5" from a number's field, and formgrader cuts 15 to full marks.
_DECIMAL_COMMA = """<script>document.addEventListener("beforeinput", (event) => {
  if (event.target.type === "number" && event.data?.includes(",")) {
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replace(",", "."));
  }
});</script>"""


def repaired_notebook(
    master: ProblemSet, stamp: dict[str, str], grading: Grading, pictures: Pictures
) -> Notebook:
    cells = [_stored(cell, grading) for cell in grading.report.cells]
    for cell in cells:
        named = set(ATTACHED.findall(cell["source"])) & pictures.keys()
        if named and cell["cell_type"] == "markdown":
            cell["attachments"] = {name: pictures[name] for name in sorted(named)}
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {**master.metadata, "knotwork": stamp},
        "cells": cells,
    }


def marker_notebook(master: ProblemSet, grading: Grading, pictures: Pictures) -> Notebook:
    """The student's work, the verdicts and the mark scheme.

    Formgrader prints Markdown as it stands, so the student's is made harmless here. It also offers
    to open this notebook with a live, unconfined kernel. The student's code is therefore shown as
    text, and no cell that can be run is theirs.
    """
    cells = [*_preamble(master, grading), *_work(master, grading, pictures)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": dict(master.metadata), "cells": cells}


def _preamble(master: ProblemSet, grading: Grading) -> Iterator[dict[str, Any]]:
    report = grading.report
    doubts = (f"To check: {doubt.text.rstrip('.')}." for doubt in report.doubts)
    if remarks := "\n\n".join([*report.repairs, *doubts]):
        yield _aside("remarks", "warning", prose(remarks))
    links = [
        f'<a href="#{q.answer.id}">question {q.number}</a>' for q in master.questions if q.written
    ]
    written = f"Written answers: {', '.join(links) or 'none'}"
    yield _aside("to-mark", "info", written + _DECIMAL_COMMA.replace("\n", " "))


def _work(master: ProblemSet, grading: Grading, pictures: Pictures) -> Iterator[dict[str, Any]]:
    said = defaultdict(list)
    for note in grading.report.notes:
        said[note.cell].append(note.message)
    for each in grading.report.outcomes:
        verdict = f"{each.case}: {each.status}" if each.case else each.status.capitalize()
        said[each.cell].append(f"{verdict}. {each.message}\n{each.author_detail}".strip())
    for cell in grading.report.cells:
        shown, text = _stored(cell, grading), "\n".join(said[cell.id])
        if cell.role in ("answer", "added"):
            shown = {"id": cell.id, "metadata": shown["metadata"], "cell_type": "markdown"}
            if cell.is_code:
                shown["source"] = _fenced(cell.source, "python") + (_fenced(text) if text else "")
            else:
                shown["source"] = _html_block(prose(cell.source, pictures))
        elif cell.is_code:
            # A test's verdict is what a marker needs, and its source would fill the page.
            shown["source"] = cell.source.split("\n")[0] if cell.role in TEST_ROLES else cell.source
            shown["outputs"] = [{"output_type": "stream", "name": "stdout", "text": text}] * bool(
                text
            )
        yield shown
        if cell.role == "answer" and not cell.is_code:
            scheme = mark_scheme(master.question(str(cell.question)).answer)
            heading = "**Model answer** (students never see this box)"
            yield _aside(f"{cell.question}-scheme", "info", prose(f"{heading}\n\n{scheme}"))


def _stored(cell: Cell, grading: Grading) -> dict[str, Any]:
    metadata = dict(cell.metadata)
    if cell.id in grading.points:
        metadata["nbgrader"] = metadata["nbgrader"] | {"points": grading.points[cell.id]}
    stored = {"id": cell.id, "metadata": metadata, "source": cell.source}
    if cell.is_code:
        return stored | {"cell_type": "code", "execution_count": None, "outputs": []}
    return stored | {"cell_type": "markdown"}


def _fenced(text: str, language: str = "text") -> str:
    text = shortened(text)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}\n"


def _aside(id: str, tone: str, html: str) -> dict[str, Any]:
    source = _html_block(html, f' class="alert alert-{tone}"')
    return {"id": id, "cell_type": "markdown", "metadata": {}, "source": source}


def _html_block(html: str, attributes: str = "") -> str:
    # On one line, because after an empty line Markdown would start to read it again.
    one_line = str(html).strip().replace("\n", "&#10;")
    return f"<div{attributes}>{one_line}</div>"
