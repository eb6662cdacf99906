import csv
import io
import random
from types import SimpleNamespace

import pytest
from knotwork.grading.sheets import fill, import_obstacles, read_sheet, write_filled

from knotwork.errors import KnotworkError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Problem Set 1 (501),ps10 (510),ps01 Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Ä, ""One"" Jr.",101,00555,one@example.org,"A; B",<101>,3.50,35.00
"=""=1+1\""",102,00777,two,A,<102>,,
"C, Three",103,00103,three,A,<103>,EX,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 101","Ä One",one@example.org,Submitted,<101>,10.00,Yes,"Monday, 5 October",-,"a,
b"
"Participant 102","B Two",two@example.org,Submitted,<102>,10.00,Yes,-,-,
"Participant 103","C Three",three@example.org,"No submission",<103>,10.00,Yes,-,-,
"""
GERMAN = """\
ID;Name;Matrikelnummer;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Bewertet
Teilnehmer/in101;Ä One;5;one@example.org;Abgegeben;<101>;10,00;Ja;-;-
Teilnehmer/in102;B Two;6;two@example.org;Abgegeben;<102>;10,00;Ja;-;-
Teilnehmer/in103;C Three;7;three@example.org;Keine Abgabe;<103>;10,00;Ja;-;-
"""


def text(template, **cells):
    for student in ("101", "102", "103"):
        template = template.replace(f"<{student}>", cells.get(f"s{student}", ""))
    return template


def mark(student, score, status="graded", lms_id=""):
    fields = {"student": student, "name": "", "lms_id": lms_id, "status": status}
    return SimpleNamespace(**fields, email="", final=score, max_score=10.0)


MARKS = [mark("101", 7.5), mark("102", 0.0), mark("103", None, "needs-manual"), mark("999", 9.0)]


@pytest.fixture
def export(tmp_path):
    def run(content, marks=MARKS, **options):
        original = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "in.csv").write_bytes(original)
        sheet = read_sheet(tmp_path / "in.csv")
        filling = fill(sheet, "ps01", marks, **options)
        write_filled(sheet, [filling], tmp_path / "out.csv")
        assert sheet.path.read_bytes() == original
        return (tmp_path / "out.csv").read_bytes(), filling

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("template", "first"), [(CANVAS, "7.5"), (MOODLE, "7.5"), (GERMAN, "7,5")])
def test_only_the_marks_change(export, template, first, ending, encoding):
    template = template.replace("\n", ending)
    written, filling = export(text(template).encode(encoding))
    assert written == text(template, s101=first, s102="0").encode(encoding)
    assert filling.unmatched == ["999"]
    ((reason, (person,)),) = filling.left.items()
    assert "awaits marking" in reason and person.endswith("(103)")


@pytest.mark.parametrize("seed", range(20))
def test_a_sheet_saved_again_gives_the_same_marks(export, seed):
    rng = random.Random(seed)
    template = rng.choice([CANVAS, MOODLE])
    separator, quoting = rng.choice(",;\t"), rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    case, above = rng.choice([str.upper, str.lower, str]), rng.choice([[], [["Marks"], []]])

    def saved(content):
        header, *rows = csv.reader(io.StringIO(content))
        out = io.StringIO()
        writer = csv.writer(out, delimiter=separator, quoting=quoting)
        writer.writerows([*above, map(case, header), [""] * len(header), *rows, []])
        return out.getvalue().encode()

    assert export(saved(text(template)))[0] == saved(text(template, s101="7.5", s102="0"))


@pytest.mark.parametrize("template", [CANVAS, MOODLE, GERMAN])
def test_logins_match_too(export, template):
    filling = export(text(template), [mark("ONE", 1.0), mark("x", 2.0, lms_id="102")])[1]
    assert list(filling.cells.values()) == ["1", "2"]


def test_a_number_is_looked_up_in_one_column_only(export):
    by_student_number = [mark("102", 1.0), mark("777", 2.0), mark("0888", 3.0), mark("101", 4.0)]
    template = CANVAS.replace("00103", "888").replace("00555", "102")
    written, filling = export(text(template), by_student_number)
    assert written == text(template, s101="1", s102="2", s103="3").encode()
    assert filling.unmatched == ["101"]


def test_a_number_that_could_be_either_kind_of_id_gives_no_mark(export):
    filling = export(text(CANVAS.replace("00555", "102")), [mark("102", 1.0), mark("103", 3.0)])[1]
    assert list(filling.cells.values()) == ["3"]
    assert filling.unmatched[0].startswith("102: could be")


def test_two_results_for_one_person_give_no_mark(export):
    filling = export(text(CANVAS), [mark("102", 1.0), mark("two", 2.0)])[1]
    assert not filling.cells
    assert "graded more than once, as 102 and two" in filling.left


def test_one_login_for_two_people_gives_no_mark(export):
    content = text(MOODLE).replace("two@example.org", "one@example.net")
    filling = export(content, [mark("one", 1.0), mark("three", 2.0)])[1]
    assert list(filling.cells.values()) == ["2"]
    assert filling.unmatched == ["one: could be Ä One (101) or B Two (102)"]


def test_marks_already_there(export):
    written, filling = export(text(CANVAS, s101="6.00", s102="EX", s103="4.00"))
    assert written == text(CANVAS, s101="7.5", s102="EX", s103="4.00").encode()
    assert filling.replaced[0].endswith("6.00 becomes 7.5")


@pytest.mark.parametrize("template", [CANVAS, MOODLE])
def test_another_maximum_must_be_settled(export, template):
    template = template.replace("10.00", "25.00")
    with pytest.raises(KnotworkError, match="out of 10, but .* out of 25. Pass --scale"):
        export(text(template))
    for scale, first in ((True, "18.75"), (False, "7.5")):
        expected = text(template, s101=first, s102="0").encode()
        assert export(text(template), scale=scale)[0] == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (MOODLE.replace("10.00", "5.00"), {"scale": False}, "Moodle would drop"),
        (CANVAS.replace("10.00", "0.00"), {"scale": True}, "no maximum to scale to"),
        (MOODLE.replace("Maximum Grade", "Scale"), {}, "scale of words"),
        (CANVAS.replace("ps10 (", "PS 1 retake ("), {}, "Several columns.*retake"),
        (CANVAS.replace("Problem Set 1", "Lines"), {}, r"No column.*'Lines \(501\)', 'ps10"),
        (MOODLE.replace("Participant 1", "Participant 2"), {}, "None of the 4 students"),
        ("x,y\n1,2\n", {}, "lists no students"),
        ("", {}, "lists no students"),
        ("PK\x03\x04\0\0", {}, "save it as CSV"),
    ],
)
def test_what_cannot_be_filled_says_why(export, tmp_path, content, options, message):
    with pytest.raises(KnotworkError, match=message):
        export(text(content), **options)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("column", ["lines", "501", "Lines (501)"])
def test_a_column_can_be_chosen(export, column):
    template = CANVAS.replace("Problem Set 1", "Lines")
    assert export(text(template), column=column)[0] == text(template, s101="7.5", s102="0").encode()


def test_the_sheet_is_never_overwritten(export, tmp_path):
    filling = export(text(CANVAS))[1]
    sheet = read_sheet(tmp_path / "in.csv")
    with pytest.raises(KnotworkError, match="never overwritten"):
        write_filled(sheet, [filling], tmp_path / "in.csv")


def test_what_the_importer_would_reject_is_named(export, tmp_path):
    export(text(GERMAN).encode("cp1252"))
    obstacles = import_obstacles(read_sheet(tmp_path / "out.csv"))
    assert obstacles == ["is separated by ';'", "is not UTF-8"]


@pytest.mark.parametrize(
    ("content", "person"),
    [
        ("Student ID,User name,Full name\n7,ann,Ann A\n", ("7", "ann", "Ann A")),
        ("Autumn\n\nid;first_name;last_name\nann;Ann;A\n;;\n", ("ann", "", "Ann A")),
        ("student,name,score\nann,Ann A,3\n", ("ann", "", "Ann A")),
        ("login\nann\n", ("", "ann", "")),
        ("LastName,FirstName,ID,SIS Login ID,Section\nA,Ann,7,ann,1\n", ("7", "ann", "Ann A")),
        ("ID,Status,Note,Max,Modifiable,Remis,Noté\n参加者7,Remis,,20,Oui,-,-\n", ("7", "", "")),
    ],
)
def test_people_are_read(tmp_path, content, person):
    (tmp_path / "in.csv").write_bytes(content.encode())
    people = read_sheet(tmp_path / "in.csv").people
    assert [(each.id, each.login, each.name) for each in people] == [person]
