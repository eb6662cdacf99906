"""Any choice of weeks is a whole course, and nothing else leaves the clone."""

import json
import posixpath
import random
import re
import tomllib
from urllib.parse import unquote

import mistune
import pytest
from bs4 import BeautifulSoup

from knotwork.authoring.new import new_outline
from knotwork.course.links import relinked
from knotwork.course.release import released_data, student_files
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.problemset.editions import keep_released
from knotwork.workspace.deliver import Delivery, deliver
from support.clone import write_lecture
from support.ours import COURSE, LECTURES, copy_course

ROUTES = tomllib.loads((COURSE.records / "routes.toml").read_text("utf-8"))
NOTES = """
| `weight` | Secret |

For the exam,
**weight.csv** is Secret.

- Public
- `weight` is
  Secret

## weight

### Columns

Secret

## Public
"""
SITE = "https://example.org/full"
markdown = mistune.create_markdown(escape=False, plugins=["table", "math"])


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    course = copy_course(tmp_path_factory.mktemp("course").resolve())
    # The lectures have a column of the same name.
    (course.root / "data" / "weight.csv").write_text("answer\n7351.25\n")
    with (course.root / "data" / "README.md").open("a", encoding="utf-8") as readme:
        readme.write(NOTES)
    (course.lectures / "exam.png").write_text("Secret")
    write_lecture(course.lectures / "revision.ipynb", "kw.load('weight')  # Secret, exam.png")
    return course


def pages(files):
    """Each page's text, by its path."""
    for name, data in files.items():
        if name.endswith(".ipynb"):
            cells = [cell for cell in json.loads(data)["cells"] if cell["cell_type"] == "markdown"]
            yield name, "\n\n".join("".join(cell["source"]) for cell in cells)
        elif name.endswith(".md"):
            yield name, data.decode()


def links(files):
    for name, text in pages(files):
        for link in BeautifulSoup(markdown(text), "html.parser").select("a[href]"):
            yield name, link["href"]


def assert_whole(files, lectures, sets):
    names = [name for name in files if name.endswith(".ipynb")]
    found = [int(re.search(r"\d+", name)[0]) for name in names]
    assert found == [0, *lectures, *sets]
    for page, url in links(files):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), unquote(url)))
        assert url.startswith(("https://", "#")) or target.partition("#")[0] in files, (page, url)
    text = "".join(files[name].decode() for name in names)
    loaded = set(re.findall(r'kw\.load\(\\"(\w+)', text))
    given = {name[5:-4] for name in files if re.fullmatch(r"data/\w+\.csv", name)}
    assert loaded == given - {"credit"}
    assert not [name for name, data in files.items() if b"Secret" in data or b"7351.25" in data]
    assert files["data/README.md"].count(b"Public") == NOTES.count("Public")
    assert all(f"| `{name}` |".encode() in files["data/README.md"] for name in given)
    assert {"course/syllabus.md", "course/glossary.md"} <= files.keys()


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_is_whole(ours, route):
    new_outline(ours, route)
    numbers = [number for week in ROUTES[route] for number in week]
    assert_whole(student_files(ours.root), numbers, [0, *numbers])
    assert list(Term(ours).warnings()) == []
    row = "; ".join(", ".join(map(str, week)) for week in ROUTES[route])
    assert f"| `{route}` | {row} |" in (ours.records / "syllabus.md").read_text("utf-8")


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.full) for n in range(2, 12))]
)
def test_any_selection_is_whole(ours, seed):
    rng = random.Random(seed)
    numbers = rng.sample(range(1, len(LECTURES)), rng.randint(1, 8))
    sets = [n for n in numbers if rng.random() < 0.7]
    later = set(rng.sample(numbers, len(numbers) // 3))
    text = f'zone = "UTC"\nfull_course_url = "{SITE * (seed % 2)}"\n'
    for n in numbers:
        text += f"[[week]]\nlectures = [{n}]\nsets = {[f'ps{n:02}'] * (n in sets)}\n"
        text += f"release = {2999 if n in later else 2020}-01-01\n"
    ours.outline.write_text(text, encoding="utf-8")
    files = student_files(ours.root)
    assert_whole(files, *([n for n in kind if n not in later] for kind in (numbers, sets)))
    away = {int(re.search(r"\d+", url)[0]) for _, url in links(files) if url.startswith(SITE)}
    assert away == (set(range(1, len(LECTURES))) - set(numbers) if seed % 2 else set())


def test_no_page_assumes_which_week_it_is_in(ours):
    new_outline(ours, "fourteen-week")
    pattern = r"(?i)\b(?:(?:this|last|next|fourteen|two|three) weeks?|week \d+)\b"
    assert [
        m for _, text in pages(student_files(ours.root)) for m in re.findall(pattern, text)
    ] == []


def test_the_title_teacher_and_dates_reach_the_welcome_page_and_the_syllabus(ours):
    ours.outline.write_text(
        'title = "Fits | <i>*starts*"\ninstructor = "A_B_C"\nzone = "Europe/Berlin"\n'
        '[[week]]\nlectures = [1]\nsets = ["ps01"]\ndue = 2027-01-18T12:00:00\n'
        '[[week]]\nlectures = [2]\nsets = ["ps02"]\nrelease = 2999-01-07\n'
    )
    texts = dict(pages(student_files(ours.root)))
    for name in ("course/syllabus.md", "lectures/00-welcome.ipynb"):
        page = BeautifulSoup(markdown(texts[name]), "html.parser")
        assert "Fits | <i>*starts* is taught by A_B_C." in page.text
        first, second = (
            [next(cell.strings, "").replace("\xa0", " ") for cell in row("td")]
            for row in page.select("tbody tr")
        )
        assert first[-1] == "Mon 18 Jan, 12:00 CET"
        assert second[:3] == ["2", "Mon 7 Jan", "2. Uncertainty"] and second[-2] == "ps02"
        assert "new course" not in page.text
    assert page.h1.text == "Welcome to Fits | <i>*starts*"


def test_a_new_week_leaves_no_second_copy_of_an_edited_notebook(ours, tmp_path):
    ours.outline.write_text("[[week]]\nlectures = [1]\n")
    deliver(tmp_path, ours.root)
    for path in tmp_path.glob("lectures/*.ipynb"):
        path.write_bytes(path.read_bytes().replace(b"import numpy", b"import math, numpy"))
    ours.outline.write_text("[[week]]\nlectures = [1]\n[[week]]\nlectures = [2]\n")
    delivery = deliver(tmp_path, ours.root)
    delivery.refreshed = [name for name in delivery.refreshed if name.endswith(".ipynb")]
    assert delivery == Delivery(added=["lectures/02-uncertainty.ipynb"])
    assert b"02-uncertainty.ipynb)" in (tmp_path / "course/syllabus.md").read_bytes()


def test_listing_a_lecture_brings_its_data_and_its_pictures(ours):
    ours.outline.write_text('[[week]]\nlectures = ["revision"]\n')
    files = student_files(ours.root)
    assert {"data/weight.csv", "lectures/exam.png"} <= files.keys()
    assert files["data/README.md"].count(b"Secret") == NOTES.count("Secret")


def test_graded_code_gets_a_sets_data_only_once_the_set_has_gone_out(ours):
    ours.outline.write_text('[[week]]\nsets = ["ps09"]\n')
    assert ours.root / "data/nile.csv" not in released_data(ours.root)
    keep_released(ours, "ps09")
    assert ours.root / "data/nile.csv" in released_data(ours.root)


def test_the_outline_holds_even_where_the_masters_were_taken_away(tmp_path):
    for name in ("01-first", "exam"):
        write_lecture(tmp_path / "lectures" / f"{name}.ipynb", "1")
    (tmp_path / "course").mkdir()
    (tmp_path / "course/course.toml").write_text("[[week]]\nlectures = [1]\n")
    assert list(student_files(tmp_path)) == ["lectures/01-first.ipynb"]


def test_without_an_outline_nothing_is_released(ours):
    ours.outline.unlink()
    with pytest.raises(KnotworkError, match="knotwork new course"):
        student_files(ours.root)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[a [b]](x.ipynb#top "Title") and <a href="x.ipynb">c</a>', "a [b] and c"),
        ("[`kw`](./x.ipynb), [d](../lectures/x.ipynb)", "`kw`, d"),
        *((text, text) for text in ("`f[0](x.ipynb)`", "![a](x.ipynb)", "[a](https://b/x.ipynb)")),
    ],
)
def test_only_links_are_unlinked(text, expected):
    assert relinked(text, "lectures/a.ipynb", {"lectures/x.ipynb": ""}.get) == expected
