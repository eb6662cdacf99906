"""The exporter and preprocessor that `nbgrader generate_assignment` is configured with."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from knotwork.authoring.audit import audit
from knotwork.errors import KnotworkError
from knotwork.problemset.editions import edition_id
from knotwork.problemset.model import TEST_ROLES, ProblemSet
from knotwork.problemset.regions import blank_answer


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
                    _refuse_new_cells(problem_set, coursedir.db_url, coursedir.course_id)
        except KnotworkError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error


def _refuse_new_cells(problem_set: ProblemSet, db_url: str, course_id: str) -> None:
    with Gradebook(db_url, course_id) as gradebook:
        try:
            assignment = gradebook.find_assignment(problem_set.name)
        except MissingEntry:
            return
        recorded = {(nb.name, cell.name) for nb in assignment.notebooks for cell in nb.source_cells}
        released = {
            (problem_set.path.stem, cell.id)
            for cell in problem_set.cells
            if cell.role != "explanation"
        }
        if assignment.submissions and recorded != released:
            raise KnotworkError(
                f"{problem_set.name} has submissions, so nbgrader cannot record a renamed "
                "notebook or added or removed cells. `knotwork build` regenerates the exercise "
                "without the gradebook."
            )


class BlankAnswers(NbGraderPreprocessor):
    """Replaces solutions by stubs, folds the tests, omits explanations and names the edition."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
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
