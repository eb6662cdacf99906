"""From each system's zip to its sheet and its feedback, through the commands."""

import io
import json
import zipfile

import nbformat
import pytest

from knotwork.errors import KnotworkError
from support import classroom, term, tiny_course
from support.classroom import rows, solved, write_files, write_zip
from support.tiny_course import RIGHT, WRONG

POINTS = {"q1": 3, "q2": 3, "q3": 2, "q4": 2}
FIVE, EIGHT, TEN = solved(q1=WRONG["q1"]), solved(), solved(q4=RIGHT["q4"])
COLUMNS = {
    "canvas": "ps01 (1001)",
    "moodle": "Grade",
    "brightspace": "ps01 Points Grade <Numeric MaxPoints:12>",
    "blackboard": "ps01 [Total Pts: 12 Score] |1001",
    "gradescope": "Total Score",
}


def deserved(notebook):
    """The mark, from the answers' text; none is known while a written answer awaits a person."""
    text = {cell["id"]: "".join(cell["source"]) for cell in notebook["cells"]}
    if text["q5-answer"] != tiny_course.BLANK["q5"]:
        return None
    return sum(points for q, points in POINTS.items() if RIGHT[q] in text[f"{q}-answer"])


@pytest.fixture
def export(run, tmp_path):
    """Fills in a sheet, and returns the marks in the column whose title starts as given."""

    def export(sheet, title, *options):
        export.said = run("export", "ps01", sheet, "-o", tmp_path / "filled.csv", *options)
        filled = term.read(tmp_path / "filled.csv")
        return [next(v for k, v in row.items() if k.startswith(title)) for row in filled]

    return export


def feedback(course):
    with zipfile.ZipFile(course.records / "results/ps01/feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("lms", COLUMNS)
def test_a_simulated_class_reaches_its_sheet(course, run, export, tmp_path, lms):
    folder = tmp_path / "class"
    run("demo", folder, "--lms", lms, "--no-accidents", "--students", 20)
    run("grade", "ps01", folder)
    with zipfile.ZipFile(folder / "submissions.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".ipynb")]
        expected = [deserved(json.loads(archive.read(name))) for name in names]
    marks = export(folder / "gradebook.csv", COLUMNS[lms])[-20:]
    assert [float(mark) if mark else None for mark in marks] == expected
    assert any(expected) and len(feedback(course)) == 20

    run("roster", folder / "gradebook.csv")
    assert len(rows(course)) == 20
    assert "Removed the simulated" in run(
        "grade", "ps01", write_files(tmp_path / "a", {"a.ipynb": TEN})
    )
    assert list(rows(course)) == ["a"]


def test_canvas_gets_feedback_of_the_kind_that_was_handed_in(course, run, tmp_path):
    files = {
        "leeann_101_11_work.ipynb": solved(q5="So $a<b$. <script>alert(1)</script>"),
        "leeann_101_12_notes.txt": b"thanks",
        "leebob_102_13_work.zip": write_zip(io.BytesIO(), {"w.ipynb": EIGHT}).getvalue(),
    }
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    (ann, notebook), (bob, zipped) = feedback(course).items()
    assert (ann, bob) == ("leeann_101_11_ps01-feedback.ipynb", "leebob_102_13_ps01-feedback.zip")
    nbformat.validate(notebook := nbformat.reads(notebook.decode(), as_version=4))
    ((kind, text),) = [(cell.cell_type, cell.source) for cell in notebook.cells]
    assert kind == "markdown" and "drag the mean" in text and "$a&lt;b$" in text
    assert "<script" not in text and notebook.metadata.kernelspec.name == "python3"
    assert zipfile.ZipFile(io.BytesIO(zipped)).namelist() == ["ps01-feedback.html"]


def brightspace_sheet(path, *people):
    header = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    header += ["PS 1 Points Grade <Numeric MaxPoints:100>", "End-of-Line Indicator"]
    lines = [[f"#{n}", f"#{login}", last, first, "", "#"] for n, login, last, first in people]
    return term.write(path, [header, *lines])


def test_brightspaces_last_attempt_counts_and_no_name_is_guessed(course, run, export, tmp_path):
    files = {
        "index.html": b"<html>",
        "21-5 - Ann Lee - Sep 9, 2024 1135 PM/a.ipynb": FIVE,
        "21-5 - Ann Lee - Oct 1, 2024 905 AM/a.ipynb": TEN,
        "21-5 - Ann Lee - Sep 20, 2024 1035 PM - a.ipynb": EIGHT,
        "22-5 - Bo Li - Sep 20, 2024 1035 PM/a.ipynb": EIGHT,
        "23-5 - Cy Roy - 20 juin 2024 22h35/a.ipynb": FIVE,
        "23-5 - Cy Roy - 2 août 2024 09h05/a.ipynb": EIGHT,
        "24-5 - Team A - Di Fox - Sep 20, 2024 1035 PM/a.ipynb": TEN,
    }
    for _ in range(2):
        said = run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
        assert "ignored" not in said and "Older uploads" not in said
    assert "21-5 - Ann Lee - Oct 1, 2024 905 AM - ps01-feedback.html" in feedback(course)
    # One student's number is another's leading number, and two share a name.
    people = [(22, "ann", "Lee", "Ann"), (1, "bo", "Li", "Bo"), (2, "bo2", "Li", "Bo")]
    people += [(3, "cy", "Roy", "Cy"), (4, "di", "Fox", "Di")]
    sheet = brightspace_sheet(tmp_path / "grades.csv", *people)
    assert export(sheet, "PS 1", "--scale") == ["83.33", "", "", "", ""]
    assert "not matched to a row (2)" in export.said
    run("roster", sheet)
    run("roster", "--link", "brightspace-22", "bo2")
    run("grade", "ps01", "--student", "ann", "--undo")
    run("grade", "ps01", tmp_path / "a.zip")
    assert export(sheet, "PS 1", "--scale") == ["66.67", "", "66.67", "", ""]


def test_blackboards_attempts_are_timed_and_a_group_is_nobody(course, run, export, tmp_path):
    classroom.configure(course, "c.LatePenalty.percent_per_day = 25")
    run("deadline", "ps01", "2024-09-20 23:59 America/New_York")
    files = {
        "PS_1_s_ann_attempt_2024-09-20-23-59-30_a.ipynb": EIGHT,
        "PS_1_s_ann_attempt_2024-09-21-00-10-00_a.ipynb": TEN,
        "PS_1_s_ann_attempt_2024-09-21-00-10-00.txt": b"Name: Ann Lee (s_ann)\r\nAssignment: PS_1",
        "PS_1_s_bob_attempt_2024-09-19-10-00-00_a.ipynb": FIVE,
        "PS_1_s_team_attempt_2024-09-19-10-00-00_a.ipynb": TEN,
    }
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    header = ["Last Name", "First Name", "Username", "PS 1 [Total Pts: 12 Score] |77"]
    people = [["Lee", "Ann", "s_ann", ""], ["Ray", "Bob", "s_bob", ""], ["Fox", "Di", "s_di", ""]]
    sheet = term.write(tmp_path / "gc.xls", [header, *people], "\t")
    assert export(sheet, "PS 1") == ["7", "5", ""]
    with pytest.raises(KnotworkError, match="s_team"):
        export(sheet, "PS 1", "--missing-as-zero")
    run("grade", "ps01", "--student", "s_ann", "--undo")
    assert export(sheet, "PS 1") == ["8", "5", ""]


METADATA = """\
---
submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
    :email: ann@example.org
  :created_at: 2024-09-21 04:10:00.000000000 Z
  :results:
    output: !binary |-
      4pyT
submission_2:
  :submitters:
  - :name: Bob Lee
    :email: bob@example.org
  - :name: Cat Lee
    :email: cat@example.org
  :created_at: 2024-09-19 10:00:00.000000000 -04:00
"""


def test_gradescopes_export_reaches_canvass_sheet(course, run, export, tmp_path):
    run("deadline", "ps01", "2024-09-20 23:59 America/New_York")
    files = {"submission_metadata.yml": METADATA.encode(), "submission_1/a.ipynb": EIGHT}
    files["submission_2/a.ipynb"] = TEN
    zipped = {f"assignment_9_export/{name}": content for name, content in files.items()}
    said = run("grade", "ps01", write_zip(tmp_path / "a.zip", zipped))
    assert "'Bob Lee and Cat Lee', which may be a group" in said
    assert rows(course)["ann@example.org"]["late"] == "yes"
    sheet = term.canvas_sheet(tmp_path / "canvas.csv", "ann", "bob", "cat")
    assert export(sheet, "Problem set 1")[1:4] == ["8", "", ""]


@pytest.mark.parametrize("has_roster", [False, True])
@pytest.mark.parametrize("lms", ["moodle", "canvas"])
def test_a_groups_hand_in_is_never_one_students(course, run, export, tmp_path, lms, has_roster):
    """Its number is also Ann's. Given to each of its members, the file counts for them."""
    if lms == "moodle":
        people = {7: ("Ann Lee", "ann"), 8: ("Bob Lee", "bob"), 9: ("Zoë O'Neil-Ray", "cat")}
        sheet, title = term.moodle_sheet(tmp_path / "s.csv", people), "Grade"
        names = (
            "Team A_7_assignsubmission_file/a.ipynb",
            "Zoe ONeil-Ray_9_assignsubmission_file/a.ipynb",
        )
    else:
        sheet, title = term.canvas_sheet(tmp_path / "s.csv", "ann", "bob", "cat"), "Problem set 1"
        names = "teama_101_5_a.ipynb", "leecat_103_6_a.ipynb"

    def marks():
        return [mark for mark in export(sheet, title) if mark != "12"][:3]

    run("grade", "ps01", write_zip(tmp_path / "a.zip", dict(zip(names, (TEN, FIVE), strict=True))))
    if has_roster:
        run("roster", sheet)
    assert marks() == ["", "", "5"] and "may be a group's" in export.said
    with pytest.raises(KnotworkError, match="may be a group"):
        export(sheet, title, "--missing-as-zero")
    run("roster", sheet)
    for member in ("ann", "bob"):
        run(
            "grade",
            "ps01",
            "--student",
            member,
            write_files(tmp_path, {"t.ipynb": TEN}) / "t.ipynb",
        )
    run("grade", "ps01", tmp_path / "a.zip")
    assert marks() == ["10", "10", "5"]


def test_a_group_may_be_named_after_its_members(course, run, tmp_path):
    run("roster", term.canvas_sheet(tmp_path / "s.csv", "ann", "bob"))
    run("grade", "ps01", write_zip(tmp_path / "a.zip", {"annleeboblee_101_5_a.ipynb": TEN}))
    assert rows(course)["ann"]["status"] == "needs-review"


def test_a_private_address_is_not_a_classmates_login(course, run, tmp_path):
    run("roster", term.canvas_sheet(tmp_path / "s.csv", "ann", "bob", "cat"))
    emails = ["bob@example.org", "cat@example.org", "ann@example.com"]
    text = "".join(f"s{n}:\n  :submitters:\n  - :email: {e}\n" for n, e in enumerate(emails))
    files = {f"s{n}/a.ipynb": TEN for n in range(3)} | {"submission_metadata.yml": text.encode()}
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    scores = {student: row["score"] for student, row in rows(course).items()}
    assert scores == {"ann": "", "ann@example.com": "10", "bob": "10", "cat": "10"}


def test_work_under_two_ids_waits_for_a_choice(course, run, tmp_path):
    run("roster", term.canvas_sheet(tmp_path / "s.csv", "ann", "bob"))
    download = write_zip(tmp_path / "a.zip", {"102.ipynb": TEN, "bob.ipynb": FIVE})
    for _ in range(2):
        run("grade", "ps01", download)
        assert rows(course)["bob"]["status"] == "needs-review"


def test_correcting_a_link_moves_only_the_linked_work(course, run, tmp_path):
    term.add_set(course, "ps02")
    run("grade", "ps01", write_zip(tmp_path / "a.zip", {"A Lee.ipynb": FIVE}))
    run("roster", term.canvas_sheet(tmp_path / "s.csv", "ann", "bob"))
    run("roster", "--link", "A Lee", "ann")
    run("grade", "ps02", write_zip(tmp_path / "b.zip", {"ann.ipynb": TEN}))
    run("roster", "--link", "A Lee", "bob")
    found = [[row["score"] for row in rows(course, name).values()] for name in ("ps01", "ps02")]
    assert found == [["", "5"], ["10", ""]]


def test_an_upload_that_loses_to_an_emailed_file_is_reported(course, run, tmp_path):
    run("roster", term.moodle_sheet(tmp_path / "s.csv", {7: ("Ann Lee", "ann")}))
    emailed = write_files(tmp_path, {"a.ipynb": FIVE}) / "a.ipynb"
    run("grade", "ps01", "--student", "ann@example.org", emailed)
    files = {"Ann Lee_7_assignsubmission_file/a.ipynb": TEN}
    assert "To count this one" in run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    (row,) = rows(course).values()
    assert row["score"] == "5"
    place = row["note"].partition("not counted: ")[2].rstrip(".")
    run("grade", "ps01", "--student", "ann@example.org", course.root / place)
    assert [row["score"] for row in rows(course).values()] == ["10"]


def test_a_corrected_time_outlasts_the_same_download(course, run, tmp_path):
    classroom.configure(course, "c.LatePenalty.percent_per_day = 25")
    run("deadline", "ps01", "2024-09-20 12:00 UTC")
    download = write_zip(tmp_path / "a.zip", {"22-5 - Bo - Sep 20, 2024 1035 PM/a.ipynb": EIGHT})
    run("grade", "ps01", download)
    (student,) = rows(course)
    said = run("grade", "ps01", "--student", student, "--handed-in", "2024-09-20 11:00 UTC")
    assert "8 less 3" in said
    run("grade", "ps01", download)
    assert rows(course)[student]["final"] == "8"


def test_the_latest_worksheet_gives_the_time(course, run, export, tmp_path):
    classroom.configure(course, "c.LatePenalty.percent_per_day = 25")
    run("deadline", "ps01", "2026-10-05 23:59 Europe/Berlin")
    files = {"Ann Lee_7_assignsubmission_file/a.ipynb": EIGHT}
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    header = ["Identifier", "Full name", "Email address", "Grade", "Last modified (submission)"]
    for day, mark, is_news in ((5, "8", False), (6, "5", True), (5, "5", False)):
        row = ["Participant 7", "Ann Lee", "ann@example.org", "", f"{day} October 2026, 9:00 AM"]
        assert export(term.write(tmp_path / "s.csv", [header, row]), "Grade") == [mark]
        assert ("in again" in export.said) == is_news


@pytest.mark.parametrize("is_revealed", [False, True])
def test_anonymous_marking_on_moodle(run, export, tmp_path, is_revealed):
    files = {
        f"Participant_{n}_assignsubmission_file/a.ipynb": nb for n, nb in ((7, TEN), (8, FIVE))
    }
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    sheet = term.moodle_sheet(tmp_path / "s.csv", {8: ("Bob Ray", "bob"), 7: ("Ann Lee", "ann")})
    if not is_revealed:
        rows = [["Identifier", "Grade"], ["Participant 8", ""], ["Participant 7", ""]]
        term.write(sheet, rows)
    assert export(sheet, "Grade") == ["5", "10"]


def test_two_systems_numbers_are_different_students(course, run, tmp_path):
    run("grade", "ps01", write_zip(tmp_path / "a.zip", {"leeann_101_5_a.ipynb": TEN}))
    run(
        "grade",
        "ps01",
        write_zip(tmp_path / "b.zip", {"Zed_101_assignsubmission_file/a.ipynb": FIVE}),
    )
    found = term.read(course.records / "results/ps01/grades.csv")
    assert sorted((row["name"], row["score"]) for row in found) == [("Zed", "5"), ("leeann", "10")]


def test_a_number_that_could_be_either_of_two_students_gives_no_mark(run, export, tmp_path):
    run("grade", "ps01", write_files(tmp_path / "a", {"102.ipynb": TEN, "0103.ipynb": FIVE}))
    header = ["Student", "ID", "SIS User ID", "ps01 (1)"]
    people = [["A", 101, 102, ""], ["B", 102, 777, ""], ["C", 103, 888, ""]]
    assert export(term.write(tmp_path / "s.csv", [header, *people]), "ps01") == ["", "", "5"]
    assert "not matched to a row (1):\n  102" in export.said


def test_a_late_rule_applies_where_the_time_is_known_and_is_never_skipped(
    course, run, export, tmp_path
):
    def standing():
        return [(row["late"], row["score"], row["final"]) for row in rows(course).values()]

    files = {f"{name}_assignsubmission_file/a.ipynb": EIGHT for name in ("Ann Lee_7", "Bob Ray_8")}
    run("grade", "ps01", write_zip(tmp_path / "a.zip", files))
    assert standing() == [("", "8", "8")] * 2
    classroom.configure(course, "c.LatePenalty.percent_per_day = 25")
    run("deadline", "ps01", "2026-10-05 23:59 Europe/Berlin")
    assert "the late rule needs a time (2)" in run("grade", "ps01")
    assert standing() == [("", "8", "")] * 2

    header = ["Identifier", "Full name", "Email address", "Grade", "Last modified (submission)"]
    ann = ["Participant 7", "Ann Lee", "ann@example.org", "", "Monday, 5 October 2026, 11:59 PM"]
    bob = ["Participant 8", "Bob Ray", "bob@example.org", "", "Tuesday, 6 October 2026, 12:10 AM"]
    assert export(term.write(tmp_path / "s.csv", [header, ann, bob]), "Grade") == ["8", "5"]
    assert list(course.records.glob("snapshots/*-before-export.db"))
    run("grade", "ps01", tmp_path / "a.zip")
    assert standing() == [("no", "8", "8"), ("yes", "8", "5")]


def test_only_an_earlier_export_is_overwritten(course, run, tmp_path):
    run("grade", "ps01", write_files(tmp_path / "a", {"ann.ipynb": TEN}))
    sheet, out = term.canvas_sheet(tmp_path / "canvas.csv", "ann"), tmp_path / "out.xlsx"
    for words in (["ps01", sheet], ["ps01", sheet], ["--all"], ["--all", sheet]):
        run("export", *words, "-o", out)
    out.write_bytes(out.read_bytes() + b"edited")
    for precious in (course.records / "gradebook.db", sheet, out):
        before = precious.read_bytes()
        for words in (["ps01", sheet], ["--all"]):
            with pytest.raises(KnotworkError, match="not an earlier export"):
                run("export", *words, "-o", precious)
        assert precious.read_bytes() == before
