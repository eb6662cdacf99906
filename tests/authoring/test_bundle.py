import nbformat
import pytest
from typer.testing import CliRunner

from knotwork.cli import app
from knotwork.errors import KnotworkError
from knotwork.files import visible_files
from knotwork.workspace.carry import carry_forward, is_bundle
from knotwork.workspace.deliver import deliver
from support import tiny_course
from support.clone import SECRETS, write_clone, write_lecture


@pytest.fixture
def course(tmp_path):
    return write_clone(tmp_path / "clone")


def bundle(course, folder, *options):
    arguments = ["build", "--student", str(folder), *options, "--course", str(course.root)]
    return CliRunner().invoke(app, arguments)


def notebooks(folder):
    return sorted(path.stem for path in folder.rglob("*.ipynb"))


def test_a_bundle_holds_the_course_and_no_solution(course, tmp_path):
    # Even with a master saved over its exercise.
    nbformat.write(tiny_course.master(), course.exercises / "ps01" / tiny_course.NOTEBOOK)
    (course.root / "data" / "Our Survey.CSV").write_text("a\n1\n")
    write_lecture(course.lectures / "02-second.ipynb", "kw.load('Our Survey')")
    folder = tmp_path / "for students"
    assert bundle(course, folder).exit_code == 0
    assert {path.name for path in folder.iterdir()} == {
        *("README.md", "run.py", "pyproject.toml", "constraints.txt", "environment.yml"),
        *("hatch_build.py", "lib", "data", "lectures", "exercises"),
    }
    assert (folder / "data" / "Our Survey.CSV").is_file()
    assert is_bundle(folder) and not is_bundle(course.root)
    assert "ps01-tiny" in notebooks(folder)
    for path in visible_files(folder):
        assert not any(secret in path.read_bytes() for secret in SECRETS), path


def test_only_chooses_weeks_and_a_rewrite_takes_them_back(course, tmp_path):
    folder = tmp_path / "bundle"
    bundle(course, folder, "--only", "01-02")
    assert notebooks(folder) == ["00-welcome", "01-first", "02-second", "ps01-tiny"]
    bundle(course, folder, "--only", "3, 02")
    assert notebooks(folder) == ["00-welcome", "02-second", "03-third"]


@pytest.mark.parametrize("weeks", ["", "1-", "3-1", "one", "1,9"])
def test_unclear_weeks_are_refused(course, tmp_path, weeks):
    assert isinstance(bundle(course, tmp_path / "bundle", "--only", weeks).exception, KnotworkError)
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize("place", [".", "..", "solutions", "lectures/bundle"])
def test_other_files_are_never_written_over(course, tmp_path, place):
    before = visible_files(tmp_path)
    assert "Choose" in str(bundle(course, course.root / place).exception)
    assert visible_files(tmp_path) == before


def test_a_later_bundle_in_a_new_folder_keeps_the_students_work(course, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    old, new = tmp_path / "knotwork", tmp_path / "knotwork 2"
    bundle(course, old, "--only", "01")
    assert carry_forward(old / "workspace") is None
    deliver(old / "workspace", old)
    answers = f"workspace/exercises/ps01/{tiny_course.NOTEBOOK}"
    nbformat.write(tiny_course.submission(), old / answers)

    write_lecture(course.lectures / "01-first.ipynb", "'corrected'")
    bundle(course, new, "--only", "01-02")
    assert "Copied your work" in carry_forward(new / "workspace")
    delivery = deliver(new / "workspace", new)
    assert (new / answers).read_bytes() == (old / answers).read_bytes()
    assert delivery.added == ["lectures/02-second.ipynb"]
    assert delivery.refreshed == ["lectures/01-first.ipynb"]
    assert carry_forward(new / "workspace") is None
    assert "later workspace" in carry_forward(old / "workspace")
