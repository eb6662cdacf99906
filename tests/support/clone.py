"""The real library and packaging files around a tiny course, for tests of what is shipped."""

import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from knotwork.authoring import exercises
from support import tiny_course

REPOSITORY = Path(__file__).parents[2]
SECRETS = (b"7351", b"np.asarray(x) - np.mean(x)", b"names the outlier", b"By the definition")
OUTLINE = """[[week]]
lectures = ["01"]
sets = ["ps01"]
data = ["heights"]

[[week]]
lectures = ["02", "03"]
"""


def build_exercise(course, name):
    with exercises.proving_pool(course) as pool:
        return exercises.build_exercise(course, name, pool)


def write_lecture(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [new_code_cell(source, id=f"cell-{n}") for n, source in enumerate(sources)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def write_clone(root):
    course = tiny_course.write_course(root)
    for name in (
        "run.py",
        "pyproject.toml",
        "hatch_build.py",
        "constraints.txt",
        "environment.yml",
    ):
        shutil.copy(REPOSITORY / name, root)
    shutil.copytree(REPOSITORY / "lib", root / "lib", ignore=shutil.ignore_patterns("__pycache__"))
    (root / "data").mkdir()
    (root / "data" / "heights.csv").write_text("height\n160\n170\n")
    for name in ("00-welcome", "01-first", "02-second", "03-third"):
        write_lecture(course.lectures / f"{name}.ipynb", f"print({name!r})")
    course.outline.write_text(OUTLINE, encoding="utf-8")
    return course
