"""A student's files in the course: the originals, and what nbgrader expects in its folders."""

import json
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader.utils import rmtree

from knotwork.course.settings import Settings
from knotwork.files import fingerprint, write_whole
from knotwork.gradebook.records import Grading
from knotwork.lms.folders import SECRET, TIMESTAMP


def originals(settings: Settings, account: str, assignment: str, digest: str) -> Path:
    return settings.originals(account, assignment) / digest[:12]


def write_sealed(path: Path, notebook: dict[str, Any], grading: Grading) -> None:
    """Put the repaired notebook in `submitted/`, where nbgrader needs one under the set's name.

    The seal tells it from work that nbgrader has collected there, or an instructor's edit.
    """
    seal = {"seal": _cells(notebook), "grading": _grading(grading)}
    metadata = notebook["metadata"] | {"knotwork": notebook["metadata"]["knotwork"] | seal}
    write_notebook(path, notebook | {"metadata": metadata})


def seals(folder: Path) -> dict[str, bool]:
    """The notebooks in `folder` that Knotwork wrote, and whether each is unchanged."""
    found = {path.name: _read_seal(path) for path in folder.glob("*.ipynb")}
    return {name: seal[0] for name, seal in found.items() if seal}


def is_sealed_for(path: Path, grading: Grading) -> bool:
    return _read_seal(path) == (True, _grading(grading))


def _read_seal(path: Path) -> tuple[bool, str] | None:
    with suppress(OSError, KeyError, TypeError, ValueError, RecursionError):
        if path.is_file() and b'"seal"' in (data := path.read_bytes()):
            own = (notebook := json.loads(data))["metadata"]["knotwork"]
            return own["seal"] == _cells(notebook), own["grading"]
    return None


def write_notebook(path: Path, notebook: Mapping[str, Any]) -> None:
    # Not indented, which would take json off its fast path.
    replace_file(path, json.dumps(notebook, ensure_ascii=False).encode(errors="replace") + b"\n")


def copy_exchange_files(source: Path, destination: Path) -> None:
    for name in (TIMESTAMP, SECRET):
        if (source / name).is_file():
            replace_file(destination / name, (source / name).read_bytes())


def replace_file(path: Path, data: bytes) -> None:
    # nbgrader makes its output read-only, and Windows won't replace such a file.
    if path.is_file() and not os.access(path, os.W_OK):
        path.chmod(path.stat().st_mode | stat.S_IWUSR)
    write_whole(path, data)


def remove(place: Path) -> None:
    if place.is_dir() and not place.is_symlink():
        rmtree(str(place))
    else:
        place.unlink(missing_ok=True)


def _grading(grading: Grading) -> str:
    return fingerprint([grading.digest, grading.tests, grading.version])


def _cells(notebook: Mapping[str, Any]) -> str:
    return fingerprint([(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]])
