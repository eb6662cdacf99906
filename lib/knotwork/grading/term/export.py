"""`knotwork export`: the marks, in the term's own sheet or in a copy of the LMS's."""

from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

from nbgrader.api import Gradebook

from knotwork.errors import KnotworkError
from knotwork.grading import sheets
from knotwork.grading.book.members import Members
from knotwork.grading.book.records import sets_on_moodle
from knotwork.grading.book.roster import read_roster
from knotwork.grading.publish import aligned
from knotwork.grading.results import standings
from knotwork.course.settings import Settings
from knotwork.grading.sheets.filling import columns_named
from knotwork.grading.term.roster import update_roster
from knotwork.grading.term.totals import Results, Term, final_results
from knotwork.grading.terminal import listing, say


@dataclass(frozen=True)
class Choices:
    output: Path | None = None
    column: str | None = None
    scale: bool | None = None
    missing_as_zero: bool = False


def export_set(
    gradebook: Gradebook, settings: Settings, assignment: str, path: Path | None, choices: Choices
) -> None:
    output, column, scale, missing_as_zero = astuple(choices)
    master, folder = aligned(gradebook, settings, assignment), settings.results(assignment)
    sheet = sheets.read_sheet(path) if path else None
    if sheet and sheet.kind == "moodle":
        owners = sets_on_moodle(gradebook, {person.id for person in sheet.people})
        if owners and assignment not in owners:
            raise KnotworkError(
                f"{sheet.path.name} is the worksheet of {min(owners)}, whose marks it would "
                f"replace in Moodle. Download the worksheet of {assignment}."
            )
    if sheet and sheet.kind == "moodle" and all(person.email for person in sheet.people):
        # Only the worksheet says who this set's participants are. Filling it shows that it is
        # this class's, before anyone in it is put on the roster.
        known = [standing.result for standing in standings(gradebook, master)]
        sheets.fill(sheet, assignment, known, column, scale)
        had_roster = bool(read_roster(gradebook))
        with suppress(KnotworkError):  # two people with one address are reported when filling
            joined = update_roster(gradebook, settings, [sheet], drop=False, rejoin=False).joined
            listing("Added to the roster", joined if had_roster else [])
        gradebook.db.commit()
    results = final_results(gradebook, master, Members(gradebook), missing_as_zero=missing_as_zero)
    if sheet is None:
        say([f"The marks are in {folder / 'grades.csv'}"])
        return
    filling = sheets.fill(sheet, assignment, list(results.values()), column, scale)
    _write(sheet, [(filling, results)], output or folder / f"{sheet.path.stem}-filled.csv")


def export_term(
    gradebook: Gradebook, settings: Settings, path: Path | None, choices: Choices
) -> None:
    output, _, scale, missing_as_zero = astuple(choices)
    sheet, folder = sheets.read_sheet(path) if path else None, settings.results("")
    if sheet and sheet.kind == "moodle":
        raise KnotworkError(
            f"{sheet.path.name} is for one assignment. Name that set in place of --all."
        )
    term = Term.read(gradebook, settings, missing_as_zero=missing_as_zero)
    if sheet:
        named = {name: each for name, each in term.sets.items() if columns_named(sheet, name)}
        fillings = [
            (sheets.fill(sheet, name, list(results.values()), scale=scale), results)
            for name, results in (named or term.sets).items()
        ]
        _write(sheet, fillings, output or folder / f"{sheet.path.stem}-filled.csv")
        listing("No column in the sheet", sorted(term.sets.keys() - named.keys()))
    own = output if output and not sheet else folder / "term.csv"
    rows = term.write(own)
    open_rows = [row for row in rows if row.get("note") and row["enrolled"]]
    if not sheet:
        listing(
            "Without a total", [f"{row['student']}  {row['note']}" for row in open_rows], brief=True
        )
    if not missing_as_zero and any(" missing" in str(row["note"]) for row in open_rows):
        say(["To count missing work as zero, add --missing-as-zero."])
    listing("Not on the roster", [str(member) for member in term.members.strays()])
    if any(not term.members.of_account[id].listing for id in term.members.participants):
        say(
            ["Moodle numbers students afresh for each set: `knotwork roster WORKSHEET` links them."]
        )
    say([f"{len(rows)} students and {', '.join(term.sets)}: {own}"])


def _write(sheet: sheets.Sheet, filled: list[tuple[sheets.Filling, Results]], path: Path) -> None:
    sheets.write_filled(sheet, [filling for filling, _ in filled], path)
    for filling, results in filled:
        listing("Graded, but not matched to a row", filling.unmatched)
        for reason, people in filling.left.items():
            listing(f"No mark: {reason}", people, brief=True)
        listing("Marks that the sheet already held, now changed", filling.replaced)
        late = [f"{r}: {r.score:g} - {r.penalty:g}" for r in results.values() if r.penalty]
        listing("Late penalties taken off", late)
        scaled = f", scaled to {filling.column.maximum:g}" if filling.factor != 1 else ""
        rows = f"{len(filling.cells)} of {len(sheet.people)} rows"
        say([f"Filled in {rows} of {filling.column.title!r}{scaled}."])
    say([f"The copy to import is {path}"])
    if obstacles := sheets.import_obstacles(sheet):
        say(
            [
                f"Like the original, it {' and '.join(obstacles)}. "
                f"{sheet.kind.title()} expects comma-separated UTF-8 that starts with the header."
            ]
        )
