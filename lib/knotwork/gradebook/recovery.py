"""Rebuilding an edition from nbgrader's copy of its locked cells, for a gradebook of format 1."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from knotwork import content
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, write_whole
from knotwork.problemset import editions
from knotwork.problemset.model import ORDER, ProblemSet
from knotwork.problemset.regions import SOLUTION

_FROZEN_TEXT = """\
This class was graded by these tests and points, which differ from those in solutions/.
To mend a test, edit the master in this folder and run `knotwork grade`.
To regrade the class by the master in solutions/, if it has the same questions, delete this file.
"""


@dataclass(frozen=True)
class Recovered:
    edition: str
    notebook: str
    tests: str
    format_1_tests: str  # the fingerprint that format 1 gave these tests
    graded_cells: list[str]


def recover_edition(
    connection: sql.Connection, settings: Settings, name: str, handed_in: Iterable[dict[str, Any]]
) -> Recovered | None:
    """Keep the edition among the class's records. None if nbgrader no longer has the set."""
    query = sql.select(api.Notebook.id, api.Notebook.name, api.Notebook.kernelspec)
    found = connection.execute(
        query.join(api.Assignment).where(api.Assignment.name == name)
    ).first()
    if found is None:
        return None
    course = settings.course
    cells = _cells(connection, found.id, handed_in)
    notebook = {"nbformat": 4, "nbformat_minor": 5, "cells": list(cells.values())}
    notebook["metadata"] = {"kernelspec": json.loads(found.kernelspec or "{}")}
    path = Path(name, f"{found.name}.ipynb")
    master = replace(ProblemSet.parse(notebook, path), data=course.root / "data")

    # The gradebook holds no solutions. Today's master lends those that still fit.
    current = None
    with suppress(KnotworkError):
        current = ProblemSet.read(course.master(name))
    for question in master.questions:
        same = (
            [q for q in current.questions if editions.is_same_question(q, question)]
            if current
            else []
        )
        if same or question.written:
            source = same[0].answer.source if same else _shown_scheme(settings, path, question.id)
            cells[question.answer.id]["source"] = source
    tests = editions.tests_fingerprint(master, settings.limits)
    kept = editions.kept_editions(course, name)
    edition = editions.name_among(kept, master)
    if edition in kept:
        pass  # a snapshot of format 1 is being restored, and the class already has its edition
    elif current and editions.tests_fingerprint(current, settings.limits) == tests:
        editions.keep(course, edition, current)
    else:
        write_whole(course.editions / name / edition / editions.FROZEN, _FROZEN_TEXT.encode())
        editions.keep(course, edition, master, json.dumps(notebook, indent=1).encode())
    graded = [id for id, cell in cells.items() if cell["metadata"]["nbgrader"]["grade"]]
    return Recovered(edition, found.name, tests, _format_1_tests(master, settings), graded)


def _cells(
    connection: sql.Connection, notebook: str, handed_in: Iterable[dict[str, Any]]
) -> dict[str, dict[str, Any]]:
    graded = sql.select(api.GradeCell.name, api.GradeCell.max_score)
    points: dict[str, float] = dict(
        connection.execute(graded.where(api.GradeCell.notebook_id == notebook)).all()
    )
    rows = connection.execute(api.SourceCell.__table__.select().filter_by(notebook_id=notebook))
    # The table keeps no order. A note follows the cell that it follows in students' notebooks.
    above: dict[str, str] = {}
    for each in islice(handed_in, 20):
        ids = [c["id"] for c in each["cells"] if "id" in c and "nbgrader" in c["metadata"]]
        above = {id: before for before, id in pairwise(ids)} | above

    def place(id: str) -> tuple[float, ...]:
        if match := re.fullmatch(r"q(\d+)-(\w+)", id):
            return int(match[1]), ORDER.index(match[2])
        fixed = {"intro": (-2,), "setup": (-1,), "outro": (float("inf"),)}
        return fixed.get(id) or (*place(above.pop(id, "setup")), 1)

    cells = {}
    for row in sorted(rows, key=lambda row: place(row.name)):
        is_answer = row.name.endswith("-answer")
        grading = {"grade_id": row.name, "schema_version": 3, "task": False}
        grading |= {"grade": row.name in points, "solution": is_answer, "locked": not is_answer}
        grading |= {"points": points[row.name]} if row.name in points else {}
        cell = {"id": row.name, "cell_type": row.cell_type, "metadata": {"nbgrader": grading}}
        outputs: dict[str, Any] = (
            {"outputs": [], "execution_count": None} if row.cell_type == "code" else {}
        )
        cells[row.name] = cell | outputs | {"source": row.source or ""}
    return cells


def _shown_scheme(settings: Settings, path: Path, question: str) -> str:
    """The model answer and mark scheme as formgrader showed them, in plain text."""
    from bs4 import BeautifulSoup

    for shown in settings.autograded("", "").glob(f"*/{path.as_posix()}"):
        with suppress(OSError, ValueError, KeyError):
            cells = {cell["id"]: cell for cell in json.loads(shown.read_bytes())["cells"]}
            text = BeautifulSoup("".join(cells[f"{question}-scheme"]["source"]), "html.parser").text
            return "\n".join([SOLUTION.begin, *text.splitlines()[1:], SOLUTION.end])
    return ""


def _format_1_tests(master: ProblemSet, settings: Settings) -> str:
    cells = [
        (cell.id, cell.points, "" if cell.role == "answer" else cell.source)
        for cell in master.cells
        if cell.is_code or cell.points
    ]
    code = "\n".join(cell.source for cell in master.cells if cell.is_code)
    data = {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest()
        for stem, path in content.data_sets(master.data).items()
        if stem in code
    }
    return fingerprint([cells, data, asdict(settings.limits)])
