"""What the book holds, and in which order."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from knotwork.authoring import notebooks
from knotwork.course import Course
from knotwork.course.selection import everything
from knotwork.errors import KnotworkError

BOOK = tomllib.loads(Path(__file__).with_name("book.toml").read_text(encoding="utf-8"))
_TITLE = re.compile(r"\s*# +(.+)(?:\s+\*\*(.+)\*\*$)?", re.MULTILINE)
_NUMBERING = re.compile(r"^(?:\d+\.|Problem set \d+:) +")
_MANUAL_FIRST = ("student", "instructor", "author", "architecture")


@dataclass(frozen=True)
class Chapter:
    """A lecture or a problem set. `page` is its path in the course, without the suffix."""

    page: str
    week: int | None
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
    title: str
    summary: str
    lectures: list[Chapter]


@dataclass(frozen=True)
class Contents:
    """`syllabus`, `appendices` and `manual` name those Markdown pages that exist."""

    lectures: list[Chapter]
    sets: list[Chapter]
    syllabus: list[str]
    appendices: list[str]
    manual: list[str]

    @classmethod
    def read(cls, course: Course) -> "Contents":
        def present(*pages: str) -> list[str]:
            return [page for page in pages if (course.root / f"{page}.md").is_file()]

        docs = sorted((course.root / "docs").rglob("[!.]*.md"), key=_manual_order)
        return cls(
            [_chapter(course, path) for path in everything(course).lectures],
            [
                _chapter(course, course.exercises / master.relative_to(course.solutions))
                for master in course.masters().values()
            ],
            # By name, because course/ also holds a class's work and marks.
            present("course/syllabus"),
            present("course/glossary", "data/README"),
            present("README", *(_page(course, path) for path in docs), "CHANGELOG"),
        )

    @property
    def parts(self) -> list[Part]:
        starts = [part["first_week"] for part in BOOK["parts"]]
        parts = [
            Part(
                part["title"],
                part["summary"],
                [each for each in self.lectures if start <= (each.week or 0) < end],
            )
            for part, start, end in zip(
                BOOK["parts"], starts, [*starts[1:], float("inf")], strict=True
            )
        ]
        return [part for part in parts if part.lectures]

    @property
    def preface(self) -> list[Chapter]:
        """The lectures that belong to no part, such as the welcome."""
        placed = {lecture.page for part in self.parts for lecture in part.lectures}
        return [lecture for lecture in self.lectures if lecture.page not in placed]


def _page(course: Course, path: Path) -> str:
    return path.relative_to(course.root).with_suffix("").as_posix()


def _chapter(course: Course, path: Path) -> Chapter:
    notebook = notebooks.read(path)
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = _TITLE.match(next(texts, ""))
    if not heading:
        raise KnotworkError(f"{path.name} needs a title: start its first text cell with '# '.")
    week = re.match(r"(?:ps)?(\d+)", path.name)
    return Chapter(
        _page(course, path),
        int(week[1]) if week else None,
        heading[1].strip(),
        heading[2] or "",
        notebook,
    )


def _manual_order(path: Path) -> tuple[list[bool], Path]:
    return [not path.name.startswith(name) for name in _MANUAL_FIRST], path
