"""The marks that leave the gradebook: one set's, or the whole term's in one sheet."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.grading.book.members import Member, Members
from knotwork.grading.book.records import graded_sets
from knotwork.grading.master import Master
from knotwork.grading.publish import aligned, publish
from knotwork.grading.results import Result, Standing
from knotwork.course.settings import Settings
from knotwork.grading.sheets import write_csv

Results = dict[Member, Result]


def final_results(
    gradebook: Gradebook, master: Master, members: Members, *, missing_as_zero: bool = False
) -> Results:
    """Each student's result. It brings the set's folder of results up to date on the way."""
    strays = [str(each) for each in members.strays() if master.assignment in each.work]
    if missing_as_zero and strays:
        raise KnotworkError(
            f"{master.assignment} was handed in by {', '.join(strays[:5])}, whom the roster lacks, "
            "so work that looks missing may be theirs. Update it with `knotwork roster SHEET` "
            "(on Moodle, with that set's worksheet), or use `knotwork roster --link ID STUDENT`."
        )
    results, now = {}, datetime.now(UTC)

    def add(standing: Standing) -> None:
        result, is_due = standing.result, standing.due is None or standing.due < now
        is_zero = missing_as_zero and result.status == "missing" and is_due
        results[standing.member] = replace(result, final=0.0) if is_zero else result

    publish(gradebook, master, members, each=add)
    return results


@dataclass(frozen=True)
class Term:
    """`sets` holds each graded set that carries marks."""

    members: Members
    sets: dict[str, Results]

    @classmethod
    def read(cls, gradebook: Gradebook, settings: Settings, *, missing_as_zero: bool) -> "Term":
        members, graded = Members(gradebook), graded_sets(gradebook)
        sets = {
            master.assignment: final_results(
                gradebook, master, members, missing_as_zero=missing_as_zero
            )
            for master in (aligned(gradebook, settings, name) for name in graded)
            if master.problem_set.points
        }
        if not sets:
            raise KnotworkError("No set that carries marks has been graded yet.")
        return cls(members, sets)

    def write(self, path: Path) -> list[dict[str, object]]:
        """Write the term's sheet, and return its rows."""
        rows = [
            self._row(member)
            for member in self.members.everyone
            if any(member in results for results in self.sets.values())
        ]
        columns = ["student", "name", "email", "lms_id", "enrolled", *self.sets]
        columns += ["total", "out_of", "percent", "penalty", "note"]
        write_csv(path, columns + [f"{name} status" for name in self.sets], rows)
        return rows

    def _row(self, member: Member) -> dict[str, object]:
        row: dict[str, object] = {
            "student": member.student,
            "name": member.name,
            "email": member.email,
            "lms_id": member.lms_id,
            "enrolled": member.is_expected or not self.members.has_roster,
        }
        counted, unknown = [], []
        for name, results in self.sets.items():
            result = results.get(member)
            status = result.status if result else "missing"
            row[name], row[f"{name} status"] = result and result.final, status
            if result and result.final is not None:
                counted.append(result)
            elif status != "excused":
                unknown.append(f"{name} {status}")
        row["penalty"] = float(sum(result.penalty or 0 for result in counted))
        if unknown:
            return row | {"note": f"No total: {', '.join(unknown)}."}
        total = float(sum(result.final or 0 for result in counted))
        out_of = float(sum(result.max_score for result in counted))
        percent = round(100 * total / out_of, 2) if out_of else None
        return row | {"total": total, "out_of": out_of, "percent": percent}
