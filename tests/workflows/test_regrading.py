"""Running `knotwork grade` again, and again: nothing is lost and nothing is done twice."""

import sqlite3
import zipfile
from contextlib import closing

import pytest

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.store import sole_writer
from knotwork.judge import confinement
from knotwork.workflows.judging import Judging
from support import classroom, tiny_course
from support.classroom import cell, delete, edit, grade, mark_by_hand, page, rows, solved
from support.tiny_course import NOTEBOOK, RIGHT, WRONG

ESSAY = RIGHT["q5"]


def hand_in(course, **notebooks):
    files = {f"{student}.ipynb": notebook for student, notebook in notebooks.items()}
    return grade(course, classroom.write_zip(course.root / "class.zip", files))


def current_results(course, assignment):
    classroom.knotwork(course, "export", assignment)
    return [row["score"] for row in rows(course, assignment).values()]


def outcome(course, student):
    row = rows(course)[student]
    return row["status"], row["score"]


def test_only_what_changed_is_graded_again(course):
    assert "2 graded just now" in hand_in(course, ann=solved(), bob=solved())
    assert "0 graded just now" in hand_in(course, ann=solved(), bob=solved())
    assert "1 graded just now" in hand_in(course, ann=solved(q1=WRONG["q1"]))
    assert [row["score"] for row in rows(course).values()] == ["5", "8"]

    classroom.change_master(course, lambda master: edit(master, "intro", source="# Renamed"))
    assert "0 graded just now" in grade(course)
    assert "Renamed" in page(course, "bob")

    def accept_a(master):
        answer, test = cell(master, "q4-answer"), cell(master, "q4-hidden")
        answer.source = answer.source.replace('"b"', '"a"')
        test.source = test.source.replace('"b", mistakes', '"a", mistakes').replace(
            ': "a"}', ': "c"}'
        )

    classroom.change_master(course, accept_a)
    assert "tests of ps01 have changed" in classroom.knotwork(course, "export", "ps01")
    assert current_results(course, "ps01") == ["5", "8"]
    assert "2 graded just now" in grade(course)
    assert current_results(course, "ps01") == ["7", "10"]


def test_a_manual_mark_lasts_as_long_as_the_answer_that_it_marks(course, monkeypatch):
    hand_in(course, ann=solved(q5=ESSAY))
    assert outcome(course, "ann") == ("needs-manual", "")
    mark_by_hand(course, "ann", "q5-answer", 1.5, "Say *which* value.")
    mark_by_hand(course, "ann", "q4-hidden", 1)
    grade(course, "--force")
    assert outcome(course, "ann") == ("graded", "10.5")
    with monkeypatch.context() as patch:
        patch.setattr(Judging, "_save", lambda *_: pytest.fail("marked work was redone"))
        grade(course)

    hand_in(course, ann=solved(q5=ESSAY, q1=WRONG["q1"]))
    assert outcome(course, "ann") == ("graded", "7.5")
    assert "Say <em>which</em> value." in page(course, "ann")

    hand_in(course, ann=solved(q5="On second thoughts, no.", q4='robust = "c"'))
    assert outcome(course, "ann") == ("needs-manual", "")
    assert rows(course)["ann"]["autograded"] == "8"
    assert "the mark of 1.5 was cleared" in rows(course)["ann"]["note"]
    assert "which" not in page(course, "ann")

    mark_by_hand(course, "ann", "q5-answer", 2)
    hand_in(course, ann=solved())
    # The written answer is blank again, and question 4's is the one that was once given a point.
    assert outcome(course, "ann") == ("graded", "9")


def test_no_mark_exceeds_its_maximum(course):
    hand_in(course, ann=solved(q5=ESSAY), bob=tiny_course.submission(), cat=solved(q5=ESSAY))
    mark_by_hand(course, "ann", "q5-answer", 20)
    mark_by_hand(course, "bob", "q5-answer", 2, extra=3)
    mark_by_hand(course, "cat", "q5-answer", 1.5)
    grade(course)
    assert outcome(course, "ann") == ("needs-review", "")
    assert outcome(course, "bob") == ("graded", "12")

    classroom.change_master(
        course, lambda master: cell(master, "q5-answer").metadata.nbgrader.update(points=1)
    )
    assert "scaled to match" in grade(course)
    assert (rows(course)["cat"]["score"], rows(course)["cat"]["max_score"]) == ("8.75", "11")


def test_a_review_is_settled_in_formgrader_and_stays_settled(course):
    hand_in(course, ann=delete(solved(), "q3-answer"))
    assert outcome(course, "ann") == ("needs-review", "")
    mark_by_hand(course, "ann", "q3-hidden")
    grade(course, "--force")
    assert outcome(course, "ann") == ("graded", "6")


def test_an_older_or_broken_upload_reverts_nothing(course):
    def upload(name, content):
        return grade(course, classroom.write_zip(course.root / "canvas.zip", {name: content}))

    upload("leeann_LATE_1234_500_ps01.ipynb", solved(q5=ESSAY))
    mark_by_hand(course, "1234", "q5-answer", 2)
    assert "kept the newer work" in upload("leeann_1234_400_ps01.ipynb", solved(q1=WRONG["q1"]))
    assert (rows(course)["1234"]["score"], rows(course)["1234"]["late"]) == ("10", "yes")
    with zipfile.ZipFile(course.records / "results/ps01/feedback.zip") as archive:
        assert archive.namelist() == ["leeann_1234_500_ps01-feedback.ipynb"]

    upload("leeann_LATE_1234_600_ps01.pdf", b"%PDF-1.7")
    assert outcome(course, "1234") == ("unreadable", "")
    upload("1234.ipynb", solved(q5=ESSAY, q4=RIGHT["q4"]))
    upload("leeann_LATE_1234_600_ps01.pdf", b"%PDF-1.7")
    assert outcome(course, "1234") == ("graded", "12")
    assert len(list(course.records.glob("originals/1234/ps01/*/*"))) == 4


def test_collected_work_is_kept_and_an_instructors_edit_to_it_counts(course):
    folder = course.records / "submitted" / "Ann.Lee" / "ps01"
    untouched = tiny_course.submission({})
    classroom.write_files(folder, {NOTEBOOK: untouched, "mine.ipynb": solved()})
    classroom.write_files(folder.parents[1] / "o'neil[1]" / "ps01", {NOTEBOOK: solved()})
    grade(course)
    assert "0 graded just now" in grade(course)
    assert {name: row["score"] for name, row in rows(course).items()} == {
        "Ann.Lee": "8",
        "o'neil[1]": "8",
    }
    (original,) = course.records.glob(f"originals/Ann.Lee/ps01/*/{NOTEBOOK}")
    assert original.read_bytes() == classroom.as_bytes(untouched)

    path = folder / NOTEBOOK
    path.write_bytes(path.read_bytes().replace(rb"robust = \"a\"", rb"robust = \"b\""))
    grade(course)
    assert outcome(course, "Ann.Lee") == ("graded", "10")


def test_a_simulated_class_never_mixes_with_a_real_one(course):
    hand_in(course, **{"demo-001": solved()})
    assert "simulated" in hand_in(course, ann=solved())
    assert list(rows(course)) == ["ann"]
    assert not list(course.records.rglob("demo-001*"))
    with pytest.raises(KnotworkError, match="holds real students"):
        hand_in(course, **{"demo-001": solved()})


def test_without_confinement_grading_stops_until_it_is_waived(course, monkeypatch):
    monkeypatch.setattr(confinement, "confinement_problem", lambda: "This is not Linux.")
    classroom.configure(course, "c.Judge.unconfined = False")
    with pytest.raises(KnotworkError, match="not Linux.*--unconfined"):
        hand_in(course, ann=solved())
    grade(course, "--unconfined")
    assert outcome(course, "ann") == ("graded", "8")


def test_refusals_name_their_cause(course):
    with pytest.raises(KnotworkError, match="Nothing has been handed in"):
        grade(course)
    with pytest.raises(KnotworkError, match="has not been graded"):
        current_results(course, "ps01")
    with sole_writer(Settings.load(course)), pytest.raises(KnotworkError, match="Another run"):
        grade(course)
    with closing(sqlite3.connect(course.records / "gradebook.db")) as database, database:
        database.execute("UPDATE knotwork_format SET version = version + 1")
    with pytest.raises(KnotworkError, match="Update Knotwork"):
        grade(course)
    (course.records / "gradebook.db").write_bytes(b"not a database" * 100)
    with pytest.raises(KnotworkError, match="gradebook .* can't be used"):
        grade(course)


def test_a_student_whom_nbgrader_removed_stays_removed(course):
    hand_in(course, ann=solved(), bob=solved())
    with classroom.gradebook(course) as book:
        book.remove_student("bob")
    grade(course)
    assert list(rows(course)) == ["ann"]
    with classroom.gradebook(course) as book:
        assert [each.student_id for each in book.assignment_submissions("ps01")] == ["ann"]


def test_the_roster_names_and_links_students(course):
    with classroom.gradebook(course) as book:
        book.add_student("alee", first_name="Ann", last_name="Lee", lms_user_id="1234")
        book.add_student("BobK")
    files = {"1234.ipynb": solved(), "BobK.ipynb": solved()}
    grade(course, classroom.write_zip(course.root / "class.zip", files))
    found = {student: (row["name"], row["score"]) for student, row in rows(course).items()}
    assert found == {"1234": ("Ann Lee", "8"), "BobK": ("", "8")}


def test_marks_come_back_as_given_after_a_spell_at_no_points(course):
    hand_in(course, ann=solved(q5=ESSAY))
    mark_by_hand(course, "ann", "q5-answer", 1.5)
    for points, score in ((0, "8"), (2, "9.5")):
        classroom.change_master(
            course, lambda m, p=points: cell(m, "q5-answer").metadata.nbgrader.update(points=p)
        )
        grade(course)
        assert outcome(course, "ann") == ("graded", score)


def test_a_judges_crash_is_kept_and_can_be_settled_by_hand(course):
    def crashing(master):
        test = cell(master, "q3-hidden")
        test.source = test.source.replace(
            "    check", "    middle > 175 and __import__('os').abort()\n    check"
        )

    classroom.change_master(course, crashing)
    hand_in(course, ann=solved(q3=WRONG["q3"]), bob=solved())
    assert (outcome(course, "ann"), outcome(course, "bob")) == (
        ("needs-review", ""),
        ("graded", "8"),
    )
    place = "course/results/ps01/crashes/ann.txt"
    assert place in rows(course)["ann"]["note"].replace("\\", "/")
    assert "Aborted" in (course.root / place).read_text("utf-8")
    for test in ("q1-visible", "q1-hidden", "q2-visible", "q2-hidden", "q3-hidden", "q4-hidden"):
        mark_by_hand(course, "ann", test, 1)
    grade(course)
    assert outcome(course, "ann") == ("graded", "6")
