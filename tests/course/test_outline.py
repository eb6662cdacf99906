"""`course/course.toml`: what it says, and each mistake with its line."""

from datetime import UTC, datetime, timedelta

import nbformat
import pytest

from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from support import classroom, term, tiny_course
from support.clone import write_lecture

GOOD = """title = "Regression"
zone = "America/New_York"

[[week]]
lectures = ["01"]
sets = ["ps01"]
release = 2027-01-11
due = 2027-01-18T23:59:00

[[week]]
lectures = ["02"]
release = 2027-07-05
"""


@pytest.fixture
def read(tmp_path):
    course = tiny_course.write_course(tmp_path)
    for name in ("00-welcome", "01-first", "02-second", "15-ours", "15-yours"):
        write_lecture(course.lectures / f"{name}.ipynb", "1")

    def read(text, encoding="utf-8"):
        course.outline.write_bytes(text.encode(encoding))
        return Term(course)

    return read


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('title = "Regression"', "title = Regression", 1, "straight quotes"),
        ('"Regression"', "“Regression”", 1, "straight quotes"),
        ('"Regression"', "101", 1, "must be text"),
        ("title", "Title", 1, "Write title"),
        ('title = "Regression"', 'url = "javascript:alert"', 1, "https://"),
        ("America/New_York", "EST", 2, "is no zone"),
        ('zone = "America/New_York"', "", 7, "needs a zone"),
        ('["01"]', "[01]", 5, "not valid TOML"),
        ('["01"]', "[1.5]", 5, "list of names"),
        ('["ps01"]', '["ps1"]', 6, "no set 'ps1'. Choose from ps01"),
        ("2027-01-11", '"11 January"', 7, "without quotes"),
        ("2027-01-18T", "2027-01-08T", 8, "due before it is released"),
        ("2027-01-18T23:59", "2027-11-07T01:30", 8, "clocks change"),
        ('["02"]', '["03"]', 11, "no lecture '03'"),
        ('["02"]', '["1"]', 11, "already in week 1"),
        ('["02"]', '["15"]', 11, "15-ours or 15-yours"),
        ('lectures = ["02"]', 'lecture = ["02"]', 11, "Write lectures"),
        ('lectures = ["02"]', 'data = ["exam"]', 11, "no exam.csv"),
        ("release = 2027-07-05", "relase = 2027-07-05", 12, "Write release"),
        ("release = 2027-07-05", 'instructor = "Me"', 12, "above the first"),
    ],
)
def test_a_mistake_gets_its_line_and_its_cause(read, old, new, line, cause):
    with pytest.raises(KnotworkError, match=rf"course\.toml.*line {line}\b") as refusal:
        read(GOOD.replace(old, new))
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (GOOD.replace("\n", "\r\n"), "utf-8-sig"),
        (GOOD.replace('["01"]', "[1]").replace('["02"]', '"02-Second.ipynb"'), "utf-8"),
        (GOOD.replace("ps01", "PS01").replace("America", "america"), "utf-8"),
        (GOOD.replace("T23:59:00", ""), "utf-8"),
        (GOOD.replace("T23:59:00", " 23:59:00-05:00"), "utf-8"),
    ],
)
def test_other_spellings_mean_the_same(read, text, encoding):
    found, clean = read(text, encoding), read(GOOD)
    assert list(found.weeks.values()) == list(clean.weeks.values())
    assert found.outline.weeks[0].due == datetime(2027, 1, 19, 4, 59, 59, tzinfo=UTC)


def test_a_week_is_released_at_its_own_zones_midnight(read):
    found, second = read(GOOD), timedelta(seconds=1)
    winter, summer = datetime(2027, 1, 11, 5, tzinfo=UTC), datetime(2027, 7, 5, 4, tzinfo=UTC)
    moments = winter - second, winter, summer - second, summer
    expected = ["00", "00, 01, ps01", "00, 01, ps01", "00, 01, 02, ps01"]
    assert [str(found.released(moment)) for moment in moments] == expected


def test_a_lecture_that_is_needed_and_left_out_or_late_is_named(read, tmp_path):
    notebook = nbformat.read(path := tmp_path / "lectures/02-second.ipynb", 4)
    notebook.metadata.knotwork = {"needs": ["01"]}
    nbformat.write(notebook, path)
    assert list(read(GOOD).warnings()) == []
    assert list(read('[[week]]\nlectures = ["02"]\nsets = ["ps01"]').warnings()) == [
        "Week 1: lecture 02 needs lecture 01, which the course leaves out.",
        "Week 1: ps01 needs lecture 01, which the course leaves out.",
    ]
    assert list(read("[[week]]\nlectures = [2]\n[[week]]\nlectures = [1]").warnings()) == [
        "Week 1: lecture 02 needs lecture 01, which is in week 2."
    ]


def test_the_weeks_due_time_counts_until_a_deadline_overrides_it(course, run):
    course.outline.write_text('zone = "Asia/Tokyo"\n[[week]]\nsets = ["ps01"]\ndue = 2020-01-01')
    for student, time in {"ann": "14:59:30", "bob": "15:00:30"}.items():
        term.collect(course, student, "ps01", classroom.solved(), f"2020-01-01 {time}")
    run("grade", "ps01")
    assert [row["late"] for row in classroom.rows(course).values()] == ["no", "yes"]
    run("deadline", "ps01", "2020-01-01 12:00 UTC")
    assert [row["late"] for row in classroom.rows(course).values()] == ["yes", "yes"]
    assert "last year's dates" in run("archive", "--new-year")
