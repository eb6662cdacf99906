"""`knotwork check`."""

import shutil

import nbformat
import pytest
from typer.testing import CliRunner

from knotwork import content
from knotwork.cli import app
from knotwork.errors import KnotworkError
from support.tiny_course import RIGHT, WRONG, submission, write_course


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course that stands in for the installed one, seen from a folder outside it."""
    course = write_course(tmp_path / "course")
    monkeypatch.setattr(content, "ROOT", course.root)
    monkeypatch.chdir(tmp_path)
    return course


def check(notebook, *options):
    nbformat.write(notebook, "mine [1].ipynb")
    return CliRunner().invoke(app, ["check", "mine [1].ipynb", *options])


def position(notebook, cell_id):
    return [cell.id for cell in notebook.cells].index(cell_id)


def test_a_solved_notebook_passes_without_the_masters(course):
    shutil.rmtree(course.solutions)
    result = check(submission())
    assert result.exit_code == 0
    assert "4 of 4 visible tests pass" in result.output
    assert "passed (form only)" in result.output


def test_each_kind_of_failure_is_told_apart(course):
    result = check(submission({"q1": WRONG["q1"], "q2": "def spread(x):\n    return x['[red]']"}))
    assert result.exit_code == 1
    for phrase in ("✗ wrong", "! crashed", "○ not attempted", "took off the median", "x['[red]']"):
        assert phrase in result.output


def test_the_notebooks_own_tests_are_not_trusted(course):
    notebook = submission(RIGHT | {"q1": WRONG["q1"]})
    notebook.cells[position(notebook, "q1-visible")].source = "print('Passed')"
    assert check(notebook).exit_code == 1


@pytest.mark.parametrize(("above", "exit_code"), [("q1-answer", 0), ("q2-answer", 1)])
def test_a_notebook_that_only_worked_out_of_order_is_caught(course, above, exit_code):
    notebook = submission(RIGHT | {"q1": "def centre(x):\n    return x - average(x)"})
    notebook.cells.insert(position(notebook, above), nbformat.v4.new_code_cell("average = np.mean"))
    result = check(notebook)
    assert result.exit_code == exit_code
    assert ("NameError" in result.output) == bool(exit_code)


def test_hidden_gives_the_full_mark(course):
    notebook = submission(RIGHT | {"q4": WRONG["q4"]})
    assert check(notebook).exit_code == 0
    result = check(notebook, "--hidden")
    assert result.exit_code == 1
    assert "8 of 10 autograded points" in result.output
    assert "drag the mean" in result.output


def test_hidden_explains_that_it_needs_the_masters(course):
    shutil.rmtree(course.solutions)
    error = check(submission(), "--hidden").exception
    assert isinstance(error, KnotworkError)
    assert "needs the course's solutions" in str(error)


def test_other_files_are_refused_with_the_cause(course, tmp_path):
    assert "not one of the course's" in str(check(nbformat.v4.new_notebook()).exception)
    (tmp_path / "cut.ipynb").write_text('{"cells": [', encoding="utf-8")
    assert "cut short" in str(CliRunner().invoke(app, ["check", "cut.ipynb"]).exception)
