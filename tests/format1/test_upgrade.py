"""What release 0.1.0 stored opens whole. The expected marks are those that it wrote itself."""

import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI

from knotwork.course import Course
from knotwork.course.settings import Settings
from knotwork.problemset.editions import FROZEN
from knotwork.workflows.check import check_notebook
from knotwork.workspace.deliver import deliver
from support import classroom, term
from support.classroom import knotwork, page, rows
from support.clone import REPOSITORY
from support.tiny_course import waive_missing_confinement

HERE = Path(__file__).parent
NOTEBOOK = "ps01-least-squares.ipynb"

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning:nbgrader")


def marks(course):
    return [
        {title: cell for title, cell in row.items() if title != "note"}
        for path in ("ps01/grades.csv", "term.csv")
        for row in term.read(course.records / "results" / path)
    ]


def without_lateness(found):
    """Release 0.1.0 said "no" where it didn't know."""
    return [row | {"late": row.get("late") == "yes"} for row in found]


@pytest.fixture(
    params=[
        "today's set",
        "a rewritten set",
        pytest.param("no set", marks=pytest.mark.full),
        pytest.param("an archive", marks=pytest.mark.full),
    ]
)
def opened(request, tmp_path):
    """The class after a pull, or restored from its archive, and its marks as 0.1.0 gave them."""
    course = Course(tmp_path / "clone")
    shutil.unpack_archive(HERE / "class.zip", course.root)
    before = without_lateness(marks(course))
    if request.param == pytest.param("an archive", marks=pytest.mark.full):
        knotwork(course, "restore", HERE / "archive.zip", "--into", tmp_path / "back")
        course = Course(tmp_path / "back")
    elif request.param != pytest.param("no set", marks=pytest.mark.full):
        source = "ps01" if request.param == "today's set" else "ps02"
        shutil.copytree(REPOSITORY / "solutions" / source, course.solutions / "ps01")
    shutil.rmtree(course.records / "results")
    waive_missing_confinement(course)
    return course, before


def test_every_mark_comment_excuse_and_correction_is_kept(opened, tmp_path):
    course, before = opened
    knotwork(course, "export", "--all")
    assert without_lateness(marks(course)) == before
    assert {row["status"] for row in before[:8]} == {"graded", "needs-manual", "excused", "missing"}
    assert "Which way?" in page(course, "ann") and "less 2 for lateness" in page(course, "eve")
    assert "0 graded just now" in knotwork(course, "grade", "ps01")
    assert "6 graded just now" in knotwork(course, "grade", "ps01", "--force")
    done = NbGraderAPI(config=Settings.load(course).directory.config).autograde("ps01", "ann")
    assert done["success"], done
    knotwork(course, "export", "--all")
    assert without_lateness(marks(course)) == before

    # A sheet that 0.1.0 wrote, a mark that it put by, and a ruling that it made.
    sheet = term.fill_in(course.records / "marking/ps01-answers.csv", tmp_path / "kim.csv", hal=2)
    knotwork(course, "mark", "ps01", sheet)
    assert rows(course)["hal"]["score"] == "8"
    knotwork(course, "mark", "ps01", "--all")
    scheme = term.read(course.records / "marking/ps01-answers-2.csv")[0]["mark scheme"]
    assert "residuals are mostly negative" in scheme
    knotwork(course, "grade", "ps01", "--student", "bob", "--undo")
    assert rows(course)["bob"]["manual"] == "0.5" and "Go on." in page(course, "bob")
    assert "(cat): 6 -> 4" in knotwork(course, "grade", "ps01", "--full-credit", "q3", "--undo")

    (upgrade,) = course.records.glob("snapshots/*-before-upgrade.db")
    knotwork(course, "restore", upgrade)
    knotwork(course, "export", "--all")
    assert without_lateness(marks(course)) == before


def test_a_class_keeps_its_points_until_the_instructor_takes_todays(tmp_path):
    course = Course(tmp_path)
    shutil.unpack_archive(HERE / "class.zip", course.root)
    shutil.copytree(REPOSITORY / "solutions" / "ps01", course.solutions / "ps01")
    waive_missing_confinement(course)
    (bobs,) = [
        p
        for p in course.records.glob("originals/bob/ps01/*/*")
        if b"A second thought" in p.read_bytes()
    ]
    late = classroom.write_files(tmp_path / "late", {"gus.ipynb": bobs.read_bytes()})
    assert "Mend its tests in" in classroom.grade(course, late)
    # It returns the visible check's number, which earned a point in 0.1.0.
    assert [rows(course)[student]["q1"] for student in ("bob", "gus")] == ["1", "1"]
    next(course.editions.rglob(FROZEN)).unlink()
    assert "(bob): 4.5 -> 3.5" in classroom.grade(course)


def test_a_workspace_keeps_its_work(tmp_path):
    with zipfile.ZipFile(HERE / "workspace.zip") as archive:
        archive.extractall(tmp_path)
    mine = tmp_path / "workspace/exercises/ps01" / NOTEBOOK
    before = mine.read_bytes()
    assert list(deliver(tmp_path / "workspace").beside) == [f"exercises/ps01/{NOTEBOOK}"]
    assert mine.read_bytes() == before
    _, report = check_notebook(mine, hidden=True, course=REPOSITORY)
    assert (report.points, report.doubts, report.repairs) == (4, (), ())
    nbformat.validate(nbformat.read(mine, as_version=4))
