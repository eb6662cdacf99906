"""What the book holds, and in which order."""

import html
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from knotwork.course.release import DATA_README, GLOSSARY, SYLLABUS, Release
from knotwork.course.selection import Selection, number_of
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.files import visible_files
from knotwork.workflows.releasing import class_deadlines

BOOK = tomllib.loads(Path(__file__).with_name("book.toml").read_text(encoding="utf-8"))
_TITLE = re.compile(r"\s*# +(.+)(?:\s+\*\*(.+)\*\*$)?", re.MULTILINE)
_NUMBERING = re.compile(r"^(?:\d+\.|Problem set \d+:) +")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_MANUAL_FIRST = ("student", "instructor", "author", "architecture")


@dataclass(frozen=True)
class Chapter:
    """A lecture or a problem set. `page` is its path in the course, without the suffix."""

    page: str
    number: int | None
    title: str
    question: str
    notebook: NotebookNode

    @property
    def topic(self) -> str:
        """The title without its number."""
        topic = _NUMBERING.sub("", self.title)
        return topic[0].upper() + topic[1:] if topic.split()[0].isascii() else topic


@dataclass(frozen=True)
class Part:
    """`lectures` gives each lecture's problem sets."""

    title: str
    summary: str
    lectures: list[tuple[Chapter, list[Chapter]]]


class Contents:
    """`files` holds what is released. `syllabus`, `appendices` and `manual` name Markdown pages."""

    def __init__(self, term: Term, chosen: Selection) -> None:
        course, self._term = term.course, term
        docs = sorted((course.root / "docs").rglob("[!.]*.md"), key=_manual_order)
        manual = [course.root / "README.md", *docs, course.root / "CHANGELOG.md"]
        pictures = [p for p in visible_files(course.root / "docs") if p.suffix.lower() in _PICTURES]
        own = {self._place(path): path for path in (*manual, *pictures) if path.is_file()}
        release = Release(term, chosen, other_pages=[".", *own], due=class_deadlines(course))
        self.files = release.files()
        for name, path in own.items():
            is_page = path in manual
            text = release.relinked(path.read_text("utf-8-sig"), name) if is_page else None
            self.files[name] = path.read_bytes() if text is None else text.encode()

        masters = course.masters()
        self._lectures = {path: self._chapter(path) for path in chosen.lectures}
        self._sets = {n: self._chapter(course.exercises / n / masters[n].name) for n in chosen.sets}
        self.lectures, self.sets = list(self._lectures.values()), list(self._sets.values())
        self.preface = [self._lectures[path] for path in term.welcome]
        self.syllabus, self.appendices = self._pages(SYLLABUS), self._pages(GLOSSARY, DATA_README)
        self.manual = self._pages(*map(self._place, manual))

    @property
    def parts(self) -> list[Part]:
        parts = []
        for title, weeks in self._term.parts():
            lectures = [pair for week in weeks for pair in self._of_week(self._term.weeks[week])]
            parts.append(Part(title or "Lectures", BOOK["parts"].get(title, ""), lectures))
        return [part for part in parts if part.lectures]

    def _of_week(self, held: Selection) -> Iterator[tuple[Chapter, list[Chapter]]]:
        """A set stands under the lecture with its number, or else under its week's first."""
        lectures = [self._lectures[path] for path in held.lectures if path in self._lectures]
        by_number = {each.number: each for each in lectures if each.number is not None}
        sets = [self._sets[name] for name in held.sets if name in self._sets]
        for lecture in lectures:
            yield (
                lecture,
                [s for s in sets if by_number.get(s.number or -1, lectures[0]) is lecture],
            )

    def _place(self, path: Path) -> str:
        return path.relative_to(self._term.course.root).as_posix()

    def _pages(self, *names: str) -> list[str]:
        return [name.removesuffix(".md") for name in names if name in self.files]

    def _chapter(self, path: Path) -> Chapter:
        notebook = nbformat.reads(self.files[self._place(path)].decode(), as_version=4)
        texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
        if not (heading := _TITLE.match(next(texts, ""))):
            raise KnotworkError(f"{path.name} needs a title: start its first text cell with '# '.")
        is_lecture = path.parent == self._term.course.lectures
        number = number_of(path.stem if is_lecture else path.parent.name)
        page = self._place(path).removesuffix(".ipynb")
        return Chapter(page, number, html.unescape(heading[1].strip()), heading[2] or "", notebook)


def _manual_order(path: Path) -> tuple[list[bool], Path]:
    return [not path.name.startswith(name) for name in _MANUAL_FIRST], path
