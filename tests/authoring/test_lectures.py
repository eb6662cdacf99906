import copy
import json

import nbformat
import pytest

from knotwork.authoring.build import rebuild
from knotwork.authoring.lectures import build_lecture
from knotwork.course import Course
from knotwork.course.selection import by_name
from knotwork.errors import KnotworkError
from support.clone import write_lecture

EXPLORER = """
import ipywidgets
view = ipywidgets.IntSlider()._repr_mimebundle_()
picture = {"image/png": "iVBORw0KGgo=", "text/plain": "first state"}
display(view | picture, metadata={"image/png": {"alt": "A slider"}}, raw=True)
"""


def test_outputs_are_stored_the_same_way_every_time(tmp_path, monkeypatch):
    other = tmp_path / "kernels" / "python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text(json.dumps({"argv": ["another-python"], "language": "py"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    printing = (
        "import time\nprint('τ', flush=True)\ntime.sleep(0.3)\nprint(2)\ndisplay(3)\nprint(4)"
    )
    path = write_lecture(tmp_path / "01-a.ipynb", printing, EXPLORER)
    assert build_lecture(path)
    lecture = nbformat.read(path, 4)
    saved = copy.deepcopy(lecture)
    saved.metadata.language_info.version = "3.13.0"
    saved.cells[0].metadata.update(editable=True, scrolled=True, tags=[])
    saved.cells.append(nbformat.v4.new_code_cell())
    stored = path.read_bytes()
    nbformat.write(saved, path)
    build_lecture(path)
    assert path.read_bytes() == stored
    first, second = lecture.cells
    assert (first.id, first.metadata) == ("cell-0", {})
    assert [output.get("text") for output in first.outputs] == ["τ\n2\n", None, "4\n"]
    assert set(second.outputs[0].data) == {"image/png", "text/plain"}
    assert second.outputs[0].metadata == {"image/png": {"alt": "A slider"}}
    assert set(lecture.metadata) == {"kernelspec", "language_info"}
    assert "version" not in lecture.metadata.language_info


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import warnings; warnings.warn('mind')", "wrote to stderr"),
        ("object()", "memory address"),
    ],
)
def test_a_faulty_lecture_is_left_as_it_was_while_the_rest_build(tmp_path, source, cause):
    course = Course(tmp_path)
    faulty = write_lecture(course.lectures / "01-a.ipynb", "print(1)", source)
    sound = write_lecture(course.lectures / "02-b.ipynb", "print(2)")
    unnamed = write_lecture(course.lectures / "03-c.ipynb", "print(3)")
    before = faulty.read_bytes(), unnamed.read_bytes()
    with pytest.raises(KnotworkError, match=f"(?s)01-a.ipynb.*{cause}"):
        list(rebuild(course, by_name(course, ["1", "lectures/02-b.ipynb"])))
    assert (faulty.read_bytes(), unnamed.read_bytes()) == before
    assert nbformat.read(sound, 4).cells[0].outputs[0].text == "2\n"


def test_an_unknown_name_lists_the_known_ones(tmp_path):
    write_lecture(tmp_path / "lectures" / "01-a.ipynb")
    with pytest.raises(KnotworkError, match="The names are: 01"):
        by_name(Course(tmp_path), ["ps01"])


@pytest.mark.parametrize("text", ["", "[]", '{"cells": 1}', "<<<<<<< HEAD\n{}"])
def test_a_damaged_lecture_is_named(tmp_path, text):
    (tmp_path / "01-a.ipynb").write_text(text)
    with pytest.raises(KnotworkError, match="01-a.ipynb (is not a valid|holds git's conflict)"):
        build_lecture(tmp_path / "01-a.ipynb")
