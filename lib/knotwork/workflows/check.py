"""`knotwork check`: a student's own notebook, against the course's pristine tests."""

from contextlib import suppress
from pathlib import Path

from knotwork import content
from knotwork.course import Course
from knotwork.errors import KnotworkError, Unreadable
from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from knotwork.judge.repair import closest
from knotwork.judge.report import Report
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.notebooks import read_notebook


def check_notebook(path: Path, *, hidden: bool, course: Path | None) -> tuple[ProblemSet, Report]:
    try:
        notebook = read_notebook(path.read_bytes())
    except Unreadable as error:
        raise KnotworkError(f"{path} {error}.") from error
    template = closest(map(ProblemSet.read, _templates(path, hidden, course)), notebook)
    if template is None:
        raise KnotworkError(f"{path} is not one of the course's problem sets.")
    with Pool.for_own_code() as pool:
        # Grading forgives a helper below its use. A check should catch it.
        report = grade_notebook(template, notebook, pool, hidden=hidden, reorder=False)
    if report.failure:
        raise KnotworkError(
            f"{path} couldn't be checked. {report.failure}\n{report.traceback}".strip()
        )
    return template, report


def _templates(notebook: Path, hidden: bool, folder: Path | None) -> list[Path]:
    """The masters or the exercises: of the course at hand, then of the installed one."""
    courses = [Course.find(folder)] if folder else []
    for start in () if folder else (notebook.parent, Path.cwd()):
        with suppress(KnotworkError):
            courses.append(Course.find(start))
    courses = list(dict.fromkeys([*courses, Course(content.ROOT)]))
    if not hidden:
        return [path for c in courses for path in sorted(c.exercises.glob("[!.]*/*.ipynb"))]
    if masters := [path for course in courses for path in course.masters().values()]:
        return masters
    raise KnotworkError(
        "--hidden needs the course's solutions, and this copy has none. Leave it out to run the "
        "visible tests, or pass --course DIR if you have the full course."
    )
