"""Canvas: its zip of submissions, its gradebook, and re-uploaded feedback."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import PurePosixPath

from knotwork.lms.entries import Entry
from knotwork.lms.folders import is_work
from knotwork.lms.sheet import Column, Sheet, decimal_sign, parse_number
from knotwork.lms.system import LMS, Claim, Claimer, Feedback, Upload, below, plain_name

_FILE = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{5})" + _FILE)
# Canvas removes "_12_" from inside a name, but a name may still end in "_12". A short number
# before two long ones is therefore the name's.
_NAMED = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?!\d\d?_\d{4,}_\d{5,}_)(?P<id>[1-9]\d*)" + _FILE
)
_TOTAL = re.compile(r"(?:current|final|override) (?:score|points|grade)", re.IGNORECASE)
_COLUMN_ID = re.compile(r"\s*\(\d+\)$")
_STAND_IN = ("student, test", "test student")  # made by Canvas's "Student View"


class Canvas(LMS):
    name, title = "canvas", "Canvas"
    excused = "EX"

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        """Most of the work is named in its way, and no id goes with two names, as a year would."""
        work = {entry.parts[0]: entry for entry in entries if is_work(entry)}
        claims = {top: claim for top, entry in work.items() if (claim := _claim(entry))}
        people = {(c.upload.student, c.upload.name) for c in claims.values() if c.upload.name}
        is_most = 2 * len(claims) > len(work) and len(people) == len(dict(people))
        is_one_folder = len(work) == 1 and all(len(entry.parts) > 1 for entry in work.values())
        return _claim if is_most and not is_one_folder else None

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        """Canvas writes these titles in English whatever the account's language."""
        titles = set(sheet.titles)
        has_marks = any(_COLUMN_ID.search(title) for title in sheet.header) or "section" in titles
        if not ("id" in titles and titles & {"student", "lastname"} and has_marks):
            return None
        cells = ([cell.strip().casefold() for cell in row] for row in sheet.rows)
        maxima = next((row for row in cells if "points possible" in row), [""] * len(sheet.header))
        students = sheet.read_students(sheet.places(), "lms")
        for student in students.values():
            student.enrolled = student.name.casefold() not in _STAND_IN
        columns = [
            Column(at, title, _COLUMN_ID.sub("", title), parse_number(maxima[at]))
            for at, title in enumerate(sheet.header)
            if title and at in sheet.impersonal() and not _TOTAL.search(title)
        ]
        # Its importer compares every column with the live marks, so an old one would undo them.
        sheet = replace(sheet, students=students, columns=columns, dropped=sheet.impersonal())
        return replace(sheet, decimal=",", separator=";") if decimal_sign(maxima) == "," else sheet

    def feedback_file(
        self, upload: Upload, assignment: str, feedback: Feedback
    ) -> tuple[str, bytes] | None:
        """Canvas delivers it under the name of the student's own file, so it is of that kind."""
        if not upload.reply_to:
            return None
        attachment = PurePosixPath(upload.reply_to)
        owner = f"{plain_name(upload) if upload.name else 'anon'}_{upload.student}"
        name = f"{owner}_{attachment.stem}_{assignment}-feedback"
        if attachment.suffix == ".ipynb":
            return f"{name}.ipynb", feedback.notebook()
        if attachment.suffix == ".zip":
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                archive.writestr(f"{assignment}-feedback.html", feedback.page())
            return f"{name}.zip", packed.getvalue()
        return f"{name}.html", feedback.page()


def _claim(entry: Entry) -> Claim | None:
    if not (match := _ANONYMOUS.fullmatch(entry.parts[0]) or _NAMED.fullmatch(entry.parts[0])):
        return None
    id, number, file = match["id"], match["attachment"], match["file"] or match["entry"]
    kind = ".ipynb" if ".ipynb" in file.lower() else PurePosixPath(file.lower()).suffix
    upload = Upload(
        Canvas.name,
        id,
        ids=(("lms", id), ("id", id)),
        name=match["name"],
        late=bool(match["late"]),
        number=int(number) if number else None,
        is_group=None,  # a group's file bears the group's name, and the id of one member
        reply_to=number + kind if number else "",
    )
    return Claim(upload, below(entry, file))
