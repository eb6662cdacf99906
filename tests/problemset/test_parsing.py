from pathlib import Path

import pytest

from knotwork.errors import KnotworkError
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import ProblemSet, fill_answers
from support.tiny_course import master, submission

PATH = Path("ps01", "tiny.ipynb")


@pytest.mark.parametrize("notebook", [master(), submission({})], ids=["master", "exercise"])
def test_a_master_and_its_exercise_have_the_same_questions(notebook):
    found = ProblemSet.parse(notebook, PATH)
    assert (found.name, found.title, found.points) == ("ps01", "Problem set 1: A tiny sample", 12)
    assert [(q.names, q.points, q.written) for q in found.questions] == [
        (("centre",), 3, False),
        (("spread",), 3, False),
        (("middle",), 2, False),
        (("robust",), 2, False),
        ((), 2, True),
    ]


@pytest.mark.parametrize(
    ("cell_id", "damage", "says"),
    [
        ("q1-hidden", lambda cells, i: cells.pop(i), "q1-hidden is missing"),
        ("q1-answer", lambda cells, i: cells.append(cells[i]), "more than one"),
        ("q1-answer", lambda cells, i: cells.append(cells.pop(i)), "must come before"),
        ("q1-answer", lambda cells, i: cells[i].update(id="abc"), "knotwork build"),
        ("q1-visible", lambda cells, i: cells[i].update(cell_type="markdown"), "must be code"),
        ("q1-visible", lambda cells, i: cells[i].update(source="1"), "needs a @check.test"),
        ("q1-visible", lambda cells, i: cells[i].update(source="("), "not valid Python"),
        ("q1-hidden", lambda cells, i: cells[i].update(source=cells[i + 5].source), "declares"),
        ("q1-statement", lambda cells, i: cells[i].update(source="## 2. A (1 point)"), "start"),
        ("q1-hidden", lambda cells, i: cells[i].update(metadata={}), "Autograded tests"),
    ],
)
def test_a_malformed_set_is_refused_with_the_cause(cell_id, damage, says):
    notebook = master()
    damage(notebook.cells, [cell.id for cell in notebook.cells].index(cell_id))
    with pytest.raises(KnotworkError, match=says):
        ProblemSet.parse(notebook, PATH)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": [1]}', '{"cells": []}'])
def test_other_files_are_refused(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text, encoding="utf-8")
    with pytest.raises(KnotworkError, match="a.ipynb"):
        ProblemSet.read(tmp_path / "a.ipynb")


def test_filling_answers_changes_only_a_copy():
    notebook = master()
    filled = ProblemSet.parse(fill_answers(notebook, {"q2": "x = 1"}), PATH)
    assert filled.question("q2").answer.source == "x = 1"
    assert notebook == master()


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_an_attempt_is_its_functions_body(tmp_path, encoding, newline):
    text = '@wrong("q1", says="σ")\ndef a():\n    """Why."""\n\n    # how\n    @f\n    def g():\n'
    text += '        pass\n\n\n@right("q2")\ndef b():\n    x = 1\n'
    (tmp_path / "attempts.py").write_text(text, encoding=encoding, newline=newline)
    assert [vars(attempt) for attempt in read_attempts(tmp_path / "attempts.py")] == [
        {"name": "a", "question": "q1", "source": "# how\n@f\ndef g():\n    pass", "says": "σ"},
        {"name": "b", "question": "q2", "source": "x = 1", "says": None},
    ]


def test_an_unmarked_attempt_is_refused(tmp_path):
    (tmp_path / "attempts.py").write_text('@wrong("q1")\ndef a():\n    x = 1', encoding="utf-8")
    with pytest.raises(KnotworkError, match="line 2"):
        read_attempts(tmp_path / "attempts.py")
