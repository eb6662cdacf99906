"""nbgrader's own commands, run in `course/`, give what `knotwork grade` gives."""

import csv
import html
import os
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.judge import confinement
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import ProblemSet, fill_answers
from support import classroom, tiny_course
from support.browser import private_jupyter
from support.classroom import STEM, duplicate, nbgrader, solved, strip
from support.tiny_course import NOTEBOOK, RIGHT, WRONG

REAL = Course(Path(__file__).parents[2])
FOUR_POINTS = classroom.cell(tiny_course.master(), "q5-statement").source.replace(
    "2 points", "4 points"
)

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning:nbgrader")


def buttons(course):
    """What formgrader's buttons call."""
    return NbGraderAPI(config=Settings.load(course).directory.config)


def test_formgraders_buttons_give_the_same_marks_and_pages(tmp_path):
    course = classroom.new_course(tmp_path)
    work = {
        "ann": solved(q5=RIGHT["q5"]),
        "bob": strip(duplicate(solved(q1=WRONG["q1"]), "q2-answer")),
    }
    files = {f"{student}.ipynb": notebook for student, notebook in work.items()}
    classroom.grade(course, classroom.write_files(tmp_path / "class", files))
    classroom.mark_by_hand(course, "ann", "q5-answer", 1, "Half of it.")
    classroom.grade(course)
    before = classroom.rows(course)

    api = buttons(course)
    for student, score in {"ann": 9, "bob": 5}.items():
        assert (done := api.autograde("ps01", student))["success"], done
        assert (done := api.generate_feedback("ps01", student))["success"], done
        assert api.get_submission("ps01", student)["score"] == score
        page = course.records / "feedback" / student / "ps01" / f"{STEM}.html"
        assert page.read_text(encoding="utf-8") == classroom.page(course, student)
    assert "0 graded just now" in classroom.grade(course)
    assert classroom.rows(course) == before

    classroom.change_master(
        course,
        lambda master: classroom.cell(master, "q5-answer").metadata.nbgrader.update(points=4),
    )
    classroom.change_master(
        course, lambda master: classroom.edit(master, "q5-statement", source=FOUR_POINTS)
    )
    assert (done := api.generate_assignment("ps01"))["success"], done
    classroom.grade(course)
    assert classroom.rows(course)["ann"]["manual"] == "2"


def test_nbgrader_alone_repairs_what_it_would_have_refused(tmp_path):
    course = classroom.new_course(tmp_path)
    damaged = b"\xef\xbb\xbf" + classroom.as_bytes(duplicate(solved(), "q1-answer"))
    files = {f"ann/ps01/{NOTEBOOK}": damaged, f"bob/ps01/{NOTEBOOK}": damaged[:500]}
    classroom.write_files(course.records / "submitted", files)
    api = buttons(course)
    with classroom.gradebook(course) as book:
        book.add_assignment("ps01")
    assert (done := api.generate_assignment("ps01"))["success"], done
    assert (done := api.autograde("ps01", "ann"))["success"], done
    assert api.get_submission("ps01", "ann")["score"] == 8
    assert "cut short" in api.autograde("ps01", "bob")["log"]


def test_nbgrader_refuses_to_run_unconfined_unless_configured(tmp_path, monkeypatch):
    course = classroom.new_course(tmp_path)
    classroom.grade(course, classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()}))
    monkeypatch.setattr(confinement, "confinement_problem", lambda: "this is not Linux.")
    classroom.configure(course, "c.Judge.unconfined = False")
    refused = buttons(course).autograde("ps01", "ann")
    assert not refused["success"]
    assert "c.Judge.unconfined = True" in refused["log"]
    classroom.configure(course, "c.Judge.unconfined = True")
    assert buttons(course).autograde("ps01", "ann")["success"]


@pytest.mark.full
def test_validate_passes_only_a_notebook_whose_checks_pass(tmp_path):
    course = classroom.new_course(tmp_path)
    nbformat.write(tiny_course.submission(), tmp_path / "right.ipynb")
    nbformat.write(solved(q1=WRONG["q1"], q4="robust = ..."), tmp_path / "wrong.ipynb")
    notebooks = tmp_path / "right.ipynb", tmp_path / "wrong.ipynb"
    said = nbgrader("validate", *notebooks, cwd=course.records, env=private_jupyter(tmp_path))
    assert said.count("Success!") == 1
    assert "VALIDATION FAILED ON 2 CELL(S)" in said
    assert "You took off the median." in said


@pytest.mark.full
@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_the_whole_cycle_on_a_real_set(tmp_path):
    course = Course(tmp_path / "copy")
    shutil.copytree(REAL.solutions / "ps10", course.solutions / "ps10")
    (course.records / "exchange").mkdir(parents=True)
    shutil.copy(REAL.records / "nbgrader_config.py", course.records)
    course.outline.write_text('[[week]]\nsets = ["ps10"]\n')
    if confinement.confinement_problem():
        classroom.configure(course, "c.Judge.unconfined = True")
    env = private_jupyter(tmp_path)
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])

    def instructor(*arguments):
        nbgrader(*arguments, cwd=course.records, env=env)

    def student(name, *arguments):
        (tmp_path / name).mkdir(exist_ok=True)
        own = env | {"JUPYTER_CONFIG_PATH": str(course.records)}
        own |= {"JUPYTER_DATA_DIR": str(tmp_path / name / "data")}
        nbgrader(*arguments, f"--student={name}", cwd=tmp_path / name, env=own)

    master = ProblemSet.read(course.master("ps10"))
    attempts = read_attempts(master.path.with_name("attempts.py"))
    right = {attempt.question: attempt.source for attempt in attempts if attempt.is_right}
    # Everything right but the first question, which is skipped, and the last, which is wrong.
    first, *_, last = master.autograded
    slip = next(each for each in attempts if each.question == last.id and not each.is_right)
    partly = {q: text for q, text in right.items() if q != first.id} | {last.id: slip.source}
    answers = {"full": right, "partly": partly, "blank": {}}

    instructor("generate_assignment", "ps10")
    instructor("release_assignment", "ps10")
    student("full", "fetch_assignment", "ps10")
    (fetched,) = (tmp_path / "full" / "ps10").iterdir()
    exercise = nbformat.read(fetched, as_version=4)
    for name, own in answers.items():
        notebook = fill_answers(exercise, own)
        for cell in notebook.cells if name == "blank" else []:
            cell.metadata["tags"] = ["skip-execution"]
        classroom.write_files(tmp_path / name / "ps10", {fetched.name: notebook})
        student(name, "submit", "ps10")
    for step in ("collect", "autograde", "generate_feedback", "release_feedback"):
        instructor(step, "ps10")
    instructor("export", "--to", tmp_path / "export.csv")
    student("partly", "fetch_feedback", "ps10")

    with (tmp_path / "export.csv").open(encoding="utf-8") as file:
        marks = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    most = sum(question.points for question in master.autograded)
    assert (marks["full"], marks["blank"]) == (most, 0)
    assert marks["partly"] - (most - first.points - last.points) in (0, last.visible.points)

    (path,) = (tmp_path / "partly").glob("ps10/feedback/*/*.html")
    page = path.read_text(encoding="utf-8")
    assert slip.says.replace("`", "") in html.unescape(re.sub("<[^>]+>", "", page))
    assert "check.equal" not in page
    assert not list(course.records.rglob("attempts.py"))

    assert "0 graded just now" in classroom.grade(course, assignment="ps10")
    assert {s: float(r["autograded"]) for s, r in classroom.rows(course, "ps10").items()} == marks
    assert classroom.page(course, "partly", "ps10") == page
