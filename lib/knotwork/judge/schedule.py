"""Which of a repaired notebook's cells are run."""

from collections.abc import Sequence

from knotwork.judge import code
from knotwork.problemset.model import Cell, ProblemSet


def schedule(master: ProblemSet, cells: Sequence[Cell]) -> tuple[Cell, ...]:
    """The code cells. Figures and written questions' set-up stay only if later code needs them."""
    optional = {cell.id for cell in master.cells if cell.role == "figure"}
    optional |= {q.setup.id for q in master.questions if q.written and q.setup}
    wanted: set[str] = set()
    kept = []
    for cell in reversed([cell for cell in cells if cell.is_code and cell.role != "hidden"]):
        if cell.role != "visible":
            names = code.read(cell.source)
            if cell.id in optional and not names.binds & wanted:
                continue
            if cell.role == "setup":
                wanted -= names.binds
            wanted |= names.needs
        kept.append(cell)
    return tuple(reversed(kept))
