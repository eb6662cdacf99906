"""Where the hub keeps things, and who may open which part of the clone."""

import shutil
import subprocess
from pathlib import Path

from knotwork.errors import KnotworkError

HUB = Path(__file__).resolve().parents[1]
CLONE = HUB.parent
SETTINGS = HUB / "jupyter"
EXCHANGE = HUB / "exchange"
RELEASED = HUB / "released"
PRIVATE = HUB / "private"
STAFF, STUDENTS = HUB / "staff.csv", HUB / "students.csv"

COURSE_ID = "knotwork"
GRADER = "knotwork-grader"

OUTBOUND = EXCHANGE / COURSE_ID / "outbound"
TITLE = RELEASED / "title.txt"
STAMP = RELEASED / "stamp.txt"
"""Changes whenever the released files have, and only after them."""

# Whatever else the clone holds, now or in a later release, is closed to students.
_OPEN_TO_STUDENTS = {".venv", "lib", "hub"}
# Root runs run.py, lib/ and hub/, so staff may not change those.
_EDITED_BY_STAFF = {"course", "solutions", "exercises", "data", "lectures"}


def set_permissions() -> None:
    """Close the clone to students, hand the course to the grader, and lay out the exchange."""
    for path in CLONE.iterdir():
        if path.name in _EDITED_BY_STAFF:
            subprocess.run(["chown", "-hR", f"{GRADER}:", path], check=True)
        if path.name not in _OPEN_TO_STUDENTS and not path.is_symlink():
            shutil.chown(path, group=GRADER)
            path.chmod(path.stat().st_mode & 0o750)
    for path in (STAFF, STUDENTS):
        path.chmod(0o600)
    _folder(PRIVATE, 0o700, "root")
    # nbgrader wants students to be able to write here; the sticky bit stops them from moving
    # the course's folder aside.
    _folder(EXCHANGE, 0o1777, "root")
    _folder(EXCHANGE / COURSE_ID, 0o755, GRADER)
    _folder(RELEASED, 0o755, GRADER)


def _folder(path: Path, mode: int, owner: str) -> None:
    path.mkdir(mode=0o700, exist_ok=True)
    if path.is_symlink():
        raise KnotworkError(f"{path} must be a folder, not a link.")
    shutil.chown(path, owner, owner)
    path.chmod(mode)
