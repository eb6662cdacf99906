"""`knotwork export`: the marks, in the term's own sheet or in a copy of the LMS's."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook import enrolment
from knotwork.gradebook.records import GradeStatus
from knotwork.gradebook.results import Result, Results
from knotwork.gradebook.roster import Roster, listed_students
from knotwork.gradebook.store import changing, graded_sets, open_gradebook
from knotwork.lms.filling import Filling, Score, columns_named, fill, find_column, write_filled
from knotwork.lms.sheet import Sheet
from knotwork.lms.students import Student
from knotwork.lms.systems import SYSTEMS, read_sheet
from knotwork.problemset.editions import editions, tests_fingerprint
from knotwork.reports.publish import publish
from knotwork.reports.sheets import write_term
from knotwork.reports.summary import UNTIMED_ADVICE
from knotwork.reports.terminal import listing, say

_NO_MARK = {
    GradeStatus.GRADED: "the late rule needs a time",
    GradeStatus.NEEDS_MANUAL: "a written answer awaits marking",
    GradeStatus.NEEDS_REVIEW: "the work needs review; grades.csv says why",
    GradeStatus.UNREADABLE: "the file was unreadable; grades.csv says why",
    GradeStatus.MISSING: "no submission was found",
    GradeStatus.EXCUSED: "excused; set that in the LMS too",
}


@dataclass(frozen=True)
class Choices:
    output: Path | None = None
    column: str | None = None
    scale: bool | None = None
    missing_as_zero: bool = False


def export_set(settings: Settings, assignment: str, path: Path | None, choices: Choices) -> None:
    folder, sheet = settings.results(assignment), read_sheet(path) if path else None
    _refuse_to_overwrite(settings, choices.output)
    links = sheet is not None and SYSTEMS[sheet.lms].ids_are_for_one_set
    with changing(settings, "export") if links else open_gradebook(settings) as gradebook:
        if sheet and links:
            _link_participants(gradebook, settings, assignment, sheet)
        _publish(Results(gradebook, settings, assignment))
        if sheet is None:
            say([f"The marks are in {folder / 'grades.csv'}"])
            return
        filling = _fill(gradebook, settings, assignment, sheet, choices)
    _write(settings, sheet, [filling], choices.output or folder / f"{sheet.path.stem}-filled.csv")


def export_term(settings: Settings, path: Path | None, choices: Choices) -> None:
    folder, sheet = settings.results(""), read_sheet(path) if path else None
    _refuse_to_overwrite(settings, choices.output)
    if sheet and SYSTEMS[sheet.lms].only_column(sheet):
        raise KnotworkError(
            f"{sheet.path.name} is for one assignment. Name that set in place of --all."
        )
    with open_gradebook(settings) as gradebook:
        roster = Roster(gradebook)
        graded = (Results(gradebook, settings, name, roster) for name in graded_sets(gradebook))
        term = {
            results.assignment: _finals(results, _publish(results), choices)
            for results in graded
            if results.max_score
        }
        if not term:
            raise KnotworkError("No set that carries marks has been graded yet.")
        if sheet:
            named = [name for name in term if columns_named(sheet, name)]
            fillings = [_fill(gradebook, settings, name, sheet, choices) for name in named or term]
            _write(
                settings,
                sheet,
                fillings,
                choices.output or folder / f"{sheet.path.stem}-filled.csv",
            )
            listing("No column in the sheet", [name for name in term if name not in named])
    own = choices.output if choices.output and not sheet else folder / "term.csv"
    rows = write_term(own, term, roster)
    _remember(settings, own)
    open_rows = [f"{r['student']}  {r['note']}" for r in rows if r.get("note") and r["enrolled"]]
    listing("Without a total", [] if sheet else open_rows, brief=True)
    statuses = {each.status for results in term.values() for each in results.values()}
    if GradeStatus.MISSING in statuses and not choices.missing_as_zero:
        say(["To count missing work as zero, add --missing-as-zero."])
    listing("Not on the roster", list(map(str, roster.strays())))
    if any(
        roster.is_for_one_set(id) and s not in roster.listed for id, s in roster.of_account.items()
    ):
        say(["Some ids last for one set only: `knotwork roster WORKSHEET` links them."])
    say([f"{len(rows)} students and {', '.join(term)}: {own}"])


def _link_participants(
    gradebook: Gradebook, settings: Settings, assignment: str, sheet: Sheet
) -> None:
    """Only a set's own sheet says who its participants are, and when they handed in."""
    ids = {id for student in sheet.students.values() for id in student.other_ids}
    uploads = Roster(gradebook).uploads.values()
    owners = {name for own in uploads for name, upload in own.items() if ids & {*upload.ids}}
    if owners and assignment not in owners:
        raise KnotworkError(
            f"{sheet.path.name} is the worksheet of {min(owners)}, whose marks it would replace. "
            f"Download the worksheet of {assignment}."
        )
    _match(gradebook, settings, assignment, sheet)  # it must be this class's, to join the roster
    say(enrolment.note_times(gradebook, sheet))
    had_roster = bool(listed_students(gradebook))
    if any(student.ids for student in sheet.students.values()):
        changes = enrolment.update_roster(gradebook, settings, [sheet], drop=False, rejoin=False)
        listing("Added to the roster", changes.joined if had_roster else [])
    gradebook.db.commit()


def _match(
    gradebook: Gradebook, settings: Settings, assignment: str, sheet: Sheet
) -> tuple[Results, dict[int, Student]]:
    """The results as they would be with this sheet on the roster, and the student of each row."""
    listed = listed_students(gradebook)
    rows = enrolment.merge(listed, sheet, rejoin=False)
    roster = Roster(gradebook, listed)
    results = Results(gradebook, settings, assignment, roster)
    # An anonymous sheet has only the ids that the work itself came under.
    uploads = ((s, roster.uploads[id].get(assignment)) for id, s in roster.of_account.items())
    owners = {upload.ids[0]: student for student, upload in uploads if upload and upload.ids}
    for row in sheet.students.keys() - rows.keys():
        rows[row] = owners.get(sheet.students[row].other_ids[0], sheet.students[row])
    if not any(roster.work(student, assignment) for student in rows.values()):
        raise KnotworkError(
            f"None of the students graded for {assignment} is in {sheet.path.name}. Check that it "
            "is this class's sheet, that it has their names and usernames, and that the work was "
            "not downloaded anonymously."
        )
    return results, dict(sorted(rows.items()))


def _fill(
    gradebook: Gradebook, settings: Settings, assignment: str, sheet: Sheet, choices: Choices
) -> Filling:
    column = find_column(sheet, assignment, choices.column)
    results, rows = _match(gradebook, settings, assignment, sheet)
    found = _finals(results, [each.brief() for each in results], choices)
    scores = {}
    for row, student in rows.items():
        result = found.get(student) or results.of(student)
        is_excused, is_missing = (
            result.status == s for s in (GradeStatus.EXCUSED, GradeStatus.MISSING)
        )
        reason = "the work may be a group's" if result.may_be_a_groups else _NO_MARK[result.status]
        scores[row] = Score(result.final, result.max_score, reason, is_excused, is_missing)
    filling = fill(sheet, column, scores, choices.scale)
    unmatched = [s for s in found.keys() - {*rows.values()} if results.roster.work(s, assignment)]
    listing("Graded, but not matched to a row", sorted(map(str, unmatched)))
    for reason, students in filling.left.items():
        listing(f"No mark: {reason}", students, brief=True)
    listing("Marks that the sheet already held, now changed", filling.replaced)
    late = [f"{r.student}: {r.score:g} - {r.penalty:g}" for r in found.values() if r.penalty]
    listing("Late penalties taken off", late)
    scaled = f", scaled to {column.maximum:g}" if filling.is_scaled else ""
    say([f"Filled in {len(filling.cells)} of {len(rows)} rows of {column.title!r}{scaled}."])
    return filling


def _publish(results: Results) -> list[Result]:
    """Bring the set's folder up to date, and say what its marks don't yet reflect."""
    found, name, settings = publish(results).results, results.assignment, results.settings
    with suppress(KnotworkError):  # a master that is being edited changes nothing here
        masters = editions(settings.course, name)
        if any(
            tests_fingerprint(masters[edition], settings.limits) != row.tests
            for edition, row in results.editions.items()
        ):
            say([f"The tests of {name} have changed. To regrade by them: knotwork grade {name}"])
    say([UNTIMED_ADVICE.format(name)] * any(each.is_untimed for each in found))
    return found


def _finals(results: Results, found: list[Result], choices: Choices) -> dict[Student, Result]:
    if not choices.missing_as_zero:
        return {each.student: each for each in found}
    unclear = results.roster.strays(results.assignment)
    unclear += [each.student for each in found if each.may_be_a_groups]
    if unclear:
        raise KnotworkError(
            f"{results.assignment} was handed in by {', '.join(map(str, unclear[:5]))}, whom the "
            "roster lacks or who may be a group, so work that looks missing may be theirs. Use "
            "`knotwork roster SHEET`, `knotwork roster --link ID STUDENT` or `knotwork grade "
            f"{results.assignment} --student ID FILE`."
        )
    return {
        each.student: replace(each, score=0.0, penalty=0.0)
        if each.status == GradeStatus.MISSING and each.is_due
        else each
        for each in found
    }


def _write(settings: Settings, sheet: Sheet, fillings: list[Filling], path: Path) -> None:
    if path.exists() and path.samefile(sheet.path):
        raise KnotworkError(f"{path} is the sheet itself, which is never overwritten.")
    write_filled(sheet, fillings, path)
    _remember(settings, path)
    say(filter(None, [f"The copy to import is {path}", SYSTEMS[sheet.lms].advice]))


def _refuse_to_overwrite(settings: Settings, path: Path | None) -> None:
    """Only an earlier export may be replaced, and only if nobody has edited it."""
    if path and path.exists() and _digest(path) not in _exports(settings):
        raise KnotworkError(
            f"{path} already exists, and is not an earlier export. Name another file."
        )


def _remember(settings: Settings, path: Path) -> None:
    if (digest := _digest(path)) not in _exports(settings):
        with (settings.results("") / ".exports").open("a", encoding="ascii") as log:
            print(digest, file=log)


def _exports(settings: Settings) -> list[str]:
    log = settings.results("") / ".exports"
    return log.read_text("ascii").split() if log.is_file() else []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
