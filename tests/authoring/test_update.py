"""Corrections in mid-term, from the course's repository to an instructor and on to a student."""

import shutil
import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.workspace.deliver import deliver
from support import classroom, tiny_course
from support.classroom import cell, knotwork
from support.clone import REPOSITORY

LECTURE = "lectures/01-first.ipynb"

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(root, *arguments):
    subprocess.run(["git", "-C", root, *arguments], check=True, capture_output=True)


def edit(root, shown, **sources):
    """Change some cells and run the lecture again, which changes its stored output."""
    lecture = nbformat.read(root / LECTURE, 4)
    for id, source in sources.items():
        cell(lecture, id).source = source
    cell(lecture, "code").update(
        outputs=[new_output("stream", text=shown)], execution_count=len(shown)
    )
    nbformat.write(lecture, root / LECTURE)


def texts(path):
    return [each.source for each in nbformat.read(path, 4).cells]


@pytest.fixture
def clones(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    (tmp_path / "gitconfig").write_text("[user]\nname = T\nemail = t@example.org\n[pull]\nrebase")
    upstream = tiny_course.write_course(tmp_path / "upstream")
    upstream.outline.write_text('[[week]]\nlectures = ["01"]\nsets = ["ps01"]\n')
    upstream.lectures.mkdir()
    cells = [new_markdown_cell("# First\n\nA typo.", id="title"), new_code_cell("1", id="code")]
    cells.append(new_markdown_cell("An example.", id="end"))
    nbformat.write(new_notebook(cells=cells), upstream.root / LECTURE)
    for name in (".gitattributes", "course/.gitignore"):
        shutil.copy(REPOSITORY / name, upstream.root / name)
    git(upstream.root, "init")
    git(upstream.root, "add", ".")
    git(upstream.root, "commit", "-m", "Start")
    git(tmp_path, "clone", upstream.root, "thé clone")
    return upstream, Course(tmp_path / "thé clone")


def test_both_sides_changes_reach_the_students_and_no_work_is_lost(clones, tmp_path):
    upstream, mine = clones
    edit(mine.root, "mine", end="My example.")
    mine.outline.write_text(outline := 'title = "Mine"\n\n\n' + mine.outline.read_text())
    with pytest.raises(KnotworkError, match="Commit that first"):
        knotwork(mine, "update")
    git(mine.root, "commit", "-am", "Adapt")
    classroom.grade(mine, classroom.write_files(tmp_path / "a", {"ann.ipynb": classroom.solved()}))
    for student, changes in {"ran": {}, "wrote": {"code": "2"}}.items():
        deliver(tmp_path / student, mine.root)
        edit(tmp_path / student, "a student's run", **changes)

    edit(upstream.root, "theirs", title="# First\n\nMended.")
    upstream.outline.write_text(upstream.outline.read_text() + '\n[[week]]\nlectures = ["15"]\n')
    git(upstream.root, "commit", "-am", "Mend")
    assert f"Updated {LECTURE}" in knotwork(mine, "update")
    assert "up to date" in knotwork(mine, "update")
    merged = ["# First\n\nMended.", "1", "My example."]
    assert texts(mine.root / LECTURE) == merged and mine.outline.read_text() == outline
    assert "0 graded just now" in classroom.grade(mine)

    assert deliver(tmp_path / "ran", mine.root).refreshed == [LECTURE]
    assert texts(tmp_path / "ran" / LECTURE) == merged
    spare = deliver(tmp_path / "wrote", mine.root).beside[LECTURE]
    assert texts(tmp_path / "wrote" / spare) == merged
    assert texts(tmp_path / "wrote" / LECTURE)[1] == "2"


def test_a_clash_leaves_a_notebook_that_opens_and_is_not_released(clones, tmp_path):
    for course, text in zip(clones, ("Their example.", "My example."), strict=True):
        edit(course.root, text, end=text)
        git(course.root, "commit", "-am", "Change")
    with pytest.raises(KnotworkError, match=f"same lines of {LECTURE}"):
        knotwork(course, "update")
    assert all(word in texts(course.root / LECTURE)[-1] for word in ("My", "Their", "<<<<<<<"))
    with pytest.raises(KnotworkError, match="conflict markers"):
        deliver(tmp_path / "student", course.root)
