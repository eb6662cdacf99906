"""From submissions to marks: proving the masters, grading what has changed, and storing it."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import islice

from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.files import fingerprint, write_whole
from knotwork.gradebook import files, scoring
from knotwork.gradebook.nbgrader_tables import Grades, record_notebooks
from knotwork.gradebook.records import Grading, Markings, Submission
from knotwork.gradebook.store import Records
from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from knotwork.judge.proof import prove
from knotwork.judge.repair import repair
from knotwork.judge.report import Doubt, Report
from knotwork.lms.names import is_simulated
from knotwork.problemset.editions import keep, tests_fingerprint
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.notebooks import Notebook
from knotwork.problemset.pictures import pictures_in
from knotwork.reports.formgrader import marker_notebook, repaired_notebook
from knotwork.workflows.masters import Masters


class Judging:
    """One set's grading. `pool` gives the judge's workers, once they are needed."""

    def __init__(
        self, gradebook: Gradebook, settings: Settings, masters: Masters, pool: Callable[[], Pool]
    ) -> None:
        self._gradebook, self._settings, self._masters, self._pool = (
            gradebook,
            settings,
            masters,
            pool,
        )
        self._name, self._records = masters.name, Records(gradebook, masters.name)
        self._tests = {
            e: tests_fingerprint(m, settings.limits) for e, m in masters.by_edition.items()
        }
        self._versions = {e: fingerprint(repr(m.cells)) for e, m in masters.by_edition.items()}
        self._credited = self._records.credited()
        self._editions, self._grades = self._records.editions(), Grades(gradebook, self._name)
        self.news: list[str] = []

    def prepare(self, *, force: bool = False, only: str | None = None) -> list[str]:
        """Prove and record the editions in use. Returns the accounts whose work has to be run."""
        due: dict[str, str] = {}
        in_use: set[str] = set()
        for each in map(self._placed, self._records):
            # The marks given on an earlier edition have yet to be put by.
            if each.grading and not is_simulated(each.account):
                in_use.add(each.grading.edition)
            if each.edition:
                in_use.add(each.edition)
                grading = each.graded_by(self._tests[each.edition])
                if only in (None, each.account) and (
                    force or not grading or grading.report.failure
                ):
                    due[each.account] = each.edition
        used = {edition: m for edition, m in self._masters.by_edition.items() if edition in in_use}
        recorded = {edition: row.tests for edition, row in self._editions.items()}
        for edition, master in used.items():
            self._refuse_other_questions(edition, master)
            if edition in due.values() or recorded.get(edition) != self._tests[edition]:
                self._pool().prepare(master.cells, len(due))
                prove(master, self._pool())
        self._record(used, recorded.keys() - in_use)
        return list(due)

    def run(self, accounts: list[str]) -> Iterator[Notebook]:
        """Grade and store each account's work. Yields the notebooks that formgrader shows."""
        remaining, pool = iter(accounts), self._pool()
        running: dict[Future[Report], tuple[Submission, Notebook]] = {}
        threads = ThreadPoolExecutor(2 * pool.workers)  # one repairs while another waits its turn
        try:
            while True:
                # Only a few notebooks are held at a time, however large the class.
                for account in islice(remaining, 3 * pool.workers - len(running)):
                    work = submission, notebook = (
                        self._records[account],
                        self._records.notebook(account),
                    )
                    master = self._masters.by_edition[str(submission.edition)]
                    running[threads.submit(grade_notebook, master, notebook, pool)] = work
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield self._save(*running.pop(future), future.result())
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def catch_up(self) -> None:
        """Bring formgrader's marks and files in line with gradings that need not be run again."""
        for submission in self._records:
            edition = self._editions.get(submission.edition or "")
            if not (edition and (stored := submission.graded_by(edition.tests))):
                continue
            grading = replace(
                stored,
                version=self._versions[stored.edition],
                credited=self._credited.get(stored.edition, ()),
            )
            name, account = f"{edition.notebook}.ipynb", submission.account
            if not (
                (self._settings.autograded(account, self._name) / name).is_file()
                and files.is_sealed_for(
                    self._settings.submitted(account, self._name) / name, grading
                )
            ):
                notebook = self._records.notebook(account)
                cells = repair(self._masters.by_edition[grading.edition], notebook).cells
                grading = replace(grading, report=replace(grading.report, cells=cells))
                self._write_files(submission, grading, notebook)
            if grading != stored or not self._grades.read(account, edition.notebook):
                self._store(submission, grading)
        self._gradebook.db.commit()

    def _placed(self, submission: Submission) -> Submission:
        """With its edition, which the course may have been given since the work came in."""
        if not submission.problem and submission.edition not in self._masters.by_edition:
            edition = self._masters.edition_of(self._records.notebook(submission.account))
            self._records.put(submission := replace(submission, edition=edition))
        return submission

    def _refuse_other_questions(self, edition: str, master: ProblemSet) -> None:
        row = self._editions.get(edition)
        cells = self._grades.points(row.notebook) if row else None
        if cells and cells.keys() != master.graded_cells.keys():
            raise KnotworkError(
                f"{master.path} has gained or lost a question since work was graded by it. Its "
                "tests, points and wording may change, but put its questions back as they were."
            )

    def _record(self, used: dict[str, ProblemSet], unused: set[str]) -> None:
        course, records = self._settings.course, self._records
        for edition in unused:
            records.forget_edition(edition)
        names = {edition: row.notebook for edition, row in records.editions().items()}
        is_mixed_anew = len(used) > 1 and not used.keys() <= names.keys()
        for edition, master in used.items():
            keep(course, edition, master)
            stem = master.path.stem
            names.setdefault(edition, f"{stem}-{edition}" if stem in names.values() else stem)
            records.put_edition(edition, names[edition], self._tests[edition])
            if master.data:
                self.news.append(
                    f"Work on edition {edition} is graded by the master that the class was given, "
                    f"and not by solutions/. Mend its tests in {master.path}"
                )
        if used:
            record_notebooks(self._gradebook, self._name, {names[e]: m for e, m in used.items()})
        self._editions, self._grades = records.editions(), Grades(self._gradebook, self._name)
        for submission in records if is_mixed_anew else ():
            if submission.grading:
                self._grades.add_submission(submission.account, submission.time)
        self._gradebook.db.commit()

    def _save(self, submission: Submission, notebook: Notebook, report: Report) -> Notebook:
        edition, before = str(submission.edition), submission.grading
        if report.traceback:
            log = self._settings.results(self._name) / "crashes" / f"{submission.account}.txt"
            write_whole(log, report.traceback.encode(errors="replace"))
            place = os.path.relpath(log, self._settings.course.root)
            report = replace(
                report, doubts=(*report.doubts, Doubt(None, f"its traceback is in {place}"))
            )
        grading = Grading(
            digest=submission.digest,
            edition=edition,
            tests=self._tests[edition],
            version=self._versions[edition],
            report=report,
            points={
                id: c.points for id, c in self._masters.by_edition[edition].graded_cells.items()
            },
            credited=self._credited.get(edition, ()),
        )
        rescaled = "The points have changed. Any marks given by hand were scaled to match."
        if before and before.edition == edition and before.points != grading.points:
            self.news += [rescaled] * (rescaled not in self.news)
        shown = self._write_files(submission, grading, notebook)
        self._store(submission, grading)
        self._gradebook.db.commit()
        return shown

    def _store(self, submission: Submission, grading: Grading) -> None:
        account, before = submission.account, submission.grading
        earlier = self._editions.get((before or grading).edition)
        held = (earlier and self._grades.read(account, earlier.notebook)) or Markings()
        grading, markings = scoring.carry_over(before, held, grading)
        score = scoring.score(grading, markings, grading.credited)
        self._grades.add_submission(account, submission.time)
        self._grades.write(account, self._editions[grading.edition].notebook, markings, score)
        self._records.put(replace(submission, grading=grading))

    def _write_files(
        self, submission: Submission, grading: Grading, notebook: Notebook
    ) -> Notebook:
        settings, account = self._settings, submission.account
        submitted, autograded = (
            f(account, self._name) for f in (settings.submitted, settings.autograded)
        )
        master, pictures = self._masters.by_edition[grading.edition], pictures_in(notebook["cells"])
        name = f"{self._editions[grading.edition].notebook}.ipynb"
        # The notebook first: without it, a kill would leave what looks like an empty hand-in.
        stamp = {"set": self._name, "edition": self._masters.ids[grading.edition]}
        files.write_sealed(
            submitted / name, repaired_notebook(master, stamp, grading, pictures), grading
        )
        if submission.upload.time:
            kept = files.originals(settings, account, self._name, submission.digest)
            files.copy_exchange_files(kept, submitted)
        files.copy_exchange_files(submitted, autograded)
        files.write_notebook(autograded / name, shown := marker_notebook(master, grading, pictures))
        if submission.grading and submission.grading.edition != grading.edition:
            for path in [
                *(submitted / n for n in files.seals(submitted)),
                *autograded.glob("*.ipynb"),
            ]:
                if path.name != name:
                    files.remove(path)
        return shown
