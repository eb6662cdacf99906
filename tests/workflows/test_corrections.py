import pytest

from knotwork.errors import KnotworkError
from support import classroom, term
from support.classroom import mark_by_hand, page, rows, solved, write_files
from support.tiny_course import RIGHT, WRONG

FOLDER = "Ann Lee_7_assignsubmission_file"


def test_an_older_moodle_zip_reverts_nothing_and_a_newer_can_be_undone(course, run, tmp_path):
    def download(day, notebook):
        files = {f"{FOLDER}/work.ipynb": notebook}
        return run("grade", "ps01", term.dated_zip(tmp_path / "moodle.zip", day, files))

    download(10, solved(q5=RIGHT["q5"]))
    mark_by_hand(course, "7", "q5-answer", 2, "Well put.")
    assert "dated earlier" in download(9, solved(q1=WRONG["q1"]))
    assert rows(course)["7"]["score"] == "10"
    assert "upload was not counted: course/originals/7/ps01/" in rows(course)["7"]["note"]

    later = solved(q2=WRONG["q2"], q5="No idea.")
    assert "Ann Lee (7): 10 -> 5 so far, on other work" in download(11, later)
    assert "kept the newer work" in download(12, solved(q5=RIGHT["q5"]))
    assert "5 so far -> 10" in run("grade", "ps01", "--student", 7, "--undo")
    assert "Well put." in page(course, "7") and "cleared" not in rows(course)["7"]["note"]
    download(13, later)
    assert "chose by hand" in download(14, solved())
    assert rows(course)["7"]["score"] == "10"


def test_an_emailed_file_is_checked_before_it_replaces_anything(course, run, tmp_path):
    run("roster", term.canvas_sheet(tmp_path / "canvas.csv", "ann", "bob"))
    write_files(tmp_path, {"good.ipynb": solved(), "bad.ipynb": b'{"cells": ['})
    assert "(ann): missing -> 8" in run("grade", "ps01", "--student", 101, tmp_path / "good.ipynb")
    for words, message in {
        ("--student", "anne", tmp_path / "good.ipynb"): r"Did you mean Lee, Ann \(ann\)",
        ("--student", "ann", tmp_path / "bad.ipynb"): "cut short.*Nothing was changed",
        ("--student", "ann", tmp_path / "none.ipynb"): "does not exist",
        ("--student", "ann", "--undo"): "no earlier hand-in",
        ("--student", "ann"): "needs either",
        ("--full-credit", "q9"): "has no 'q9'",
    }.items():
        with pytest.raises(KnotworkError, match=message):
            run("grade", "ps01", *words)
    run("export", "ps01")
    assert [row["score"] for row in rows(course).values()] == ["8", ""]


def test_full_credit_is_remembered_and_can_be_withdrawn(course, run, tmp_path):
    folder = write_files(tmp_path / "class", {"ann.ipynb": solved(q5="Hm.")})
    run("grade", "ps01", folder)
    mark_by_hand(course, "ann", "q5-answer", 0.5)
    assert "ann: 8.5 -> 12" in run("grade", "ps01", "--full-credit", 4, "--full-credit", "Q5")
    run("grade", "ps01", write_files(folder, {"bob.ipynb": solved()}))
    assert [row["score"] for row in rows(course).values()] == ["12", "12"]
    assert "Everyone was given full credit" in page(course, "bob")
    with classroom.gradebook(course) as book:
        assert book.find_submission("ps01", "bob").score == 12
    assert "ann: 12 -> 10.5" in run("grade", "ps01", "--full-credit", "q5", "--undo")

    run("excuse", "ps01", "ann")
    assert (rows(course)["ann"]["status"], rows(course)["ann"]["score"]) == ("excused", "")
    run("excuse", "ps01", "ANN", "--undo")
    assert rows(course)["ann"]["score"] == "10.5"
