"""Copying the course's notebooks into a workspace, without ever overwriting a student's work."""

import hashlib
import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from knotwork import content
from knotwork.course.links import unlinked
from knotwork.course.release import DATA_README, FOLDERS, TIMETABLE, student_files
from knotwork.errors import KnotworkError
from knotwork.files import write_whole

RECORD = ".knotwork.json"
FORMAT = 1


@dataclass
class Delivery:
    """What one `deliver` did, as paths within the workspace."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    beside: dict[str, str] = field(default_factory=dict)
    notebooks: list[bytes] = field(default_factory=list, compare=False)  # all, as released


@dataclass(frozen=True)
class Digests:
    """A file's digest, and that of the part which a student's work would change."""

    whole: str
    work: str | None  # the first release didn't record it

    @classmethod
    def of(cls, data: bytes) -> "Digests":
        """Running a notebook is no work, and its links change as later weeks are released."""
        work = data
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            notebook = json.loads(data)
            notebook["metadata"].pop("language_info", None)  # merely opening it rewrites this
            data = json.dumps(notebook, sort_keys=True).encode()
            texts = [
                unlinked(text) if cell["cell_type"] == "markdown" else text
                for cell in notebook["cells"]
                if (text := "".join(cell["source"]).strip()) and cell.get("id") != TIMETABLE
            ]
            work = json.dumps(texts).encode()
        return cls(hashlib.sha256(data).hexdigest(), hashlib.sha256(work).hexdigest())

    def is_like(self, other: "Digests") -> bool:
        return self.whole == other.whole or self.work == other.work


def deliver(
    workspace: Path, source: Path = content.ROOT, skip: Callable[[str], bool] = lambda name: False
) -> Delivery:
    """Bring `workspace` up to date with the notebooks and pages that `source` has released.

    `skip` picks files, by their paths within the workspace, to leave for a later delivery.
    """
    place, source = workspace.resolve(), source.resolve()
    if place == source or any(place.is_relative_to(source / name) for name in FOLDERS):
        raise KnotworkError(
            f"{place} holds the course's own notebooks, which an update replaces. "
            "Choose another folder for your work."
        )
    files = {
        name: data
        for name, data in student_files(source).items()
        if name == DATA_README or not name.startswith("data/")  # `kw.load` finds the data
        if not skip(name)
    }
    delivery = Delivery(notebooks=[d for name, d in files.items() if name.endswith(".ipynb")])
    try:
        given = _read_record(workspace)
        for name, data in files.items():
            _deliver_file(workspace, name, data, given, delivery)
        record = {
            "format": FORMAT,
            "files": {name: each.whole for name, each in given.items()},
            "work": {name: each.work for name, each in given.items()},
        }
        write_whole(workspace / RECORD, json.dumps(record, indent=1, sort_keys=True).encode())
    except OSError as error:
        raise KnotworkError(
            f"Cannot write the workspace {workspace}: {error.strerror} ({error.filename})."
        ) from error
    return delivery


def _deliver_file(
    workspace: Path, name: str, data: bytes, given: dict[str, Digests], delivery: Delivery
) -> None:
    """`given` holds the digests of the version last handed over under each name."""
    new, target = Digests.of(data), workspace / name

    def holds_no_work(name: str) -> bool:
        if not (path := workspace / name).exists():
            return True
        held = Digests.of(path.read_bytes())
        return held.work == new.work or (name in given and held.is_like(given[name]))

    old = given.get(name, Digests("", None))
    if not target.exists():
        write_whole(target, data)
        delivery.added.append(name)
    elif old.whole != new.whole and holds_no_work(name):
        is_corrected = Digests.of(target.read_bytes()).work != new.work
        # Without a record, the outputs may be all that the student would miss.
        if is_corrected or name in given:
            write_whole(target, data)
        delivery.refreshed += [name] * is_corrected
    elif not old.is_like(new):
        marks = ("new" if count == 1 else f"new-{count}" for count in itertools.count(1))
        names = (Path(name).with_stem(f"{target.stem}.{mark}").as_posix() for mark in marks)
        spare = next(filter(holds_no_work, names))
        write_whole(workspace / spare, data)
        given[spare] = new
        delivery.beside[name] = spare
    given[name] = new


def _read_record(workspace: Path) -> dict[str, Digests]:
    try:
        record = json.loads((workspace / RECORD).read_bytes())
        if record["format"] <= FORMAT:
            work = record.get("work", {})
            return {name: Digests(whole, work.get(name)) for name, whole in record["files"].items()}
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        # With no record, every file that differs counts as the student's work.
        return {}
    raise KnotworkError(f"{workspace} was set up by a later Knotwork. Open it with that one.")
