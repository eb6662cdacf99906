"""Imports point one way, as docs/architecture.md draws them."""

import ast
import graphlib
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import knotwork

PACKAGE = Path(knotwork.__file__).parent
FOUNDATIONS = {path.stem for path in PACKAGE.glob("[!_]*.py")}
# Each package may import only those listed for it, all of which stand above it.
MAY_IMPORT = {
    "course": set(),
    "problemset": {"course"},
    "check": set(),
    "judge": {"course", "problemset", "check"},
    "lms": {"course", "problemset"},
    "gradebook": {"course", "problemset", "check", "judge", "lms"},
    "reports": {"course", "problemset", "check", "judge", "lms", "gradebook"},
    "workflows": {"course", "problemset", "judge", "lms", "gradebook", "reports"},
    "authoring": {"course", "problemset", "judge", "workflows"},
    "workspace": {"course"},
    "cli": {
        *("course", "problemset", "lms", "gradebook", "reports", "workflows"),
        *("authoring", "workspace"),
    },
    "explore": {"plots", "models", "datasets"},
    "plots": {"models"},
    "models": set(),
    "datasets": set(),
}


def imported_by(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_every_package_has_a_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(MAY_IMPORT)


@pytest.mark.parametrize("part", [*MAY_IMPORT, *sorted(FOUNDATIONS)])
def test_imports_point_one_way(part):
    allowed = {"", part, *FOUNDATIONS, *MAY_IMPORT.get(part, ())}
    paths = [PACKAGE / f"{part}.py"] if part in FOUNDATIONS else (PACKAGE / part).rglob("*.py")
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in paths
        for name in imported_by(path)
        if name.split(".")[0] == "knotwork" and name.partition(".")[2].split(".")[0] not in allowed
    ]
    assert wrong == []


def test_the_arrows_make_no_circle_among_packages_or_among_the_teaching_modules():
    teaching = graphlib.TopologicalSorter(MAY_IMPORT).static_order()
    graph = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): {
            each for name in imported_by(path) for each in (name, name.rpartition(".")[0])
        }
        for package in set(teaching) - {"explore", "plots", "models", "datasets"}
        for path in (PACKAGE / package).rglob("[!_]*.py")
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= graph.keys()


def test_the_judge_knows_nothing_of_nbgrader():
    code = "import sys, knotwork.judge.grading, knotwork.judge.worker; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"nbgrader", "sqlalchemy", "knotwork.gradebook"} & set(loaded)


def test_one_module_lists_the_systems():
    names = {f"knotwork.lms.{n}" for n in ("canvas", "moodle", "brightspace", "blackboard")}
    users = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if any(name.rpartition(".")[0] in names for name in imported_by(path))
    }
    assert users == {"lms/systems.py"}


def test_models_never_draw():
    names = {name for path in (PACKAGE / "models").rglob("*.py") for name in imported_by(path)}
    assert not {name.split(".")[0] for name in names} & {"matplotlib", "ipywidgets", "PIL"}


def test_the_package_and_its_command_load_no_heavy_library():
    code = "import sys, knotwork.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"numpy", "pandas", "matplotlib", "nbformat", "nbgrader", "traitlets", "jinja2"}
    assert not heavy & set(loaded)
