from datetime import UTC, datetime, timedelta

import pytest

from knotwork.course.rules import LatePenalty
from knotwork.course.times import due_time
from knotwork.errors import KnotworkError
from support import classroom, term
from support.classroom import rows, solved


@pytest.mark.parametrize(
    "text",
    [
        "2027-06-13 23:59 America/New_York",
        "2027-06-13 11:59 PM america/new_york",
        "2027-06-13 23:59 -0400",
        "2027-06-13T23:59-04:00",
        "2027/06/13  23:59:59 UTC-4",
        "13 June 2027 23:59 −04:00",
        "Sun, Jun 13, 2027 at 11:59pm GMT-04",
        "6/13/2027 23:59 America/New_York",
        "13.06.2027 23:59 America/New_York",
        "2027-06-14T03:59Z",
        "2027-06-14 09:29 +05:30",
    ],
)
def test_one_moment_in_many_spellings(text):
    assert due_time(text) == datetime(2027, 6, 14, 3, 59, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2027-06-13 23:59", "clear zone"),
        ("2027-06-13 23:59 EDT", "clear zone"),
        ("2027-06-13", "time of day"),
        ("2027-06-13 UTC", "time of day"),
        ("2027-06-13 23:59 America/Gotham", "no known zone"),
        ("2027-06-13 23:59 Etc/GMT+5", "no known zone"),
        ("01/02/2027 23:59 UTC", "more than one day"),
        ("13 June 23:59 UTC", "more than one day"),
        ("27-06-13 23:59 UTC", "more than one day"),
        ("2027-02-30 23:59 UTC", "not a date"),
        ("2027-11-07 01:30 America/New_York", "clocks change"),
        ("2027-03-14 02:30 America/New_York", "clocks change"),
    ],
)
def test_an_unclear_time_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        due_time(text)


@pytest.mark.parametrize(
    ("minutes", "score", "penalty"),
    [(-5, 8, 0), (15, 8, 0), (16, 8, 2), (1440, 8, 2), (1441, 8, 4), (1441, 3, 3), (4321, 19, 19)],
)
def test_the_penalty_rule(minutes, score, penalty):
    rule = LatePenalty(percent_per_day=10, grace_minutes=15, zero_after_days=3)
    assert rule.points(timedelta(minutes=minutes), score, 20) == penalty


def test_scores_stay_raw_and_the_penalty_follows_the_file(course, run, tmp_path):
    def ann():
        run("export", "ps01")
        return [rows(course)["ann"][title] for title in ("late", "score", "penalty", "final")]

    def deadlines(*lines):
        (course.records / "deadlines.csv").write_text("\n".join(lines), encoding="utf-8")

    run("roster", term.canvas_sheet(tmp_path / "canvas.csv", "ann", "bob"))
    deadlines("set,student,due", "ps01,,2020-02-01 17:00 Europe/Berlin")
    term.collect(course, "ann", "ps01", solved(), "2020-02-01 16:30:00")
    run("grade", "ps01")
    assert ann() == ["yes", "8", "0", "8"]
    with classroom.gradebook(course) as book:
        assert book.find_assignment("ps01").duedate == datetime(2020, 2, 1, 16, 0, 59)
    classroom.configure(course, "c.LatePenalty.percent_per_day = 10")
    assert ann() == ["yes", "8", "1.2", "6.8"]

    header = "Spring", "", "Due;Zone;Set;Student", "2020-02-01 17:00;Europe/Berlin;PS01;"
    deadlines(*header, ";;;", "2020-02-01 17:00;UTC;ps01;101", "2999-01-01 00:00;UTC;ps01;bob")
    assert ann() == ["no", "8", "0", "8"]
    run("export", "--all", "--missing-as-zero")
    assert [row["total"] for row in term.read(course.records / "results/term.csv")] == ["8", ""]
    assert "Sat 01 Feb 2020, 17:00 UTC  Lee, Ann (ann)" in run("deadline")
    run("deadline", "ps01", "2020-02-01 17:10 +01:00", "--student", "ann")
    assert ann() == ["yes", "8", "1.2", "6.8"]

    for line, message in {
        "2020-02-03 17:00;EST;ps01;ann": "row 5: .* clear zone",
        "2020-02-03 17:00;UTC;ps01;anne": "'anne', who is not in the class",
        "2020-02-03 17:00;UTC;ps1;ann": "no problem set 'ps1'",
        "2020-02-03 17:00;UTC;ps01;": "two due times",
    }.items():
        deadlines(*header, line)
        with pytest.raises(KnotworkError, match=message):
            ann()


@pytest.mark.parametrize("line", ["percent = 10", "percent_per_day = '10%'", "grace_minutes = -1"])
def test_a_mistaken_rule_is_refused(course, run, line):
    classroom.configure(course, f"c.LatePenalty.{line}")
    with pytest.raises(KnotworkError, match="c.LatePenalty"):
        run("deadline")
