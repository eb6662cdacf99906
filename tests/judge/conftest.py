import os
import sys

import pytest
from nbformat.v4 import new_code_cell

from knotwork.course.rules import Limits
from knotwork.judge.confinement import confinement_problem
from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from support import tiny_course


@pytest.fixture(scope="session")
def pool():
    # Elsewhere less is warmed up, and queuing for a core can't be told from waiting.
    slack = 1 if sys.platform == "linux" and hasattr(os, "fork") else 8
    limits = Limits(cpu=0.6 * slack, waiting=0.4 * slack, memory_mb=300, written_mb=20)
    with Pool(confined=confinement_problem() is None, workers=1, limits=limits) as pool:
        yield pool


@pytest.fixture
def grade(pool):
    """Grades the tiny set, solved but for `answers`.

    `added` maps a cell's id to code to add after it. `master` maps one to its text there.
    """

    def grade(answers=None, *, added=None, master=None, pool=pool, hidden=True):
        notebook = tiny_course.submission(tiny_course.RIGHT | (answers or {}))
        for cell in list(notebook.cells):
            if cell.id.endswith("visible") or cell.id.endswith("setup"):
                cell.source = (master or {}).get(cell.id, cell.source)
            if cell.id in (added or {}):
                notebook.cells.insert(notebook.cells.index(cell) + 1, new_code_cell(added[cell.id]))
        return grade_notebook(tiny_course.problem_set(master), notebook, pool, hidden=hidden)

    return grade
