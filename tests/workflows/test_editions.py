"""A class is graded against the set that it was given, whatever is pulled in mid-term."""

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI

from knotwork import content
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.problemset.editions import edition_id
from knotwork.problemset.model import ProblemSet, fill_answers
from support import classroom, term, tiny_course
from support.classroom import cell, change_master, delete, edit, mark_by_hand, page, rows
from support.clone import write_clone
from support.tiny_course import NOTEBOOK, RIGHT, WRONG

ESSAY = {"q5": RIGHT["q5"]}

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning:nbgrader")


def given(course, **answers):
    """Today's exercise, worth 8 points but for `answers`."""
    exercise = nbformat.read(course.exercises / "ps01" / NOTEBOOK, as_version=4)
    ids = {each.id for each in exercise.cells}
    return fill_answers(
        exercise, {q: a for q, a in (classroom.EIGHT | answers).items() if f"{q}-answer" in ids}
    )


def replacing(old, new):
    def change(master):
        for each in master.cells:
            each.source = each.source.replace(old, new)

    return change


def without_q4(master):
    delete(master, *(each.id for each in master.cells if each.id.startswith("q4")))


def another_q4(master):
    """Under the same number and name, with another right answer."""
    edit(master, "q4-statement", source="## 4. Widest (2 points)\n\nWhat uses only two values?")
    replacing('"b"', '"c"')(master)


def tallest_for_q3(master):
    """One word of the question changes, and with it the solution and the test."""
    for id in ("q3-statement", "q3-answer", "q3-hidden"):
        cell(master, id).source = cell(master, id).source.replace("median", "max")


REWRITES = [without_q4, another_q4, tallest_for_q3, replacing("middle", "typical")]


@pytest.fixture
def hand_in(course, run, tmp_path):
    def hand_in(**notebooks):
        files = {f"{student}.ipynb": notebook for student, notebook in notebooks.items()}
        return run("grade", "ps01", classroom.write_zip(tmp_path / "class.zip", files))

    run("build", "ps01")
    return hand_in


def scores(course):
    return {student: row["score"] or row["status"] for student, row in rows(course).items()}


@pytest.mark.parametrize(
    ("change", "is_new"),
    [
        (replacing("Centre a sample", "Centring"), False),
        (replacing("7351.0", "7352.0"), False),
        (lambda master: cell(master, "q5-answer").metadata.nbgrader.update(points=9), False),
        (replacing("middle", "typical"), True),
        (without_q4, True),
        (replacing("heights = ", "kw.load('nile')\nheights = "), True),
    ],
)
def test_what_makes_a_new_edition(change, is_new):
    change(master := tiny_course.master())
    before = tiny_course.problem_set()
    assert (edition_id(ProblemSet.parse(master, before.path)) != edition_id(before)) == is_new


@pytest.mark.parametrize("rewrite", REWRITES)
def test_a_rewrite_moves_no_mark_and_blocks_nothing(course, run, hand_in, rewrite):
    late = given(course, q4=RIGHT["q4"])
    hand_in(ann=given(course, **ESSAY), bob=given(course, q4=RIGHT["q4"]))
    mark_by_hand(course, "ann", "q5-answer", 1.5, "Which value?")
    change_master(course, rewrite)
    run("build", "ps01")
    run("export", "--all")
    assert scores(course) == {"ann": "9.5", "bob": "10"}
    assert "Marks before" not in hand_in(cat=late, dan=classroom.strip(nbformat.from_dict(late)))
    assert NbGraderAPI(config=Settings.load(course).directory.config).generate_assignment("ps01")[
        "success"
    ]
    said = run("grade", "ps01", "--force")
    assert scores(course) == {"ann": "9.5", "bob": "10", "cat": "10", "dan": "10"}
    assert "Which value?" in page(course, "ann")

    (kept,) = course.editions.glob("ps01/*/*.ipynb")
    assert f"Mend its tests in {kept}" in said
    kept.write_text(kept.read_text("utf-8").replace('"points": 2', '"points": 4'), "utf-8")
    run("grade", "ps01")
    assert scores(course)["ann"] == "17"


def test_two_editions_in_one_class(course, run, hand_in):
    hand_in(ann=given(course, **ESSAY))
    change_master(course, without_q4)
    run("build", "ps01")
    hand_in(bob=given(course, **ESSAY), cat=given(course))
    run("mark", "ps01")
    sheet = course.records / "marking" / "ps01-answers.csv"
    run("mark", "ps01", term.fill_in(sheet, sheet, ann=1, bob=2))
    found = {student: (row["score"], row["max_score"]) for student, row in rows(course).items()}
    assert found == {"ann": ("9", "12"), "bob": ("10", "10"), "cat": ("8", "10")}

    api = NbGraderAPI(config=Settings.load(course).directory.config)
    for student, (score, _) in found.items():
        assert (done := api.autograde("ps01", student))["success"], done
        assert api.get_submission("ps01", student)["score"] == float(score)
    with pytest.raises(KnotworkError, match=r"Choose from \w+/q1"):
        run("grade", "ps01", "--full-credit", "q4")
    run("grade", "ps01", "--full-credit", f"{edition_id(tiny_course.problem_set())}/q4")
    assert scores(course) == {"ann": "11", "bob": "10", "cat": "8"}

    hand_in(ann=given(course, **ESSAY))
    assert scores(course)["ann"] == "needs-manual"
    run("grade", "ps01", "--student", "ann", "--undo")
    assert scores(course)["ann"] == "11"


def test_work_on_an_edition_that_is_not_held_waits_for_it(course, run, hand_in):
    work, master = given(course), course.master("ps01").read_bytes()
    change_master(course, without_q4)
    assert "edition of ps01 that this course doesn't hold" in hand_in(ann=work)
    assert scores(course) == {"ann": "needs-review"}
    classroom.write_files(course.editions / "ps01" / "january", {NOTEBOOK: master})
    run("grade", "ps01")
    assert scores(course) == {"ann": "8"}


def test_a_bundle_keeps_its_edition_and_its_data(tmp_path):
    course = write_clone(tmp_path / "clone")
    setup = "import knotwork as kw\nheights = kw.load('nile').iloc[:5, 1].to_numpy()"
    change_master(course, lambda master: edit(master, "q3-setup", source=setup))
    classroom.knotwork(course, "build", "ps01")
    classroom.knotwork(course, "build", "--student", tmp_path / "bundle")
    work = given(course, q3="middle = 1160")

    # The installed data can't change under a test, so it is the kept copy that is told apart.
    (kept,) = course.editions.glob("ps01/*/data/nile.csv")
    assert kept.read_bytes() == (content.DATA / "nile.csv").read_bytes()
    change_master(course, without_q4)
    classroom.grade(course, classroom.write_files(tmp_path / "a", {"ann.ipynb": work}))
    assert scores(course) == {"ann": "8"}
    kept.write_bytes(kept.read_bytes().replace(b",1160", b",1170"))
    others = {"bob.ipynb": classroom.strip(given(course, q3="middle = 1170"))}
    others["cat.ipynb"] = classroom.strip(given(course))
    classroom.grade(course, classroom.write_files(tmp_path / "b", others))
    assert scores(course) == {"ann": "6", "bob": "8", "cat": "8"}


def test_a_comment_in_a_master_changes_nothing(course, run, hand_in):
    hand_in(ann=given(course))
    before = rows(course), page(course, "ann")
    change_master(course, replacing("import numpy as np", "import numpy as np  # arrays"))
    assert "changed" not in run("export", "ps01")
    assert "0 graded just now" in run("grade", "ps01")
    course.master("ps01").write_text("<<<<<<< half an edit", encoding="utf-8")
    run("export", "--all")
    assert (rows(course), page(course, "ann")) == before


def test_a_renamed_folder_blocks_nothing(course, run, hand_in):
    late = given(course, q1=WRONG["q1"])
    hand_in(ann=given(course))
    run("deadline", "ps01", "2020-01-01 12:00 UTC")
    (course.solutions / "ps01").rename(course.solutions / "week1")
    hand_in(bob=late)
    run("export", "--all")
    assert [row["total"] for row in term.read(course.records / "results/term.csv")] == ["8", "5"]


def test_a_broken_test_moves_no_mark(course, run, hand_in):
    hand_in(ann=given(course))
    change_master(
        course, replacing("check.equal(middle, np.median", "check.equal(middle, np.meidan")
    )
    for command in ("build", "grade"):
        with pytest.raises(KnotworkError, match="(?s)fails its own tests.*meidan"):
            run(command, "ps01")
    run("export", "ps01")
    assert scores(course) == {"ann": "8"}


def test_a_simulated_class_on_another_edition_leaves_no_trace(course, run, hand_in, tmp_path):
    run("demo", tmp_path / "demo", "--students", 3)
    run("grade", "ps01", tmp_path / "demo")
    change_master(course, without_q4)
    run("build", "ps01")
    classroom.write_files(tmp_path / "demo", {f"ann/ps01/{NOTEBOOK}": given(course, **ESSAY)})
    assert "simulated students" in run("grade", "ps01", tmp_path / "demo")
    mark_by_hand(course, "ann", "q5-answer", 2)
    run("export", "ps01")
    assert scores(course) == {"ann": "10"}
    with classroom.gradebook(course) as book:
        assert book.find_submission("ps01", "ann").max_score == 10
