"""The classes that `course/nbgrader_config.py` names, so that nbgrader grades as Knotwork does."""

import weakref
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import traitlets
from nbconvert.exporters import Exporter, NotebookExporter
from nbformat import NotebookNode, from_dict, v4
from nbgrader.exchange.default import ExchangeReleaseAssignment, ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.results import Results
from knotwork.gradebook.store import open_gradebook, sole_writer
from knotwork.judge.pool import Pool
from knotwork.lms.folders import SECRET, TIMESTAMP
from knotwork.problemset.editions import keep_released
from knotwork.reports.publish import page_of, refresh
from knotwork.workflows.grade import lazy_pool
from knotwork.workflows.intake import Intake
from knotwork.workflows.judging import Judging
from knotwork.workflows.masters import Masters
from knotwork.workflows.releasing import require_released

Resources = dict[str, Any]

# nbgrader makes new preprocessors for each notebook, but keeps one exporter for the whole run.
_pools: weakref.WeakKeyDictionary[Exporter, Callable[[], Pool]] = weakref.WeakKeyDictionary()


class Judge(NbGraderPreprocessor):
    """Takes in the student's folder, has the notebook graded and stores the marks."""

    unconfined = traitlets.Bool(False, help="Run students' code with your own access.").tag(
        config=True
    )
    limits = traitlets.Dict(help="Limits on one cell or test, such as {'cpu': 20}.").tag(
        config=True
    )

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        settings, (account, assignment) = Settings.of(self.config), _whose(resources)
        if self.parent not in _pools:
            _pools[self.parent] = (stack := ExitStack()).enter_context(lazy_pool(settings))
            weakref.finalize(self.parent, stack.close)
        with sole_writer(settings), open_gradebook(settings) as gradebook:
            intake = Intake(gradebook, settings, Masters(settings.course, assignment))
            intake.take_collected(only=account)
            judging = Judging(gradebook, settings, intake.masters, _pools[self.parent])
            shown = list(judging.run(judging.prepare(force=True, only=account)))
            for line in intake.news + judging.news:
                self.log.warning(line)
            if (submission := intake.records.get(account)) is None:
                raise KnotworkError(
                    f"nbgrader can't use the name {account!r}. Run `knotwork grade {assignment}`."
                )
            if not shown or (submission.grading and submission.grading.report.failure):
                results = Results(gradebook, settings, assignment)
                result = results.of(results.roster.of_account[account])
                raise KnotworkError(f"{account}'s work is {result.status}. {result.note}")
        return from_dict(shown[0]), resources


class Unread(NotebookExporter):
    """Leaves the reading to `Judge`, since nbformat refuses notebooks that can still be marked."""

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: Resources | None = None, **_: Any
    ) -> tuple[str, Resources]:
        return self.from_notebook_node(v4.new_notebook(), resources)


class FeedbackExporter(Exporter):
    """Writes the page that `knotwork grade` does, from the gradebook."""

    file_extension = traitlets.Unicode(".html").tag(config=True)

    def from_filename(  # type: ignore[override]
        self, filename: str, resources: Resources, **_: Any
    ) -> tuple[str, Resources]:
        settings, (account, assignment) = Settings.of(self.config), _whose(resources)
        with open_gradebook(settings) as gradebook:
            results = Results(gradebook, settings, assignment)
            page = page_of(results, results.of(results.roster.of_account[account]))
        return page.decode(), resources | {"output_extension": self.file_extension}


class ReleaseAssignment(ExchangeReleaseAssignment):
    """Refuses a private set, and keeps the edition that it releases, to grade the class by."""

    def copy_files(self) -> None:
        course, name = Settings.of(self.config).course, self.coursedir.assignment_id
        try:
            require_released(course, name)
        except KnotworkError as error:
            self.fail(str(error))
        keep_released(course, name)
        super().copy_files()


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Brings the pages up to date first, so that no mark made in formgrader is left out."""

    def start(self) -> None:
        settings, assignment = Settings.of(self.config), self.coursedir.assignment_id
        with open_gradebook(settings) as gradebook:
            for problem in refresh(gradebook, settings, assignment):
                self.fail(problem)
        folders = list(settings.submitted("", "").glob(f"*/{assignment}/"))
        others = [
            f for f in folders if not all((f / name).is_file() for name in (SECRET, TIMESTAMP))
        ]
        if others:
            self.log.warning(
                f"No feedback was released for {len(others)} of {len(folders)} students, whose "
                f"work didn't come through the exchange. Return {settings.results(assignment)}"
                "/feedback.zip through your LMS."
            )
        if len(others) < len(folders):
            excluded = [self.coursedir.student_id_exclude, *(f.parent.name for f in others)]
            self.coursedir.student_id_exclude = ",".join(filter(None, excluded))
            try:
                super().start()
            finally:
                self.coursedir.student_id_exclude = excluded[0]  # formgrader goes on using it


def _whose(resources: Resources) -> tuple[str, str]:
    return resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
