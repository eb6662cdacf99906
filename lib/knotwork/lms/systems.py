"""The systems that Knotwork knows, and telling whose a sheet is."""

from dataclasses import replace
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.lms.blackboard import Blackboard
from knotwork.lms.brightspace import Brightspace
from knotwork.lms.canvas import Canvas
from knotwork.lms.folders import Collected, Folders
from knotwork.lms.gradescope import Gradescope
from knotwork.lms.moodle import Moodle
from knotwork.lms.sheet import Sheet
from knotwork.lms.spreadsheets import load_table
from knotwork.lms.system import LMS

# In the order in which they are tried: those whose files are least like any other's come first.
HOSTED: tuple[LMS, ...] = (Gradescope(), Blackboard(), Brightspace(), Moodle(), Canvas())
COLLECTED, PLAIN = Collected(), Folders()
SYSTEMS = {lms.name: lms for lms in (*HOSTED, COLLECTED, PLAIN)}

_TITLE_ROWS = 30  # how far down the header may be


def read_sheet(path: Path) -> Sheet:
    """The students in a sheet, and its columns for marks."""
    table = [row for row in load_table(path) if "".join(row).strip()]
    width = max(map(len, table), default=0)
    rows = [row + [""] * (width - len(row)) for row in table]
    for at, header in enumerate(rows[:_TITLE_ROWS]):
        body = [row for row in rows[at + 1 :] if row != header]
        for lms in (*HOSTED, PLAIN):
            sheet = lms.read_sheet(Sheet(path, [title.strip() for title in header], body))
            if sheet and sheet.students:
                return replace(sheet, lms=lms.name)
    raise KnotworkError(
        f"{path.name} lists no students that can be recognised. Give the gradebook or worksheet "
        "that your LMS exports, or a sheet with a column titled id, login or email."
    )
