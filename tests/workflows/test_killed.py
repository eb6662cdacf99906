"""A run that is killed at any of its steps is finished by the next, with the same results."""

import os
import subprocess
import sys

import pytest

from knotwork.course import Course
from support import classroom, tiny_course
from support.classroom import duplicate, solved
from support.tiny_course import NOTEBOOK, WRONG

# For N = 1, 2, ...: on a fresh copy of the course, a fork dies without any cleaning up just before
# its Nth commit or replacement of a file. Ends when a fork gets to the end first.
KILLER = """
import itertools, os, shutil, sys
from pathlib import Path

import alembic.migration, alembic.script, sqlalchemy
from knotwork.course import Course
from knotwork.workflows.grade import grade
from knotwork.course.settings import Settings

def count(*_):
    if next(steps) == last:
        os._exit(9)

for last in itertools.count(1):
    root = shutil.copytree("pristine", Path(f"killed-{last}").resolve())
    if os.fork() == 0:
        steps = itertools.count(1)
        sqlalchemy.event.listen(sqlalchemy.Engine, "commit", count)
        sys.addaudithook(lambda event, _: event == "os.rename" and count())
        grade(Settings.load(Course(root)), "ps01", root / "class.zip")
        os._exit(0)
    if (code := os.waitstatus_to_exitcode(os.wait()[1])) != 9:
        sys.exit(code)
"""


@pytest.mark.full
@pytest.mark.skipif(not hasattr(os, "fork"), reason="the test forks to be quick")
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
    subprocess.run([sys.executable, "-c", KILLER], cwd=tmp_path, check=True)

    classroom.grade(pristine, pristine.root / "class.zip")
    assert [row["score"] for row in classroom.rows(pristine).values()] == ["5", "8"]
    killed = [Course(root) for root in tmp_path.glob("killed-*")]
    assert len(killed) > 20
    for course in killed:
        classroom.grade(course, course.root / "class.zip")
        assert classroom.rows(course) == classroom.rows(pristine), course.root.name
        assert classroom.page(course, "cat") == classroom.page(pristine, "cat")
