import random
import re
from dataclasses import replace

import pytest

from knotwork.errors import KnotworkError
from knotwork.lms.names import safe_id
from support.classroom import write_files, write_zip
from support.hand_ins import SOLVED, notebook, take

ANN, BOB = notebook("x = 'ann'"), notebook("x = 'bob'")
LITTER = {"__MACOSX/a/._ps01.ipynb": b"\0\5", ".DS_Store": b"\0", "._x.ipynb": b"\0"}
MOODLE = "{}_assignsubmission_file"
CLASSES = [
    ("nbgrader", "ann/ps01/ps01.ipynb", "bob/ps01/work.ipynb", ["ann", "bob"]),
    ("plain", "ann/ps01.ipynb", "bob/ps01/ps01.ipynb", ["ann", "bob"]),
    ("plain", "ann.ipynb", "bob.ipynb.txt", ["ann", "bob"]),
    ("plain", "a.n.n (1).ipynb", "bob/deep/er/x.ipynb", ["a.n.n", "bob"]),
    ("plain", "a_2026_10_ps.ipynb", "b_2026_10_ps.ipynb", ["a_2026_10_ps", "b_2026_10_ps"]),
    ("canvas", "aann_101_9001_ps01-1.ipynb", "bbob_LATE_102_9002_1_2_ps.ipynb", ["101", "102"]),
    ("canvas", "a_2_4101_90001_ps.ipynb", "de_la_b3_4102_90002_ps.ipynb", ["4101", "4102"]),
    ("canvas", "anon_aB3xZ_9001_p.ipynb", "LATE_anon_ab3xz_9002_p.ipynb", ["aB3xZ", "ab3xz"]),
    ("moodle", MOODLE.format("A_7") + "/p.ipynb", MOODLE.format("A_8") + "_/p.ipynb", ["7", "8"]),
    ("moodle", MOODLE.format("A_7") + "_p.ipynb", MOODLE.format("B_8") + "_1_2.ipynb", ["7", "8"]),
    (
        "brightspace",
        "11-5 - Ann Lee - Sep 20, 2024 1035 PM/p.ipynb",
        "12-5 - zed - Zed Ray-Li - 20 September, 2024 905 AM - a - 2024 b.ipynb",
        ["brightspace-11", "zed"],
    ),
    (
        "blackboard",
        "PS_1_a_lee_attempt_2024-09-20-22-35-01_p.ipynb",
        "PS_1_bob_attempt_2024-09-20-22-35-01_my_attempt_2.ipynb",
        ["a_lee", "bob"],
    ),
]


@pytest.mark.parametrize("write", [write_zip, write_files])
@pytest.mark.parametrize("wrapper", ["", "Autumn 2026/", "submissions/ps01/"])
@pytest.mark.parametrize(("layout", "first", "second", "ids"), CLASSES)
def test_each_student_gets_their_own_file(tmp_path, write, wrapper, layout, first, second, ids):
    files = {wrapper + first: ANN, wrapper + second: BOB, wrapper + "notes.md": b"hi", **LITTER}
    download, taken = take(write(tmp_path / "in", files))
    assert [(each.lms, each.student) for each in taken.values()] == [(layout, id) for id in ids]
    assert download.ignored == ["notes.md"]
    assert [list(each.files.values()) for each in taken.values()] == [[ANN], [BOB]]
    assert [each.status for each in taken.values()] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("ann/ps01.ipynb", "ann"),
        ("ann/homework.ipynb", "ann"),
        ("ann/ps01/ps01.ipynb", "ann"),
        ("submitted/ann/ps01/ps01.ipynb", "ann"),
        ("submissions/ann.ipynb", "ann"),
        ("week 1/ann/ps01.ipynb", "ann"),
        ("Ann A_7_assignsubmission_file/ps01.ipynb", "7"),
        ("week 1/aann_101_9001_ps01.ipynb", "101"),
    ],
)
def test_a_class_of_one(tmp_path, path, student):
    assert list(take(write_zip(tmp_path / "in.zip", {path: SOLVED}))[1]) == [student]


def test_one_file_is_one_student(tmp_path):
    assert list(take(write_files(tmp_path, {"ann.ipynb": ANN}) / "ann.ipynb")[1]) == ["ann"]


def test_canvas_names_lateness_and_order(tmp_path):
    files = {
        "aann_LATE_101_9001_ps01.ipynb": ANN,
        "aann_LATE_101_9007_data.csv": b"1",
        "bbob_102_text.html": b"<html>see my email</html>",
    }
    ann, bob = take(write_zip(tmp_path / "in.zip", files))[1].values()
    assert (ann.name, ann.late, ann.number, bob.late) == ("aann", True, 9007, False)
    assert ann.reply_to == "9001.ipynb"
    later = [ann.upload.is_older_than(replace(ann.upload, number=n)) for n in (9008, 9007, None)]
    assert later == [True, False, False]
    assert (bob.student, bob.status) == ("102", "unreadable")


def test_an_emailed_notebook_among_an_lmss_files_is_not_dropped(tmp_path):
    files = {"A_7_assignsubmission_file/ps01.ipynb": ANN, "bob.ipynb": BOB}
    assert list(take(write_files(tmp_path, files))[1]) == ["7", "bob"]


def test_random_canvas_names_keep_their_ids(tmp_path):
    rng, files, expected = random.Random(1), {}, {}
    for user in rng.sample(range(1000, 10**7), 300):
        typed = "".join(rng.choices("ab_ 1é张,'-", k=rng.randint(0, 6)))
        name = re.sub(r"_(\d+)_", r"\1", re.sub(r"\W", "", typed) + "x")
        late = rng.random() < 0.3
        file = rng.choice(["ps01", "01_ps", "2026_10_05_ps", "a_LATE_3_4_b", "ps01-1"])
        files[f"{name}{'_LATE' * late}_{user}_{rng.randint(10**5, 10**9)}_{file}.ipynb"] = SOLVED
        expected[str(user)] = (name, late)
    taken = take(write_zip(tmp_path / "in.zip", files))[1]
    assert {student: (each.name, each.late) for student, each in taken.items()} == expected


def test_nbgraders_folder_gives_this_set_with_its_time(tmp_path):
    files = {
        "Ann.A/ps01/ps01.ipynb": ANN,
        "Ann.A/ps01/timestamp.txt": b"2026-10-05 12:30:00.000000 UTC",
        "Ann.A/ps02/ps02.ipynb": notebook(title="ps02"),
        "bob/exam/exam.ipynb": notebook(title="exam"),
        "bob/exam/timestamp.txt": b"2026-10-05 12:30:00.000000 UTC",
    }
    (ann,) = take(write_files(tmp_path, files))[1].values()
    assert (ann.student, ann.note, list(ann.files)) == (
        "Ann.A",
        "",
        ["ps01.ipynb", "timestamp.txt"],
    )


def test_nobody_handed_in_this_set(tmp_path):
    with pytest.raises(KnotworkError, match="no submissions to ps01"):
        take(write_files(tmp_path, {"ann/ps02/ps02.ipynb": ANN}))


def test_awkward_names_stay_apart_on_any_disk(tmp_path):
    names = [
        "Smith, Jr.",
        "=1+1",
        "o'neil[1]",
        "张伟",
        "李伟",
        "ann",
        "Ann",
        "con",
        "x" * 300,
        "a.",
    ]
    files = {f"{name}/ps01.ipynb": SOLVED for name in names}
    taken = take(write_zip(tmp_path / "in.zip", files))[1]
    assert sorted(taken) == sorted(names)
    safe = set(map(safe_id, taken))
    assert len(safe) == len(names) and "ann" in safe and "con" not in safe
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9._-]{1,62}[a-z0-9]", each) for each in safe)
    assert all(safe_id(each) == each for each in safe)


@pytest.mark.parametrize(("raw", "name"), [("Zoe\u0308".encode(), "Zoë"), (b"Zo\x89y1", "Zoëy1")])
def test_zip_names_without_the_utf8_flag(tmp_path, raw, name):
    path = write_zip(tmp_path / "in.zip", {"QQQQQ/p.ipynb": ANN, "bob\\p.ipynb": BOB})
    path.write_bytes(path.read_bytes().replace(b"QQQQQ", raw))
    assert {s: each.status for s, each in take(path)[1].items()} == {name: "ok", "bob": "ok"}
