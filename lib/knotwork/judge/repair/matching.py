"""Which of the problem set's cells each handed-in cell is, by its labels or else by its text."""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from knotwork.judge import code
from knotwork.judge.repair.template import Slot, lines, slots_of
from knotwork.problemset.model import ProblemSet

THIS_SET = 0.5
"""The least likeness of a notebook that is taken to be this problem set."""


@dataclass(eq=False)
class SubmittedCell:
    """One handed-in cell. With no `slot` it is one that the student added."""

    source: str
    is_code: bool
    slot: int | None
    labelled: bool
    follows: int = -1
    """The last slot before it that stands in its proper order."""
    as_released: bool = False
    """Whether it is unchanged since its release, even if the master has changed."""

    @property
    def binds(self) -> frozenset[str]:
        return code.read(self.source).binds if self.is_code else frozenset()


def likeness(template: ProblemSet, notebook: Mapping[str, Any]) -> float:
    """The share of the template's questions whose heading or answer is in `notebook`.

    Cell ids are no evidence, since every problem set has the same ones.
    """
    sources = [cell["source"] for cell in notebook["cells"]]
    text = {line for source in sources for line in lines(source)}
    bound = {name for source in sources for name in code.read(source).binds}
    found = [
        any(line in text for line in lines(slot.source)[:1]) or bool(slot.names & bound)
        for slot in slots_of(template)
        if slot.id.endswith("-statement")
    ]
    return sum(found) / len(found) if found else 0.0


def closest(templates: Iterable[ProblemSet], notebook: Mapping[str, Any]) -> ProblemSet | None:
    """Of the templates that `notebook` could be, the one whose text it shares most of."""

    def overlap(template: ProblemSet) -> float:
        text = {line for cell in notebook["cells"] for line in lines(cell["source"])}
        given = {line for slot in slots_of(template) for line in lines(slot.source)}
        return len(given & text) / len(given | text)

    alike = [template for template in templates if likeness(template, notebook) >= THIS_SET]
    return max(alike, key=overlap) if len(alike) > 1 else next(iter(alike), None)


def identify(slots: list[Slot], notebook: Mapping[str, Any]) -> list[SubmittedCell]:
    index = {slot.id: place for place, slot in enumerate(slots)}
    telltales = _telltale_lines(slots)
    cells, last = [], -1
    for raw in notebook["cells"]:
        source = raw["source"].replace("\r\n", "\n").replace("\r", "\n")
        slot = next((index[label] for label in _labels(raw) if label in index), None)
        labelled = slot is not None
        if slot is None:
            slot = _by_text(source, slots, telltales, last)
        last = last if slot is None else slot
        is_code, as_released = raw["cell_type"] == "code", _is_as_released(raw, source)
        cells.append(SubmittedCell(source, is_code, slot, labelled, as_released=as_released))
    # Beside a labelled set-up cell, one that looks like it is the student reloading the data.
    present = {cell.slot for cell in cells if cell.labelled}
    for cell in cells:
        if cell.slot in present and cell.is_code and not cell.labelled:
            like = slots[cell.slot or 0]
            cell.slot = None if like.is_code and not like.is_test else cell.slot
    anchors = _place(cells)
    # So is a further copy of one. A further copy of a question is its answer, quoting it.
    placed = {cell.slot for cell in anchors}
    for cell in cells:
        if cell.slot is not None and cell.slot in placed and cell not in anchors:
            like = slots[cell.slot]
            quotes = not like.is_code and set(lines(cell.source)) - set(lines(like.source))
            if (like.role == "setup" and cell.is_code) or (quotes and not like.is_answer):
                cell.slot = None
    return cells


def _nbgrader(cell: Mapping[str, Any]) -> Mapping[str, Any]:
    found = cell["metadata"].get("nbgrader")
    return found if isinstance(found, Mapping) else {}


def _is_as_released(cell: Mapping[str, Any], source: str) -> bool:
    """Whether a locked cell still has the checksum that nbgrader gave it."""
    grading = _nbgrader(cell)
    is_test, points = bool(grading.get("grade")), grading.get("points")
    parts = [source, cell["cell_type"], is_test, False, True, grading.get("grade_id")]
    parts += [points * 1.0] if is_test and isinstance(points, int | float) else []
    checksum = hashlib.md5("".join(map(str, parts)).encode(errors="replace"), usedforsecurity=False)
    return checksum.hexdigest() == grading.get("checksum")


def _labels(cell: Mapping[str, Any]) -> list[str]:
    # Colab keeps a cell's id in its metadata.
    labels = _nbgrader(cell).get("grade_id"), cell.get("id"), cell["metadata"].get("id")
    return [label for label in labels if isinstance(label, str)]


def _telltale_lines(slots: list[Slot]) -> dict[str, int]:
    """Each line that only one locked cell has, and that cell."""
    counts = Counter(line for slot in slots for line in set(lines(slot.source)))
    return {
        line: place
        for place, slot in enumerate(slots)
        if not slot.is_answer
        for line in lines(slot.source)
        if counts[line] == 1
    }


def _by_text(source: str, slots: list[Slot], telltales: dict[str, int], last: int) -> int | None:
    """The locked cell that `source` is a copy of, perhaps edited."""
    own = lines(source)
    same = [at for at, slot in enumerate(slots) if not slot.is_answer and own == lines(slot.source)]
    if own and same:  # several questions may have the same set-up
        return next((place for place in same if place > last), same[-1])
    votes = Counter(telltales[line] for line in set(own) if line in telltales)
    for place, count in votes.most_common(1):
        slot = slots[place]
        same_heading = own[0] == lines(slot.source)[0] and own[0].startswith("#")
        possible = sum(owner == place for owner in telltales.values())
        # A student may well repeat a line of set-up, so for code it takes most of them.
        if same_heading or (2 * count > possible and (count > 1 or not slot.is_code)):
            return place
    return None


def _place(cells: list[SubmittedCell]) -> tuple[SubmittedCell, ...]:
    """Set `follows` from the longest run of cells that are still in order, and return that run."""
    ends: list[int] = []
    runs: list[tuple[SubmittedCell, ...]] = [()]
    for cell in cells:
        if cell.slot is not None:
            length = bisect_left(ends, cell.slot)
            if ends[length : length + 1] != [cell.slot]:
                ends[length : length + 1] = [cell.slot]
                runs[length + 1 : length + 2] = [(*runs[length], cell)]
    last = -1
    for cell in cells:
        if cell.slot is not None and cell in runs[-1]:
            last = cell.slot
        cell.follows = last
    return runs[-1]
