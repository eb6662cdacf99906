"""A problem set's master, as grading needs it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from knotwork import content
from knotwork.problemset.model import ProblemSet
from knotwork.errors import KnotworkError
from knotwork.grading.intake import Recognition
from knotwork.judge.repair import THIS_SET, likeness, repair
from knotwork.course.settings import Settings


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Master:
    settings: Settings
    problem_set: ProblemSet
    notebook: dict[str, Any]

    @classmethod
    def read(cls, settings: Settings, assignment: str) -> "Master":
        problem_set = ProblemSet.read(settings.course.master(assignment))
        notebook = json.loads(problem_set.path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
        return cls(settings, problem_set, notebook)

    @property
    def assignment(self) -> str:
        return self.problem_set.name

    @property
    def file_name(self) -> str:
        return self.problem_set.path.name

    @cached_property
    def version(self) -> str:
        """Changes with any cell."""
        return fingerprint([asdict(cell) for cell in self.problem_set.cells])

    @cached_property
    def tests(self) -> str:
        """Changes with whatever decides a mark: set-up, tests, points, data and limits."""
        cells = [
            (cell.id, cell.points, "" if cell.role == "answer" else cell.source)
            for cell in self.problem_set.cells
            if cell.is_code or cell.points
        ]
        # Only the data that the set names, so that adding a file puts no mark out of date.
        code = "\n".join(cell.source for cell in self.problem_set.cells if cell.is_code)
        data = {
            path.name: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in content.DATA.glob("*.csv")
            if path.stem in code
        }
        return fingerprint([cells, data, asdict(self.settings.limits)])

    def recognise(self, notebook: dict[str, Any]) -> Recognition:
        if likeness(self.notebook, notebook) >= THIS_SET:
            found = repair(self.notebook, notebook)
            return Recognition(answers={q: found.answers[f"{q}-answer"] for q in found.answered})
        for other in self._others:
            if likeness(other.notebook, notebook) >= THIS_SET:
                return Recognition(f"is problem set {other.assignment}, not {self.assignment}")
        return Recognition(f"is not {self.assignment}: it lacks most of that set's questions")

    @cached_property
    def _others(self) -> list["Master"]:
        others = []
        for name in self.settings.course.masters().keys() - {self.assignment}:
            with suppress(KnotworkError):  # a set that is still being written
                others.append(Master.read(self.settings, name))
        return others
