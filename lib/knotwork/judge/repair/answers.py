"""Finding each question's answer among the cells that were handed in."""

import re
from dataclasses import dataclass, field

from knotwork.judge import code
from knotwork.judge.repair.matching import SubmittedCell
from knotwork.judge.repair.template import Slot, lines

_SENTENCE = re.compile(r"""^[#"']|(\b[^\W\d_]+,? ){4}""")  # a comment, a string, or words in a row


@dataclass
class Answer:
    """An answer cell's text, the cells that it came from, and the cells that run just before it."""

    text: str = ""
    used: list[SubmittedCell] = field(default_factory=list)
    before: list[SubmittedCell] = field(default_factory=list)
    note: str = ""
    doubt: str = ""


def section(slots: list[Slot], place: int) -> range:
    """The slots of the same question as the one at `place`."""
    same = [other for other, slot in enumerate(slots) if slot.question == slots[place].question]
    return range(same[0], same[-1] + 1)


def code_answer(slots: list[Slot], place: int, cells: list[SubmittedCell]) -> Answer:
    slot, here = slots[place], section(slots, place)

    def defined(cell: SubmittedCell) -> frozenset[str]:
        return code.read(cell.source).binds & slot.names

    def is_stub(cell: SubmittedCell) -> bool:
        blank = defined(cell) and defined(cell) <= code.placeholders(cell.source)
        return bool(blank) or slot.is_untouched(cell.source)

    def is_answer_cell(cell: SubmittedCell) -> bool:
        if cell.slot is not None:
            return cell.slot == place
        # Without labels, it is known by what it defines and by standing before the checks.
        above_checks = cell.follows in here and cell.follows <= place
        return unlabelled and bool(defined(cell)) and (above_checks or is_stub(cell))

    def is_elsewhere(cell: SubmittedCell) -> bool:
        """Whether it only sets a variable, under another question that needs code."""
        other = slots[cell.follows].names if cell.follows >= 0 else frozenset()
        is_function = code.read(cell.source).functions & slot.names
        return bool(other) and cell.follows not in here and not is_function

    def lead_up(last: SubmittedCell, done: list[SubmittedCell]) -> list[SubmittedCell]:
        """The cells that must keep their place before `last` as it moves up to the answer's."""
        start = min([place, *(cell.follows for cell in done if cell.follows in here)])
        return [
            cell
            for cell in cells[: cells.index(last)]
            if cell.slot in (None, place) and cell not in stubs
            if cell in done or (cell.is_code and start <= cell.follows <= here[-1])
        ]

    unlabelled = not any(cell.slot == place for cell in cells)
    copies = [cell for cell in cells if is_answer_cell(cell)]
    stubs = [cell for cell in copies if is_stub(cell)]
    in_time = [cell for cell in copies if cell not in stubs and cell.follows <= place]
    if slot.names <= {name for c in in_time for name in c.binds - code.placeholders(c.source)}:
        # The check met a whole answer, so a copy below it is a try-out like any added cell.
        copies = [cell for cell in copies if cell in in_time or cell in stubs]
    written = [cell for cell in copies if cell not in stubs]
    strays = [
        cell
        for cell in cells
        if cell not in copies
        and cell.is_code
        and defined(cell)
        and not is_stub(cell)
        and (cell.slot in (None, place) or code.read(cell.source).functions & slot.names)
    ]
    if answers := [cell for cell in written if defined(cell)]:
        chosen = answers[-1]
        before = lead_up(chosen, answers)
        found = Answer(chosen.source, [*stubs, *before, chosen], before)
        if _compete(answers, slot):
            found.note = f"The answer cell of {slot.label} came twice; the last definition counts."
        elif not chosen.is_code:
            found.note = f"The answer to {slot.label} was in a text cell, and was run as code."
        blanks = {name for cell in answers for name in code.placeholders(cell.source)}
        if any(cell.source != found.text and cell.follows > place for cell in strays):
            found.doubt = f"a later cell gives another answer to {slot.label}"
        elif any(defined(cell) & blanks for cell in strays):
            found.doubt = f"the answer to {slot.label} is partly in another cell"
        elif "@check.test" in found.text:
            found.doubt = f"the answer to {slot.label} is merged with its check"
    elif strays and copies and all(map(is_elsewhere, strays)):
        last = (written or stubs)[-1]
        may_answer = slot.names - code.read(slot.source).functions
        doubt = f"the answer to {slot.label} may stand under another question"
        return Answer(last.source, [*stubs, last], doubt=doubt if may_answer else "")
    elif strays:
        nearby = [cell for cell in strays if cell.follows in here and cell.slot is None]
        chosen = (nearby or strays)[-1]
        note = "" if unlabelled else f"The answer to {slot.label} was taken from another cell."
        given = [stub for stub in stubs if stub.binds - slot.names]
        before = lead_up(chosen, [])
        # From further off it is repeated, since the cells round it may need it where it is.
        moved = [chosen] if chosen in nearby else []
        found = Answer(chosen.source, [*stubs, *before, *moved], [*given, *before], note)
        in_order = not given and all(cell in nearby for cell in strays)
        if _compete(strays, slot) or (len({cell.source for cell in strays}) > 1 and not in_order):
            found.doubt = f"several cells could be the answer to {slot.label}"
    elif copies:
        last = (written or stubs)[-1]
        return Answer(last.source, [*stubs, last])
    else:
        return _missing(slot)
    passed = [p for p in cells[: cells.index(chosen)] if p.follows > here[-1]]
    if any(cell.binds & code.read(found.text).uses for cell in passed):
        found.doubt = f"the answer to {slot.label} stands further down, and uses cells there"
    return found


def _compete(cells: list[SubmittedCell], slot: Slot) -> bool:
    """Whether two different cells define the same answer, rather than a part of it each."""
    parts = [code.read(source).binds & slot.names for source in {p.source for p in cells}]
    return sum(map(len, parts)) > len(frozenset().union(*parts))


def written_answer(slots: list[Slot], place: int, cells: list[SubmittedCell]) -> Answer:
    """All the prose under the question, so that the marker misses none of it."""
    slot, here = slots[place], section(slots, place)
    written = [at for at, other in enumerate(slots) if other.is_answer and not other.is_code]
    ending = max(at for at, other in enumerate(slots) if other.question) + 1
    own = [cell for cell in cells if cell.slot == place]
    is_blank = all(slot.is_untouched(cell.source) for cell in own)

    def is_part(cell: SubmittedCell) -> bool:
        if cell.slot is not None or cell.is_code or cell.as_released:
            return cell in own
        # Text at the notebook's very end may go on with its last answer, or give a missing one.
        is_at_the_end = cell.follows >= ending - 1 and (is_blank or place == written[-1])
        return cell.follows in here or is_at_the_end

    parts = list(filter(is_part, cells))
    texts = [cell.source.strip() for cell in parts if not slot.is_untouched(cell.source)]
    if not parts:
        return _missing(slot)
    found = Answer("\n\n".join(dict.fromkeys(texts)) or parts[-1].source, parts)
    given = {line for other in slots if not other.is_answer for line in lines(other.source)}

    def may_answer(cell: SubmittedCell) -> bool:
        """Beside an answer, that is only text that was typed into a locked cell."""
        if cell in parts or cell.as_released or (texts and cell.is_code):
            return False
        is_loose = cell.slot is None and not cell.is_code and cell.follows not in written
        return cell.follows in here or cell.follows >= ending or (is_loose and not texts)

    if any(
        line not in given and not slot.is_untouched(line)
        for cell in filter(may_answer, cells)
        for line in _prose(cell)
    ):
        found.doubt = f"text outside the answer cell of {slot.label} may answer it"
    return found


def _prose(cell: SubmittedCell) -> list[str]:
    """The lines that might be sentences."""
    if cell.is_code and code.read(cell.source).parses:
        return list(filter(_SENTENCE.search, lines(cell.source)))
    return lines(cell.source)


def _missing(slot: Slot) -> Answer:
    return Answer(doubt=f"the answer cell of {slot.label} is missing")
