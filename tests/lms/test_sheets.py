"""Each system's sheet: who is in it, which column is the set's, and the copy that goes back."""

import csv
import io
import random

import openpyxl
import pytest

from knotwork.errors import KnotworkError
from knotwork.lms.filling import Score, fill, find_column, write_filled
from knotwork.lms.systems import read_sheet

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Problem Set 1 (501),ps10 (510),ps01 Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Müller, ""Jürgen"" Jr.",101,00555,one@example.org,"A; B",<1>,3.50,35.00
=1+1,102,00777,two,A,<2>,,
"Pérez, José",103,00103,three,A,<3>,EX,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 101","Jürgen Müller",one@example.org,Submitted,<1>,10.00,Yes,"5 October",-,"- a,
b"
"Participant 102","B Two",two@example.org,Submitted,<2>,10.00,Yes,-,-,
"Participant 103","José Pérez",three@example.org,"No submission",<3>,10.00,Yes,-,-,
"""
GERMAN = """\
ID;Name;Matrikelnummer;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Abgabe;Bewertet
Teilnehmer/in101;Jürgen Müller;5;one@example.org;Abgegeben;<1>;10,00;Ja;-;-
Teilnehmer/in102;Jürgen Groß;6;two@example.org;Abgegeben;<2>;10,00;Ja;-;-
Teilnehmer/in103;José Pérez;7;three@example.org;Keine Abgabe;<3>;10,00;Ja;-;-
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,\
PS 1 Points Grade <Numeric MaxPoints:10.00 Weight:5 Category:PS 10>,\
PS 10 Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator
#555,#one,Müller,Jürgen,<1>,3.5,#
#777,#two,Two,B,<2>,,#
#103,#three,Pérez,José,<3>,,#
"""
BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 30 Score] |90","PS 1 [Total Pts: 10.00 Score] |1344236",\
"PS 10 [Total Pts: 20 Score] |1344237"
"Müller","Jürgen","one","555","2027-01-05 10:00:00","Yes","3.5","<1>","3.5"
"Two","B","two","777","","Yes","","<2>",""
"Pérez","José","three","103","","Yes","","<3>",""
"""
GRADESCOPE = """\
Name,SID,Email,Total Score,Max Points,Status
Jürgen Müller,555,one@example.org,<1>,10.00,Graded
B Two,777,two@example.org,<2>,10.00,Graded
José Pérez,103,three@example.org,<3>,10.00,Missing
"""
# The system, the marks 7.5 and 0 as it needs them, and the columns that its copy leaves out.
SHEETS = [
    (CANVAS, "canvas", "7.5", "0", {6, 7}),
    (MOODLE, "moodle", "7.5", "0.00", set()),
    (GERMAN, "moodle", "7,5", "0,00", set()),
    (BRIGHTSPACE, "brightspace", "7.5", "0", {5}),
    (BLACKBOARD, "blackboard", "7.5", "0", {6, 8}),
    (GRADESCOPE, "gradescope", "7.5", "0", set()),
]
SCORES = [Score(7.5, 10, ""), Score(0, 10, ""), Score(None, 10, "awaits marking")]
each_system = pytest.mark.parametrize(
    ("template", "lms", "first", "zero", "dropped"), SHEETS, ids=[each[1] for each in SHEETS]
)


def cells(template, *marks):
    """The sheet's rows, with these marks for its first students."""
    marks = dict(zip(("<1>", "<2>", "<3>"), [*marks, "", "", ""], strict=False))
    rows = csv.reader(io.StringIO(template), delimiter=";" if template[2] == ";" else ",")
    return [[marks.get(cell, cell) for cell in row] for row in rows]


def without(rows, dropped):
    guarded = [["'=1+1" if cell == "=1+1" else cell for cell in row] for row in rows]
    return [[cell for at, cell in enumerate(row) if at not in dropped] for row in guarded]


def saved(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture
def export(tmp_path):
    def run(content, scores=SCORES, column=None, scale=None):
        (tmp_path / "in.csv").write_bytes(content if isinstance(content, bytes) else saved(content))
        sheet = read_sheet(tmp_path / "in.csv")
        by_row = dict(zip(sheet.students, scores, strict=True))
        filling = fill(sheet, find_column(sheet, "ps01", column), by_row, scale)
        write_filled(sheet, [filling], tmp_path / "out.csv")
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file)), filling

    return run


@each_system
def test_the_copy_has_the_marks_and_no_other_assignments(
    export, tmp_path, template, lms, first, zero, dropped
):
    written, filling = export(cells(template))
    assert read_sheet(tmp_path / "in.csv").lms == lms
    assert written == without(cells(template, first, zero), dropped)
    assert [(why, len(who)) for why, who in filling.left.items()] == [("awaits marking", 1)]


@each_system
@pytest.mark.parametrize("seed", range(8))
def test_a_sheet_saved_again_gives_the_same_copy(export, template, lms, first, zero, dropped, seed):
    rng, (header, *rows) = random.Random(seed), cells(template)
    case, above = rng.choice([str.upper, str.lower, str]), rng.choice([[], [["Marks"], []]])
    again = saved(
        [*above, list(map(case, header)), [""] * len(header), *rows, []],
        rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        delimiter=rng.choice(",;\t"),
        quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    assert export(again)[0][1:] == export(cells(template))[0][1:]


@each_system
def test_a_workbook_gives_the_same_copy(export, template, lms, first, zero, dropped):
    book = openpyxl.Workbook()
    for row in cells(template.replace("=1+1", "Two")):
        book.active.append(
            [int(cell) if cell.isdigit() and cell[0] != "0" else cell for cell in row]
        )
    book.save(data := io.BytesIO())
    assert export(data.getvalue())[0] == export(cells(template.replace("=1+1", "Two")))[0]


@each_system
def test_another_maximum_must_be_settled(export, template, lms, first, zero, dropped):
    template = template.replace("10.00", "100").replace("10,00", "100,00")
    with pytest.raises(KnotworkError, match="out of 10, but .* out of 100. Pass --scale"):
        export(cells(template))
    for scale, mark in ((True, "75"), (False, first)):
        assert export(cells(template), scale=scale)[0] == without(
            cells(template, mark, zero), dropped
        )


def test_marks_already_there(export):
    written, filling = export(cells(CANVAS, "6.00", "EX", "4.00"))
    assert written == without(cells(CANVAS, "7.5", "EX", "4.00"), {6, 7})
    assert filling.replaced[0].endswith("6.00 becomes 7.5")


def test_a_zero_for_missing_work_replaces_no_mark_and_an_excuse_is_canvass_alone(export):
    scores = [Score(0, 10, "missing", is_missing=True)] * 2 + [Score(None, 10, "", is_excused=True)]
    assert [row[5] for row in export(cells(CANVAS, "6"), scores)[0][3:]] == ["6", "0", "EX"]
    assert [row[4] for row in export(cells(MOODLE, "6"), scores)[0][1:]] == ["6", "0.00", ""]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (MOODLE.replace("10.00", "5.00"), {"scale": False}, "Moodle would drop"),
        (CANVAS.replace("10.00", "0.00"), {"scale": True}, "no maximum to scale to"),
        (MOODLE.replace("Maximum Grade", "Scale"), {}, "scale of words"),
        (CANVAS.replace("ps10 (", "PS 1 retake ("), {}, "Several columns.*retake"),
        (CANVAS.replace("Problem Set 1", "Lines"), {}, r"No column.*'Lines \(501\)', 'ps10"),
        (BLACKBOARD.replace("10.00 Score", "10.00 Percentage"), {}, "marked in points"),
        ("x,y\n1,2\n", {}, "lists no students"),
        ("\n\n\n", {}, "lists no students"),
    ],
)
def test_what_cannot_be_filled_says_why(export, tmp_path, content, options, message):
    with pytest.raises(KnotworkError, match=message):
        export(cells(content), **options)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("column", ["lines", "501", "Lines (501)"])
def test_a_column_can_be_chosen(export, column):
    template = CANVAS.replace("Problem Set 1", "Lines")
    assert export(cells(template), column=column)[1].column.index == 5


@pytest.mark.parametrize(
    ("content", "name", "ids"),
    [
        ("Student ID,User name,Full name\n7,ann,Ann A\n", "Ann A", {"id": "7", "login": "ann"}),
        ("Autumn\n\nid;first_name;last_name\nann;Ann;A\n;;\n", "Ann A", {"login": "ann"}),
        ("student,name,score\nann,Ann A,3\n", "Ann A", {"login": "ann"}),
        ("login\nann\n", "", {"login": "ann"}),
        ("LastName,FirstName,ID,Section\nA,Ann,7,1\n", "Ann A", {"lms": "7"}),
        ("ID,Status,Note,Max,Modifiable,Remis,Noté\n参加者7,Remis,,20,Oui,-,-\n", "", {}),
        ("OrgDefinedId,End-of-Line Indicator\n#007,#\n", "", {"sis": "007"}),
        ("Nom,Prénom,Pseudo,A [Total Pts: 1 Note] |5\nA,Ann,ann,\n", "", {"login": "ann"}),
    ],
)
def test_students_are_read(tmp_path, content, name, ids):
    (tmp_path / "in.csv").write_bytes(content.encode())
    students = read_sheet(tmp_path / "in.csv").students.values()
    assert [(each.name, each.ids) for each in students] == [(name, ids)]
