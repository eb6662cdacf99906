"""Remake the files beside this one, with release 0.1.0 and never with today's code.

git worktree add ../release 4fbd90f
PYTHONPATH=../release/lib:../release/tests python tests/format1/make.py ../release
"""

import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from knotwork.course import Course
from knotwork.workspace.deliver import deliver
from support import classroom, term

HERE, RELEASE = Path(__file__).parent, Course(Path(sys.argv[1]))
NAME = "ps01-least-squares"
RIGHT = {
    "q1": "def rss(x, y, intercept, slope):\n    return np.sum((y - intercept - slope * x) ** 2)",
    "q4": 'verdict = "c"',
}
CONSTANT = {"q1": "def rss(x, y, intercept, slope):\n    return 14.0"}


def work(answers):
    notebook = nbformat.read(RELEASE.exercises / "ps01" / f"{NAME}.ipynb", as_version=4)
    for question, text in answers.items():
        classroom.cell(notebook, f"{question}-answer").source = text
    return notebook


def pack(name, root, *parts):
    with zipfile.ZipFile(HERE / name, "w", zipfile.ZIP_LZMA) as archive:
        for path in sorted(path for part in parts for path in (root / part).rglob("*")):
            if path.is_file() and not {"snapshots", "__pycache__"} & {*path.parts}:
                archive.write(path, path.relative_to(root))


def make_class(scratch):
    course = Course(scratch / "clone")
    for folder in ("solutions", "exercises"):
        shutil.copytree(RELEASE.root / folder / "ps01", course.root / folder / "ps01")
    classroom.write_files(
        course.root, {"data/penguins.csv": (RELEASE.root / "data/penguins.csv").read_bytes()}
    )
    (course.records / "exchange").mkdir(parents=True)
    shutil.copy(RELEASE.records / "nbgrader_config.py", course.records)
    classroom.configure(course, "c.LatePenalty.percent_per_day = 10")

    def run(*words):
        classroom.knotwork(course, *words)

    def upload(files):
        run("grade", "ps01", classroom.write_zip(scratch / "upload.zip", files))

    def type_in(account, cell, **values):
        with Gradebook(f"sqlite:///{course.records / 'gradebook.db'}", "knotwork") as book:
            grade = book.find_grade(cell, NAME, "ps01", account)
            for name, value in (values | {"needs_manual_grade": False}).items():
                setattr(grade, name, value)
            book.db.commit()

    term.CANVAS_IDS |= {"fay": 106, "gus": 107, "hal": 108}
    run("roster", term.canvas_sheet(scratch / "roster.csv", *term.CANVAS_IDS))
    run("deadline", "ps01", "2020-02-01 23:59 America/New_York")
    exchanged = {f"{NAME}.ipynb": work(RIGHT), "timestamp.txt": b"2020-02-02 12:00:00 UTC"}
    classroom.write_files(
        course.records / "submitted/eve/ps01", exchanged | {"submission_secret.txt": b"e"}
    )
    upload(
        {
            "leeann_101_11_a.ipynb": work(RIGHT | {"q8": "Take the scales."}),
            "leebob_102_12_a.ipynb": work(CONSTANT | {"q8": "A first thought."}),
            "leecat_103_13_a.pdf": b"%PDF-1.7",
            "leedan_104_14_a.ipynb": classroom.delete(work(RIGHT), "q2-answer"),
            "leehal_108_15_a.ipynb": work(RIGHT | {"q8": "Still to be marked."}),
        }
    )
    run("mark", "ps01")
    sheet = course.records / "marking" / "ps01-answers.csv"
    marks = {"ann": ("1.5", "Which way?"), "bob": ("0.5", "Go on.")}
    run("mark", "ps01", term.fill_in(sheet, scratch / "kim.csv", **marks))
    upload({"leebob_102_22_a.ipynb": work(CONSTANT | {"q8": "A second thought."})})
    type_in("bob", "q8-answer", manual_score=1, extra_credit=0.5)
    type_in("ann", "q2-hidden", manual_score=1)
    for cell in ("q2-visible", "q2-hidden"):
        type_in("dan", cell)
    emailed = classroom.write_files(scratch, {"cat.ipynb": work(RIGHT)}) / "cat.ipynb"
    run("grade", "ps01", "--student", "cat", emailed)
    run("grade", "ps01", "--full-credit", "q3")
    run("excuse", "ps01", "fay")
    run("export", "--all")
    pack("class.zip", course.root, "course")
    (HERE / "archive.zip").unlink(missing_ok=True)
    run("archive", HERE / "archive.zip")


def make_workspace(scratch):
    deliver(scratch / "workspace", scratch / "clone")
    nbformat.write(work(RIGHT), scratch / "workspace/exercises/ps01" / f"{NAME}.ipynb")
    pack("workspace.zip", scratch, "workspace")


with tempfile.TemporaryDirectory() as folder:
    make_class(Path(folder))
    make_workspace(Path(folder))
