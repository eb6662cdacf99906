"""nbgrader's own tables, through which formgrader shows the judge's points and takes people's.

Each edition of a set is one of its assignment's notebooks. Rows go through SQLAlchemy's core,
because nbgrader's own look-ups are slow, and each of them commits.
"""

import json
from collections.abc import Collection
from datetime import UTC, datetime

import sqlalchemy as sql
from nbgrader import api

from knotwork.gradebook.records import Markings, Typed
from knotwork.gradebook.scoring import Score
from knotwork.problemset.model import ProblemSet

_WORK, _NOTEBOOKS = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__


def record_notebooks(gradebook: api.Gradebook, name: str, masters: dict[str, ProblemSet]) -> None:
    """Make these the assignment's notebooks, with their masters' cells and points."""
    db, assignment = gradebook.db, gradebook.update_or_create_assignment(name)
    for old in [each.name for each in assignment.notebooks if each.name not in masters]:
        gradebook.remove_notebook(old, name)
    for title, master in masters.items():
        kernel = json.dumps(master.metadata.get("kernelspec", {}))
        notebook = gradebook.update_or_create_notebook(title, name, kernelspec=kernel)
        answers = {question.answer.id: question.answer for question in master.questions}
        for kind, rows, cells, children in (
            (api.GradeCell, notebook.grade_cells, master.graded_cells, _GRADES),
            (api.SolutionCell, notebook.solution_cells, answers, _COMMENTS),
        ):
            known = {row.name: row for row in rows}
            for row in [row for id, row in known.items() if id not in cells]:
                db.execute(children.delete().filter_by(cell_id=row.id))
                db.delete(row)
            for id, cell in cells.items():
                row = known.get(id) or kind(name=id, notebook_id=notebook.id)
                if kind is api.GradeCell:
                    row.max_score = cell.points
                    row.cell_type = "code" if cell.is_code else "markdown"
                db.add(row)
    db.commit()


class Grades:
    """One assignment's marks and comments. Nothing here commits."""

    def __init__(self, gradebook: api.Gradebook, name: str) -> None:
        self._db = gradebook.db
        assignment = self._db.scalar(sql.select(api.Assignment).filter_by(name=name))
        notebooks = assignment.notebooks if assignment else []
        self._assignment = assignment.id if assignment else None
        self._ids = {notebook.name: notebook.id for notebook in notebooks}
        self._graded = {n.id: {cell.id: cell.name for cell in n.grade_cells} for n in notebooks}
        self._points = {n.name: {c.name: c.max_score for c in n.grade_cells} for n in notebooks}
        self._answers = {
            n.id: {cell.id: cell.name.partition("-")[0] for cell in n.solution_cells}
            for n in notebooks
        }
        self.due: datetime | None = assignment and assignment.duedate  # in UTC, without a zone
        self._submitted = (
            sql.select(_NOTEBOOKS.c.id, _NOTEBOOKS.c.flagged, _NOTEBOOKS.c.notebook_id)
            .join(_WORK, _NOTEBOOKS.c.assignment_id == _WORK.c.id)
            .where(_WORK.c.assignment_id == self._assignment)
            .where(_WORK.c.student_id == sql.bindparam("account"))
        )
        # Naming the cells lets the database use its index on (cell, notebook).
        self._queries = {
            table: table.select()
            .where(table.c.cell_id.in_(sql.bindparam("cells", expanding=True)))
            .filter_by(notebook_id=sql.bindparam("submitted"))
            for table in (_GRADES, _COMMENTS)
        }

    def points(self, notebook: str) -> dict[str, float]:
        """What each graded cell was out of, at the last grading."""
        return self._points.get(notebook, {})

    def read(self, account: str, notebook: str) -> Markings | None:
        """None if nbgrader holds no such submission."""
        if (submitted := self._find(account).get(self._ids.get(notebook))) is None:
            return None
        cells = {
            cell: Typed(row.manual_score, row.extra_credit, row.needs_manual_grade)
            for cell, row in self._rows(_GRADES, submitted).items()
        }
        comments = self._rows(_COMMENTS, submitted).items()
        written = {question: row.manual_comment for question, row in comments if row.manual_comment}
        return Markings(cells, written, submitted.flagged)

    def write(self, account: str, notebook: str, markings: Markings, score: Score) -> None:
        """Show `score` in formgrader. The student's notebooks of other editions show nothing."""
        for id, submitted in self._find(account).items():
            is_own = id == self._ids[notebook]
            for cell, row in self._rows(_GRADES, submitted).items():
                typed = markings.cells[cell] if is_own else Typed()
                values = {"manual_score": typed.mark, "extra_credit": typed.extra}
                values["auto_score"] = score.cells[cell].auto if is_own else 0.0
                values["needs_manual_grade"] = is_own and score.cells[cell].waiting
                self._update(_GRADES, row, values)
            for question, row in self._rows(_COMMENTS, submitted).items():
                comment = markings.comments.get(question) if is_own else None
                self._update(_COMMENTS, row, {"manual_comment": comment or None})

    def mark(
        self, account: str, notebook: str, question: str, mark: float | None, comment: str
    ) -> None:
        """Store a written answer's mark and comment, as formgrader does."""
        submitted = self._find(account)[self._ids[notebook]]
        if mark is not None:
            row = self._rows(_GRADES, submitted)[f"{question}-answer"]
            self._update(_GRADES, row, {"manual_score": mark, "needs_manual_grade": False})
        row = self._rows(_COMMENTS, submitted)[question]
        self._update(_COMMENTS, row, {"manual_comment": comment or None})

    def add_submission(self, account: str, time: datetime | None) -> None:
        """Make whichever of its rows are missing. nbgrader expects them for every notebook."""
        stamp = time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else None
        owner = {"assignment_id": self._assignment, "student_id": account}
        if work := self._db.execute(_WORK.select().filter_by(**owner)).first():
            self._update(_WORK, work, {"timestamp": stamp})
        else:
            self._db.execute(
                _WORK.insert(), owner | {"id": (id := api.new_uuid()), "timestamp": stamp}
            )
        absent = self._graded.keys() - self._find(account).keys()
        links = [{"assignment_id": work.id if work else id, "notebook_id": n} for n in absent]
        self._insert(_NOTEBOOKS, links)
        for notebook, submitted in self._find(account).items():
            blank = {"auto_score": 0.0, "needs_manual_grade": False}
            for table, cells, values in (
                (_GRADES, self._graded, blank),
                (_COMMENTS, self._answers, {}),
            ):
                present = {} if notebook in absent else self._rows(table, submitted)
                missing = [cell for cell, name in cells[notebook].items() if name not in present]
                row = {"notebook_id": submitted.id, **values}
                self._insert(table, [row | {"cell_id": cell} for cell in missing])

    def fingerprint(self) -> int:
        """Changes when anything that a marker can type does."""
        cells = [
            cell for of in (self._graded, self._answers) for ids in of.values() for cell in ids
        ]
        queries = [
            table.select().where(table.c.cell_id.in_(cells)) for table in (_GRADES, _COMMENTS)
        ]
        queries += [_NOTEBOOKS.select().where(_NOTEBOOKS.c.notebook_id.in_(self._graded))]
        return hash(tuple(tuple(self._db.execute(query)) for query in queries))

    def _find(self, account: str) -> dict[str | None, sql.Row]:
        rows = self._db.execute(self._submitted, {"account": account})
        return {row.notebook_id: row for row in rows}

    def _rows(self, table: sql.Table, submitted: sql.Row) -> dict[str, sql.Row]:
        names = (self._graded if table is _GRADES else self._answers)[submitted.notebook_id]
        rows = self._db.execute(
            self._queries[table], {"cells": [*names], "submitted": submitted.id}
        )
        return {names[row.cell_id]: row for row in rows}

    def _insert(self, table: sql.Table, rows: Collection[dict]) -> None:
        if rows:
            self._db.execute(table.insert(), rows)

    def _update(self, table: sql.Table, row: sql.Row, values: dict) -> None:
        if any(getattr(row, name) != value for name, value in values.items()):
            self._db.execute(table.update().filter_by(id=row.id), values)
