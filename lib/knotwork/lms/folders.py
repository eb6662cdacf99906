"""Work that came through no LMS: a folder or a notebook for each student, and a plain roster."""

import re
from dataclasses import replace

from knotwork.lms.entries import Entry
from knotwork.lms.names import FITS_A_FOLDER
from knotwork.lms.sheet import Column, Sheet
from knotwork.lms.students import ANY
from knotwork.lms.system import LMS, Claim, Claimer, Upload, below

# The files that nbgrader's exchange puts beside a student's work.
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"

_LOOSE = re.compile(r"(?P<id>.+?)\.(?:ipynb\b.*|zip|pdf|html?|docx?)", re.IGNORECASE)
_BROWSER_COPY = re.compile(r" ?\(\d+\)$")


class Folders(LMS):
    """`<student>/<notebook>` or `<student>.ipynb`."""

    name, title = "plain", "A plain sheet"

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        return lambda entry: self.claim(entry, assignment)

    def claim(self, entry: Entry, assignment: str) -> Claim | None:
        top = entry.parts[0]
        if len(entry.parts) > 1:
            return Claim(self.upload(top), below(entry))
        if match := _LOOSE.fullmatch(top):
            # "ann (1)" is Ann's second file, but "ps01 (1)" is somebody else's first.
            whole = match["id"].lower().startswith(assignment.lower())
            top = match["id"] if whole else _BROWSER_COPY.sub("", match["id"])
        return Claim(self.upload(top), entry) if match or entry.refusal else None

    def upload(self, student: str) -> Upload:
        return Upload(self.name, student, ((ANY, student),))

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        titles, places = sheet.titles, sheet.places()
        if "student" in titles and not places.keys() & {"id", "login", "email", "sis"}:
            # As in our own grades.csv, a lone "student" column is the id.
            places["id"] = titles.index("student")
            if places["name"] == places["id"]:
                del places["name"]
        elif "id" in titles and "lmsuserid" in titles and "login" not in places:
            # nbgrader's own list of students.
            places |= {"login": places["id"], "id": titles.index("lmsuserid")}
        students = sheet.read_students(places)
        for at, row in enumerate(sheet.rows):
            cells = [cell.strip() for cell in row if cell.strip()]
            is_alone = len(cells) == 1 < sum(map(bool, titles))
            if is_alone and not FITS_A_FOLDER.fullmatch(cells[0]):  # such as "Total: 30"
                students.pop(at, None)
        named = [(at, sheet.header[at]) for at in sorted(sheet.impersonal()) if titles[at]]
        columns = [Column(at, title, title, None) for at, title in named]
        return replace(sheet, students=students, columns=columns)


class Collected(Folders):
    """`<student>/<set>/<notebook>`, as `nbgrader collect` leaves it, with other sets beside."""

    name = "nbgrader"

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        if any(is_notebook(entry) and len(entry.parts) < 3 for entry in entries) or not any(
            len(entry.parts) > 2 and is_a_set(entry.parts[1], assignment) for entry in entries
        ):
            return None
        collected = {entry.parts[1] for entry in entries if entry.parts[2:] == (TIMESTAMP,)}

        def claim(entry: Entry) -> Claim | None:
            folder = entry.parts[1] if len(entry.parts) > 2 else ""
            if folder == assignment:
                return Claim(self.upload(entry.parts[0]), below(below(entry)))
            if folder in collected or is_a_set(folder, assignment):
                return Claim(self.upload(entry.parts[0]), None)
            return self.claim(entry, assignment)

        return claim


def is_work(entry: Entry) -> bool:
    return len(entry.parts) > 1 or _LOOSE.fullmatch(entry.parts[0]) is not None


def is_notebook(entry: Entry) -> bool:
    return ".ipynb" in "".join(entry.parts[-1:]).lower()


def is_a_set(folder: str, assignment: str) -> bool:
    """Whether the folder is named as `assignment` is, apart from its number."""
    return re.sub(r"\d+", "0", folder) == re.sub(r"\d+", "0", assignment)
