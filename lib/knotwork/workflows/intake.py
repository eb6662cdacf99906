"""Taking in what a class handed in: keeping every file, and deciding which attempt counts.

A step writes its files first and commits last, so one that is killed is simply done again.
"""

import statistics
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.utils import parse_utc
from rich.progress import Progress

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError, Unreadable
from knotwork.files import write_whole
from knotwork.gradebook import files
from knotwork.gradebook.accounts import account_for, keep_apart
from knotwork.gradebook.records import GradeStatus, Submission
from knotwork.gradebook.roster import Roster
from knotwork.gradebook.store import Records
from knotwork.lms.choice import Work, read_work
from knotwork.lms.download import Download, open_download
from knotwork.lms.entries import open_entries
from knotwork.lms.folders import SECRET, TIMESTAMP
from knotwork.lms.names import is_simulated
from knotwork.lms.system import Upload
from knotwork.lms.systems import COLLECTED, HOSTED, SYSTEMS
from knotwork.reports.terminal import printable
from knotwork.workflows.masters import Masters

_SAMPLED = 20  # students, to tell the wrong download from the right one
_MORE_THAN_CHANCE = 3  # fewer unreadable hand-ins than this may be the students' own slips
_CLOCKS_DIFFER_BY = timedelta(minutes=1)
_BY_HAND = "the work that you chose by hand"


class Intake:
    """One set's intake. `news` gathers what the instructor should be told."""

    def __init__(self, gradebook: Gradebook, settings: Settings, masters: Masters) -> None:
        self.gradebook, self.settings, self.masters = gradebook, settings, masters
        self.assignment, self.records = masters.name, Records(gradebook, masters.name)
        self.news: list[str] = []
        self.outdated: list[str] = []  # students whose upload was older than their current work
        self._holds_simulated: bool | None = None

    @cached_property
    def roster(self) -> Roster:
        """The class as it was when first asked for."""
        return Roster(self.gradebook)

    def take_download(self, path: Path, progress: Progress) -> None:
        with open_download(path, self.assignment) as download:
            self._refuse_the_wrong_download(path, download)
            self.news += [
                f"{name} belongs to no student, and was ignored." for name in download.ignored
            ]
            real = [each for each in download.attempts if not is_simulated(each[0][0].student)]
            if 0 < len(real) < len(download.attempts):
                self.news.append(f"The simulated students in {path} were left out.")
            for attempts in progress.track(real or download.attempts, description="Taking in"):
                for attempt in attempts:
                    work = read_work(attempt[1], self.masters)
                    self._take(_timed(attempt[0], work), work, is_last=attempt is attempts[-1])

    def take_collected(self, only: str | None = None) -> None:
        """Take in what is new in nbgrader's `submitted/`, for everyone or for one student."""
        folders = sorted(self.settings.submitted("", "").glob(f"*/{self.assignment}/"))
        for folder in [self.settings.submitted(only, self.assignment)] if only else folders:
            student = folder.parent.name
            before, seals = self.records.get(student), files.seals(folder)
            if not folder.is_dir() or (before and seals and all(seals.values())):
                continue
            # An instructor's edit to the repaired notebook outranks the files left beside it.
            work = self.read_file(folder, only=[*seals, TIMESTAMP, SECRET] if seals else ())
            if work is None:
                continue
            upload = _timed(COLLECTED.upload(student), work)
            account = student if before else self.account_for(upload)
            before = before or self.records.get(account)
            # `nbgrader collect --before-duedate` goes back to an earlier hand-in on purpose.
            is_recollected = before and upload.time not in (None, before.upload.time)
            if before and not is_recollected and work.digest in before.digests[:-1]:
                self._keep_originals(account, work)
            else:
                self.make_current(account, upload, work)

    def read_file(self, path: Path, only: Collection[str] = ()) -> Work | None:
        """All that is in a file, folder or zip, as one student's. None if that is nothing."""
        try:
            with open_entries(path) as entries:
                entries = [e for e in entries if not only or "/".join(e.parts) in only]
                return read_work(entries, self.masters) if entries else None
        except Unreadable as cause:
            return Work(None, f"the {'folder' if path.is_dir() else 'file'} {cause}")

    def account_for(self, upload: Upload) -> str:
        if (simulated := is_simulated(upload.student)) != self._holds_simulated:
            self.news += keep_apart(self.gradebook, self.settings, simulated=simulated)
            self._holds_simulated = simulated
            vars(self).pop("roster", None)
            self.masters.reload()
        return account_for(self.gradebook, self.roster, self.assignment, upload)

    def make_current(
        self, account: str, upload: Upload, work: Work, *, pinned: bool = False
    ) -> None:
        self._keep_originals(account, work)
        unread = GradeStatus.NEEDS_REVIEW if work.needs_choice else GradeStatus.UNREADABLE
        problem, before = None if work.notebook else unread, self.records.get(account)
        edition = self.masters.edition_of(work.notebook) if work.notebook else None
        new = Submission(account, upload, (work.digest,), problem, work.note, edition, pinned)
        new = _succeeding(before, new) if before else new
        if pinned:
            new = replace(new, upload=replace(new.upload, is_group=False))
        if new != before:
            # The same files keep the notebook that was read from them, and so their marks.
            is_same = before and before.digest == new.digest and not before.problem
            self.records.put(new, None if is_same else work.notebook)
        self.gradebook.db.commit()

    def _take(self, upload: Upload, work: Work, is_last: bool) -> None:
        """Keep the files, and make this the attempt that counts unless it may be older."""
        account = self.account_for(upload)
        before = self.records.get(account)
        is_older = before is not None and _is_older(upload, work.digest, before)
        doubt = "" if is_older or not before else _reason_to_keep(before, upload, work.digest)
        if not (before and (is_older or doubt)):
            self.make_current(account, upload, work)
            if not before or before.digest != work.digest:
                self._tell_if_outranked(account, upload, work)
            return
        folder = self._keep_originals(account, work)
        who = str(self.roster.of_account.get(account, upload.student))
        if is_older:
            self.outdated += [who] * is_last
        else:
            place = self._tell_kept(who, doubt, account, folder)
            self.records.put(replace(before, passed_over=place))
        self.gradebook.db.commit()

    def _tell_if_outranked(self, account: str, upload: Upload, work: Work) -> None:
        """A file given by hand stays, even if it lies under another of the student's accounts."""
        student = self.roster.directory.only(upload.ids)
        for id in self.roster.work(student, self.assignment) if student else ():
            if id != account and self.records[id].pinned and self.records[id].digest != work.digest:
                self._tell_kept(str(student), _BY_HAND, id, self._keep_originals(account, work))

    def _tell_kept(self, who: str, what: str, account: str, folder: Path) -> str:
        place = folder.relative_to(self.settings.course.root).as_posix()
        command = f"knotwork grade {self.assignment} --student {account} {place}"
        self.news.append(f"{who}: kept {what}. To count this one: {command}")
        return place

    def _keep_originals(self, account: str, work: Work) -> Path:
        folder = files.originals(self.settings, account, self.assignment, work.digest)
        for name, data in work.files.items():
            write_whole(folder / name, data)
        return folder

    def _refuse_the_wrong_download(self, path: Path, download: Download) -> None:
        """Taken in, it would count as everyone's latest work, and outrank the right download."""
        sample = download.attempts[:: max(1, len(download.attempts) // _SAMPLED)]
        works = (read_work(attempts[-1][1], self.masters) for attempts in sample)
        causes = [work.note for work in works if not (work.notebook or work.needs_choice)]
        if len(causes) >= _MORE_THAN_CHANCE and 2 * len(causes) > len(sample):
            raise KnotworkError(
                f"Most of {path} is not work on {self.assignment} (for one, "
                f"{printable(statistics.mode(causes))}), so none of it was taken in. Is it the "
                "right download? If so, give any notebook that can be read to "
                f"`knotwork grade {self.assignment} --student ID`."
            )


def _timed(upload: Upload, work: Work) -> Upload:
    """With the exchange's time, which can be trusted only in nbgrader's own folders."""
    with suppress(KeyError, ValueError, OverflowError):
        if upload.lms == COLLECTED.name:
            time = parse_utc(work.files[TIMESTAMP].decode().strip())
            return replace(upload, time=time.replace(tzinfo=UTC))
    return upload


def _succeeding(before: Submission, new: Submission) -> Submission:
    """`new`, with what is still known from the attempts before it."""
    old, upload, is_same = before.upload, new.upload, before.digest == new.digest
    earlier: Mapping[str, Upload] = (
        before.earlier if is_same else before.earlier | {before.digest: old}
    )
    if SYSTEMS[upload.lms] not in HOSTED:
        # A file that came some other way says nothing of who, and perhaps nothing of when.
        then = earlier.get(new.digest, old)
        upload = replace(old, time=upload.time or then.time, late=then.late, dated=upload.dated)
    if is_same and not new.pinned:
        upload = replace(
            upload, time=upload.time or old.time, dated=old.dated, is_group=old.is_group
        )
        new = replace(new, pinned=before.pinned, passed_over=before.passed_over)
    return replace(
        new,
        upload=upload,
        digests=(*(each for each in before.digests if each != new.digest), new.digest),
        earlier={digest: each for digest, each in earlier.items() if digest != new.digest},
        edition=before.edition if is_same and before.edition else new.edition,
        grading=before.grading,
        handed_in=before.handed_in if is_same or new.pinned else None,
    )


def _is_older(upload: Upload, digest: str, current: Submission) -> bool:
    """Whether it is provably older, or is work that was replaced and hasn't been sent again."""
    if digest in current.digests[:-1]:
        seen = current.earlier.get(digest, current.upload)
        return not (seen.is_older_than(upload) and current.upload.is_older_than(upload))
    return upload.is_older_than(current.upload)


def _reason_to_keep(current: Submission, upload: Upload, digest: str) -> str:
    """What `current` is, if an upload of unknown age must not replace it."""
    old = current.upload
    if digest == current.digest or old.is_older_than(upload):
        return ""
    if current.pinned:
        return _BY_HAND
    if old.dated and upload.dated and upload.dated < old.dated - _CLOCKS_DIFFER_BY:
        return "the work already taken in, since this upload's files are dated earlier"
    return ""
