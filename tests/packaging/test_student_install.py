"""What works, and what is said, without the instructors' libraries."""

import re
import subprocess
import sys
import tomllib

import nbformat

from knotwork.instructor_extra import MODULES
from support import tiny_course
from support.clone import REPOSITORY

WITHOUT = f"import sys; sys.modules.update(dict.fromkeys({MODULES})); import knotwork.cli as c; "


def knotwork(*arguments, cwd):
    command = [sys.executable, "-c", WITHOUT + "c.main()", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")


def test_the_list_is_the_extra():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
    extra = project["optional-dependencies"]["instructor"]
    assert {re.match(r"\w+", line)[0] for line in extra} == set(MODULES)


def test_a_students_commands_need_none_of_them(course, tmp_path):
    assert knotwork("init", "work", cwd=tmp_path).returncode == 0
    assert (tmp_path / "work" / "lectures" / "00-welcome.ipynb").is_file()
    nbformat.write(tiny_course.submission(), tmp_path / "mine.ipynb")
    checked = knotwork("check", tmp_path / "mine.ipynb", "--hidden", cwd=course.root)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_an_instructors_command_says_in_one_line_what_to_install(course):
    result = knotwork("roster", cwd=course.root)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert 'pip install -e ".[instructor]"' in line
