"""What a tired instructor does, and what `knotwork grade` then says."""

import pytest

from knotwork.errors import KnotworkError
from knotwork.workflows.judging import Judging
from support import classroom, term
from support.classroom import mark_by_hand, rows, solved, write_zip
from support.tiny_course import RIGHT

LOGINS = "ann", "bob", "cat", "dan"


def download(folder, attachment, notebooks):
    files = {
        f"lee{login}_{term.CANVAS_IDS[login]}_{attachment}_work.ipynb": notebook
        for login, notebook in zip(LOGINS, notebooks, strict=True)
    }
    return write_zip(folder / f"{attachment}.zip", files)


def scores(course):
    return [row["score"] for row in rows(course).values()]


@pytest.mark.parametrize("other", [{"cells": []}, b"%PDF-1.7", b"<!doctype html>"])
def test_another_assignments_zip_is_refused_whole(course, run, tmp_path, other):
    wrong = download(tmp_path, 900, [solved(q4=RIGHT["q4"]), other, other, other])
    for _ in ("before the right one", "after it"):
        with pytest.raises(KnotworkError, match="is not work on ps01.*none of it was taken in"):
            run("grade", "ps01", wrong)
        run("grade", "ps01", download(tmp_path, 500, [solved()] * 4))
        assert scores(course) == ["8"] * 4
    run("grade", "ps01", download(tmp_path, 600, [solved(), solved(), other, other]))
    assert scores(course) == ["8", "8", "", ""]


def test_an_older_zip_is_reported_once(course, run, tmp_path):
    run("grade", "ps01", download(tmp_path, 500, [solved()] * 4))
    said = run("grade", "ps01", download(tmp_path, 400, [solved(q4=RIGHT["q4"])] * 4))
    assert said.count("kept the newer work") == 1 and "taken in (4):" in said


def test_ctrl_c_says_what_to_do_and_the_rerun_reports_no_changes(course, run, tmp_path):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    zipped = download(tmp_path, 500, [solved()] * 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Judging, "_save", interrupt)
        assert "until you grade again" in run("grade", "ps01", zipped, exit_code=130)
    assert "Marks before and after" not in run("grade", "ps01", zipped)
    assert scores(course) == ["8"] * 4


def test_an_answer_lost_to_the_time_limit_waits_for_a_person(course, run, tmp_path):
    classroom.configure(course, "c.Judge.limits = {'cpu': 1}")
    slow = solved(q1="def centre(x):\n    while True: pass")
    said = run("grade", "ps01", write_zip(tmp_path / "a.zip", {"ann.ipynb": slow}))
    assert "may be right but slow" in said and "raise c.Judge.limits" in said
    assert (rows(course)["ann"]["status"], scores(course)) == ("needs-review", [""])
    for cell in ("q1-visible", "q1-hidden"):
        mark_by_hand(course, "ann", cell, 1)
    assert "right but slow" not in run("grade", "ps01")
    assert scores(course) == ["7"]


def test_staff_on_the_hub_are_not_sent_to_teach(run, tmp_path, monkeypatch):
    zipped = write_zip(tmp_path / "a.zip", {"ann.ipynb": solved(q5=RIGHT["q5"])})
    monkeypatch.delenv("JUPYTERHUB_API_URL", raising=False)
    assert "use `knotwork teach` or" in run("grade", "ps01", zipped)
    monkeypatch.setenv("JUPYTERHUB_API_URL", "set by the hub")
    assert "use formgrader or" in run("grade", "ps01")
