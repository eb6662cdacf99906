import subprocess
import sys

import nbformat
import pytest
from typer.testing import CliRunner

from knotwork.authoring.masters import tidy_master
from knotwork.cli import app
from knotwork.errors import KnotworkError
from support import tiny_course
from support.clone import build_exercise


@pytest.fixture
def course(tmp_path):
    return tiny_course.write_course(tmp_path / "thé course")


def exercise(course):
    return course.exercises / "ps01" / tiny_course.NOTEBOOK


def cells(path):
    return {cell.id: cell for cell in nbformat.read(path, 4).cells}


def edit(course, cell_id, old, new):
    master = nbformat.read(course.master("ps01"), 4)
    (cell,) = (cell for cell in master.cells if cell.id == cell_id)
    assert old in cell.source
    cell.source = cell.source.replace(old, new, 1) if old else new
    nbformat.write(master, course.master("ps01"))


def build(course, *arguments):
    return CliRunner().invoke(app, ["build", *arguments, "--course", str(course.root)])


def generate_assignment(course):
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "ps01", "--force"]
    return subprocess.run(command, cwd=course.records, capture_output=True, text=True)


def test_the_exercise_has_stubs_folded_tests_and_no_secrets(course):
    (course.solutions / "ps01" / ".attempts.py.swp").write_text("secret")
    (course.exercises / "ps01" / "attempts.py").write_text("left by an earlier mistake")
    assert build_exercise(course, "ps01")
    built = cells(exercise(course))
    expected = tiny_course.submission({}).cells
    assert [(c.id, c.source) for c in built.values()] == [(c.id, c.source) for c in expected]
    folded = {name for name, cell in built.items() if "jupyter" in cell.metadata}
    assert folded == {name for name in built if name.endswith(("visible", "hidden"))}
    assert list(exercise(course).parent.iterdir()) == [exercise(course)]
    assert not (course.records / "gradebook.db").exists()
    assert not build_exercise(course, "ps01")


def test_every_declared_value_gets_dots_beside_a_function(course):
    edit(course, "q3-visible", "def _(middle)", "def _(low, middle, scale)")
    region = "### BEGIN SOLUTION\n{}\n### END SOLUTION\n"
    function = "def scale(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION\n"
    source = function + region.format("low = 1") + "# Now:\n" + region.format("middle = 170")
    edit(course, "q3-answer", "", source)
    build_exercise(course, "ps01")
    lines = cells(exercise(course))["q3-answer"].source.splitlines()
    assert [line.partition("  #")[0] for line in lines] == [
        "def scale(x):",
        "    raise NotImplementedError",
        "low = ...",
        "# Now:",
        "middle = ...",
    ]


MARKER_LINES = [
    (cell.id, line)
    for cell in tiny_course.master().cells
    if cell.id in ("q1-answer", "q1-hidden", "q3-answer", "q5-answer")
    for line in cell.source.splitlines()
    if "BEGIN" in line or "END" in line
]
SLIPS = [
    *(
        (cell, line, slip)
        for cell, line in MARKER_LINES
        for slip in ("", line.lower(), line[:-1], line.replace("N", "M"), f"{line}\n{line}")
    ),
    ("q1-answer", "    ### END SOLUTION", "    ### END SOLUTION\n    return x"),
    ("q1-answer", "    ### BEGIN", "    mean = np.mean(x)\n    ### BEGIN"),
    ("q1-answer", "    ### BEGIN", "### BEGIN"),
    ("q1-answer", "", tiny_course.RIGHT["q1"]),
    ("q1-hidden", "### END HIDDEN TESTS", "### END HIDDEN TESTS\nassert 7351"),
    ("q1-hidden", "### BEGIN", "# Uses 7351\n### BEGIN"),
    ("q1-visible", "@check", "### BEGIN HIDDEN TEST\n@check"),
    ("q3-setup", "heights", "### BEGIN SOLUTION\n### END SOLUTION\nheights"),
    ("q5-answer", "### END SOLUTION", "### END SOLUTION\nAnd the outlier."),
    ("q5-statement", "Why", "=== begin mark scheme ===\nWhy"),
    ("q5-statement", "Why", "**Solution.** The outlier.\nWhy"),
]


@pytest.mark.parametrize(("cell", "old", "new"), SLIPS)
def test_a_slip_is_refused_and_the_old_exercise_stays(course, cell, old, new):
    before = exercise(course).read_bytes()
    edit(course, cell, old, new)
    with pytest.raises(KnotworkError, match=cell):
        build_exercise(course, "ps01")
    assert exercise(course).read_bytes() == before


@pytest.mark.parametrize(
    ("cell_id", "change"),
    [
        ("q1-answer", {"solution": False}),
        ("q1-hidden", {"grade": False}),
        ("q1-hidden", {"schema_version": 1}),
        ("q1-statement", {"locked": False}),
        ("q1-explanation", {"grade_id": "note-why"}),
    ],
)
def test_wrong_metadata_is_refused(course, cell_id, change):
    master = tiny_course.master()
    next(cell for cell in master.cells if cell.id == cell_id).metadata.nbgrader.update(change)
    nbformat.write(master, course.master("ps01"))
    with pytest.raises(KnotworkError, match="ps01-tiny"):
        build_exercise(course, "ps01")


@pytest.mark.parametrize(
    ("cell", "old", "new", "secret"),
    [
        ("q4-visible", "@check", tiny_course.RIGHT["q3"] + "\n@check", "solution of q3"),
        ("q1-statement", "</details>", "`np.asarray(x)-np.mean(x)`</details>", "solution of q1"),
        ("q1-answer", "    ###", "    # np.asarray(x) - np.mean(x)\n    ###", "solution of q1"),
        ("q1-hidden", "question 1", "np.asarray(x) - np.mean(x)", "solution of q1"),
        ("q5-statement", "Why", tiny_course.RIGHT["q5"] + " Why", "solution of q5"),
        ("q3-visible", "# Check question 3", tiny_course._HIDDEN["q3"], "hidden test of q3"),
    ],
)
def test_a_secret_pasted_where_students_look_is_refused(course, cell, old, new, secret):
    edit(course, cell, old, new)
    with pytest.raises(KnotworkError, match=f"{cell} repeats the {secret}"):
        build_exercise(course, "ps01")


@pytest.mark.parametrize("name", ["attempts.py.bak", "attempts copy.py", "ps01-tiny-Copy1.ipynb"])
def test_another_file_beside_the_master_is_refused(course, name):
    (course.solutions / "ps01" / name).write_bytes(course.master("ps01").read_bytes())
    with pytest.raises(KnotworkError, match=f"{name} lies beside"):
        build_exercise(course, "ps01")


def test_check_fails_when_stale_and_writes_nothing(course):
    assert build(course, "ps01").output == "ps01: updated\n"
    assert build(course, "--check").exit_code == 0
    before = exercise(course).read_bytes()
    edit(course, "intro", "Five", "Six")
    assert "knotwork build ps01" in str(build(course, "--check").exception)
    assert exercise(course).read_bytes() == before
    build(course)
    (course.exercises / "ps09").mkdir()
    (course.exercises / "ps09" / "old.ipynb").touch()
    assert "ps09 has no master" in str(build(course, "--check").exception)


@pytest.mark.full
def test_plain_nbgrader_gives_the_same_exercise_and_is_as_safe(course):
    tidy_master(course.master("ps01"))
    result = generate_assignment(course)
    assert result.returncode == 0, result.stderr
    released = exercise(course).read_text("utf-8")
    assert list(exercise(course).parent.iterdir()) == [exercise(course)]
    build_exercise(course, "ps01")
    assert exercise(course).read_text("utf-8") == released

    edit(course, "q1-hidden", "BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST")
    result = generate_assignment(course)
    assert result.returncode and "q1-hidden" in result.stderr
    assert exercise(course).read_text("utf-8") == released


def test_worked_solutions_hold_answers_but_no_hidden_test_or_mark_scheme(course, tmp_path):
    edit(course, "intro", "Five", "$n = 5$")
    result = build(course, "--solutions", "ps01", str(tmp_path / "posted"))
    assert result.exit_code == 0, result.exception
    (page,) = (tmp_path / "posted").iterdir()
    text = page.read_text("utf-8")
    for shown in ("By the definition", tiny_course.RIGHT["q5"], "170.0)", "asarray", "<mn>5"):
        assert shown in text
    for secret in ("7351", "names the outlier", "BEGIN", "another way", "Hidden tests", "<script"):
        assert secret not in text
