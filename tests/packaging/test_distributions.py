"""The wheel and the sdist: what they hold, and that they work far from the checkout."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest

from knotwork.files import visible_files
from knotwork.problemset.model import ProblemSet
from support import tiny_course
from support.browser import chromium, jupyterlab, open_notebook, private_jupyter, run_all
from support.clone import write_clone, write_lecture
from support.ours import copy_course

pytestmark = pytest.mark.full

UV = (sys.executable, "-m", "uv", "--quiet")
LECTURE = "import knotwork as kw\nprint('mean', kw.load('heights').height.mean(), kw.__file__)"


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_distributions_hold_the_course_and_no_secret(tmp_path):
    course = copy_course(write_clone(tmp_path / "program").root.with_name("clone"))
    for name in ("pyproject.toml", "hatch_build.py", "lib"):
        (tmp_path / "program" / name).rename(course.root / name)
    (course.root / "data" / "exam.csv").write_text("answer\n7351\n")
    write_lecture(course.lectures / "exam.ipynb", "kw.load('exam')")
    run(*UV, "build", "--sdist", "--wheel", "--out-dir", tmp_path, course.root)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as archive:
        wheel = {name: archive.read(name) for name in archive.namelist()}
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        sdist = {each.name.partition("/")[2]: archive.extractfile(each).read() for each in archive}

    expected = {
        path.relative_to(course.root).as_posix()
        for folder in (course.root / "data", course.lectures, course.exercises)
        for path in visible_files(folder)
        if path.suffix in (".csv", ".ipynb") and path.stem != "exam"
    }
    assert "data/wages.csv" in expected
    assert expected <= set(sdist)
    assert {f"knotwork/_content/{name}" for name in expected} <= set(wheel)
    assert not [name for name in wheel | sdist if Path(name).stem == "exam"]
    others = {name for name in sdist if name.startswith(("solutions/", "course/"))}
    assert others == {"course/syllabus.md", "course/glossary.md"}

    attempts = {path.read_bytes() for path in course.solutions.glob("*/attempts.py")}
    for name, content in (wheel | sdist).items():
        assert content not in attempts, name
        if name.endswith(".ipynb"):
            for marker in (b"BEGIN SOLUTION", b"BEGIN HIDDEN", b"BEGIN MARK", b'-explanation"'):
                assert marker not in content, name


def interpreter(version):
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    candidates = [shutil.which(f"python{version}"), *pyenv.glob(f"{version}.*/bin/python")]
    for path in filter(None, candidates):
        if subprocess.run([path, "-V"], capture_output=True).returncode == 0:
            return path
    pytest.skip(f"Python {version} is not installed")


@pytest.mark.parametrize("version", ["3.11", "3.15"])
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_a_lecture_and_checks_an_exercise(tmp_path, version, route):
    python = interpreter(version)
    clone = write_clone(tmp_path / "clone")
    write_lecture(clone.lectures / "01-first.ipynb", LECTURE)
    if route == "wheel":
        # With no flag, the wheel is built from the sdist.
        run(*UV, "build", "--out-dir", tmp_path, clone.root)
        (requirement,) = tmp_path.glob("*.whl")
    else:
        git = ("git", "-C", clone.root, "-c", "user.name=Test", "-c", "user.email=t@example.org")
        run(*git, "init")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "-m", "Add the course")
        requirement = f"git+{clone.root.as_uri()}"
    venv = tmp_path / "thé env"
    run(*UV, "venv", "--python", python, venv)
    run(*UV, "pip", "install", "-p", venv, "-c", "constraints.txt", requirement, cwd=clone.root)
    clone.root.rename(tmp_path / "gone")

    knotwork = venv / ("Scripts" if os.name == "nt" else "bin") / "knotwork"
    with jupyterlab("lab", home=tmp_path, command=[knotwork]) as server, chromium() as page:
        open_notebook(page, server, "lectures/01-first.ipynb")
        run_all(page, server)
        shown = page.locator(".jp-OutputArea-output").inner_text()
    assert shown.startswith(f"mean 165.0 {venv}")

    exercise = tmp_path / "workspace" / "exercises" / "ps01" / tiny_course.NOTEBOOK
    assert ProblemSet.read(exercise).question("q1").answer.source == tiny_course.BLANK["q1"]
    place = {"cwd": tmp_path, "env": private_jupyter(tmp_path)}
    assert subprocess.run([knotwork, "check", exercise], capture_output=True, **place).returncode
    nbformat.write(tiny_course.submission(), exercise)
    run(knotwork, "check", exercise, **place)
