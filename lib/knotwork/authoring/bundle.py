"""The folder that an instructor posts for a class: everything a student needs, and no solution."""

from pathlib import Path

from knotwork.authoring import exercises
from knotwork.authoring.selection import Selection
from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.files import visible_files, write_whole
from knotwork.judge.proof import prove
from knotwork.problemset.editions import keep_released
from knotwork.problemset.model import ProblemSet

_INSTALLATION = ("run.py", "pyproject.toml", "constraints.txt", "environment.yml")
_README = Path(__file__).with_name("student-readme.md")
# Rewriting a bundle prunes these, so that a week can be taken back.
_FOLDERS = ("lib", "data", "lectures", "exercises")


def write_bundle(course: Course, chosen: Selection, folder: Path) -> None:
    """Write a bundle to a new folder, or over an earlier bundle."""
    folder = folder.resolve()
    _check_destination(course, folder)
    files = {path: path.read_bytes() for path in _copied(course, chosen)}
    files[course.root / "README.md"] = _README.read_bytes()
    with exercises.proving_pool(course) as pool:
        for name in chosen.sets:
            files |= exercises.generate(course, name)
            prove(ProblemSet.read(course.master(name)), pool)
    for name in chosen.sets:
        keep_released(course, name)
    placed = {folder / path.relative_to(course.root): content for path, content in files.items()}
    # The README first: it marks the folder as a bundle, should this run be interrupted.
    for path in sorted(placed, key=lambda path: path != folder / "README.md"):
        write_whole(path, placed[path])
    for name in _FOLDERS:
        for path in set(visible_files(folder / name)) - set(placed):
            path.unlink()
    for path in (folder / "exercises").glob("*/"):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


def _copied(course: Course, chosen: Selection) -> list[Path]:
    root = course.root
    if missing := [name for name in (*_INSTALLATION, "lib") if not (root / name).exists()]:
        raise KnotworkError(f"A bundle is made from a whole clone, and {root} has no {missing[0]}.")
    return [
        *(root / name for name in _INSTALLATION),
        *root.glob("LICEN[CS]E*"),
        *visible_files(root / "lib"),
        *(path for path in visible_files(root / "data") if path.suffix.lower() in (".csv", ".md")),
        *(path for path in visible_files(course.lectures) if path.suffix != ".ipynb"),
        *chosen.lectures,
    ]


def _check_destination(course: Course, folder: Path) -> None:
    sources = [course.root / name for name in (*_FOLDERS, "solutions")]
    if any(folder.is_relative_to(source) for source in sources):
        raise KnotworkError(f"{folder} is one of the course's own folders. Choose another.")
    readme = folder / "README.md"
    title = _README.read_bytes().splitlines()[0]
    is_bundle = readme.is_file() and readme.read_bytes().startswith(title)
    if folder.exists() and not is_bundle and (folder.is_file() or visible_files(folder)):
        raise KnotworkError(
            f"{folder} already holds something other than a student bundle. Choose a new folder."
        )
