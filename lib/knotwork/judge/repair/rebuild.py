"""Putting a handed-in notebook back into the problem set's shape."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from knotwork.judge import code
from knotwork.judge.repair.answers import Answer, code_answer, written_answer
from knotwork.judge.repair.matching import SubmittedCell, identify
from knotwork.judge.repair.order import Row, arrange, supply_late_definitions
from knotwork.judge.repair.template import Slot, lines, slots_of
from knotwork.judge.report import Doubt, Report
from knotwork.problemset.model import Cell, ProblemSet


def repair(template: ProblemSet, notebook: Mapping[str, Any], *, reorder: bool = True) -> Report:
    """Rebuild `notebook` on `template`, which is the problem set's master or its exercise.

    The report's cells are the template's, holding the student's answers, with their added cells
    between. It has no outcomes yet.
    """
    slots = slots_of(template)
    handed_in = identify(slots, notebook)
    notes = _damage(slots, handed_in)
    doubts: list[Doubt] = []
    cells = [part for cell in handed_in for part in _own_work(slots, cell, doubts)]

    answers: dict[int, Answer] = {}
    for place, slot in enumerate(slots):
        if slot.is_answer:
            find = code_answer if slot.is_code else written_answer
            found = answers[place] = find(slots, place, cells)
            notes += [found.note] if found.note else []
            doubts += [Doubt(slot.question, found.doubt)] if found.doubt else []

    rows = arrange(slots, answers, cells)
    notes += supply_late_definitions(slots, rows) if reorder else []
    return Report(
        cells=tuple(_cells(slots, rows)),
        answers={str(slots[place].question): found.text for place, found in answers.items()},
        answered=tuple(
            str(slots[place].question)
            for place, found in answers.items()
            if not slots[place].is_untouched(found.text)
        ),
        repairs=tuple(notes),
        doubts=tuple(dict.fromkeys(doubts)),
    )


def _damage(slots: list[Slot], cells: list[SubmittedCell]) -> list[str]:
    known = [cell for cell in cells if cell.slot is not None]
    if sum(cell.labelled for cell in known) < len(known) / 2 or not known:
        return ["The cells had lost their labels, and were recognized by their text."]
    places = [cell.slot for cell in known if cell.slot is not None]
    retyped = any(p.is_code != slots[at].is_code for p, at in zip(known, places, strict=True))
    if places != list(range(len(slots))) or retyped:
        return ["Cells that were deleted, repeated, moved or changed in type were put back."]
    return []


def _own_work(
    slots: list[Slot], cell: SubmittedCell, doubts: list[Doubt]
) -> Iterator[SubmittedCell]:
    """The cell, and as an added cell any code that the student typed into a locked one."""
    slot = None if cell.slot is None else slots[cell.slot]
    if slot is None or slot.is_answer:
        parts = code.statements(cell.source) if cell.is_code and "@check" in cell.source else ()
        if any(part.is_test for part in parts):
            cell.source = "\n".join(part.text for part in parts if not part.is_test)
        yield cell
        return
    yield cell
    if not cell.is_code or cell.source == slot.source:
        return
    parts = code.statements(cell.source)
    given = {part.shape for part in code.statements(slot.source)} if slot.is_code else set()
    extra = dict.fromkeys(p.text for p in parts if p.shape not in given and not p.is_test)
    # What the locked cell itself defines must stay as the problem set has it.
    theirs = code.read(slot.source).binds if slot.is_code else frozenset()
    is_older = bool(extra) and cell.as_released
    tested = set(re.findall(r"\w+", " ".join(part.text for part in parts if part.is_test)))
    if (is_older and cell.binds - theirs) or (slot.is_test and tested and slot.names - tested):
        doubts.append(Doubt(slot.question, f"{slot.label} seems to come from another release"))
    if is_older:
        return
    kept = [text for text in extra if not code.read(text).binds & theirs]
    if kept:
        yield SubmittedCell("\n".join(kept), True, None, False, cell.follows)
    lost = not code.read(cell.source).parses and not set(lines(cell.source)) <= set(
        lines(slot.source)
    )
    is_tested = slot.names or slot.question is None
    if is_tested and (len(kept) < len(extra) or lost):
        doubts.append(
            Doubt(slot.question, f"changes to the locked code of {slot.label} were undone")
        )


def _cells(slots: list[Slot], rows: list[Row]) -> Iterator[Cell]:
    numbers = itertools.count(1)
    for row in rows:
        if row.slot is None:
            yield Cell(f"added-{next(numbers)}", "added", None, row.is_code, row.source)
        else:
            yield replace(slots[row.slot], source=row.source)
