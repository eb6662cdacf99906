"""What students wrote, as formulas and never as markup or as code that can be run."""

import base64
import io
import json

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from knotwork.problemset.pictures import attach_pictures
from knotwork.reports.html import heading, prose
from support import classroom, term
from support.browser import chromium
from support.classroom import add, solved
from support.tiny_course import NOTEBOOK


def parsed(html):
    return BeautifulSoup(str(html), "html.parser")


def test_latex_becomes_mathml():
    page = parsed(prose("So $\\tau^2 < \\sigma$, for $5 or $6.\n\n$$\\frac{a}{b}$$"))
    inline, block = page.find_all("math")
    assert (inline.text, inline.msup.mi.text) == ("τ2<σ", "τ")
    assert (block["display"], block.mfrac.text) == ("block", "ab")
    assert "for $5 or $6." in page.text
    assert parsed(heading("Choose $\\tau$ with `fit`")).span.math.text == "τ"


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{&lt;img src=x onerror=alert(1)&gt;}",
        r"\text{</math><img src=x>}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x} \class{card}{y}",
        r'\color{red" onclick="alert(1)}{x}',
        r"\frac{<b>",
        r"\def\a{\a\a}\a",
        r"\newcommand{\a}{\a\a}\a",
        "{" * 900 + "x" + "}" * 900,
    ],
)
def test_a_formula_can_hold_no_markup(latex):
    for tag in parsed(prose(f"${latex}$")).find_all(True):
        assert tag.name in ("p", "code", "span") or tag.name.startswith("m")
        assert not tag.attrs.keys() & {"href", "style", "class", "src", "onclick"}


def test_formgraders_live_notebook_holds_no_code_of_the_students(tmp_path):
    course = classroom.new_course(tmp_path / "copy")
    notebook = add(solved(q3="middle = 4242"), "added = 4242 / 0", before="q1-answer")
    classroom.grade(course, classroom.write_files(tmp_path / "class", {"ann.ipynb": notebook}))
    cells = json.loads((course.records / "autograded/ann/ps01" / NOTEBOOK).read_bytes())["cells"]
    assert [cell["cell_type"] for cell in cells if "4242" in cell["source"]] == ["markdown"] * 2


def test_full_credit_puts_no_tick_beside_a_failed_test(tmp_path):
    course = classroom.new_course(tmp_path / "copy")
    folder = classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()})
    classroom.grade(course, folder, "--full-credit", "q4")
    question = parsed(classroom.page(course, "ann")).find(id="q4")
    assert question.select_one(".mark").text == "2 / 2"
    assert question.select(".verdict.wrong")
    assert [each.text for each in question.select(".verdict .figure")] == ["0 / 2", "+2"]


@pytest.mark.full
def test_a_phone_leaves_room_for_the_questions_titles(tmp_path):
    course = classroom.new_course(tmp_path / "copy")
    classroom.grade(
        course, classroom.write_files(tmp_path, {"a/ann.ipynb": solved(q5="So.")}) / "a"
    )
    with chromium(width=375) as page:
        for name in ("report.html", "feedback/ann.html"):
            page.goto((course.records / "results" / "ps01" / name).as_uri())
            assert page.locator("td").first.bounding_box()["width"] > 120
            assert page.evaluate("document.documentElement.scrollWidth") == 375


def picture(colour):
    Image.new("RGB", (4, 4), colour).save(data := io.BytesIO(), "png")
    return base64.b64encode(data.getvalue()).decode()


@pytest.mark.parametrize("editor", ["JupyterLab", "Colab"])
def test_a_pasted_picture_reaches_the_marker_and_the_student(course, run, tmp_path, editor):
    def hand_in(data):
        link = (
            "attachment:my%20plot.png"
            if editor == "JupyterLab"
            else f"data:image/png;base64,{data}"
        )
        notebook = solved(q5=f"![image.png]({link})")
        classroom.cell(notebook, "q5-answer")["attachments"] = {"my plot.png": {"image/png": data}}
        run("grade", "ps01", classroom.write_files(tmp_path / "class", {"ann.ipynb": notebook}))

    hand_in(red := picture("red"))
    assert parsed(classroom.page(course, "ann")).img["src"] == f"data:image/png;base64,{red}"
    assert red in (course.records / "autograded/ann/ps01" / NOTEBOOK).read_text("utf-8")
    run("mark", "ps01")
    (beside,) = course.records.glob("marking/*/*.png")
    assert beside.read_bytes() == base64.b64decode(red)
    sheet = course.records / "marking" / "ps01-answers.csv"
    assert term.read(sheet)[0]["answer"] == f"[picture: {beside.parent.name}/{beside.name}]"
    run("mark", "ps01", term.fill_in(sheet, sheet, ann=2))
    run("grade", "ps01", "--force")
    assert classroom.rows(course)["ann"]["score"] == "10"
    hand_in(picture("blue"))
    assert classroom.rows(course)["ann"]["status"] == "needs-manual"


def test_a_picture_that_could_hold_a_script_is_not_shown():
    svg = base64.b64encode(b"<svg onload='alert(1)'/>").decode()
    page = parsed(prose(*attach_pictures(f"![a](data:image/png;base64,{svg}) <img a.png>", {})))
    assert not page.img and "see the original notebook" in page.text


def test_each_questions_lines_add_up_to_its_mark(course, run, tmp_path):
    run("grade", "ps01", classroom.write_files(tmp_path / "class", {"ann.ipynb": solved()}))
    classroom.mark_by_hand(course, "ann", "q1-hidden", 0.5)
    classroom.mark_by_hand(course, "ann", "q4-hidden", 1, extra=0.25)
    classroom.mark_by_hand(course, "ann", "q5-answer", 2, extra=4)
    run("grade", "ps01")
    page = parsed(classroom.page(course, "ann"))
    for section, mark in zip(page.select("section[id]"), (1.5, 3, 2, 1.25, 6), strict=True):
        lines = [
            each.text.replace("−", "-").split()[0] for each in section.select(".verdict .figure")
        ]
        assert sum(map(float, lines)) == mark == float(section.select_one(".mark").text.split()[0])
    assert "did not answer" not in page.text and "come to 13.75" in page.text
