"""Bringing a master, as JupyterLab saved it, back to its stored form."""

import itertools
import re
from collections import defaultdict
from pathlib import Path

from nbformat import NotebookNode

from knotwork.authoring import notebooks
from knotwork.authoring.audit import audit_notebook
from knotwork.files import write_whole
from knotwork.problemset.model import TEST_ROLES

HEADING = re.compile(r"\s*## +(?:(\d+)\. +)?(.*?)(?: +\([\d.,]+ points?\))? *$", re.MULTILINE)
_TOTAL = re.compile(r"There (is|are) [\d.]+ points?\.")
_TESTS_QUESTION = re.compile(r"\A(#.*?\b[Qq]uestion )\d+")


def tidy_master(path: Path) -> list[str]:
    """Store the master without outputs and with its numbers in order, if it passes the audit.

    Returns the ids of the cells whose prose may now give a question the wrong number.
    """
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
    mentions = (cell for cell in master.cells if cell.cell_type == "markdown" and moved)
    return [cell.id for cell in mentions if re.search(r"(?i)\bquestions? \d", cell.source)]


def _name_cells(cells: list[NotebookNode]) -> dict[str, str]:
    """Number each question's cells, and make each nbgrader id the cell's id. Returns what moved.

    A pasted cell keeps the nbgrader id of its original, and JupyterLab can't set a cell's own.
    """
    names = [str(cell.metadata.get("nbgrader", {}).get("grade_id", "")).strip() for cell in cells]
    headings = (
        HEADING.match(cell.source)
        for cell, name in zip(cells, names, strict=True)
        if re.fullmatch(r"q\d+-statement", name)
    )
    typed = [int(heading and heading[1] or 0) for heading in headings]
    # Rising numbers keep their gaps, since closing one would make a class's set another edition.
    is_rising = all(before < after for before, after in itertools.pairwise([0, *typed]))
    numbers = iter(typed) if is_rising else itertools.count(1)
    moved, number = {}, 0
    for cell, name in zip(cells, names, strict=True):
        if statement := re.fullmatch(r"(q\d+)-statement", name):
            number = next(numbers)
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
            cell.source = _TOTAL.sub(said, cell.source)
        elif not re.fullmatch(r"q\d+", question):
            continue
        elif role == "statement" and (heading := HEADING.match(cell.source)):
            title = f"## {question[1:]}. {heading[2]} ({_in_words(points[question])})"
            cell.source = title + cell.source[heading.end() :]
        elif role in TEST_ROLES:
            cell.source = _TESTS_QUESTION.sub(rf"\g<1>{question[1:]}", cell.source)


def blank_numbers(cells: list[NotebookNode]) -> None:
    """Take out what `write_numbers` puts in, so that two versions don't differ by it."""
    for cell in cells:
        if (id := cell.get("id", "")) == "intro":
            cell.source = _TOTAL.sub("There are 0 points.", cell.source)
        elif re.fullmatch(r"q\d+-statement", id) and (heading := HEADING.match(cell.source)):
            cell.source = f"## {heading[2]}{cell.source[heading.end() :]}"
        elif id.endswith(TEST_ROLES):
            cell.source = _TESTS_QUESTION.sub(r"\g<1>0", cell.source)


def _in_words(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"
