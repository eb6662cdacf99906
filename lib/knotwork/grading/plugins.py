"""The classes that `course/nbgrader_config.py` names, so that nbgrader grades as Knotwork does."""

import weakref
from typing import Any

import traitlets
from nbconvert.exporters import Exporter, NotebookExporter
from nbformat import NotebookNode, v4
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.preprocessors import NbGraderPreprocessor

from knotwork.errors import KnotworkError
from knotwork.grading.book.connection import open_gradebook, sole_writer
from knotwork.judge import Engine, code_cells
from knotwork.grading.marking import Marking, new_engine
from knotwork.grading.master import Master
from knotwork.grading.pages.feedback import feedback_page
from knotwork.grading.publish import refresh
from knotwork.grading.results import standings
from knotwork.course.settings import Settings

Resources = dict[str, Any]

# nbgrader makes new preprocessors for each notebook, but keeps one exporter for the whole run.
_engines: weakref.WeakKeyDictionary[Exporter, Engine] = weakref.WeakKeyDictionary()


class Judge(NbGraderPreprocessor):
    """Takes in the student's folder, repairs the notebook, has it judged and stores the marks."""

    unconfined = traitlets.Bool(False, help="Run students' code with your own access.").tag(
        config=True
    )
    limits = traitlets.Dict(help="Limits on one cell or test, such as {'cpu': 20}.").tag(
        config=True
    )

    def preprocess(self, nb: NotebookNode, resources: Resources) -> tuple[NotebookNode, Resources]:
        settings = Settings.of(self.config)
        student, assignment = _whose(resources)
        master = Master.read(settings, assignment)
        with sole_writer(settings), open_gradebook(settings) as gradebook:
            marking = Marking(gradebook, master)
            marking.take_in_collected(student)
            for line in marking.news:
                self.log.warning(line)
            record = marking.records.get(student)
            if record is None:
                raise KnotworkError(
                    f"nbgrader can't use the name {student!r}. Run `knotwork grade {assignment}`."
                )
            if record.status != "ok":
                raise KnotworkError(f"{student}'s work is {record.status}: {record.note}.")
            repaired = marking.repaired(student)
            cells = code_cells(repaired.notebook)
            report = self._engine(settings).grade(marking.master.problem_set, cells)
            shown = marking.save(record, repaired, report)
        if report.failure:
            raise KnotworkError(f"{student}'s work could not be graded: {report.failure}")
        return shown, resources

    def _engine(self, settings: Settings) -> Engine:
        if self.parent not in _engines:
            engine = _engines[self.parent] = new_engine(settings).__enter__()
            weakref.finalize(self.parent, engine.__exit__, None, None, None)
        return _engines[self.parent]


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
        settings = Settings.of(self.config)
        student, assignment = _whose(resources)
        master = Master.read(settings, assignment)
        with open_gradebook(settings) as gradebook:
            (standing,) = standings(gradebook, master, only=student)
        page = feedback_page(master.problem_set, standing).decode()
        return page, resources | {"output_extension": self.file_extension}


class ReleaseFeedback(ExchangeReleaseFeedback):
    """Brings the pages up to date first, so that no mark made in formgrader is left out."""

    def init_src(self) -> None:
        settings = Settings.of(self.config)
        with open_gradebook(settings) as gradebook:
            for problem in refresh(gradebook, settings, self.coursedir.assignment_id):
                self.fail(problem)
        super().init_src()


def _whose(resources: Resources) -> tuple[str, str]:
    return resources["nbgrader"]["student"], resources["nbgrader"]["assignment"]
