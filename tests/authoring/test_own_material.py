"""An instructor's own sets and lectures, from `new` to a mark."""

import functools
import shutil

import nbformat
import pytest
from nbgrader.apps import NbGraderAPI

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import visible_files
from knotwork.judge.pool import Pool
from support import classroom, term, tiny_course
from support.classroom import cell, rows, solved, write_files
from support.clone import REPOSITORY, write_clone
from support.fairness import Review
from support.tiny_course import RIGHT


@pytest.fixture
def course(tmp_path):
    course = write_clone(tmp_path / "clone")
    shutil.copytree(REPOSITORY / "course/templates", course.records / "templates")
    shutil.copy(REPOSITORY / "course/routes.toml", course.records)
    shutil.copy(REPOSITORY / "data/auto.csv", course.root / "data")
    return course


@pytest.fixture
def run(course):
    return functools.partial(classroom.knotwork, course)


def test_a_new_set_is_fair_and_private_until_a_week_lists_it(course, run, tmp_path):
    run("new", "set", "Exam-1")
    with Pool.for_own_code() as pool:
        review = Review(pool, course.master("Exam-1"))
        for aspect in ("exercise", "attempted_answers", "constant_answers", "usual_roundings"):
            assert list(getattr(review, aspect)()) == []

    def released(*options):
        run("build", "--student", tmp_path / "bundle", *options)
        return {path.name for path in visible_files(tmp_path / "bundle")} & {
            "Exam-1.ipynb",
            "auto.csv",
        }

    def press_release():
        api = NbGraderAPI(config=Settings.load(course).directory.config)
        return api.release_assignment("Exam-1")["success"]

    assert released("--only", "01,exam-1") == {"Exam-1.ipynb", "auto.csv"}
    assert not (released("--only", "01") or press_release())
    outline = 'zone = "UTC"\n' + course.outline.read_text() + '[[week]]\nsets = ["Exam-1"]\n'
    course.outline.write_text(outline + "release = 2999-01-01\n")
    assert not (released() or press_release())
    course.outline.write_text(outline + "release = 2020-01-01\n")
    assert len(released()) == 2 and press_release()


@pytest.mark.parametrize("kept", ["q1", "q4"])
def test_a_set_of_one_question_is_graded_and_exported(course, run, tmp_path, kept):
    run("new", "set", "quiz")
    master = nbformat.read(path := course.master("quiz"), 4)
    master.cells = [each for each in master.cells if each.id[0] != "q" or each.id[:2] == kept]
    nbformat.write(master, path)
    path.with_name("attempts.py").unlink()
    run("build", "quiz")
    run("grade", "quiz", write_files(tmp_path / "class", {"ann.ipynb": master}))
    run("grade", "quiz", "--full-credit", kept)
    sheet = [["Student", "ID", "SIS Login ID", "Quiz (7)"], ["Ann", "1", "ann", ""]]
    run("export", "quiz", term.write(tmp_path / "s.csv", sheet), "-o", tmp_path / "filled.csv")
    points = term.read(tmp_path / "filled.csv")[-1]["Quiz (7)"]
    assert points == {"q1": "3", "q4": "2"}[kept]
    assert f"There are {points} points." in (course.exercises / "quiz/quiz.ipynb").read_text(
        "utf-8"
    )


def test_a_new_lecture_runs_and_its_prose_agrees(course, run):
    assert "private" in run("new", "lecture", "case_study")
    lecture = nbformat.read(course.lectures / "case_study.ipynb", 4)
    assert lecture.cells[0].source.startswith("# Case study")
    assert cell(lecture, "fit").outputs[0].text.startswith("-7.6")
    assert "7.6 fewer" in lecture.cells[-1].source


@pytest.mark.parametrize("kind", ["set", "lecture"])
@pytest.mark.parametrize("name", ["../x", "a b", "x*", "ps15", "21-trees", "Mine"])
def test_a_name_that_would_clash_is_refused(course, run, kind, name):
    write_files(course.root, {"solutions/mine/notes": b"", "lectures/mine.ipynb": b""})
    before = visible_files(course.root.parent)
    with pytest.raises(KnotworkError):
        run("new", kind, name)
    assert visible_files(course.root.parent) == before


def test_a_new_route_keeps_the_settings_and_the_old_weeks(course, run):
    course.outline.write_text(old := 'title = "Mine"\n' + course.outline.read_text())
    with pytest.raises(KnotworkError, match="Choose from fourteen-week"):
        run("new", "course", "short")
    (course.records / "routes.toml").write_text("short = [[1]]")
    term.add_set(course, "ps00")
    (course.root / "data/credit.csv").touch()
    run("new", "course", "Short")
    assert course.outline.read_text().startswith('title = "Mine"\n\n[[week]]\nlectures = ["01"]')
    assert (course.records / "replaced/course.toml").read_text() == old


@pytest.mark.parametrize("inside_a_cell", [False, True])
def test_a_lecture_with_conflict_markers_is_not_released(course, run, tmp_path, inside_a_cell):
    lecture = nbformat.read(path := course.lectures / "01-first.ipynb", 4)
    markers = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> main\n"
    lecture.cells[0].source = markers
    path.write_text(nbformat.writes(lecture) if inside_a_cell else "{\n" + markers + "}")
    with pytest.raises(KnotworkError, match=r"01-first\.ipynb holds git's conflict markers"):
        run("build", "--student", tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize("moved_by_hand", [False, True])
def test_a_renamed_set_keeps_its_marks(course, run, tmp_path, monkeypatch, moved_by_hand):
    run("grade", "ps01", write_files(tmp_path / "a", {"ann.ipynb": solved(q5=RIGHT["q5"])}))
    classroom.mark_by_hand(course, "ann", "q5-answer", 1.5, "Which value?")
    run("grade", "ps01", "--full-credit", "q4")
    run("deadline", "ps01", "2020-01-01 12:00 UTC")
    before = rows(course)
    run("new", "set", "other")
    with pytest.raises(KnotworkError, match="already another set"):
        run("rename", "ps01", "other")
    if moved_by_hand:  # and an update has since brought another set of the old name
        for folder in (course.solutions, course.exercises):
            (folder / "ps01").rename(folder / "heights")
            (folder / "other").rename(folder / "ps01")
    else:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("knotwork.workflows.rename.rename_assignment", lambda *_: 1 / 0)
            run("rename", "ps01", "heights")
    run("rename", "ps01", "heights")
    assert rows(course, "heights") == before and before["ann"]["score"] == "11.5"
    assert ('sets = ["heights"]' in course.outline.read_text()) != moved_by_hand
    assert term.read(course.records / "deadlines.csv")[0]["set"] == "heights"
    assert not list(course.records.rglob("ps01"))
    late = write_files(tmp_path / "b", {"bob.ipynb": tiny_course.submission(classroom.EIGHT)})
    run("grade", "heights", late, "--force")
    assert [row["score"] for row in rows(course, "heights").values()] == ["11.5", "10"]
    assert "Which value?" in classroom.page(course, "ann", "heights")
