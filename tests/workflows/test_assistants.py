import sys

import openpyxl
import pytest
from nbgrader.apps import NbGraderAPI

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.workflows.live import following
from support import term
from support.classroom import mark_by_hand, page, rows, solved, write_files

ANSWERS = {"ann": "=1+1", "bob": 'Two\nlines, "quoted"; é', "cat": "The outlier."}


@pytest.fixture
def sheet(course, run, tmp_path):
    files = {f"{student}.ipynb": solved(q5=text) for student, text in ANSWERS.items()}
    run("grade", "ps01", write_files(tmp_path / "class", files | {"dan.ipynb": solved()}))
    run("mark", "ps01")
    return course.records / "marking" / "ps01-answers.csv"


def manual(course):
    return [rows(course)[student]["manual"] for student in ANSWERS]


def test_nothing_is_overwritten_silently(course, run, sheet, tmp_path):
    assert [row["answer"] for row in term.read(sheet)] == ["'=1+1", *list(ANSWERS.values())[1:]]
    assert "names the outlier" in term.read(sheet)[0]["mark scheme"]

    kim = term.fill_in(sheet, tmp_path / "kim.csv", ann=1, bob=(2, "Good."))
    lee = term.fill_in(sheet, tmp_path / "lee.csv", "\t", ann="0.5", cat="2.0")
    said = run("mark", "ps01", kim, lee, "--overwrite", exit_code=1)
    assert "kim.csv, row 2 has 1; lee.csv, row 2 has 0.5" in said
    assert manual(course) == ["", "2", "2"]
    assert "Still to mark: 0" in run("mark", "ps01", kim)
    assert "just now: 0" in run("mark", "ps01", kim, sheet)
    run("mark", "ps01", lee, exit_code=1)
    assert manual(course) == ["1", "2", "2"]
    assert "ann, question 5: 1 becomes 0.5" in run("mark", "ps01", lee, "--overwrite")

    # A second look: rows left alone don't undo what was changed meanwhile.
    run("mark", "ps01", "--all")
    again = term.fill_in(sheet.with_stem("ps01-answers-2"), tmp_path / "again.csv", cat=1)
    mark_by_hand(course, "bob", "q5-answer", 1.5)
    said = run("mark", "ps01", again)
    assert "2 becomes 1" in said and "row 3 has 2; kept 1.5" in said
    assert manual(course) == ["0.5", "1.5", "1"]
    assert "Good." in page(course, "bob")


def test_a_mark_that_can_not_stand_is_refused(course, run, sheet, tmp_path):
    (course.editions / "ps02").mkdir()
    run("grade", "ps01", write_files(tmp_path / "later", {"cat.ipynb": solved(q5="Changed.")}))
    marked = term.fill_in(sheet, tmp_path / "kim.csv", ann=3, bob="01-Feb", cat=2)
    said = run("mark", "ps01", marked, exit_code=1)
    assert "'3' is not a mark from 0 to 2" in said and "'01-Feb' is not a mark" in said
    assert "row 4: the answer or its points have changed" in said
    assert manual(course) == ["", "", ""]
    for old, new, message in (b"/ps01/", b"/ps02/", "is for ps02"), (b"v2/", b"v3/", "Update"):
        (tmp_path / "other.csv").write_bytes(marked.read_bytes().replace(old, new))
        with pytest.raises(KnotworkError, match=message):
            run("mark", "ps01", tmp_path / "other.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
@pytest.mark.filterwarnings("ignore:Passing unrecognized arguments")  # a slip in nbgrader
@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning:nbgrader")
def test_formgraders_marks_arrive_unasked(course, run, tmp_path):
    term.collect(course, "ann", "ps01", solved(q5="The outlier."), "2020-01-01 00:00:00")
    run("grade", "ps01")
    with following(course):
        mark_by_hand(course, "ann", "q5-answer", 1)
    assert rows(course)["ann"]["score"] == "9"

    mark_by_hand(course, "ann", "q5-answer", 2, "On second thoughts, yes.")
    api = NbGraderAPI(config=Settings.load(course).directory.config)
    assert (done := api.release_feedback("ps01"))["success"], done
    (released,) = course.records.glob("exchange/knotwork/feedback/*.html")
    assert "On second thoughts" in released.read_text(encoding="utf-8")
    assert rows(course)["ann"]["score"] == "10"


@pytest.mark.parametrize("left", [["key"], ["key", "student"]])
def test_rows_that_were_sorted_without_their_key_are_refused(course, run, sheet, tmp_path, left):
    marked = term.read(term.fill_in(sheet, tmp_path / "kim.csv", ann=0, bob=1, cat=2))
    pairs = zip(marked, reversed(marked), strict=True)
    mixed = [moved | {title: row[title] for title in left} for row, moved in pairs]
    term.write(tmp_path / "kim.csv", [list(marked[0]), *(row.values() for row in mixed)])
    assert run("mark", "ps01", tmp_path / "kim.csv", exit_code=1).count("sorted without") == 2
    assert manual(course) == ["", "1", ""]


def test_a_workbook_is_read_and_an_excuse_loses_no_mark(course, run, sheet, tmp_path):
    marked = term.read(term.fill_in(sheet, tmp_path / "kim.csv", bob=1, cat=2))
    book = openpyxl.Workbook()
    for row in (marked[0].keys(), *(row.values() for row in marked)):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(tmp_path / "kim.xlsx")
    run("excuse", "ps01", "bob")
    assert "updated just now: 2" in run("mark", "ps01", tmp_path / "kim.xlsx")
    run("excuse", "ps01", "bob", "--undo")
    assert manual(course) == ["", "1", "2"]


@pytest.mark.filterwarnings("ignore:Passing unrecognized arguments")
@pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning:nbgrader")
@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_release_feedback_points_to_the_zip_for_work_from_elsewhere(course, run, sheet):
    api = NbGraderAPI(config=Settings.load(course).directory.config)
    for released in (0, 1):
        assert api.generate_feedback("ps01")["success"]
        done = api.release_feedback("ps01")
        assert done["success"] and "feedback.zip" in done["log"], done
        assert len(list(course.records.glob("exchange/knotwork/feedback/*.html"))) == released
        term.collect(course, "eve", "ps01", solved(), "2020-01-01 00:00:00")
        run("grade", "ps01")
