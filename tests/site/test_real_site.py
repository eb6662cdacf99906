"""The course's own site: what it holds, and how it behaves in Chromium."""

import json
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

import knotwork as kw
from knotwork.authoring.site.build import build_site
from knotwork.course.term import Term
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.regions import HIDDEN_TESTS, SOLUTION
from support.browser import chromium
from support.clone import REPOSITORY
from support.ours import COURSE, EXERCISES, LECTURES, copy_course

pytestmark = pytest.mark.full

PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1400, "height": 900}
KINDS_OF_PAGE = (
    "index.html",
    "lectures/10-bayesian-regularization.html",
    "exercises/ps00/ps00-rehearsal.html",
    "docs/authors.html",
    "api/knotwork.html",
    "search.html?q=leverage",
)
SERIOUS = """async options => (await axe.run(document, options)).violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .map(rule => `${rule.id}: ${rule.nodes[0].html.slice(0, 120)}`)"""
SPILLING = """() => [document.documentElement, document.querySelector(".content")]
    .some(box => box.scrollWidth > box.clientWidth + 1)"""
UNSET = """() => [...document.querySelectorAll(".math")]
    .filter(each => !each.querySelector("mjx-math") || each.querySelector(
        "mjx-merror, mjx-mtext[style*=red]"))
    .map(each => each.textContent)"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served").resolve() / "knotwork"
    build_site(Term(copy_course(tmp_path_factory.mktemp("course"))), folder)
    return folder


@pytest.fixture(scope="module")
def pages(site):
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}


@pytest.fixture(scope="module")
def article(site, pages):
    return lambda source: pages[site / source.relative_to(REPOSITORY).with_suffix(".html")].article


@pytest.fixture(scope="module")
def base(site):
    """The site's address, below the server's root as on GitHub Pages."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture
def browser(site, base):
    """A page that may load only the site, and that fails the test if it wants anything more."""
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with chromium() as page:
        page.route(re.compile(f"^(?!{re.escape(base)}|{re.escape(site.as_uri())})"), refuse)
        page.on("response", lambda answer: answer.status >= 400 and faults.append(answer.url))
        page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
        yield page
    assert faults == []


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("html[data-typeset]", state="attached")


def unfold(page, url):
    visit(page, url)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def serious_findings(page, **options):
    from axe_playwright_python.base import AXE_SCRIPT

    page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS, {"resultTypes": ["violations"], **options})


def squeezed(text):
    return "".join(text.split())


def test_the_front_page_leads_to_every_page(site, pages):
    linked = {site / link["href"] for link in pages[site / "index.html"].select(".sidebar-tree a")}
    written = [*REPOSITORY.glob("docs/*.md"), REPOSITORY / "data" / "README.md"]
    written += [*COURSE.records.glob("syllabus.md"), *COURSE.records.glob("glossary.md")]
    for source in [*LECTURES, *EXERCISES, *written]:
        assert site / source.relative_to(REPOSITORY).with_suffix(".html") in linked
    assert set(pages) - linked == {site / "index.html", site / "search.html"}


def test_no_link_is_broken(site, pages):
    assert broken_links(site, pages) == []


def test_a_shorter_course_in_mid_term_is_whole(tmp_path):
    course, site = copy_course(tmp_path / "course", "ten-week"), tmp_path.resolve() / "site"
    outline = course.outline.read_text("utf-8").replace("# zone", "zone")
    course.outline.write_text(re.sub(r'(\["(0[7-9]|1.)"\])', r"\1\nrelease = 2999-01-01", outline))
    (course.lectures / "05-diagnostics.ipynb").unlink()
    build_site(Term(course), site)
    pages = {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}
    assert broken_links(site, pages) == []
    numbers = ["00", "01", "02", "03", "04", "06"]
    assert sorted(path.name[:2] for path in site.glob("lectures/*.html")) == numbers
    assert sorted(path.name[2:] for path in site.glob("exercises/*/")) == numbers


def broken_links(site, pages):
    ids = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            url = urlsplit(tag.get("href") or tag["src"])
            if url.scheme and tag.name == "a":
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            found = target.is_file() and target.is_relative_to(site)
            if not found or (url.fragment and unquote(url.fragment) not in ids[target]):
                broken.append((path.name, url.geturl()))
    return broken


@pytest.mark.parametrize("lecture", LECTURES, ids=lambda path: path.stem)
def test_a_lecture_shows_its_stored_outputs(article, lecture):
    page = article(lecture)
    cells = json.loads(lecture.read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert len(page.select(".cell_output")) == len(outputs)
    pictures = [each["metadata"]["image/png"] for each in outputs if each.get("metadata")]
    assert [(image["alt"], int(image["width"])) for image in page.select(".cell_output img")] == [
        (each["alt"], each["width"]) for each in pictures
    ]
    notes = page.select(".cell:has(img) + .explorer")
    assert len(notes) == json.dumps(outputs).count('"Explorer at') > 0
    assert all("python run.py lab" in note.text and lecture.name in note.text for note in notes)


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda path: path.stem)
def test_an_exercise_shows_its_stubs_and_no_test(article, exercise):
    page, questions = article(exercise), ProblemSet.read(exercise).questions
    assert [stub.text.strip() for stub in page.select(".tag_answer pre")] == [
        question.answer.source.strip() for question in questions if not question.written
    ]
    assert len(page.select(".written")) == sum(question.written for question in questions)
    assert "@check.test" not in page.text


def test_no_markdown_is_left_raw(article):
    for source in [*LECTURES, *EXERCISES]:
        for text in article(source).find_all(string=re.compile(r"\$|\*\*|`|\]\(|\\[a-z]")):
            assert text.find_parent(["pre", "code", "table"]) or text.find_parent(class_="math")


def test_the_reference_has_every_public_name(site, pages):
    for module in (kw, kw.plots, kw.explore, kw.check):
        page = pages[site / "api" / f"{module.__name__}.html"]
        for name in set(module.__all__) - {"plots", "explore", "check"}:
            assert page.find(id=f"{module.__name__}.{name}"), name
    text = pages[site / "api" / "knotwork.html"].article.text
    assert all(word in text for word in ("Posterior", "band(", "|βⱼ|", "Effective degrees"))
    assert pages[site / "api" / "knotwork.html"].select("dl.py section") == []


def test_no_solution_hidden_test_or_attempt_is_published(site, pages):
    # A lecture or a statement may have a line in common with an answer.
    public = squeezed(
        "".join(
            "".join(cell["source"])
            for path in [*LECTURES, *EXERCISES]
            for cell in json.loads(path.read_bytes())["cells"]
        )
    )
    secrets = []
    for master in COURSE.masters().values():
        for cell in ProblemSet.read(master).cells:
            secrets += SOLUTION.texts(cell.source) + HIDDEN_TESTS.texts(cell.source)
            secrets += [cell.source] if cell.role == "explanation" else []
    for path in COURSE.solutions.glob("*/attempts.py"):
        secrets += [attempt.source for attempt in read_attempts(path)]
    # Split at markup, so that each piece would read the same on a page.
    pieces = {squeezed(piece) for text in secrets for piece in re.split(r"[\n$`]|\*\*", text)}
    pieces = {
        piece for piece in pieces if not piece.startswith("@check.test")
    }  # as authors are shown
    telling = [piece for piece in pieces if len(piece) >= 40 and piece not in public]
    published = squeezed("".join(page.article.text for page in pages.values()))
    published = published.translate(str.maketrans("‘’“”", "''\"\""))
    assert len(telling) > 500
    assert [piece for piece in telling if piece in published] == []
    assert not {path.suffix for path in site.rglob("*")} & {".ipynb", ".py", ".md", ".doctree"}


def test_every_page_is_typeset_accessible_and_fits_a_phone(site, pages, base, browser):
    browser.set_viewport_size(PHONE)
    faults = []
    for name in sorted(path.relative_to(site).as_posix() for path in pages):
        unfold(browser, base + name)
        found = browser.evaluate(UNSET) + ["scrolls sideways"] * browser.evaluate(SPILLING)
        found += serious_findings(browser, rules={"color-contrast": {"enabled": False}})
        faults += [f"{name}: {fault}" for fault in found]
    assert not faults, "\n".join(faults)


def test_each_kind_of_page_is_accessible_in_light_and_dark(base, browser):
    """Contrast is most of axe's work, and pages of one kind share their colours."""
    browser.set_viewport_size(DESKTOP)
    faults = []
    for name in KINDS_OF_PAGE:
        for scheme in ("light", "dark"):
            browser.emulate_media(color_scheme=scheme)
            unfold(browser, base + name)
            faults += [f"{name}, {scheme}: {fault}" for fault in serious_findings(browser)]
    assert not faults, "\n".join(faults)


def test_a_folded_answer_opens_with_its_mathematics_and_needs_no_server(site, browser):
    visit(browser, (site / "lectures" / "10-bayesian-regularization.html").as_uri())
    answer = browser.locator("details", has=browser.locator("mjx-math")).last
    assert not answer.locator("mjx-math").first.is_visible()
    answer.locator("summary").click()
    assert answer.locator("mjx-math").first.is_visible()
    loaded = "[...document.fonts].filter(each => each.status == 'loaded').map(each => each.family)"
    assert {"MJXTEX-I", "Source Serif 4"} <= {name.strip('"') for name in browser.evaluate(loaded)}


def test_search_finds_lectures_and_functions(base, browser):
    for words, page in [("leverage", "lectures/05-"), ("ridge_path", "api/knotwork.html")]:
        visit(browser, base)
        browser.locator(".sidebar-search").fill(words)
        browser.keyboard.press("Enter")
        browser.get_by_text("Search finished").wait_for()
        assert browser.locator(f"#search-results a[href*='{page}']").count()
