"""Moodle: its zip of submissions, its grading worksheet, and its zip of feedback files."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

from knotwork.course.times import local_time
from knotwork.errors import KnotworkError
from knotwork.lms.entries import Entry
from knotwork.lms.sheet import Column, Sheet, decimal_sign, parse_number
from knotwork.lms.system import LMS, Claim, Claimer, Feedback, Upload, below, plain_name

_FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"(?P<word>\D{2,})(?P<id>[1-9]\d*)")


class Moodle(LMS):
    name, title = "moodle", "Moodle"
    ids_are_for_one_set = True
    can_pass_maximum = False
    zero = "0.00"  # its importer takes a bare 0 for no mark
    advice = (
        'Upload it before feedback.zip, with "Allow updating records that have been modified more '
        'recently" ticked if feedback is already there or Moodle is not in English.'
    )

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        uploads = {claim.upload for claim in map(_claim, entries) if claim}
        # With anonymous marking every folder bears one word, such as "Participant".
        names = {upload.name.replace(upload.student, "").strip() for upload in uploads}
        is_anonymous = len(names) == 1 and (len(uploads) > 1 or names == {"Participant"})
        return partial(_claim, is_anonymous=is_anonymous) if uploads else None

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        """Moodle translates its titles, so outside English a column is known by what it holds."""
        titles, places = sheet.titles, sheet.places()
        is_english = "identifier" in titles and "grade" in titles
        at = titles.index("identifier") if is_english else titles.index(max(titles, key=bool))
        found = [(row, m) for row in sheet.rows if (m := _PARTICIPANT.fullmatch(row[at].strip()))]
        if len({m["word"] for _, m in found}) != 1 or _PARTICIPANT.fullmatch(sheet.header[at]):
            return None
        sheet = replace(sheet, rows=[row for row, _ in found])
        if is_english:
            grade = titles.index("grade")
            maxima = sheet.cells(titles.index("maximumgrade")) if "maximumgrade" in titles else [""]
        elif (maximum := _maximum_column(sheet, at)) is not None:
            grade, maxima = maximum - 1, sheet.cells(maximum)
            emails = [i for i in range(at + 1, grade) if "@" in "".join(sheet.cells(i))]
            # With anonymous marking, only the status lies between the identifier and the grade.
            places = {"name": at + 1} if grade > at + 2 else {}
            places |= {"email": emails[0]} if emails else {}
        else:
            return None
        students, times = sheet.read_students(places | {"id": at}, self.name), {}
        for row, student in students.items():
            del student.ids[self.name]
            student.other_ids.append((self.name, found[row][1]["id"]))
            with suppress(ValueError):
                times[row] = local_time(sheet.rows[row][titles.index("lastmodifiedsubmission")])
        column = Column(grade, sheet.header[grade], "", parse_number(maxima[0]))
        return replace(
            sheet,
            students=students,
            columns=[] if "scale" in titles else [column],
            times=times,
            decimal="." if is_english else decimal_sign(maxima),  # in English, "7,5" is read as 7
        )

    def only_column(self, sheet: Sheet) -> Column | None:
        if not sheet.columns:
            raise KnotworkError(
                f"{sheet.path.name} is graded on a scale of words. In Moodle, set the assignment's "
                "grade type to Point, and download the worksheet again."
            )
        return sheet.columns[0]

    def feedback_file(
        self, upload: Upload, assignment: str, feedback: Feedback
    ) -> tuple[str, bytes]:
        owner = f"{plain_name(upload)}_{upload.student}"
        return f"{owner}_assignsubmission_file_{assignment}-feedback.html", feedback.page()


def _claim(entry: Entry, is_anonymous: bool = False) -> Claim | None:
    if not (match := _FILE.fullmatch(entry.parts[0])):
        return None
    # The name stands in until that set's worksheet gives the participant's address. A group's
    # folder bears the group's number, which may also be some participant's.
    ids = (Moodle.name, match["id"]), ("name", match["name"])
    upload = Upload(
        Moodle.name, match["id"], ids, match["name"], is_group=False if is_anonymous else None
    )
    return Claim(upload, below(entry, match["file"]))


def _maximum_column(sheet: Sheet, identifier: int) -> int | None:
    """The one number that follows the grades, and precedes "Grade can be changed" and the dates."""
    for index in reversed(range(identifier + 3, len(sheet.header) - 2)):
        maxima = set(map(parse_number, sheet.cells(index)))
        if (
            len(maxima) == 1
            and None not in maxima
            and all(sheet.header[index - 1 : index + 3])
            and all(not cell or parse_number(cell) is not None for cell in sheet.cells(index - 1))
            and all(cell and parse_number(cell) is None for cell in sheet.cells(index + 1))
        ):
            return index
    return None
