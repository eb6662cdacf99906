"""The interface that each LMS's module fills in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

from knotwork.lms.entries import Entry
from knotwork.lms.sheet import Column, Sheet


@dataclass(frozen=True)
class Upload:
    """What an LMS's download says about one attempt by one student."""

    lms: str
    student: str  # the id as the download spells it
    ids: tuple[tuple[str, str], ...]  # (kind, id) pairs to find on the roster, surest first
    name: str = ""
    late: bool | None = None
    time: datetime | None = None  # without a zone, it is by the LMS's own clock
    number: int | None = None  # rises with each upload
    dated: datetime | None = None  # the latest time on its files, which is only a hint of its age
    is_group: bool | None = False  # None: only its name can tell
    reply_to: str = ""  # what the LMS needs in the name of a feedback file

    def is_older_than(self, other: "Upload") -> bool:
        """Whether that is known for certain."""
        if self.time and other.time and bool(self.time.tzinfo) == bool(other.time.tzinfo):
            return self.time < other.time
        return bool(self.number and other.number and self.number < other.number)


@dataclass(frozen=True)
class Claim:
    """A file in a download: whose it is, and its path within their work."""

    upload: Upload
    entry: Entry | None  # None: it belongs to another set
    attempt: str = ""


Claimer = Callable[[Entry], Claim | None]


class Feedback(Protocol):
    """A student's feedback, in the forms that an LMS can deliver."""

    def page(self) -> bytes: ...

    def notebook(self) -> bytes: ...


class LMS:
    """The defaults suit a system that takes no feedback in bulk."""

    name: str
    title: str
    own_files = re.compile("(?!)")  # what a download holds beside the students' work
    ids_are_for_one_set = False
    can_pass_maximum = True
    excused: str | None = None  # the mark that its importer reads as an excuse
    zero = "0"
    advice = ""  # what to know when importing its sheet

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        """How to tell whose each file is, if these files are this system's download."""
        raise NotImplementedError

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        """The sheet with its students and columns, if it is this system's."""
        raise NotImplementedError

    def only_column(self, sheet: Sheet) -> Column | None:
        """The column for marks, if the sheet is one assignment's and doesn't say whose."""
        return None

    def feedback_file(
        self, upload: Upload, assignment: str, feedback: Feedback
    ) -> tuple[str, bytes] | None:
        """The feedback's name and content for the system's bulk upload."""
        return None


def below(entry: Entry, first: str = "") -> Entry:
    """The entry with the first part of its path dropped, or replaced by `first`."""
    return replace(entry, parts=(first, *entry.parts[1:]) if first else entry.parts[1:])


def plain_name(upload: Upload) -> str:
    """The student's name, without the underscores and digits that an LMS would split it at."""
    return " ".join(re.findall(r"[^\W\d_]+", upload.name)) or "student"
