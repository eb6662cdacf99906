from pathlib import Path

import pytest

from knotwork.judge.grading import grade_notebook
from knotwork.judge.schedule import schedule
from knotwork.problemset.model import Cell, ProblemSet
from support.tiny_course import RIGHT, locked_code, master, submission


@pytest.fixture
def illustrated():
    notebook = master()
    for before, cell in (
        ("q3-answer", locked_code("q3-figure", "ranked = np.sort(heights)")),
        ("q5-answer", locked_code("q5-setup", "wild = 210")),
        ("q5-answer", locked_code("q5-figure", "drawn = wild")),
    ):
        notebook.cells.insert([c.id for c in notebook.cells].index(before), cell)
    return ProblemSet.parse(notebook, Path("tiny.ipynb"))


def scheduled(problem_set, *last_cells):
    return {cell.id for cell in schedule(problem_set, [*problem_set.cells, *last_cells])}


def test_figures_and_written_set_up_are_skipped(illustrated):
    assert not scheduled(illustrated) & {"q3-figure", "q5-setup", "q5-figure"}


def test_they_run_if_the_students_code_needs_them(illustrated):
    added = Cell("added-1", "added", None, True, "print(drawn)")
    assert scheduled(illustrated, added) >= {"q5-setup", "q5-figure"}


def test_an_answer_may_use_a_figures_variable(pool, illustrated):
    notebook = submission(RIGHT | {"q3": "middle = ranked[2]"})
    assert grade_notebook(illustrated, notebook, pool).points == 10
