"""A run that is killed at any of its steps is finished by the next, with the same results."""

import os
import subprocess
import sys
import zipfile

import pytest

from knotwork.course import Course
from support import classroom, tiny_course
from support.classroom import duplicate, solved
from support.tiny_course import NOTEBOOK, WRONG

# For N = 1, 2, ...: on a fresh copy of the course, a fork dies without any cleaning up just before
# its Nth commit or step of the kinds named. Ends when a fork gets to the end first.
KILLER = """
import itertools, os, shutil, sys
from pathlib import Path

import alembic.migration, alembic.script, sqlalchemy
import knotwork.gradebook.archive, knotwork.workflows.grade
from knotwork.cli import app

def count(*_):
    if next(steps) == last:
        os._exit(9)

for last in itertools.count(1):
    root = shutil.copytree("pristine", Path(f"killed-{last:03d}").resolve())
    if os.fork() == 0:
        steps = itertools.count(1)
        sqlalchemy.event.listen(sqlalchemy.Engine, "commit", count)
        sys.addaudithook(lambda event, _: event in sys.argv[1].split() and count())
        os.chdir(root)
        app(sys.argv[2:], standalone_mode=False)
        os._exit(0)
    if (code := os.waitstatus_to_exitcode(os.wait()[1])) != 9:
        sys.exit(code)
"""


pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the test forks to be quick"),
]


def kill_at_each_step(folder, events, *command):
    subprocess.run([sys.executable, "-c", KILLER, events, *command], cwd=folder, check=True)
    return [Course(root) for root in sorted(folder.glob("killed-*"))][:-1]


def held(root):
    return {path.relative_to(root) for path in root.rglob("*") if path.is_file()}


def test_a_killed_run_is_finished_by_the_next(tmp_path):
    pristine = classroom.new_course(tmp_path / "pristine")
    copy = duplicate(solved(), "q1-answer")
    collected = {NOTEBOOK: tiny_course.submission({}), "mine.ipynb": copy}
    classroom.write_files(pristine.records / "submitted/cat/ps01", collected)
    zipped = {
        f"bob/ps01/{NOTEBOOK}": solved(q1=WRONG["q1"]),
        "bob/ps01/timestamp.txt": b"2030-01-02 03:04:05 UTC",
    }
    classroom.write_zip(pristine.root / "class.zip", zipped)
    killed = kill_at_each_step(tmp_path, "os.rename", "grade", "ps01", "class.zip")

    classroom.grade(pristine, pristine.root / "class.zip")
    assert [row["score"] for row in classroom.rows(pristine).values()] == ["5", "8"]
    assert len(killed) > 20
    for course in killed:
        classroom.grade(course, course.root / "class.zip")
        assert classroom.rows(course) == classroom.rows(pristine), course.root.name
        assert classroom.page(course, "cat") == classroom.page(pristine, "cat")
        assert not list(course.root.rglob("*.partial"))


def test_a_killed_new_year_is_finished_and_names_the_whole_archive(tmp_path):
    pristine = classroom.new_course(tmp_path / "pristine")
    classroom.grade(pristine, classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()}))
    killed = kill_at_each_step(tmp_path, "os.rename os.remove", "archive", "--new-year")
    assert len(killed) > 10
    for course in killed:
        if not list(course.records.glob("gradebook.[de]*")):
            continue  # it had finished, but for its lock
        said = classroom.knotwork(course, "archive", "--new-year")
        with zipfile.ZipFile(said.partition(" in ")[2].splitlines()[0]) as archive:
            assert any("originals/ann" in name for name in archive.namelist())
        left = {path.name for path in held(course.records) if path.suffix not in (".lock", ".zip")}
        assert left == {"nbgrader_config.py", "course.toml"}


def test_a_killed_restore_carries_on_and_tidies(tmp_path):
    pristine = classroom.new_course(tmp_path / "pristine")
    classroom.grade(pristine, classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()}))
    classroom.knotwork(pristine, "archive", saved := tmp_path / "saved.zip")
    killed = kill_at_each_step(tmp_path, "os.rename", "restore", str(saved), "--into", "back")
    classroom.knotwork(pristine, "restore", saved, "--into", tmp_path / "whole")
    assert len(killed) > 10
    for course in killed:
        classroom.knotwork(course, "restore", saved, "--into", course.root / "back")
        assert held(course.root / "back") == held(tmp_path / "whole")
