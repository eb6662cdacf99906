"""`knotwork site` on a tiny course, whose pages do the awkward things that authors do."""

import subprocess
import sys

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from knotwork.plots.output import picture_bundle
from support import tiny_course
from support.clone import SECRETS, build_exercise

pytestmark = pytest.mark.full

MANUAL = """# For students

![Build passing](https://badges.invalid/passing.svg)

[lecture](../lectures/01-first.ipynb#a-heading), [folder](../exercises/), [home](../README.md),
[data](../data/heights.csv), [attempts](../solutions/ps01/attempts.py),
[later](../lectures/02-later.ipynb), [exam](../data/exam.csv),
[master](../solutions/ps01/ps01-tiny.ipynb), [marks](../course/marks.md).

It costs $5, or $6 with tea.
"""
OUTLINE = """title = "Fits & <b>starts</b>"
instructor = "*Me*"
zone = "UTC"

[[week]]
lectures = ["01"]
sets = ["ps01"]
data = ["heights"]

[[week]]
lectures = ["02"]
release = 2999-01-01
"""


def picture(colour, alt, width):
    data, metadata = picture_bundle(Image.new("RGB", (60, 30), colour), alt, alt, width)
    return new_output("display_data", data, metadata=metadata)


def write_course(root):
    course = tiny_course.write_course(root)
    build_exercise(course, "ps01")
    outputs = [
        picture("red", 'The "first" <one>', 40),
        new_output("stream", text="stored, not run"),
        picture("blue", "The second", 50),
    ]
    cells = [
        new_markdown_cell("# 1. Salt & pepper\n\n**Is x < y?**\n\n## A heading"),
        new_code_cell("raise SystemExit", outputs=outputs),
    ]
    files = {
        "lectures/01-first.ipynb": nbformat.writes(new_notebook(cells=cells)),
        "README.md": "# Tiny",
        "docs/students.md": "\ufeff" + MANUAL.replace("\n", "\r\n"),  # as Notepad saves it
        "docs/old.md": "# Obsolete",
        "data/heights.csv": "height\n160\n",
        "course/marks.md": "# Ada scored 7351",
    }
    files["course/course.toml"] = OUTLINE
    files["lectures/02-later.ipynb"] = files["lectures/01-first.ipynb"].replace("Salt", "7351")
    files["data/exam.csv"] = "answer\n7351\n"
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_bytes(text.encode())
    return course


def build(course, folder):
    command = [sys.executable, "-m", "knotwork", "site", folder, "--course", course.root]
    return subprocess.run(command, capture_output=True, text=True)


def article(path):
    return BeautifulSoup(path.read_bytes(), "html.parser").article


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("a coursé"))


@pytest.fixture(scope="module")
def site(course, tmp_path_factory):
    """Built twice, with a page withdrawn in between."""
    folder = tmp_path_factory.mktemp("a sité")
    assert build(course, folder).stderr == ""
    assert (folder / "docs/old.html").exists()
    (course.root / "docs/old.md").unlink()
    assert build(course, folder).stderr == ""
    return folder


def test_a_withdrawn_page_leaves_no_trace(site):
    assert not [path for path, content in snapshot(site).items() if b"Obsolete" in content]


def test_stored_outputs_keep_their_order_and_descriptions(site):
    shown = article(site / "lectures/01-first.html").select(".cell_output :is(img, pre)")
    assert [each.get("alt") or each.text.strip() for each in shown] == [
        'The "first" <one>',
        "stored, not run",
        "The second",
    ]


def test_titles_stay_text_on_the_front_page(site):
    week = article(site / "index.html").select_one(".weeks li")
    page = BeautifulSoup((site / "index.html").read_bytes(), "html.parser")
    for place in ("title", "h1", ".sidebar-brand-text"):
        assert "Fits & <b>starts</b>" in page.select_one(place).text
    assert "taught by *Me*" in page.article.text
    assert (week.a.text, week.p.text) == ("1. Salt & pepper", "Is x < y?")


def test_links_lead_to_pages_and_unpublished_files_become_words(site):
    page = article(site / "docs/students.html")
    links = {link.text: link["href"] for link in page.select("p a")}
    assert (site / "docs" / links.pop("data")).read_text() == "height\n160\n"
    assert links == {
        "lecture": "../lectures/01-first.html#a-heading",
        "folder": "../exercises/index.html",
        "home": "../README.html",
    }
    assert "master, marks." in page.text


def test_a_badge_becomes_words_and_prices_are_not_mathematics(site):
    page = article(site / "docs/students.html")
    assert not page.select("img, .math")
    assert "Build passing" in page.text


def test_linking_to_a_secret_does_not_publish_it(site):
    for path, content in snapshot(site).items():
        if "_static" not in path.parts:
            assert not [secret for secret in SECRETS if secret in content], path


def test_broken_links_are_named_and_the_earlier_site_stays(site, tmp_path):
    course, before = write_course(tmp_path), snapshot(site)
    (tmp_path / "README.md").write_text("# Tiny\n\n[a](docs/gone.md) [b](docs/old.md#nowhere)")
    done = build(course, site)
    assert done.returncode == 1
    assert all(word in done.stderr for word in ("README.md", "docs/gone.md", "nowhere"))
    assert snapshot(site) == before


def test_an_exercise_answered_in_place_is_refused(tmp_path):
    course = write_course(tmp_path / "clone")
    answered = tiny_course.submission(tiny_course.RIGHT)
    nbformat.write(answered, course.exercises / "ps01" / tiny_course.NOTEBOOK)
    done = build(course, tmp_path / "site")
    assert "knotwork build ps01" in done.stderr
    assert not (tmp_path / "site").exists()
