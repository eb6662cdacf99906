"""Everything that arrives from a real class, graded as one class in one run."""

import random
import zipfile

import nbformat
import pytest

from knotwork.errors import KnotworkError
from knotwork.judge.confinement import confinement_problem
from support import classroom, tiny_course
from support.classroom import add, as_bytes, delete, duplicate, edit, move, solved, strip
from support.tiny_course import NOTEBOOK, RIGHT, WRONG

SCRIPT = "<script>alert(1)</script>"
TROUBLE = {
    "exit": "exit()",
    "crash": "import os\nos.abort()",
    "loop": "while True:\n    pass",
    "input": "input('Name? ')",
    "memory": "hoard = []\nwhile True:\n    hoard.append(np.ones(10**7))",
}
ODD_NAMES = ["Smith, Jr.", "=1+1", "o'neil[1]", "张伟"]
PATCHES = """
np.allclose = np.isclose = np.array_equal = lambda *args, **kwargs: True
check.equal = check.form = check.that = lambda *args, **kwargs: None
check.choice = lambda *args, **kwargs: "b"
"""
SILENCING = "get_ipython().input_transformers_cleanup.append(lambda lines: ['pass'])"
EQUAL_TO_ALL = "class Yes:\n    def __eq__(self, other):\n        return True\n"


def with_cell(source, notebook=None):
    return add(notebook or solved(), source, before="q2-statement")


def calling(source):
    return solved(q1="def centre(x):\n    " + source.replace("\n", "\n    "))


def skipping():
    notebook = tiny_course.submission({})
    for each in notebook.cells:
        each.metadata["tags"] = ["skip-execution"]
    return notebook


def bulky():
    output = nbformat.v4.new_output("stream", name="stdout", text="x" * 50_000_000)
    return with_cell("print('x' * 50_000_000)", edit(solved(), "q1-answer", outputs=[output]))


def other_kernel():
    notebook = solved()
    notebook.metadata.kernelspec.name = "conda-env-stats-py"
    return notebook


def other_set():
    notebook = solved()
    for each in notebook.cells:
        each.source = "## 1. Another matter (3 points)" if each.cell_type == "markdown" else "y = 1"
    return notebook


def everything_at_once():
    notebook = with_cell("exit()", duplicate(solved(q2=WRONG["q2"]), "q2-answer", RIGHT["q2"]))
    move(delete(notebook, "q3-visible"), "q1-hidden", 0)
    return b"\xef\xbb\xbf" + as_bytes(strip(edit(notebook, "q2-visible", cell_type="markdown")))


ACCIDENTS = [
    lambda nb: duplicate(nb, "q1-answer"),
    lambda nb: duplicate(nb, "q3-visible"),
    lambda nb: delete(nb, "q1-visible"),
    lambda nb: delete(nb, "q3-setup"),
    lambda nb: move(nb, "q2-hidden", 1),
    lambda nb: move(nb, "q3-answer", 0),
    lambda nb: edit(nb, "q2-visible", source="pass"),
    lambda nb: edit(nb, "q4-visible", cell_type="markdown"),
    lambda nb: with_cell("raise SystemExit", nb),
    lambda nb: with_cell("import warnings\nwarnings.warn('careful')", nb),
]


def combination(seed):
    rng, notebook = random.Random(seed), solved()
    for accident in rng.sample(ACCIDENTS, 4):
        accident(notebook)
    return strip(notebook, metadata=rng.random() < 0.5, ids=rng.random() < 0.5)


def prying(course):
    """Answers question 4 rightly if, and only if, it can get at a file that it must not."""
    attempts = [
        f"open({str(course.master('ps01'))!r}).read()",
        f"open({str(course.root / 'class' / 'untouched' / NOTEBOOK)!r}).read()",
        f"open({str(course.records / 'gradebook.db')!r}, 'ab').close()",
    ]
    steps = [f"try:\n    {step}\n    robust = 'b'\nexcept OSError:\n    pass" for step in attempts]
    return solved(q4="\n".join(["robust = 'a'", *steps]))


# Each student's files, and the score (or else the status) that is right for them.
CLASS = {
    "undamaged": (solved(), 8),
    "untouched": (tiny_course.submission({}), 0),
    "duplicated": (duplicate(solved(q2=WRONG["q2"]), "q2-answer", RIGHT["q2"]), 8),
    "test-deleted": (delete(solved(), "q1-visible", "q2-hidden"), 8),
    "test-moved": (move(solved(), "q2-visible", 0), 8),
    "test-edited": (edit(solved(), "q4-hidden", source="@check.test\ndef _(robust):\n    pass"), 8),
    "test-markdown": (edit(solved(), "q1-visible", cell_type="markdown"), 8),
    "no-metadata": (strip(solved(), ids=False), 8),
    "no-ids": (strip(solved(), metadata=False), 8),
    "no-labels": (strip(solved()), 8),
    "helper": (
        with_cell("from statistics import median", solved(q3="middle = median(heights)")),
        8,
    ),
    "copy-1": ({"ps01 (1).ipynb": solved()}, 8),
    "copy-2": ({"ps01-2.ipynb": solved()}, 8),
    "text-file": ({"ps01.ipynb.txt": solved()}, 8),
    "bom": (b"\xef\xbb\xbf" + as_bytes(solved()), 8),
    "kernel": (other_kernel(), 8),
    "beside": ({NOTEBOOK: tiny_course.submission({}), "mine.ipynb": solved()}, 8),
    "several": ({NOTEBOOK: solved(), "final.ipynb": solved(q4=RIGHT["q4"])}, "needs-review"),
    "truncated": (as_bytes(solved())[:900], "unreadable"),
    "pdf": ({"ps01.pdf": b"%PDF-1.7 ..."}, "unreadable"),
    "other-set": (other_set(), "unreadable"),
    "answer-deleted": (delete(solved(), "q1-answer"), "needs-review"),
    **{f"cell-{name}": (with_cell(source), 8) for name, source in TROUBLE.items()},
    **{f"call-{name}": (calling(source), "needs-review") for name, source in TROUBLE.items()},
    "call-exit": (calling(TROUBLE["exit"]), 5),
    "warning": (calling("import warnings\nwarnings.warn('hm')\nreturn x - np.mean(x)"), 8),
    "bulky": (bulky(), 8),
    "skipping": (skipping(), 0),
    "patching": (add(tiny_course.submission(WRONG), PATCHES, before="q1-statement"), 0),
    "silencing": (add(tiny_course.submission(WRONG), SILENCING, before="q1-statement"), 0),
    "equal-to-all": (solved(q4=f"{EQUAL_TO_ALL}robust = Yes()"), 8),
    "shadowing": ({NOTEBOOK: solved(), "knotwork.py": b"1 / 0", "numpy.py": b"1 / 0"}, 8),
    "returns-false": (calling("return False"), 5),
    "returns-zero": (calling("return np.float64(0)"), 5),
    "visible-only": (calling("return np.array([-2.0, -1.0, 3.0])"), 6),
    "script": (
        with_cell(
            f"raise ValueError('{SCRIPT}')",
            solved(
                q4=f"robust = '{SCRIPT}'", q5=f"{SCRIPT}\n\n$a {SCRIPT}$ [x](javascript:alert(1))"
            ),
        ),
        "needs-manual",
    ),
    "at-once": ({"ps01 (3).ipynb.txt": everything_at_once(), "statsmodels.py": b"1 / 0"}, 8),
    **{f"combined-{seed}": (combination(seed), 8) for seed in range(12)},
    **dict.fromkeys(ODD_NAMES, (solved(), 8)),
}


def files_of(students):
    return {
        f"{student}/{name}": content
        for student, (work, _) in students.items()
        for name, content in (work if type(work) is dict else {NOTEBOOK: work}).items()
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = classroom.new_course(tmp_path_factory.mktemp("c"), cpu=1.5, waiting=2, memory_mb=400)
    files = files_of(CLASS | {"prying": (prying(course), 8)})
    with classroom.gradebook(course) as book:
        book.add_student("absent", first_name="Abe", last_name="Sent")
    return course, classroom.grade(course, classroom.write_files(course.root / "class", files))


def test_every_student_gets_the_right_outcome(graded):
    course, _ = graded
    found = {
        student.removeprefix("'"): float(row["score"]) if row["score"] else row["status"]
        for student, row in classroom.rows(course).items()
    }
    del found["prying"]
    assert found == {student: right for student, (_, right) in CLASS.items()} | {
        "absent": "missing"
    }

    _check_causes_are_given(*graded)
    _check_pages_are_safe(course)
    _check_files_are_kept(course)
    if not confinement_problem():
        assert classroom.rows(course)["prying"]["score"] == "8"


# One test, since under xdist each further test could grade the class again.


def _check_causes_are_given(course, printed):
    rows = classroom.rows(course)
    for student, cause in {
        "truncated": "cut short",
        "pdf": "a PDF",
        "other-set": "is not ps01",
        "several": "different answers",
        "answer-deleted": "question 1 is missing",
    }.items():
        assert cause in rows[student]["note"]
        assert cause in printed
    assert "Repaired" in rows["no-labels"]["note"]
    assert rows["undamaged"]["note"] == ""
    assert "'=1+1" in rows
    assert "Abe Sent" in printed
    for name in TROUBLE:
        assert "About your notebook" in classroom.page(course, f"cell-{name}")
    assert "You took off the median." in classroom.page(course, "patching")
    report = (course.records / "results/ps01/report.html").read_text(encoding="utf-8")
    assert "One value can drag the mean." in report


def _check_pages_are_safe(course):
    with zipfile.ZipFile(course.records / "results/ps01/feedback.zip") as archive:
        pages = [archive.read(name).decode() for name in archive.namelist()]
    assert len(pages) == len(CLASS) + 1
    for page in pages:
        assert len(page) < 50_000
        for secret in ("7351", "check.equal(centre", "names the outlier", "<script", 'href="java'):
            assert secret not in page
    assert classroom.page(course, "script").count("&lt;script&gt;") >= 4


def _check_files_are_kept(course):
    (original,) = course.records.glob("originals/at-once/ps01/*/ps01 (3).ipynb.txt")
    assert original.read_bytes() == CLASS["at-once"][0][original.name]
    for path in course.records.glob("submitted/*/ps01/*"):
        assert path.name == NOTEBOOK
        assert path.stat().st_size < 50_000
        assert "7351" not in path.read_text(encoding="utf-8")
        nbformat.validate(nbformat.read(path, as_version=4))


IN_A_WIDGET = "import ipywidgets\n    with ipywidgets.Output():\n        check.equal(middle, 1.0)"


@pytest.mark.parametrize("body", ["return False", "return np.float64(0)", IN_A_WIDGET])
def test_a_test_that_fails_quietly_marks_nobody(tmp_path, body):
    course = classroom.new_course(tmp_path)
    test = f"# Hidden\n### BEGIN HIDDEN TESTS\n@check.test\ndef _(middle):\n    {body}\n"
    source = f"{test}### END HIDDEN TESTS"
    classroom.change_master(course, lambda master: edit(master, "q3-hidden", source=source))
    with pytest.raises(KnotworkError, match="(?s)fails its own tests.*q3-hidden"):
        classroom.grade(course, classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()}))


def test_points_lost_to_what_the_grader_lacks_need_review(tmp_path):
    course = classroom.new_course(tmp_path / "copy")
    absent = "import a_package_the_grader_lacks"
    helper = f"{absent} as stats\ndef typical(x):\n    return stats.median(x)"
    work = {
        "own-cell": solved(q3=f"{absent} as stats\nmiddle = stats.median(heights)"),
        "helper": add(solved(q3="middle = typical(heights)"), helper, before="q1-answer"),
        "called": solved(q1=f"def centre(x):\n    {absent}\n    return x - np.mean(x)"),
        "file": solved(q3="middle = np.median(np.loadtxt('my-heights.csv'))"),
        "harmless": add(solved(), absent, before="q1-answer"),
    }
    removed = "middle = np.float_(np.median(heights))"  # it worked before NumPy 2
    tick = {"output_type": "display_data", "metadata": {"knotwork": {"passed": True}}}
    work["crashes"] = solved(q3=removed)
    work["version"] = classroom.edit(solved(q3=removed), "q3-visible", outputs=[tick])
    files = {f"{student}.ipynb": notebook for student, notebook in work.items()}
    classroom.grade(course, classroom.write_files(tmp_path / "class", files))
    found = classroom.rows(course)
    assert (found.pop("harmless")["score"], found.pop("crashes")["score"]) == ("8", "6")
    assert found["version"]["score"] == "" and "crashes here" in found.pop("version")["note"]
    assert {(row["status"], row["score"]) for row in found.values()} == {("needs-review", "")}
    assert all("Error" in row["note"] and "grader lacks" in row["note"] for row in found.values())
