"""Gradescope: its export of submissions, and its sheet of scores."""

import re
import statistics
from contextlib import suppress
from dataclasses import replace

import yaml
from dateutil.parser import parse

from knotwork.errors import Unreadable
from knotwork.lms.entries import Entry
from knotwork.lms.sheet import Column, Sheet, parse_number
from knotwork.lms.students import ANY
from knotwork.lms.system import LMS, Claim, Claimer, Upload, below

METADATA = "submission_metadata.yml"


class Gradescope(LMS):
    name, title = "gradescope", "Gradescope"
    own_files = re.compile(re.escape(METADATA))
    advice = "Gradescope imports no marks. To post them, export to your LMS's sheet."

    def claimer(self, entries: list[Entry], assignment: str) -> Claimer | None:
        metadata = next((entry for entry in entries if entry.parts == (METADATA,)), None)
        if metadata is None:
            return None
        try:
            # This loader builds only text, lists and dicts, whatever Ruby's tags ask for.
            listed = yaml.load(metadata.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            emails = (p.get(":email", "") for each in listed.values() for p in _submitters(each))
            domain = statistics.mode([_domain(email) for email in emails] or [""])
            uploads = {folder: _upload(folder, each, domain) for folder, each in listed.items()}
        except (yaml.YAMLError, AttributeError, TypeError) as error:
            raise Unreadable(f"has a damaged {METADATA}, which says whose the work is") from error

        def claim(entry: Entry) -> Claim | None:
            if (upload := uploads.get(entry.parts[0])) is None:
                return None
            return Claim(upload, below(entry) if entry.parts[1:] else entry, entry.parts[0])

        return claim

    def read_sheet(self, sheet: Sheet) -> Sheet | None:
        if not {"sid", "totalscore", "maxpoints"} <= set(sheet.titles):
            return None
        at, maxima = sheet.titles.index("totalscore"), sheet.cells(sheet.titles.index("maxpoints"))
        column = Column(at, sheet.header[at], "", parse_number(max(maxima, default="")))
        return replace(sheet, students=sheet.read_students(sheet.places()), columns=[column])

    def only_column(self, sheet: Sheet) -> Column | None:
        return sheet.columns[0]


def _submitters(listed: dict) -> list[dict]:
    return listed.get(":submitters") or [{}]


def _domain(email: str) -> str:
    return email.partition("@")[2].strip().casefold()


def _upload(folder: str, listed: dict, usual_domain: str) -> Upload:
    people = _submitters(listed)
    names = " and ".join(person.get(":name", "") for person in people)
    email, number = (people[0].get(key, "").strip() for key in (":email", ":sid"))
    ids = [(ANY, email), (ANY, number)]
    if _domain(email) == usual_domain:  # a private address may start with a classmate's login
        ids.append(("login", email.partition("@")[0]))
    if is_group := len(people) > 1:
        email, number, ids = "", "", []
    student = email or number or folder
    upload = Upload(Gradescope.name, student, tuple(ids), names, is_group=is_group)
    with suppress(KeyError, ValueError, OverflowError):
        upload = replace(upload, time=parse(listed[":created_at"]))
    return upload
