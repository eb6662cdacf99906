"""The order in which a repaired notebook's cells run."""

from dataclasses import dataclass

from knotwork.judge import code
from knotwork.judge.repair.answers import Answer
from knotwork.judge.repair.matching import SubmittedCell
from knotwork.judge.repair.template import Slot


@dataclass(frozen=True, eq=False)
class Row:
    """One cell of the repaired notebook. With no `slot` it is one that the student added."""

    source: str
    is_code: bool
    slot: int | None = None


def arrange(slots: list[Slot], answers: dict[int, Answer], cells: list[SubmittedCell]) -> list[Row]:
    """The problem set's cells in its own order, each added cell where the student put it."""
    used = {cell for found in answers.values() for cell in found.used}
    answer_from = {found.used[-1]: place for place, found in answers.items() if found.used}
    after: dict[int, list[Row]] = {place: [] for place in range(-1, len(slots))}
    passed = -1
    for cell in cells:
        # An answer cell that lost its label still divides the added cells above from those below.
        if answer_from.get(cell) == cell.follows + 1:
            passed = cell.follows + 1
        is_own = cell.slot is None or slots[cell.slot].is_answer
        if is_own and cell not in used and cell.source.strip():
            place = passed if passed == cell.follows + 1 else cell.follows
            after[place].append(Row(cell.source, cell.is_code))
    rows = after[-1]
    for place, slot in enumerate(slots):
        found = answers.get(place, Answer(slot.source))
        rows += [Row(cell.source, True) for cell in found.before if cell.source != found.text]
        rows += [Row(found.text, slot.is_code, place), *after[place]]
    return rows


def supply_late_definitions(slots: list[Slot], rows: list[Row]) -> list[str]:
    """Repeat above an answer any later cell of the student's that it can't run without.

    Jupyter runs cells in any order, so a helper or an import often ends up below its use.
    """
    notes = []
    for answer in [row for row in rows if row.slot is not None and slots[row.slot].is_answer]:
        at = rows.index(answer)
        if answer.is_code and (supplies := _supplies(slots, rows[: at + 1], rows[at + 1 :])):
            rows[at:at] = [Row(row.source, True) for row in supplies]
            label = slots[answer.slot or 0].label
            notes.append(f"The answer to {label} uses a later cell, which was run first.")
    return notes


def _supplies(slots: list[Slot], above: list[Row], below: list[Row]) -> list[Row]:
    codes = [code.read(row.source) for row in above if row.is_code]
    bound = {name for cell in codes for name in cell.binds}
    wanted = set(codes[-1].needs)
    for cell in reversed(codes):
        if cell.binds & wanted:
            wanted |= cell.needs
    donors = [
        row
        for row in below
        if row.is_code and (row.slot is None or not slots[row.slot].is_test)
        if row.slot is None or not slots[row.slot].is_untouched(row.source)
    ]
    chosen: list[Row] = []
    while donor := next((r for r in donors if code.read(r.source).binds & (wanted - bound)), None):
        chosen.append(donor)
        bound |= code.read(donor.source).binds
        wanted |= code.read(donor.source).needs
    return [row for row in below if row in chosen]
