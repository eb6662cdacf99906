import zipfile

import pytest

from knotwork.errors import KnotworkError
from knotwork.gradebook import snapshots
from support import classroom, term
from support.classroom import knotwork, mark_by_hand, rows, solved, write_files
from support.tiny_course import NOTEBOOK, RIGHT, WRONG


def taken(course):
    return sorted(course.records.glob("snapshots/*.db"))


def test_a_snapshot_undoes_a_whole_run_or_a_damaged_gradebook(course, run, tmp_path):
    run("grade", "ps01", write_files(tmp_path / "a", {"ann.ipynb": solved(q5=RIGHT["q5"])}))
    mark_by_hand(course, "ann", "q5-answer", 2)
    wrong = {"ann.ipynb": solved(q1=WRONG["q1"], q5="Mistaken."), "zed.ipynb": solved()}
    run("grade", "ps01", write_files(tmp_path / "b", wrong))
    before = taken(course)[-1]
    assert str(before) in run("restore")
    for damage in (None, b"not a database" * 100):
        if damage:
            (course.records / "gradebook.db").write_bytes(damage)
        run("restore", before)
        assert {student: row["score"] for student, row in rows(course).items()} == {"ann": "10"}
        shown = course.records / "autograded" / "ann" / "ps01" / NOTEBOOK
        assert RIGHT["q5"] in shown.read_text(encoding="utf-8")
    assert len(list(course.records.glob("originals/*/ps01/*/*"))) == 3

    (undone,) = course.records.glob("snapshots/*-before-restore.db")
    run("restore", undone)
    assert [row["autograded"] for row in rows(course).values()] == ["5", "8"]


def test_only_the_latest_different_snapshots_are_kept(course, run, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "KEPT", 3)
    for login in ("ann", "bob", "cat", "dan", "eve", "eve", "eve"):
        run("roster", term.canvas_sheet(tmp_path / "canvas.csv", login), "--add")
    assert [int(path.name[:5]) for path in taken(course)] == [3, 4, 5]


def test_a_class_moves_to_another_clone_and_nothing_there_is_lost(course, run, tmp_path):
    run("roster", term.canvas_sheet(tmp_path / "canvas.csv", "ann"))
    run("archive")
    (saved,) = course.records.glob("archives/*.zip")
    other = classroom.new_course(tmp_path / "other", cpu=5)
    assert "nbgrader_config.py differed" in knotwork(other, "restore", saved)
    assert "Lee, Ann" in knotwork(other, "roster")
    assert "'cpu': 5" in (other.records / "replaced/course/nbgrader_config.py").read_text("utf-8")


def test_what_would_lose_work_is_refused(course, run, tmp_path):
    with pytest.raises(KnotworkError, match="no class to archive"):
        run("archive")
    sheet = term.canvas_sheet(tmp_path / "canvas.csv", "ann")
    run("roster", sheet)
    run("archive", saved := tmp_path / "saved.zip")
    whole = saved.read_bytes()
    write_files(tmp_path, {"cut.zip": whole[:-500], "bit.zip": whole[:300] + b"??" + whole[302:]})
    for name, version, entry in ("new.zip", 3, "x"), ("out.zip", 1, "../x"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("knotwork-archive.json", f'{{"format": {version}}}')
            archive.writestr(entry, "")
    into = "--into", tmp_path / "new"
    for words, message in {
        ("archive", saved, "--new-year"): "never overwritten",
        ("archive", course.records / "results" / "x.zip", "--new-year"): "class's own files",
        ("restore", tmp_path / "cut.zip", *into): "cut short",
        ("restore", tmp_path / "bit.zip", *into): "damaged",
        ("restore", tmp_path / "new.zip", *into): "Update Knotwork",
        ("restore", tmp_path / "out.zip", *into): "leads outside",
        ("restore", saved, "--into", tmp_path): "holds other files",
        ("restore", sheet): "can't be used",
    }.items():
        with pytest.raises(KnotworkError, match=message):
            run(*words)
    assert not (tmp_path / "new").exists()
    assert "Lee, Ann" in run("roster")


def test_a_new_year_empties_the_hubs_exchange_and_keeps_what_it_held(course, run, tmp_path):
    exchange = course.root / "hub" / "exchange" / "knotwork"
    names = "inbound/ann+ps01+now+x/work.ipynb", "outbound/ps01/set.ipynb", "feedback/f00d.html"
    for year in (b"first", b"second"):
        write_files(exchange, dict.fromkeys(names, year))
        run("roster", term.canvas_sheet(tmp_path / "canvas.csv", "ann"))
        assert "hub's exchange is empty" in run("archive", "--new-year")
    first, second = sorted(exchange.iterdir())
    assert {(first / name).read_bytes() for name in names} == {b"first"}
    assert {(second / name).read_bytes() for name in names} == {b"second"}
