"""Finding a student's work again, whatever they did with last week's folder."""

import json
import shutil

import pytest

from knotwork.errors import KnotworkError
from knotwork.workspace.carry import carry_forward
from knotwork.workspace.deliver import RECORD


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home" / "Documents" / "Term 2").mkdir(parents=True)
    return tmp_path / "home"


def start(bundle, work=None):
    """As `lab` does. Returns what it said, and the answer that the student then saw."""
    answer = bundle / "workspace" / "ps01.ipynb"
    bundle.mkdir(parents=True, exist_ok=True)
    news = carry_forward(answer.parent)
    (answer.parent / RECORD).write_text("{}")
    seen = answer.read_text() if answer.exists() else None
    if work:
        answer.write_text(work)
    return news, seen


@pytest.mark.parametrize("new", ["week 3", "week 2"])
def test_a_moved_folder_is_found_and_not_mistaken_for_an_older_one(home, new):
    start(home / "week 1", "first")
    start(home / "week 2", "second")
    moved = (home / "week 2").rename(home / "Documents" / "Term 2" / "stats")
    news, seen = start(home / new)
    assert seen == "second"
    assert str(moved) in news


def test_work_that_cannot_be_found_stops_the_start_until_it_is_back(home):
    start(home / "week 1", "first")
    start(home / "week 2", "second")
    away = (home / "week 2").rename(home.parent / "memory stick")
    for _ in range(2):
        with pytest.raises(KnotworkError, match="week 2.*init workspace"):
            start(home / "week 3")
    assert not (home / "week 3" / "workspace").exists()
    shutil.copytree(away / "workspace", home / "week 3" / "workspace")
    assert start(home / "week 3") == (None, "second")


def test_starting_afresh_is_the_students_choice_and_is_said(home):
    start(home / "week 1", "first")
    shutil.rmtree(home / "week 1")
    (home / "week 2" / "workspace" / "lectures").mkdir(parents=True)
    assert "no longer there" in start(home / "week 2", "again")[0]
    assert start(home / "week 3")[1] == "again"


def test_opening_an_older_folder_does_not_make_it_the_latest(home):
    start(home / "week 1", "first")
    start(home / "week 2", "second")
    (home / "week 2").rename(home / "Documents" / "stats")
    assert "later workspace" in start(home / "week 1")[0]
    assert start(home / "week 3")[1] == "second"


def test_a_workspace_copied_by_hand_becomes_the_latest(home):
    start(home / "week 1", "first")
    shutil.copytree(home / "week 1", home / "week 2")
    assert start(home / "week 2", "second") == (None, "first")
    assert start(home / "week 3")[1] == "second"


@pytest.mark.parametrize("place", ["old", "Documents/moved"])
def test_what_the_first_release_remembered_is_found(home, place):
    (workspace := home / place / "workspace").mkdir(parents=True)
    (workspace / RECORD).write_text("{}")
    (workspace / "ps01.ipynb").write_text("first")
    (home / "knotwork").mkdir()
    memory = {"format": 1, "workspace": str(home / "old" / "workspace")}
    (home / "knotwork" / "last-workspace.json").write_text(json.dumps(memory))
    assert start(home / "week 2")[1] == "first"
