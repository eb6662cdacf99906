"""A short term, from the roster to next year, through the commands alone."""

import json
import zipfile

import nbformat
import pytest

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.workspace.deliver import deliver
from support import classroom, term
from support.classroom import knotwork, page, rows, solved, write_files, write_zip
from support.clone import SECRETS, write_clone
from support.tiny_course import NOTEBOOK, RIGHT, WRONG

ESSAY = RIGHT["q5"]


def add_rehearsal(course):
    term.add_set(course, "ps00")
    master = nbformat.read(course.master("ps00"), as_version=4)
    for cell in master.cells:
        if "points" in cell.metadata.nbgrader:
            cell.metadata.nbgrader.points = 0
        cell.source = cell.source.replace("(3 points)", "(0 points)")
        cell.source = cell.source.replace("(2 points)", "(0 points)")
    nbformat.write(master, course.master("ps00"))


def test_a_term(tmp_path):
    course = write_clone(tmp_path / "clone")
    term.add_set(course, "ps02")
    add_rehearsal(course)
    classroom.configure(course, "c.LatePenalty.percent_per_day = 25")

    def run(*words, **options):
        return knotwork(course, *words, **options)

    # A dry run, which the real roster sweeps away.
    run("demo", tmp_path / "demo", "--students", 2)
    run("grade", "ps01", tmp_path / "demo")
    said = run("roster", term.canvas_sheet(tmp_path / "week0.csv", "ann", "bob", "cat", "dan"))
    assert "Removed the simulated class" in said and "Students in the class: 4" in said

    # Week 0: the rehearsal gives feedback, and no marks.
    term.collect(course, "ann", "ps00", solved(q5=ESSAY), "2020-01-20 12:00:00")
    run("grade", "ps00")
    assert rows(course, "ps00")["ann"]["status"] == "graded"
    assert "carries no marks" in page(course, "ann", "ps00")
    assert "drag the mean" in page(course, "ann", "ps00")

    # Week 1 goes out as a bundle, and comes back through Canvas.
    bundle, workspace = tmp_path / "bundle", tmp_path / "ann"
    run("build", "--student", bundle, "--only", "01")
    deliver(workspace, bundle)
    assert not (workspace / "exercises" / "ps02").exists()
    anns = workspace / "exercises" / "ps01" / NOTEBOOK
    nbformat.write(solved(q5=ESSAY), anns)
    uploads = {
        "leeann_101_11_ps01.ipynb": anns.read_bytes(),
        "leebob_LATE_102_12_ps01.ipynb": solved(q1=WRONG["q1"], q5="It just does."),
        "leecat_103_13_ps01.ipynb": b"%PDF-1.7",
        "leedan_104_14_ps01.ipynb": solved(q2=WRONG["q2"]),
    }
    download = write_zip(tmp_path / "ps01.zip", uploads)
    run("grade", "ps01", download)
    assert {student: row["status"] for student, row in rows(course).items()} == {
        "ann": "needs-manual",
        "bob": "needs-manual",
        "cat": "unreadable",
        "dan": "graded",
    }
    emailed = write_files(tmp_path, {"Final v2.ipynb": solved(q3=WRONG["q3"])}) / "Final v2.ipynb"
    assert "(cat): unreadable -> 6" in run("grade", "ps01", "--student", "cat", emailed)
    assert "(dan): 5 -> 7" in run("grade", "ps01", "--full-credit", "q4")
    assert "Marks before and after" not in run("grade", "ps01", download)

    # Two assistants, one of whom disagrees with a mark made meanwhile in formgrader.
    run("mark", "ps01", "--for", "kim,lee")
    marking = course.records / "marking"
    kim = term.fill_in(marking / "ps01-kim.csv", tmp_path / "kim.csv", ";", ann=("1,5", "Which?"))
    lee = term.fill_in(marking / "ps01-lee.csv", tmp_path / "lee.csv", bob=0)
    classroom.mark_by_hand(course, "bob", "q5-answer", 0.5)
    assert "has 0; the gradebook has 0.5" in run("mark", "ps01", kim, lee, exit_code=1)
    assert "Which?" in page(course, "ann")

    run("build", "--solutions", "ps01", tmp_path / "posted")
    (posted,) = (tmp_path / "posted").iterdir()
    assert b"By the definition" in posted.read_bytes()
    assert SECRETS[0] not in posted.read_bytes() and SECRETS[2] not in posted.read_bytes()

    # Canvas says only that Bob was late. He was within the extension that he had been given.
    assert (rows(course)["bob"]["score"], rows(course)["bob"]["final"]) == ("7.5", "")
    run("deadline", "ps01", "2020-02-03 12:00 UTC")
    run("grade", "ps01", "--student", "bob", "--handed-in", "2020-02-03 11:00 UTC")

    # Week 2: Dan leaves, Eve joins, the bundle grows, and work comes through the exchange.
    sheet = term.canvas_sheet(tmp_path / "week2.csv", "ann", "bob", "cat", "eve")
    said = run("roster", sheet)
    assert "Joined (1):\n  Lee, Eve (eve)" in said and "kept (1):\n  Lee, Dan (dan)" in said
    run("excuse", "ps01", "eve")
    run("build", "--student", bundle, "--only", "01-02")
    deliver(workspace, bundle)
    assert (workspace / "exercises" / "ps02").is_dir() and ESSAY in anns.read_text("utf-8")
    run("deadline", "ps02", "2020-02-10 23:59 America/New_York")
    term.collect(course, "ann", "ps02", solved(), "2020-02-11 04:59:30")  # in the last minute
    term.collect(course, "bob", "ps02", solved(q5=ESSAY), "2020-02-12 06:00:00")  # two days late
    term.collect(course, "eve", "ps02", solved(q4=RIGHT["q4"]), "2020-02-13 12:00:00")
    run("grade", "ps02")
    run("deadline", "ps02", "2020-02-14 09:00 +01:00", "--student", 105)
    classroom.mark_by_hand(course, "bob", "q5-answer", 2, assignment="ps02")

    def final_sheet(course, *options):
        knotwork(course, "export", "--all", *options)
        wanted = "enrolled", "ps01", "ps02", "total", "out_of", "percent", "penalty"
        sheet = term.read(course.records / "results" / "term.csv")
        assert not any("ps00" in title for title in sheet[0])
        return {
            row["student"]: (*map(row.get, wanted), row["ps01 status"], row["ps02 status"])
            for row in sheet
        }

    final = {
        "ann": ("yes", "11.5", "8", "19.5", "24", "81.25", "0", "graded", "graded"),
        "bob": ("yes", "7.5", "4", "11.5", "24", "47.92", "6", "graded", "graded"),
        "cat": ("yes", "8", "", "", "", "", "0", "graded", "missing"),
        "dan": ("no", "7", "", "", "", "", "0", "graded", "missing"),
        "eve": ("yes", "", "10", "10", "12", "83.33", "0", "excused", "graded"),
    }
    assert final_sheet(course) == final
    assert "10 for the work, less 6 for lateness" in page(course, "bob", "ps02")
    final["cat"] = ("yes", "8", "0", "8", "24", "33.33", "0", "graded", "missing")
    assert final_sheet(course, sheet, "--missing-as-zero") == final
    filled = term.read(course.records / "results" / "week2-filled.csv")[1:]
    assert [(row["Problem set 1 (51)"], row["PS 2 (52)"]) for row in filled] == [
        *[("11.5", "8"), ("7.5", "4"), ("8", "0"), ("EX", "10"), ("", "")]
    ]

    # Next year starts empty, and an appeal about last year can still be heard.
    saved = tmp_path / "2020.zip"
    run("archive", saved, "--new-year")
    left = {path.name for path in course.records.iterdir() if path.suffix != ".lock"}
    assert left == {"nbgrader_config.py", "course.toml", "exchange"}
    assert "Students in the class: 1" in run("roster", term.canvas_sheet(sheet, "dan"))
    with pytest.raises(KnotworkError, match="has been graded yet"):
        run("export", "--all")
    with pytest.raises(KnotworkError, match="already holds a class"):
        run("restore", saved)
    run("restore", saved, "--into", tmp_path / "appeal")
    last_year = Course(tmp_path / "appeal")
    assert final_sheet(last_year, "--missing-as-zero") == final
    assert "3 graded just now" in knotwork(last_year, "grade", "ps02", "--force")
    assert final_sheet(last_year, "--missing-as-zero") == final
    (original,) = last_year.records.glob("originals/ann/ps01/*/*")
    assert original.read_bytes() == anns.read_bytes()
    with zipfile.ZipFile(saved) as archive:
        assert json.loads(archive.read("knotwork-archive.json"))["format"] == 2
