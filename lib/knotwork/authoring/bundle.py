"""The folder that an instructor posts for a class: everything a student needs, and no solution."""

from pathlib import Path

from knotwork.authoring import exercises
from knotwork.course import Course
from knotwork.course.release import FOLDERS, Release
from knotwork.course.selection import Selection
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.files import visible_files, write_whole
from knotwork.judge.proof import prove
from knotwork.problemset.editions import keep_released
from knotwork.problemset.model import ProblemSet
from knotwork.workflows.releasing import class_deadlines

_INSTALLATION = ("run.py", "pyproject.toml", "hatch_build.py", "constraints.txt", "environment.yml")
_README = Path(__file__).with_name("student-readme.md")
# Rewriting a bundle prunes these, so that a week can be taken back.
_FOLDERS = ("lib", *FOLDERS)


def write_bundle(term: Term, chosen: Selection, folder: Path) -> None:
    """Write a bundle to a new folder, or over an earlier bundle."""
    course, folder = term.course, folder.resolve()
    _check_destination(course, folder)
    placed = {
        folder / path.relative_to(course.root): path.read_bytes() for path in _program(course)
    }
    placed[folder / "README.md"] = _README.read_bytes()
    generated: dict[Path, bytes] = {}
    with exercises.proving_pool(course) as pool:
        for name in chosen.sets:
            generated |= exercises.generate(course, name)
            prove(ProblemSet.read(course.master(name)), pool)
    release = Release(term, chosen, generated, due=class_deadlines(course))
    placed |= {folder / name: content for name, content in release.files().items()}
    for name in chosen.sets:
        keep_released(course, name)
    # The README first: it marks the folder as a bundle, should this run be interrupted.
    for path in sorted(placed, key=lambda path: path != folder / "README.md"):
        write_whole(path, placed[path])
    for name in _FOLDERS:
        for path in set(visible_files(folder / name)) - set(placed):
            path.unlink()
        for path in sorted((folder / name).rglob("*"), reverse=True):
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()


def _program(course: Course) -> list[Path]:
    root = course.root
    if missing := [name for name in (*_INSTALLATION, "lib") if not (root / name).exists()]:
        raise KnotworkError(f"A bundle is made from a whole clone, and {root} has no {missing[0]}.")
    return [
        *(root / name for name in _INSTALLATION),
        *root.glob("LICEN[CS]E*"),
        *visible_files(root / "lib"),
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
