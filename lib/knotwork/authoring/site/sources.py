"""The folder that Sphinx reads. Sphinx sees nothing else, so nothing else can be published."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined

from knotwork.authoring.site import chapters
from knotwork.authoring.site.contents import BOOK, Contents
from knotwork.authoring.site.reference import reference_page
from knotwork.course.links import as_text
from knotwork.course.outline import Outline
from knotwork.course.selection import Selection
from knotwork.course.term import Term

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def sources(term: Term, chosen: Selection) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. Pages keep their places, so relative links still work."""
    contents = Contents(term, chosen)
    # Sphinx publishes a picture or a data file only if a page shows it or links to it.
    yield from (
        (name, data) for name, data in contents.files.items() if not name.endswith(".ipynb")
    )
    for lecture in contents.lectures:
        yield f"{lecture.page}.ipynb", nbformat.writes(chapters.lecture_page(lecture)).encode()
    for exercise in contents.sets:
        yield f"{exercise.page}.ipynb", nbformat.writes(chapters.exercise_page(exercise)).encode()
    for entry in BOOK["reference"]:
        yield f"api/{entry['module']}.rst", reference_page(**entry).encode()
    yield from _front_pages(contents, term.outline)


def _front_pages(contents: Contents, outline: Outline) -> Iterator[tuple[str, bytes]]:
    thumbnails, cover = {}, None
    for lecture in contents.lectures:
        pictures = chapters.pictures(lecture)
        if pictures:
            thumbnails[lecture.page] = f"_static/front/{Path(lecture.page).name}.png"
            yield thumbnails[lecture.page], pictures[0].png
        explorer = next((picture for picture in pictures if picture.is_explorer), None)
        if explorer and lecture.number in (0, BOOK["cover_lecture"]):
            cover = {"lecture": lecture, "alt": explorer.alt}
            yield "_static/front/cover.png", explorer.png  # a later one replaces the welcome's
    context = {
        "book": BOOK,
        "contents": contents,
        "thumbnails": thumbnails,
        "cover": cover,
        # The README has the same title as the front page.
        "manual": ["About <README>" if page == "README" else page for page in contents.manual],
        "outline": outline,
        "as_text": as_text,
    }
    for name in ("index.md", "exercises/index.md", "api/index.md"):
        template = _TEMPLATES.get_template(f"{name.replace('/index', '')}.jinja")
        yield name, template.render(context).encode()
