"""Knotwork's own lectures and sets. Only these are held to the house style."""

import shutil
from pathlib import Path

from knotwork.authoring.new import new_outline
from knotwork.course import Course

COURSE = Course(Path(__file__).parents[2])
_TOPICS = (
    *("welcome", "least-squares", "uncertainty", "multiple-regression"),
    *("categories-and-interactions", "diagnostics", "collinearity-and-selection"),
    *("logs-and-polynomials", "broken-sticks", "all-knots", "bayesian-regularization"),
    *("evidence", "smoothing-time-series", "ridge", "lasso"),
)
_PATHS = [COURSE.lectures / f"{number:02}-{topic}.ipynb" for number, topic in enumerate(_TOPICS)]
LECTURES = [path for path in _PATHS if path.is_file()]
SETS = [name for name in (f"ps{n:02}" for n in range(len(_TOPICS))) if name in COURSE.masters()]
EXERCISES = [path for name in SETS for path in (COURSE.exercises / name).glob("*.ipynb")]


def copy_course(root, route="fourteen-week"):
    """The course as it comes, whatever this clone's instructor has added or chosen."""
    names = "README.md", "CHANGELOG.md", "course/syllabus.md", "course/glossary.md"
    names += "course/routes.toml", "course/nbgrader_config.py"
    for path in (*LECTURES, *(COURSE.root / name for name in names)):
        (copy := root / path.relative_to(COURSE.root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    folders = [f"{kind}/{name}" for kind in ("solutions", "exercises") for name in SETS]
    for folder in (*folders, "data", "docs", "course/templates"):
        shutil.copytree(COURSE.root / folder, root / folder)
    new_outline(course := Course(root), route)
    return course
