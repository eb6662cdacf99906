"""The masters that a set can be graded by, and telling which of them a notebook was made from."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.judge.repair import closest, repair
from knotwork.problemset.editions import edition_id, editions
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.notebooks import Notebook, stamp


class Masters:
    def __init__(self, course: Course, name: str) -> None:
        self._course, self.name = course, name
        self.reload()

    def reload(self) -> None:
        self.by_edition = editions(self._course, self.name)
        self.ids = {edition: edition_id(master) for edition, master in self.by_edition.items()}

    def edition_of(self, notebook: Notebook) -> str | None:
        """By its stamp if it has one, and by its text among the editions that remain."""
        name, id = stamp(notebook) or (None, None)
        candidates = {
            master: edition
            for edition, master in self.by_edition.items()
            if name != self.name or id in (self.ids[edition], edition)
        }
        found = closest(candidates, notebook)
        return candidates[found] if found else None

    def objection(self, notebook: Notebook) -> str:
        if closest(self.by_edition.values(), notebook):
            return ""
        if other := closest(self._other_sets, notebook):
            return f"is problem set {other.name}, not {self.name}"
        name, id = stamp(notebook) or (None, None)
        if name == self.name and id not in self.ids.values():
            return ""  # it is this set, in an edition that the course may yet be given
        return f"is not {self.name}: it lacks most of that set's questions"

    def answers(self, notebook: Notebook) -> Mapping[str, str]:
        if (edition := self.edition_of(notebook)) is None:
            return {"": "".join(cell["source"] for cell in notebook["cells"])}
        repaired = repair(self.by_edition[edition], notebook)
        return {question: repaired.answers[question] for question in repaired.answered}

    @cached_property
    def _other_sets(self) -> list[ProblemSet]:
        others = []
        for name, path in self._course.masters().items():
            with suppress(KnotworkError):  # a set that is still being written
                others += [ProblemSet.read(path)] * (name != self.name)
        return others
