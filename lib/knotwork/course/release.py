"""What students are given, by the bundle, the wheel, the site, the hub and `lab` alike.

Building a wheel runs this too, so it uses only the standard library.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, reduce
from pathlib import Path
from typing import Any
from urllib.parse import quote

from knotwork.course.data import is_loaded, without_notes_on
from knotwork.course.folders import Course
from knotwork.course.links import as_text, relinked
from knotwork.course.selection import Selection
from knotwork.course.syllabus import Timetable
from knotwork.course.term import Term, read_notebook, refuse_conflicts
from knotwork.errors import KnotworkError
from knotwork.files import visible_files

FOLDERS = "lectures", "exercises", "course", "data"
SYLLABUS, GLOSSARY, DATA_README = "course/syllabus.md", "course/glossary.md", "data/README.md"
_FOR_INSTRUCTORS = re.compile(
    r"(?s)\n*<!-- for instructors -->.*?(<!-- end for instructors -->|\Z)"
)
TIMETABLE = "timetable"
"""The id of the welcome page's cell that lists the weeks."""


def student_files(root: Path) -> dict[str, bytes]:
    """What a student may have today, by path: from a clone, or from a copy released earlier."""
    if Course(root).is_clone:
        term = Term(Course(root))
        return Release(term, term.released()).files()
    paths = [path for name in FOLDERS if name != "course" for path in visible_files(root / name)]
    paths += [root / page for page in (SYLLABUS, GLOSSARY) if (root / page).is_file()]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def released_data(root: Path) -> list[Path]:
    """The data files that students have today; none, while the outline has a mistake."""
    if not Course(root).is_clone:
        return Course(root).data_files()
    try:
        term = Term(Course(root))
        due = term.released()
        # A set whose week has come may still be waiting for its bundle, or for *Release*.
        given = [name for name in due.sets if (term.course.editions / name).is_dir()]
        return Release(term, replace(due, sets=given)).data_files()
    except KnotworkError:
        return []


@dataclass
class Release:
    """The `chosen` notebooks, and what goes with them.

    `exercises` stand in for the stored ones. Links to `other_pages` stay, as on the website.
    """

    term: Term
    chosen: Selection
    exercises: Mapping[Path, bytes] = field(default_factory=dict)
    other_pages: Collection[str] = ()
    due: Mapping[str, datetime] = field(default_factory=dict)

    def files(self) -> dict[str, bytes]:
        """Each file's path in the course, and its content as students get it."""
        root, timetable = self._root, Timetable(self.term, self.chosen.sets, self.due)
        files = {self._place(path): path.read_bytes() for path in self._attachments}
        for page in self._pages:
            text = (root / page).read_text(encoding="utf-8-sig")
            refuse_conflicts(text, root / page)
            text = _FOR_INSTRUCTORS.sub("", text)
            if page == SYLLABUS:
                text = timetable.syllabus(text)
            elif page == DATA_README:
                private = set(self.term.course.data_files()) - set(self._attachments)
                text = reduce(without_notes_on, sorted(private), text)
            files[page] = self.relinked(text, page).encode()
        for path, stored in self._notebooks.items():
            cells = [dict(cell) for cell in stored["cells"]]
            for cell in cells:
                refuse_conflicts(cell["source"], path)
                if cell.get("id") == TIMETABLE:
                    cell["source"] = timetable.welcome()
                    welcome = f"# Welcome to {as_text(self.term.outline.title)}"
                    cells[0]["source"] = cells[0]["source"].replace(
                        "# Welcome to Knotwork", welcome
                    )
            for cell in cells:
                if cell["cell_type"] == "markdown":
                    cell["source"] = self.relinked(cell["source"], self._place(path))
            files[self._place(path)] = _as_jupyter_writes(stored | {"cells": cells})
        return files

    def data_files(self) -> list[Path]:
        return [
            path
            for path in self.term.course.data_files()
            if path.stem in self.chosen.data or is_loaded(path, self._text)
        ]

    def relinked(self, markdown: str, page: str) -> str:
        """`markdown`, without links to what is left out."""
        return relinked(markdown, page, self._instead)

    def _instead(self, target: str) -> str | None:
        if any(f"{place}/".startswith(f"{target}/") for place in self._places):
            return None
        path, site = self._root / target, self.term.outline.full_course_url.rstrip("/")
        is_lecture = path.parent == self.term.course.lectures and path.suffix == ".ipynb"
        if site and is_lecture and not self.term.week_of(path):
            return f"{site}/{quote(target.removesuffix('.ipynb'))}.html"
        # Any other link to nothing is a slip, which stays for the website's build to name.
        return "" if path.exists() or path.suffix == ".ipynb" else None

    @property
    def _root(self) -> Path:
        return self.term.course.root

    def _place(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    @cached_property
    def _places(self) -> set[str]:
        paths = *self._notebooks, *self._attachments
        return {*map(self._place, paths), *self._pages, *self.other_pages}

    @property
    def _pages(self) -> list[str]:
        return [page for page in (SYLLABUS, GLOSSARY, DATA_README) if (self._root / page).is_file()]

    @cached_property
    def _notebooks(self) -> dict[Path, dict[str, Any]]:
        course, masters = self.term.course, self.term.course.masters()
        found = {path: read_notebook(path.read_bytes(), path) for path in self.chosen.lectures}
        for name in self.chosen.sets:
            path = course.exercises / name / masters[name].name
            if path not in self.exercises and not path.is_file():
                raise KnotworkError(f"{name} has no exercise yet. Run `knotwork build {name}`.")
            found[path] = read_notebook(self.exercises.get(path) or path.read_bytes(), path)
            if any(re.search("BEGIN (SOLUTION|HIDDEN)", c["source"]) for c in found[path]["cells"]):
                raise KnotworkError(f"{path} holds solutions. Run `knotwork build {name}`.")
        return found

    @cached_property
    def _text(self) -> str:
        notebooks = self._notebooks.values()
        return "\n".join(cell["source"] for notebook in notebooks for cell in notebook["cells"])

    @cached_property
    def _attachments(self) -> list[Path]:
        """The data, and those pictures and modules beside the lectures that a notebook names."""

        def is_named(path: Path) -> bool:
            signs = [rf"(?<![\w-]){re.escape(name)}\b" for name in (path.name, quote(path.name))]
            signs += [rf"(import|from) {re.escape(path.stem)}\b"] * (path.suffix == ".py")
            return path.suffix != ".ipynb" and bool(re.search("|".join(signs), self._text))

        return [*self.data_files(), *filter(is_named, visible_files(self.term.course.lectures))]


def _as_jupyter_writes(notebook: dict[str, Any]) -> bytes:
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].splitlines(keepends=True)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
