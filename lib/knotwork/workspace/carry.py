"""Carrying a student's work into a later bundle, which is usually unpacked in a new folder."""

import itertools
import json
import os
import secrets
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.workspace.deliver import RECORD

_TAG = ".knotwork-tag"  # tells the workspace last used from earlier ones, wherever it is moved
_MOST_FOLDERS = 20_000  # a search of a few seconds
_NEVER_WORK = {"AppData", "Library", "node_modules", "site-packages"}


@dataclass(frozen=True)
class _Latest:
    place: Path
    tag: str | None  # the first release gave none

    def is_in(self, folder: Path) -> bool:
        with suppress(OSError):
            if (folder / _TAG).is_file() and self.tag:
                return (folder / _TAG).read_bytes() == self.tag.encode()
            if (folder / RECORD).is_file():
                return folder == self.place or not (self.tag or (folder / _TAG).exists())
        return False


def is_bundle(root: Path) -> bool:
    return (root / "run.py").is_file() and not (root / "solutions").exists()


def carry_forward(workspace: Path) -> str | None:
    """Start `workspace` as a copy of the one last used; return what the student should know.

    It is a copy so that deleting the old bundle's folder, as students will, loses nothing.
    """
    workspace, latest = workspace.resolve(), _recall()
    is_new = not (workspace.exists() and any(workspace.iterdir()))
    news = None
    # A tag shows that this is the latest, moved or copied here by the student.
    if latest and not (latest.tag and latest.is_in(workspace)):
        earlier = latest.place if latest.is_in(latest.place) else _search(latest, workspace)
        if earlier is None:
            news = f"Your work was last in {latest.place}, and is no longer there."
            if is_new:
                raise KnotworkError(
                    f"{news} Copy that folder to {workspace}, and run this again. To start with "
                    "no work instead, first run: python run.py init workspace"
                )
            news += " From now on, new bundles will copy this workspace instead."
        elif is_new:
            _copy(earlier, workspace)
            news = f"Copied your work from {earlier}. Use this folder from now on."
        elif earlier != workspace:
            _remember(_Latest(earlier, latest.tag))
            return f"You have a later workspace in {earlier}. Work saved here does not reach it."
    if latest is None or not latest.tag or latest.place != workspace or news:
        tag = secrets.token_hex(16)
        write_whole(workspace / _TAG, tag.encode())
        _remember(_Latest(workspace, tag))
    return news


def _search(latest: _Latest, workspace: Path) -> Path | None:
    """Where the workspace was moved to. Of several copies, the one that was worked in last."""
    near = [*workspace.parents[:2], *latest.place.parents[:2], Path.home()]
    folders = itertools.islice(_folders_under(near), _MOST_FOLDERS)
    return max(filter(latest.is_in, folders), key=_last_saved, default=None)


def _folders_under(starts: list[Path]) -> Iterator[Path]:
    """The shallowest first, without hidden folders or links."""
    queue, seen = deque(starts), set()
    while queue:
        if (folder := queue.popleft()) in seen or folder == folder.parent:
            continue
        seen.add(folder)
        yield folder
        with suppress(OSError), os.scandir(folder) as entries:
            queue.extend(
                Path(entry.path)
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and not (entry.name.startswith((".", "$")) or entry.name in _NEVER_WORK)
            )


def _last_saved(workspace: Path) -> float:
    notebooks = filter(Path.is_file, workspace.rglob("*.ipynb"))
    return max((path.stat().st_mtime for path in notebooks), default=0)


def _copy(earlier: Path, workspace: Path) -> None:
    try:
        with tempfile.TemporaryDirectory(prefix=".copying-", dir=workspace.parent) as scratch:
            shutil.copytree(earlier, Path(scratch, "work"), ignore_dangling_symlinks=True)
            with suppress(FileNotFoundError):
                workspace.rmdir()
            Path(scratch, "work").rename(workspace)
    except OSError as error:
        raise KnotworkError(f"Cannot copy your work from {earlier}: {error}") from error


def _memory() -> Path:
    return Path(jupyter_data_dir(), "knotwork", "last-workspace.json")


def _remember(latest: _Latest) -> None:
    memory = {"format": 1, "workspace": str(latest.place), "tag": latest.tag}
    write_whole(_memory(), json.dumps(memory).encode())


def _recall() -> _Latest | None:
    try:
        memory = json.loads(_memory().read_bytes())
        return _Latest(Path(memory["workspace"]), memory.get("tag"))
    except (OSError, ValueError, KeyError, TypeError):
        return None
