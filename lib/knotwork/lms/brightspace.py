"""Brightspace: its zip of submissions, its exported grades, and its feedback files."""

import re
from contextlib import suppress
from dataclasses import replace

from knotwork.course.times import local_time
from knotwork.lms.entries import Entry
from knotwork.lms.sheet import Column, Sheet, parse_number
from knotwork.lms.students import ANY
from knotwork.lms.system import LMS, Claim, Claimer, Feedback, Upload, below

# Such as "202020-29393 - Ann Lee - Sep 20, 2024 1035 PM", as a folder or before " - file".
_FILE = re.compile(
    r"(?P<prefix>(?P<user>\d+)-\d+ - (?:(?P<login>.+?) - )??(?P<name>(?:(?! - ).)+) - "
    r"(?P<time>(?:(?! - ).)*20\d\d(?:(?! - ).)+))(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(r"\b(\d\d?)[._]?(\d\d)(?=\s*(?:[ap]\.?m\.?)?$)", re.IGNORECASE)
_COLUMN = re.compile(
    r"(?P<label>.*?)(?: Points Grade)?\s*<.*MaxPoints:\s*(?P<most>[\d.,]+).*>", re.I
)


class Brightspace(LMS):
    name, title = "brightspace", "Brightspace"
    own_files = re.compile(r"index\.html")

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        return _claim if any(map(_claim, entries)) else None

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        columns = [
            Column(at, title, match["label"], parse_number(match["most"]))
            for at, title in enumerate(sheet.header)
            if (match := _COLUMN.fullmatch(title))
        ]
        if not (columns or {"orgdefinedid", "endoflineindicator"} & set(sheet.titles)):
            return None
        bare = [[cell.strip().removeprefix("#") for cell in row] for row in sheet.rows]
        students = replace(sheet, rows=bare).read_students(sheet.places())
        return replace(sheet, students=students, columns=columns, dropped=sheet.impersonal())

    def feedback_file(
        self, upload: Upload, assignment: str, feedback: Feedback
    ) -> tuple[str, bytes]:
        return f"{upload.reply_to} - {assignment}-feedback.html", feedback.page()


def _claim(entry: Entry) -> Claim | None:
    if not (match := _FILE.fullmatch(entry.parts[0])):
        return None
    # The leading number is in no sheet, so without a username the name has to do. A group's name
    # stands where a username would, and so fits nobody.
    student = match["login"] or f"brightspace-{match['user']}"
    ids = ((ANY, student),) if match["login"] else (("name", match["name"]),)
    upload = Upload(Brightspace.name, student, ids, match["name"], reply_to=match["prefix"])
    with suppress(ValueError):
        upload = replace(upload, time=local_time(_CLOCK.sub(r"\1:\2", match["time"])))
    return Claim(upload, below(entry, match["file"] or ""), attempt=match["time"])
