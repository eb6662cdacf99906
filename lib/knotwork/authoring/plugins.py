"""The exporter and preprocessor that `nbgrader generate_assignment` is configured with."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from knotwork.authoring.audit import audit
from knotwork.authoring.masters import write_numbers
from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.problemset.editions import edition_id
from knotwork.problemset.model import TEST_ROLES, ProblemSet
from knotwork.problemset.regions import blank_answer
from knotwork.workflows.register import register


class AuditedExporter(NotebookExporter):
    """Audits the masters when nbgrader creates it.

    That is the only moment to refuse: nbgrader deletes the old exercise before it runs any
    preprocessor, and ignores an error in its pre-convert hook.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        converter = self.parent
        assert converter is not None
        coursedir = converter.coursedir
        # The audit refuses any other file, so nothing is copied from beside a master.
        coursedir.ignore = [*coursedir.ignore, "attempts.py", ".*", "__pycache__"]
        try:
            for masters in converter.assignments.values():
                problem_set = audit(Path(min(masters, key=len)))
                if not converter.no_database:
                    register(Settings.of(self.config), [problem_set])
        except KnotworkError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error
        # nbgrader's own recording would overwrite the edition that a class is graded by.
        converter.no_database = True


class BlankAnswers(NbGraderPreprocessor):
    """Replaces solutions by stubs, folds the tests, omits explanations and names the edition."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        write_numbers(nb.cells)  # the points may have changed since the master was last built
        problem_set = ProblemSet.parse(nb, Path(resources["unique_key"]))
        kept = []
        for part, cell in zip(problem_set.cells, nb.cells, strict=True):
            if part.role == "explanation":
                continue
            cell.metadata = NotebookNode(nbgrader=cell.metadata.nbgrader)
            if part.role == "answer":
                cell.source = blank_answer(problem_set.question(str(part.question)))
                cell.pop("attachments", None)
            elif part.role in TEST_ROLES:
                cell.metadata.jupyter = {"source_hidden": True}
            kept.append(cell)
        nb.cells = kept
        nb.metadata = NotebookNode(
            {key: nb.metadata[key] for key in ("kernelspec", "language_info") if key in nb.metadata}
        )
        name = resources["nbgrader"]["assignment"]
        nb.metadata.knotwork = {"set": name, "edition": edition_id(problem_set)}
        return nb, resources
