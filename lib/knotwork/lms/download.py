"""A class's download, sorted into each student's attempts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from knotwork.errors import KnotworkError, Unreadable
from knotwork.lms.entries import Entry, open_entries
from knotwork.lms.folders import is_a_set, is_notebook, is_work
from knotwork.lms.system import Claim, Upload, below
from knotwork.lms.systems import HOSTED, PLAIN, SYSTEMS

_WRAPPER_WORDS = {"submitted", "submissions", "class", "students", "downloads", "collected"}

Attempt = tuple[Upload, list[Entry]]


@dataclass(frozen=True)
class Download:
    """`attempts` holds each student's, oldest first. No file has been read yet."""

    attempts: list[list[Attempt]]
    ignored: list[str]  # the paths of files that are nobody's


@contextmanager
def open_download(path: Path, assignment: str) -> Iterator[Download]:
    """Open a class's folder or zip, or one student's file."""
    with ExitStack() as stack:
        try:
            download = _sort(stack.enter_context(open_entries(path)), assignment)
        except Unreadable as cause:
            raise KnotworkError(f"{path} {cause}. Nothing was taken in.") from cause
        if not download.attempts:
            raise KnotworkError(
                f"{path} holds no submissions to {assignment}. Give your LMS's zip, or a folder or "
                "zip with a folder or a notebook for each student."
            )
        yield download


def _sort(entries: list[Entry], assignment: str) -> Download:
    while _is_wrapped(entries, assignment):
        entries = [below(entry) for entry in entries if len(entry.parts) > 1]
    claimers = ((lms, lms.claimer(entries, assignment)) for lms in SYSTEMS.values())
    lms, claimer = next((lms, claimer) for lms, claimer in claimers if claimer)
    claims: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    ignored = []
    for entry in entries:
        # A notebook that was emailed may have been dropped in among an LMS's files.
        claim = claimer(entry) or (PLAIN.claim(entry, assignment) if is_notebook(entry) else None)
        if claim and claim.entry:
            claims[claim.upload.student][claim.attempt].append(claim)
        elif not claim and not lms.own_files.fullmatch(path := "/".join(entry.parts)):
            ignored.append(path)
    return Download([_in_order(list(claims[each].values())) for each in sorted(claims)], ignored)


def _in_order(attempts: list[list[Claim]]) -> list[Attempt]:
    """Attempts that can't be ordered become one, so that a person chooses if they differ."""
    if all(claims[0].upload.time for claims in attempts):
        return sorted(map(_attempt, attempts), key=lambda attempt: attempt[0].time or 0)
    upload, entries = _attempt([claim for claims in attempts for claim in claims])
    return [(replace(upload, time=None), entries)]


def _attempt(claims: list[Claim]) -> Attempt:
    entries, uploads = [c.entry for c in claims if c.entry], [claim.upload for claim in claims]
    # Feedback replies to the notebook, if there is one among the files.
    upload = max(claims, key=lambda c: bool(c.entry and is_notebook(c.entry))).upload
    return replace(
        upload,
        late=any(each.late for each in uploads) or upload.late,
        number=max(filter(None, (each.number for each in uploads)), default=None),
        dated=max(filter(None, (entry.modified for entry in entries)), default=None),
    ), entries


def _is_wrapped(entries: list[Entry], assignment: str) -> bool:
    """Whether all the work is in one folder that is the class's, and not a lone student's."""
    work = [entry for entry in entries if is_work(entry)]
    if len({entry.parts[0] for entry in work}) != 1 or any(len(e.parts) == 1 for e in work):
        return False
    if any(lms.claimer(entries, assignment) for lms in HOSTED):
        return False
    top, inside = work[0].parts[0].lower(), [below(entry) for entry in work]
    if top == assignment.lower() or _WRAPPER_WORDS & set(re.findall(r"[a-z]+", top)):
        return True
    if any(lms.claimer(inside, assignment) for lms in HOSTED):
        return True
    if any(len(entry.parts) > 1 and is_a_set(entry.parts[0], assignment) for entry in inside):
        return False
    notebooks = [e.parts[0].lower() for e in inside if len(e.parts) == 1 and is_notebook(e)]
    if any(name.startswith(assignment.lower()) for name in notebooks):
        return False
    return len(notebooks) > 1 or any(len(e.parts) > 1 and is_work(e) for e in inside)
