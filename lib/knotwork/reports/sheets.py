"""Knotwork's own sheets of marks: a set's `grades.csv`, and the term's."""

from collections.abc import Mapping
from pathlib import Path

from knotwork.gradebook.records import GradeStatus
from knotwork.gradebook.results import Result
from knotwork.gradebook.roster import Roster
from knotwork.gradebook.scoring import term_total
from knotwork.lms.spreadsheets import write_rows
from knotwork.lms.students import Student

Row = dict[str, object]
Term = Mapping[str, Mapping[Student, Result]]  # by set


def grades_row(result: Result) -> Row:
    score = result.marked.score if result.marked else None
    row: Row = {
        "student": result.student.id,
        "name": result.student.name,
        "status": result.status,
        "late": result.late,
        "autograded": score and score.autograded,
        "manual": score and score.manual,
        "score": result.score,
        "max_score": result.max_score,
        "note": result.note,
        "penalty": result.penalty,
        "final": result.final,
    }
    questions = result.marked.master.questions if result.marked else ()
    return row | {question.id: score and score.points(question.id) for question in questions}


def write_term(path: Path, term: Term, roster: Roster) -> list[Row]:
    """Write a row for each student, with a total if every mark is known. Returns the rows."""
    students = [s for s in roster.everyone if any(s in results for results in term.values())]
    rows = [_term_row(student, term, has_roster=bool(roster.listed)) for student in students]
    columns = ["student", "name", "email", "lms_id", "enrolled", *term]
    columns += ["total", "out_of", "percent", "penalty", "note"]
    write_rows(path, columns + [f"{name} status" for name in term], rows)
    return rows


def _term_row(student: Student, term: Term, has_roster: bool) -> Row:
    row: Row = {
        "student": student.id,
        "name": student.name,
        "email": student.ids.get("email"),
        "lms_id": student.ids.get("lms") or student.ids.get("id"),
        "enrolled": student.enrolled or not has_roster,
    }
    counted, unknown = [], []
    for name, results in term.items():
        result = results.get(student)
        status = result.status if result else GradeStatus.MISSING
        row[name], row[f"{name} status"] = result and result.final, status
        if result and result.final is not None:
            counted.append(result)
        elif status != GradeStatus.EXCUSED:
            unknown.append(
                f"{name} {'lateness unknown' if status == GradeStatus.GRADED else status}"
            )
    row["penalty"] = float(sum(result.penalty or 0 for result in counted))
    if unknown:
        return row | {"note": f"No total: {', '.join(unknown)}."}
    total, out_of, percent = term_total([(each.final or 0, each.max_score) for each in counted])
    return row | {"total": total, "out_of": out_of, "percent": percent}
