"""Git's merge driver for notebooks: nbdime's merge, with renumbered questions lined up first."""

import re
import sys
from argparse import Namespace
from pathlib import Path

import nbformat
from nbdime.merging import merge_notebooks
from nbformat import NotebookNode

from knotwork.authoring import notebooks
from knotwork.authoring.masters import HEADING, blank_numbers, write_numbers

# `build` redraws the outputs, so they are never worth a conflict.
_HOW = Namespace(
    merge_strategy="inline",
    input_strategy=None,
    output_strategy="use-remote",
    ignore_transients=True,
    log_level="ERROR",
)
_MARKER = "<" * 7


def merge(base_path: Path, own_path: Path, other_path: Path) -> bool:
    """Write the merged notebook over `own_path`. Returns whether it is free of conflicts."""
    base, own, other = (nbformat.read(path, 4) for path in (base_path, own_path, other_path))
    is_master = bool(_titles(base))
    for side in (base, own, other) if is_master else ():
        blank_numbers(side.cells)
    for side, name in ((own, "own"), (other, "other")):
        _line_up(side, _titles(base), name)
    merged, _ = merge_notebooks(base, own, other, _HOW)
    merged.metadata.pop("nbdime-conflicts", None)
    taken = set()
    for number, cell in enumerate(merged.cells):
        if cell.metadata.pop("nbdime-conflicts", None):
            advice = "Both sides changed this cell's points or settings. Check them; delete this."
            cell.source = f"{_MARKER} {advice}\n{cell.source}"
        name = cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id")
        cell.id = name if isinstance(name, str) and name not in taken else f"merged-{number}"
        taken.add(cell.id)
    if is_master:
        write_numbers(merged.cells)
    notebooks.write(merged, own_path)
    return not any(_MARKER in cell.source for cell in merged.cells)


def _titles(notebook: NotebookNode) -> dict[str, str]:
    """Each question's title, by its id."""
    return {
        cell.id.partition("-")[0]: heading[2]
        for cell in notebook.cells
        if cell.get("id", "").endswith("-statement") and (heading := HEADING.match(cell.source))
    }


def _line_up(notebook: NotebookNode, before: dict[str, str], side: str) -> None:
    """Give each question's cells the ids that they had before, since cells are merged by id."""
    now = _titles(notebook)
    unclaimed, earlier = dict(before), {}
    # First those that stayed, then those that moved, then those that only have a new title.
    for same_id, same_title in ((True, True), (False, True), (True, False)):
        for question in [question for question in now if question not in earlier]:
            for old, title in unclaimed.items():
                if (old == question, title == now[question]) == (same_id, same_title):
                    earlier[question] = old
                    del unclaimed[old]
                    break
    for cell in notebook.cells:
        if match := re.fullmatch(r"(q\d+)(-\w+)", cell.get("id", "")):
            cell.id = earlier.get(match[1], f"{side}-{match[1]}") + match[2]


if __name__ == "__main__":
    sys.exit(not merge(*map(Path, sys.argv[1:])))
