import json
from collections import Counter

import nbformat
from typer.testing import CliRunner

from knotwork.cli import app
from support import classroom, tiny_course


def demo(course, folder, *options):
    return CliRunner().invoke(app, ["demo", str(folder), "--course", str(course.root), *options])


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_class_is_graded_with_one_casualty(course, run, tmp_path):
    assert "knotwork grade ps01" in demo(course, tmp_path / "class").output
    run("roster", tiny_course.CONFIG.with_name("roster-sample.csv"))
    run("grade", "ps01", tmp_path / "class")
    rows = classroom.rows(course).values()
    assert [row["name"] for row in rows] == [f"Student {n:03d}" for n in range(1, 31)]
    assert [row["status"] for row in rows if not row["autograded"]] == ["unreadable"]


def test_a_real_download_put_in_the_demos_folder_is_not_replaced(course, tmp_path):
    for _ in range(2):
        assert demo(course, tmp_path / "class", "--canvas", "--students", "2").exit_code == 0
    (tmp_path / "class/submissions.zip").write_bytes(b"the real class")
    assert "holds other files" in str(demo(course, tmp_path / "class", "--canvas").exception)
    assert (tmp_path / "class/submissions.zip").read_bytes() == b"the real class"


def test_students_differ_in_text_and_ability(course, tmp_path):
    demo(course, tmp_path / "class", "--students", "100", "--no-accidents")
    texts = [path.read_text("utf-8") for path in tmp_path.glob("class/*/ps01/*.ipynb")]
    assert len(set(texts)) == 100
    nbformat.validate(json.loads(texts[0]))
    right = Counter(text.count("# another way") for text in texts)
    assert len(right) >= 4 and 2.4 < sum(right.elements()) / 100 < 3.6
    assert 50 < sum(tiny_course.RIGHT["q5"] in text for text in texts) < 100
    assert not any("MARK SCHEME" in text or "7351" in text for text in texts)


def test_a_rerun_replaces_the_class_and_the_seed_fixes_it(course, tmp_path):
    demo(course, tmp_path / "a", "--students", "9")
    for name, seed in (("a", "0"), ("b", "0"), ("c", "1")):
        demo(course, tmp_path / name, "--students", "5", "--seed", seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


def test_a_folder_of_other_files_is_left_alone(course):
    before = contents(course.root)
    assert "already holds other files" in str(demo(course, course.solutions).exception)
    assert contents(course.root) == before


def test_a_set_without_attempts_is_answered_from_its_master(course, tmp_path):
    course.master("ps01").with_name("attempts.py").unlink()
    assert demo(course, tmp_path / "class", "--students", "3").exit_code == 0
    classroom.grade(course, tmp_path / "class")
    assert max(float(row["autograded"]) for row in classroom.rows(course).values()) == 10
