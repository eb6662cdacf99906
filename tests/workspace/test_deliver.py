import json
import random

import pytest

from knotwork.errors import KnotworkError
from knotwork.workspace.deliver import RECORD, Delivery, deliver

NAME = "lectures/01-a.ipynb"
BESIDE = "lectures/01-a.new.ipynb"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "course" / "lectures" / ".ipynb_checkpoints").mkdir(parents=True)
    (tmp_path / "course" / "lectures" / ".ipynb_checkpoints" / "old.ipynb").touch()
    (tmp_path / "course" / NAME).write_text("first")
    return tmp_path / "course"


@pytest.fixture
def workspace(tmp_path, source):
    folder = tmp_path / "Zoë's work"
    assert deliver(folder, source) == Delivery(added=[NAME])
    return folder


def texts(workspace):
    return {path.name: path.read_text() for path in (workspace / "lectures").iterdir()}


def test_an_untouched_file_is_refreshed_and_a_deleted_one_returns(source, workspace):
    (source / NAME).write_text("second")
    assert deliver(workspace, source) == Delivery(refreshed=[NAME])
    assert texts(workspace) == {"01-a.ipynb": "second"}
    (workspace / NAME).unlink()
    assert deliver(workspace, source) == Delivery(added=[NAME])


def test_a_notebook_that_was_only_run_still_receives_a_correction(source, workspace):
    def save(folder, text, language, **layout):
        cell = {"cell_type": "code", "source": text, "outputs": [language]}
        notebook = {"cells": [cell], "metadata": {"language_info": language}}
        (folder / NAME).write_text(json.dumps(notebook, **layout))

    save(source, "first", {})
    deliver(workspace, source)
    save(workspace, "first", {"version": "3.13.0"}, indent=1)
    assert deliver(workspace, source) == Delivery()
    save(source, "second", {})
    assert deliver(workspace, source) == Delivery(refreshed=[NAME])
    save(workspace, "mine", {"version": "3.13.0"})
    save(source, "third", {})
    assert deliver(workspace, source) == Delivery(beside={NAME: BESIDE})


def test_a_changed_file_gets_the_new_version_beside_it_once(source, workspace):
    (workspace / NAME).write_text("mine")
    assert deliver(workspace, source) == Delivery()
    (source / NAME).write_text("second")
    assert deliver(workspace, source) == Delivery(beside={NAME: BESIDE})
    assert deliver(workspace, source) == Delivery()
    (workspace / BESIDE).write_text("mine too")
    (source / NAME).write_text("third")
    deliver(workspace, source)
    assert texts(workspace) == {
        "01-a.ipynb": "mine",
        "01-a.new.ipynb": "mine too",
        "01-a.new-2.ipynb": "third",
    }


@pytest.mark.parametrize("seed", range(20))
def test_no_sequence_of_edits_updates_and_damage_loses_work(source, workspace, seed):
    rng = random.Random(seed)
    work = {}
    for step in range(30):
        event = rng.choice(["edit", "update", "update", "damage"])
        if event == "edit":
            path = rng.choice(sorted((workspace / "lectures").iterdir()))
            path.write_text(f"work {step}")
            work[path.name] = f"work {step}"
        elif event == "update":
            (source / NAME).write_text(f"version {step}")
        else:
            (workspace / RECORD).write_text(rng.choice(["", "[]", '{"format": 1}']))
        deliver(workspace, source)
        assert work.items() <= texts(workspace).items()
        assert event != "update" or f"version {step}" in texts(workspace).values()


def test_a_workspace_from_a_later_release_is_left_alone(source, workspace):
    (workspace / RECORD).write_text('{"format": 2}')
    with pytest.raises(KnotworkError, match="later Knotwork"):
        deliver(workspace, source)


@pytest.mark.parametrize("place", [".", "lectures", "exercises/mine"])
def test_the_originals_cannot_be_the_workspace(source, place):
    with pytest.raises(KnotworkError, match="Choose another folder"):
        deliver(source / place, source)


def test_a_file_in_the_way_is_one_message(source, tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(KnotworkError, match="Cannot write the workspace"):
        deliver(tmp_path / "notes", source)
