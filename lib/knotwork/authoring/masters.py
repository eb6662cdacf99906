"""Bringing a master, as JupyterLab saved it, back to its stored form."""

import re
from collections import defaultdict
from pathlib import Path

from nbformat import NotebookNode

from knotwork.authoring import notebooks
from knotwork.authoring.audit import audit_notebook
from knotwork.files import write_whole
from knotwork.problemset.model import TEST_ROLES

_HEADING = re.compile(r"\s*## +(?:(\d+)\. +)?(.*?)(?: +\([\d.,]+ points?\))? *$", re.MULTILINE)


def tidy_master(path: Path) -> None:
    """Store the master without outputs and with its numbers in order, if it passes the audit."""
    master = notebooks.read(path)
    notebooks.tidy(master)
    master.metadata.language_info = {"name": "python"}
    moved = _name_cells(master.cells)
    write_numbers(master.cells)
    for cell in master.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    audit_notebook(master, path)
    notebooks.write(master, path)
    if moved and (attempts := path.with_name("attempts.py")).is_file():
        text = attempts.read_text(encoding="utf-8")
        pattern = r"""(@(?:right|wrong)\(\s*["'])(q\d+)"""
        write_whole(
            attempts, re.sub(pattern, lambda m: m[1] + moved.get(m[2], m[2]), text).encode()
        )


def _name_cells(cells: list[NotebookNode]) -> dict[str, str]:
    """Number each question's cells, and make each nbgrader id the cell's id. Returns what moved.

    A pasted cell keeps the nbgrader id of its original, and JupyterLab can't set a cell's own.
    """
    names = [str(cell.metadata.get("nbgrader", {}).get("grade_id", "")).strip() for cell in cells]
    moved, number = {}, 0
    for cell, name in zip(cells, names, strict=True):
        if statement := re.fullmatch(r"(q\d+)-statement", name):
            # A gap is kept, since closing it would make a class's set another edition.
            heading = _HEADING.match(cell.source)
            number = max(number + 1, int(heading and heading[1] or 0))
            if cell.id == name and statement[1] != f"q{number}":
                moved[statement[1]] = f"q{number}"
        if name:
            name = re.sub(r"^q\d+-", f"q{number}-", name) if number else name
            cell.id = cell.metadata.nbgrader["grade_id"] = name
    return moved


def write_numbers(cells: list[NotebookNode]) -> None:
    """Make the headings, the tests' first lines and the total agree with the cells' metadata."""
    points: dict[str, float] = defaultdict(float)
    for cell in cells:
        if (grading := cell.metadata.get("nbgrader", {})).get("grade"):
            points[cell.id.partition("-")[0]] += float(grading.get("points", 0))
    for cell in cells:
        question, _, role = cell.id.partition("-")
        if cell.id == "intro":
            total = sum(points.values())
            said = f"There {'is' if total == 1 else 'are'} {_in_words(total)}."
            cell.source = re.sub(r"There (is|are) [\d.]+ points?\.", said, cell.source)
        elif not re.fullmatch(r"q\d+", question):
            continue
        elif role == "statement" and (heading := _HEADING.match(cell.source)):
            title = f"## {question[1:]}. {heading[2]} ({_in_words(points[question])})"
            cell.source = title + cell.source[heading.end() :]
        elif role in TEST_ROLES:
            cell.source = re.sub(r"\A(#.*?\b[Qq]uestion )\d+", rf"\g<1>{question[1:]}", cell.source)


def _in_words(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"
