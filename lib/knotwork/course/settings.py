"""What `course/nbgrader_config.py` says, for Knotwork's commands and nbgrader's alike."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from sqlalchemy import make_url
from traitlets.config import Config, PyFileConfigLoader

from knotwork.course.folders import Course
from knotwork.course.rules import LatePenalty, Limits
from knotwork.errors import KnotworkError


@dataclass(frozen=True)
class Settings:
    course: Course
    directory: CourseDirectory
    unconfined: bool
    limits: Limits
    penalty: LatePenalty | None

    @classmethod
    def load(cls, course: Course) -> "Settings":
        path = course.records / "nbgrader_config.py"
        try:
            config = PyFileConfigLoader(str(path)).load_config()
        except Exception as error:
            raise KnotworkError(f"{path} can't be loaded: {error!r}") from error
        return cls.of(config)

    @classmethod
    def of(cls, config: Config) -> "Settings":
        directory = CourseDirectory(config=config)
        limits = _numbers(Limits, "c.Judge.limits", config.Judge.get("limits", {}))
        rule = _numbers(LatePenalty, "c.LatePenalty", config.get("LatePenalty", {}))
        unconfined = config.Judge.get("unconfined") is True
        penalty = LatePenalty(**rule) if rule else None
        return cls(Course(Path(directory.root)), directory, unconfined, Limits(**limits), penalty)

    @property
    def gradebook(self) -> Path | None:
        """The gradebook's file, unless it is on a database server."""
        url = make_url(self.directory.db_url)
        return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None

    @property
    def deadlines(self) -> Path:
        """`deadlines.csv`, or the workbook that the instructor keeps in its place."""
        text, workbook = (self.course.records / f"deadlines.{kind}" for kind in ("csv", "xlsx"))
        if text.exists() and workbook.exists():
            raise KnotworkError(f"Keep only one of {text} and {workbook.name}.")
        return workbook if workbook.exists() else text

    @property
    def marking(self) -> Path:
        return self.course.records / "marking"

    @property
    def snapshots(self) -> Path:
        return self.course.records / "snapshots"

    def submitted(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.submitted_directory, student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.autograded_directory, student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        return self._folder(self.directory.feedback_directory, student, assignment)

    def originals(self, student: str, assignment: str) -> Path:
        return self.course.records / "originals" / student / assignment

    def results(self, assignment: str) -> Path:
        return self.course.records / "results" / assignment

    def _folder(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))


def _numbers(kind: type, section: str, values: dict[str, Any]) -> dict[str, Any]:
    known = [field.name for field in fields(kind)]
    for name, value in values.items():
        if name not in known:
            raise KnotworkError(f"{section} has no {name!r}. Choose from: {', '.join(known)}.")
        if not isinstance(value, int | float) or not value >= 0:
            raise KnotworkError(f"{section}: {name} must be a number from 0 up, not {value!r}.")
    return values
