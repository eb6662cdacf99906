"""Writing a simulated class as nbgrader collects it, or as an LMS's zip beside its gradebook."""

import hashlib
import io
import json
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.lms.entries import CLASS_ZIP
from knotwork.lms.gradescope import METADATA
from knotwork.lms.names import SIMULATED_LMS_ID, is_simulated
from knotwork.lms.spreadsheets import write_rows
from knotwork.problemset.model import ProblemSet
from knotwork.workflows.demo import Simulated

SHEET = "gradebook.csv"
_MARKER = ".gitignore"
_MARKER_TEXT = "# Simulated by knotwork demo, and full of right answers.\n*\n"

Example = tuple[str, dict[str, object]]  # how a student's files' names start, and their row


def _canvas(student: Simulated, master: ProblemSet) -> Example:
    late = "_LATE" * (student.number % 15 == 0)
    row = {"Student": student.name, "ID": student.lms_id, "SIS Login ID": student.login}
    start = f"student{student.number:03d}{late}_{student.lms_id}_{10 * student.number}_"
    return start, {**row, "Section": "Simulated", f"{master.name} (1001)": None}


def _moodle(student: Simulated, master: ProblemSet) -> Example:
    # Each set numbers its participants afresh.
    id = SIMULATED_LMS_ID.format(
        int(re.sub(r"\D", "", f"0{master.name}")) % 99 * 10**4 + student.number
    )
    row = {
        "Identifier": f"Participant {id}",
        "Full name": student.name,
        "Email address": student.email,
    }
    marks = {"Status": "Submitted for grading", "Grade": None, "Maximum Grade": master.points}
    times = {
        "Last modified (submission)": "Monday, 1 February 2027, 9:30 PM",
        "Last modified (grade)": None,
    }
    return f"{student.name}_{id}_assignsubmission_file/", {**row, **marks, **times}


def _brightspace(student: Simulated, master: ProblemSet) -> Example:
    start = f"{student.lms_id}-1001 - {student.login} - {student.name} - Feb 1, 2027 930 PM/"
    column = f"{master.name} Points Grade <Numeric MaxPoints:{master.points:g}>"
    return start, {"Username": f"#{student.login}", column: None, "End-of-Line Indicator": "#"}


def _blackboard(student: Simulated, master: ProblemSet) -> Example:
    row = {"Last Name": f"{student.number:03d}", "First Name": "Student", "Username": student.login}
    column = f"{master.name} [Total Pts: {master.points:g} Score] |1001"
    return f"{master.name}_{student.login}_attempt_2027-02-01-21-30-00_", {**row, column: None}


def _gradescope(student: Simulated, master: ProblemSet) -> Example:
    row = {"Name": student.name, "SID": student.lms_id, "Email": student.email}
    return f"submission_{student.number}/", {
        **row,
        "Total Score": None,
        "Max Points": master.points,
    }


_EXAMPLES: dict[str, Callable[[Simulated, ProblemSet], Example]] = {
    each.__name__.removeprefix("_"): each
    for each in (_canvas, _moodle, _brightspace, _blackboard, _gradescope)
}


def write_class(
    course: Course, assignment: str, students: Iterable[Simulated], folder: Path, lms: str | None
) -> None:
    if lms and lms not in _EXAMPLES:
        raise KnotworkError(f"There is no LMS {lms!r}. Choose from {', '.join(_EXAMPLES)}.")
    _clear(folder, assignment)
    if lms:
        _write_download(ProblemSet.read(course.master(assignment)), students, folder, lms)
    for student in () if lms else students:
        for name, data in student.files.items():
            write_whole(folder / student.login / assignment / name, data)


def _write_download(
    master: ProblemSet, students: Iterable[Simulated], folder: Path, lms: str
) -> None:
    rows, submitters = [], {}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for student in students:
            start, row = _EXAMPLES[lms](student, master)
            rows.append(row)
            person = {":name": student.name, ":sid": student.lms_id, ":email": student.email}
            submitters[start.rstrip("/")] = {":submitters": [person]}
            for name, data in student.files.items():
                archive.writestr(zipfile.ZipInfo(start + name), data, zipfile.ZIP_DEFLATED)
        if lms == "gradescope":
            archive.writestr(zipfile.ZipInfo(METADATA), json.dumps(submitters))  # JSON is YAML too
    first, *_, last = columns = list(rows[0])
    maxima = [{first: "    Points Possible", last: master.points}] if lms == "canvas" else []
    write_whole(folder / CLASS_ZIP, packed.getvalue())
    write_rows(folder / SHEET, columns, [*maxima, *rows])
    digests = "".join(f"# {_digest(folder / name)}\n" for name in (CLASS_ZIP, SHEET))
    write_whole(folder / _MARKER, (_MARKER_TEXT + digests).encode())


def _clear(folder: Path, assignment: str) -> None:
    """Remove an earlier simulation of this set, and never anything else."""
    marker = (folder / _MARKER).read_text("utf-8") if (folder / _MARKER).is_file() else ""
    download = [path for name in (CLASS_ZIP, SHEET) if (path := folder / name).exists()]
    is_ours = marker.startswith(_MARKER_TEXT) and all(_digest(path) in marker for path in download)
    if folder.exists() and not is_ours and (folder.is_file() or any(folder.iterdir())):
        raise KnotworkError(f"{folder} already holds other files. Name a new or empty folder.")
    for path in download:
        path.unlink()
    write_whole(folder / _MARKER, _MARKER_TEXT.encode())
    for earlier in folder.glob(f"*/{assignment}"):
        if is_simulated(earlier.parent.name):
            shutil.rmtree(earlier)
            if not any(earlier.parent.iterdir()):
                earlier.parent.rmdir()


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
