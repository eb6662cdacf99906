import random

import pytest

from knotwork.errors import KnotworkError
from support import classroom, term
from support.classroom import rows, solved, write_zip
from support.tiny_course import RIGHT, WRONG


@pytest.fixture
def roster(run, tmp_path):
    def read(text, *options):
        (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
        return run("roster", tmp_path / "roster.csv", *options)

    return read


def listed(run):
    return run("roster").splitlines()[:-1]


def test_a_rerun_lists_joiners_and_drops(roster, run):
    assert "Joined (2)" in roster("login,name\nann,Ann\nbob,Bob\n")
    assert roster("Name;Login\nBob;BOB\nAnn;ann\n;Total: 2\n") == "Students in the class: 2\n"
    said = roster("login,name\nann,Ann\ncat,Cat\n")
    assert "Joined (1):\n  Cat (cat)" in said and "kept (1):\n  Bob (BOB)" in said
    assert "Joined (1):\n  Bob (bob)\nStudents in the class: 3" in roster("login\nbob\n", "--add")


def test_sheets_with_different_kinds_of_id_describe_one_person(roster, run):
    roster("id,name\n101,Ann\n102,Bob\n")
    roster("email\nann@example.org\nbob@example.org\n", "--add")
    roster("id,first_name,last_name,lms_user_id\nann,Ann,Lee,101\nbob,Bob,Ray,102\n")
    assert listed(run) == [
        "Ann Lee (ann)  ann@example.org  101",
        "Bob Ray (bob)  bob@example.org  102",
    ]


def test_correcting_swapped_addresses_merges_nobody(roster, run):
    roster("login,email\nann,b@x.org\nbob,a@x.org\n")
    assert "Joined" not in roster("login,email\nann,a@x.org\nbob,b@x.org\n")
    assert listed(run) == ["ann  a@x.org", "bob  b@x.org"]


def test_the_class_is_always_the_last_sheet(roster, run):
    rng = random.Random(0)
    for _ in range(8):
        numbers = sorted({1, *rng.sample(range(2, 10), 4)})
        titles = ["login", *rng.sample(["id", "email", "student number"], rng.randrange(4))]
        # One person's id is the next one's student number.
        people = [
            {"login": f"s{n}", "id": n, "email": f"x{n}@x.org", "student number": n + 1}
            for n in numbers
        ]
        lines = [",".join(str(person[title]) for title in titles) for person in people]
        roster("\n".join([",".join(titles), *lines]))
        enrolled = [line.split()[0] for line in listed(run) if not line.endswith("dropped")]
        assert enrolled == [f"s{n}" for n in numbers]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("login,email\nann,a@x.org\nann,b@x.org\n", "an id of their own"),
        ("login\nzed\n", "None of the 2 students"),
        ("Identifier,Status,Grade\nParticipant 1,Submitted,\n", "no email addresses"),
        ("login\ndemo-001\n", "simulated"),
        ("x,y\n1,2\n", "lists no students"),
    ],
)
def test_an_unclear_sheet_changes_nothing(roster, run, text, message):
    roster("login\nann\nbob\n")
    with pytest.raises(KnotworkError, match=message):
        roster(text)
    assert listed(run) == ["ann", "bob"]


def test_names_stay_text(roster, course):
    said = roster('login,name\nann,"<b onclick=x>Ann\x1b[2J"\n')
    assert "\x1b" not in said
    with classroom.gradebook(course) as book:
        assert "<" not in book.find_student("ann").first_name


def test_a_late_roster_links_work_that_is_already_graded(course, run, tmp_path):
    files = {"leeann_101_5_ps01.ipynb": solved(), "leebob_102_6_ps01.ipynb": solved()}
    files["Cat L.ipynb"] = solved(q1=WRONG["q1"])
    term.collect(course, "bob", "ps01", solved(q4=RIGHT["q4"]), "2020-01-01 00:00:00")
    run("grade", "ps01", write_zip(tmp_path / "class.zip", files))
    assert "Cat L" in run("roster", term.canvas_sheet(tmp_path / "c.csv", "ann", "bob", "cat"))
    with pytest.raises(KnotworkError, match="Cat L, whom the roster lacks"):
        run("export", "--all", "--missing-as-zero")
    run("roster", "--link", "Cat L", "cat")
    found = {student: (row["status"], row["score"]) for student, row in rows(course).items()}
    assert found == {"ann": ("graded", "8"), "bob": ("needs-review", ""), "cat": ("graded", "5")}

    (theirs,) = course.records.glob("originals/bob/ps01/*")
    run("grade", "ps01", "--student", "102", theirs)
    assert rows(course)["bob"]["score"] == "10"


def test_moodles_numbers_are_linked_set_by_set(course, run, tmp_path):
    term.add_set(course, "ps02")
    # Two students share a name, and the second set reuses the roster's own numbers.
    people = [("Ann Lee", "ann"), ("Ann Lee", "ann2"), ("Bob Ray", "bob")]
    lines = [[n, name, f"{login}@example.org"] for n, (name, login) in enumerate(people, 21)]
    run("roster", term.write(tmp_path / "roster.csv", [["id", "name", "email"], *lines]))
    work = [solved(), solved(q1=WRONG["q1"]), solved(q4=RIGHT["q4"])]
    for name, numbers in {"ps01": (11, 12, 13), "ps02": (23, 21, 22)}.items():
        files = {
            f"{person[0]}_{number}_assignsubmission_file/work.ipynb": notebook
            for number, person, notebook in zip(numbers, people, work, strict=True)
        }
        run("grade", name, write_zip(tmp_path / "moodle.zip", files))
        graded = term.read(course.records / "results" / name / "grades.csv")
        assert [row["score"] for row in graded if row["name"] == "Bob Ray"] == ["10"]
        sheet = term.moodle_sheet(tmp_path / "w.csv", dict(zip(numbers, people, strict=True)))
        run("export", name, sheet, "-o", tmp_path / "filled.csv")
        assert [row["Grade"] for row in term.read(tmp_path / "filled.csv")] == ["8", "5", "10"]
    with pytest.raises(KnotworkError, match="is the worksheet of ps02"):
        run("export", "ps01", sheet)
    run("export", "--all")
    totals = {row["email"]: row["total"] for row in term.read(course.records / "results/term.csv")}
    assert totals == {"ann@example.org": "16", "ann2@example.org": "10", "bob@example.org": "20"}
