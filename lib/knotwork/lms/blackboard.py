"""Blackboard: its zip of attempts, and its Grade Center's sheet."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from knotwork.errors import Unreadable
from knotwork.lms.entries import Entry
from knotwork.lms.sheet import Column, Sheet, parse_number
from knotwork.lms.students import ANY
from knotwork.lms.system import LMS, Claim, Claimer, Upload, below

# Such as "PS 1_alee_attempt_2024-09-20-22-35-01_work.ipynb". Each attempt has a ".txt" receipt.
_FILE = re.compile(r"(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_RECEIPT = re.compile(r"[^:\n]*: *(?P<name>.*?) *\((?P<login>[^()\s]+)\)\s*$", re.MULTILINE)
_COLUMN = re.compile(r"(?P<label>.*?)\s*\[[^\[\]:]*:(?P<what>[^\[\]]*)\]\s*\|\d+")
_POINTS = re.compile(r"\s*([\d.,]+)(?: (?!percent|letter|text|complete)\S+)?\s*", re.IGNORECASE)
_USERNAME = 2  # its column, in any language


class Blackboard(LMS):
    name, title = "blackboard", "Blackboard"

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        found = [(match, entry) for entry in entries if (match := _FILE.fullmatch(entry.parts[0]))]
        if not found:
            return None
        # Both a title and a username may hold underscores. A receipt says where they meet.
        stems, names = sorted({match["who"] for match, _ in found}), {}
        parts = zip(stems[0].split("_")[:-1], stems[-1].split("_")[:-1], strict=False)
        title = "_".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], parts))
        for match, entry in found:
            if not match["file"] and (receipt := _receipt(entry)):
                names[match["who"]] = receipt["name"]
                if match["who"].endswith(ending := f"_{receipt['login']}"):
                    title = match["who"].removesuffix(ending)

        def claim(entry: Entry) -> Claim | None:
            if not (match := _FILE.fullmatch(entry.parts[0])):
                return None
            student = match["who"].removeprefix(f"{title}_")
            upload = Upload(self.name, student, ((ANY, student),), names.get(match["who"], ""))
            with suppress(ValueError):
                upload = replace(upload, time=datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S"))
            return Claim(upload, below(entry, match["file"] or "receipt.txt"), match["time"])

        return claim

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        found = {at: m for at, title in enumerate(sheet.header) if (m := _COLUMN.fullmatch(title))}
        if not found:
            return None
        # Without the id at the end of its title, an import would make a new column of text.
        columns = [
            Column(at, match[0], match["label"], parse_number(points[1]))
            for at, match in found.items()
            if (points := _POINTS.fullmatch(match["what"]))
        ]
        places = {"login": min(_USERNAME, min(found) - 1)} | sheet.places()
        students = sheet.read_students(places, "sis")
        return replace(sheet, students=students, columns=columns, dropped=frozenset(found))


def _receipt(entry: Entry) -> re.Match[str] | None:
    """Its first line is such as "Name: Ann Lee (alee)"."""
    with suppress(Unreadable):
        return _RECEIPT.match(replace(entry, size=500).read().decode(errors="replace"))
    return None
