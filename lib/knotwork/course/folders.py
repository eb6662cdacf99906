"""The folders of an instructor's or author's copy of the course."""

from dataclasses import dataclass
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.files import visible_files


@dataclass(frozen=True)
class Course:
    """A clone of the course: the folder that holds `course/` and `solutions/`."""

    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course that holds `start`, by default the current folder."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "course" / "nbgrader_config.py").is_file():
                return cls(folder)
        raise KnotworkError(
            f"{start} is not inside a copy of the course (no course/nbgrader_config.py). "
            "Change to that folder, or pass --course DIR."
        )

    @property
    def is_clone(self) -> bool:
        """A bundle, or any other copy that was released, has neither of these."""
        return self.solutions.exists() or self.outline.exists()

    @property
    def records(self) -> Path:
        """`course/`: nbgrader's configuration, and a class's gradebook, work and results."""
        return self.root / "course"

    @property
    def outline(self) -> Path:
        return self.records / "course.toml"

    @property
    def lectures(self) -> Path:
        return self.root / "lectures"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def exercises(self) -> Path:
        return self.root / "exercises"

    @property
    def editions(self) -> Path:
        return self.records / "editions"

    def data_files(self) -> list[Path]:
        return [p for p in visible_files(self.root / "data") if p.suffix.lower() == ".csv"]

    def sets(self) -> list[str]:
        """The sets that have a master, in `solutions/` or among the class's editions."""
        return sorted({*self.masters(), *(path.name for path in self.editions.glob("[!.]*"))})

    def masters(self) -> dict[str, Path]:
        """Each problem set's master notebook, by the set's name."""
        notebooks = sorted(
            self.solutions.glob("[!.]*/*.ipynb"),
            # The last one wins, so a stray notebook never displaces the one named for its set.
            key=lambda path: (path.parent, path.name.startswith(path.parent.name), -len(path.name)),
        )
        return {path.parent.name: path for path in notebooks}

    def master(self, assignment: str) -> Path:
        masters = self.masters()
        if assignment not in masters:
            raise KnotworkError(
                f"There is no problem set {assignment!r}. The sets are: {', '.join(masters)}."
            )
        return masters[assignment]
