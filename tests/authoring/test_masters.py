"""Masters as JupyterLab saves them."""

import copy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from knotwork.authoring.exercises import generate, stale
from knotwork.errors import KnotworkError
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import ProblemSet
from support import tiny_course
from support.classroom import change_master
from support.clone import build_exercise


@pytest.fixture
def course(tmp_path):
    course = tiny_course.write_course(tmp_path)
    build_exercise(course, "ps01")
    return course


def paste(master, question, at, number):
    """Copies have new cell ids, and their originals' nbgrader ids."""
    copies = [copy.deepcopy(cell) for cell in master.cells if cell.id.startswith(question)]
    for cell in copies:
        cell.id = f"pasted-{cell.id}"
    copies[0].source = copies[0].source.replace(f"## {question[1:]}.", f"## {number}.")
    master.cells[at:at] = copies


def test_running_and_saving_a_master_changes_nothing_once_it_is_built(course):
    path = course.master("ps01")
    before, master = path.read_bytes(), nbformat.read(path, 4)
    master.metadata.language_info.version = "3.13.0"
    master.metadata.kernelspec.name = "my-own"
    for cell in master.cells:
        cell.metadata.update(editable=True, tags=[], slideshow={"slide_type": ""})
        if cell.cell_type == "code":
            cell.update(execution_count=4, outputs=[new_output("stream", text="170.0")])
    master.cells.append(new_code_cell())
    nbformat.write(master, path)
    assert not build_exercise(course, "ps01")
    assert path.read_bytes() == before


def test_a_pasted_question_and_those_after_it_are_numbered(course):
    path, master = course.master("ps01"), tiny_course.master()
    paste(master, "q3", at=-2, number=3)
    nbformat.write(master, path)
    with pytest.raises(KnotworkError, match="knotwork build"):
        stale(course, ["ps01"])
    assert build_exercise(course, "ps01")
    for built in (path, course.exercises / "ps01" / path.name):
        questions = ProblemSet.read(built).questions
        assert [(q.id, q.names) for q in questions[3:]] == [
            ("q4", ("robust",)),
            ("q5", ("middle",)),
            ("q6", ()),
        ]


def test_the_headings_the_total_the_checks_and_the_attempts_follow_a_change(course):
    path, master = course.master("ps01"), tiny_course.master()
    master.cells[0].source += " There are 12 points."
    paste(master, "q3", at=2, number=1)
    master.cells[2].source = "## Again\n\nThe median, first."
    next(c for c in master.cells if c.id == "pasted-q3-hidden").metadata.nbgrader.points = 1
    nbformat.write(master, path)
    build_exercise(course, "ps01")
    built = ProblemSet.read(course.exercises / "ps01" / path.name)
    assert built.cells[0].source.endswith("There are 13 points.")
    assert built.questions[0].statement.source == "## 1. Again (1 point)\n\nThe median, first."
    for number, question in enumerate(built.autograded, start=1):
        assert question.statement.source.startswith(f"## {number}. ")
        assert all(test.source.partition("\n")[0].endswith(f" {number}") for test in question.tests)
    attempts = read_attempts(path.with_name("attempts.py"))
    assert [each.question for each in attempts if each.is_right] == ["q2", "q3", "q4", "q5"]


def test_an_exercise_has_the_new_points_even_before_its_master_is_built(course):
    change_master(course, lambda master: master.cells[-1].metadata.nbgrader.update(points=2.5))
    (exercise,) = generate(course, "ps01").values()
    assert b"## 5. Explain (2.5 points)" in exercise


@pytest.mark.parametrize(
    ("slip", "says"),
    [
        (lambda master: paste(master, "q3-answer", at=-2, number=3), "more than one cell"),
        (lambda master: master.cells.append(new_code_cell("print(middle)")), "print.*Delete it"),
        (lambda master: master.cells.append(new_markdown_cell("It is 170.")), "170.*Delete it"),
    ],
)
def test_a_refused_master_is_left_as_it_was(course, slip, says):
    path, master = course.master("ps01"), tiny_course.master()
    slip(master)
    nbformat.write(master, path)
    before = path.read_bytes()
    with pytest.raises(KnotworkError, match=says):
        build_exercise(course, "ps01")
    assert path.read_bytes() == before
