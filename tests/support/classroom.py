"""A class for the tiny course: what students do to notebooks, and what an instructor does next."""

import copy
import csv
import json
import subprocess
import sys
import zipfile

import nbformat
from nbgrader.api import Gradebook
from typer.testing import CliRunner

from knotwork.cli import app
from support import tiny_course

STEM = tiny_course.NOTEBOOK.removesuffix(".ipynb")
# Worth 8 of the 10 autograded points. The written question is left blank.
EIGHT = tiny_course.RIGHT | {"q4": tiny_course.WRONG["q4"], "q5": tiny_course.BLANK["q5"]}


def solved(**answers):
    return tiny_course.submission(EIGHT | answers)


def place(notebook, cell_id):
    return next(at for at, cell in enumerate(notebook.cells) if cell.get("id") == cell_id)


def cell(notebook, cell_id):
    return notebook.cells[place(notebook, cell_id)]


def add(notebook, source, *, before, code=True):
    new = nbformat.v4.new_code_cell if code else nbformat.v4.new_markdown_cell
    notebook.cells.insert(place(notebook, before), new(source))
    return notebook


def duplicate(notebook, cell_id, source=None, at=None):
    """As JupyterLab does it: the same metadata under a new id."""
    twin = copy.deepcopy(cell(notebook, cell_id))
    twin.update(id=f"twin-{len(notebook.cells)}", source=source or twin.source)
    notebook.cells.insert(place(notebook, cell_id) + 1 if at is None else at, twin)
    return notebook


def delete(notebook, *cell_ids):
    for cell_id in cell_ids:
        del notebook.cells[place(notebook, cell_id)]
    return notebook


def move(notebook, cell_id, to):
    notebook.cells.insert(to, notebook.cells.pop(place(notebook, cell_id)))
    return notebook


def edit(notebook, cell_id, **fields):
    cell(notebook, cell_id).update(fields)
    return notebook


def strip(notebook, *, metadata=True, ids=True):
    for each in notebook.cells:
        if metadata:
            each.metadata = {}
        if ids:
            each.pop("id", None)
    return notebook


def damage(notebook, rng):
    """One accident, to any cell."""
    target = rng.choice(notebook.cells)
    is_locked = target.metadata.get("nbgrader", {}).get("locked")
    anywhere = rng.randrange(len(notebook.cells))
    match rng.randrange(7):
        case 0:
            duplicate(notebook, target.id, at=rng.choice([None, anywhere]))
        case 1:
            move(notebook, target.id, anywhere)
        case 2 if is_locked or target.id.endswith("answer"):
            delete(notebook, target.id)
        case 3 if is_locked or target.id.endswith("answer"):
            target.cell_type = rng.choice(["markdown", "raw"])
        case 4 if is_locked:
            lines = target.source.split("\n")
            lines[rng.randrange(len(lines))] = rng.choice(["", "pass", "# note", "x = ("])
            target.source = "\n".join(lines)
        case 5:
            add(notebook, rng.choice(["x = 5", "1 / 0", "%time 1", "", "def ("]), before=target.id)
        case 6 if (at := place(notebook, target.id)) and target.cell_type == "code":
            if notebook.cells[at - 1].cell_type == "code" and is_locked:
                notebook.cells[at - 1].source += f"\n{notebook.cells.pop(at).source}"


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def new_course(root, **limits):
    course = tiny_course.write_course(root)
    (course.records / "exchange").mkdir(exist_ok=True)
    configure(course, f"c.Judge.limits = {limits}")
    return course


def configure(course, line):
    with (course.records / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"\n{line}\n")


def change_master(course, change):
    master = nbformat.read(course.master("ps01"), as_version=4)
    change(master)
    nbformat.write(master, course.master("ps01"))


def knotwork(course, *arguments, exit_code=0):
    """Run a command on this course, and return what it printed."""
    words = [*map(str, arguments), "--course", str(course.root)]
    run = CliRunner().invoke(app, words, env={"COLUMNS": "300"}, catch_exceptions=False)
    assert run.exit_code == exit_code, run.output
    return run.output


def grade(course, *arguments, assignment="ps01"):
    return knotwork(course, "grade", assignment, *arguments)


def rows(course, assignment="ps01"):
    path = course.records / "results" / assignment / "grades.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def page(course, student, assignment="ps01"):
    path = course.records / "results" / assignment / "feedback" / f"{student}.html"
    return path.read_text(encoding="utf-8")


def gradebook(course):
    return Gradebook(f"sqlite:///{course.records / 'gradebook.db'}", "knotwork")


def mark_by_hand(
    course, student, cell_id, points=None, comment=None, extra=None, assignment="ps01"
):
    """What formgrader stores when a marker types a mark, or presses Resolve."""
    with gradebook(course) as book:
        place = cell_id, STEM.replace("ps01", assignment), assignment, student
        mark = book.find_grade(*place)
        mark.manual_score, mark.extra_credit, mark.needs_manual_grade = points, extra, False
        if comment:
            book.find_comment(*place).manual_comment = comment
        book.db.commit()


def nbgrader(*arguments, cwd, env=None, succeeds=True):
    command = [sys.executable, "-m", "nbgrader", *map(str, arguments)]
    run = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert (run.returncode == 0) == succeeds, run.stdout + run.stderr
    return run.stdout + run.stderr
