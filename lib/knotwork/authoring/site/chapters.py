"""A stored notebook, rearranged for a reader who has no kernel."""

import base64
import copy
import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from knotwork.authoring.notebooks import LANGUAGE
from knotwork.authoring.site.contents import Chapter
from knotwork.problemset.model import TEST_ROLES, ProblemSet

_EXPLORER = "Explorer at"
_METADATA = {"language_info": LANGUAGE}


@dataclass(frozen=True)
class Picture:
    png: bytes
    alt: str
    is_explorer: bool


def pictures(chapter: Chapter) -> list[Picture]:
    return [
        Picture(base64.b64decode(output.data["image/png"]), _alt(output), _is_explorer(output))
        for cell in chapter.notebook.cells
        for output in cell.get("outputs", [])
        if "image/png" in output.get("data", {})
    ]


def lecture_page(lecture: Chapter) -> NotebookNode:
    cells: list[NotebookNode] = []
    for cell in lecture.notebook.cells:
        if cell.cell_type == "code":
            cells += _code_cells(cell, lecture)
        elif cell.cell_type == "markdown":
            cells.append(new_markdown_cell(cell.source))
    return new_notebook(cells=cells, metadata=_METADATA)


def exercise_page(exercise: Chapter) -> NotebookNode:
    """The statements, the given code and the stubs, without the tests."""
    cells = []
    for cell in ProblemSet.parse(exercise.notebook, Path(f"{exercise.page}.ipynb")).cells:
        if cell.role in TEST_ROLES:
            continue
        if cell.role == "figure":
            summary = "A figure, which this code draws when you run it in the notebook"
            cells += [
                new_markdown_cell(f'<details class="figure-code"><summary>{summary}</summary>'),
                new_code_cell(cell.source),
                new_markdown_cell("</details>"),
            ]
        elif cell.is_code:
            tags = ["answer"] if cell.role == "answer" else []
            cells.append(new_code_cell(cell.source, metadata={"tags": tags}))
        elif cell.role == "answer":
            cells.append(_aside("written", "Write your answer in the notebook."))
        else:
            cells.append(new_markdown_cell(cell.source))
    advice = "This page is for reading. To see the figures and have your answers checked, "
    cells.insert(1, _aside("live", f"{advice}{_how_to_open(exercise)}, and work there."))
    return new_notebook(cells=cells, metadata=_METADATA)


def _code_cells(cell: NotebookNode, lecture: Chapter) -> Iterator[NotebookNode]:
    """MyST-NB takes alt text from the cell, so each output gets a cell of its own."""
    yield new_code_cell(cell.source)
    for output in copy.deepcopy(cell.outputs):
        data = output.get("data", {})
        metadata: dict[str, object] = {"tags": ["remove-input"]}
        if "image/png" in data:
            metadata["mystnb"] = {"image": {"alt": _alt(output)}}
        elif "text/html" in data:
            data["text/html"] = f'<div class="table-wrapper">{data["text/html"]}</div>'
        # The source is hidden, but a cell without one would be skipped.
        yield new_code_cell(cell.source, outputs=[output], metadata=metadata)
        if _is_explorer(output):
            yield _aside(
                "live explorer",
                f"<strong>This is a still picture.</strong> To move the sliders, "
                f"{_how_to_open(lecture)}, and run all its cells."
                f"<small>{html.escape(data['text/plain'])}</small>",
            )


def _alt(output: NotebookNode) -> str:
    described = output.metadata.get("image/png", {}).get("alt")
    return described or output.data.get("text/plain", "A figure")


def _is_explorer(output: NotebookNode) -> bool:
    return output.get("data", {}).get("text/plain", "").startswith(_EXPLORER)


def _how_to_open(chapter: Chapter) -> str:
    home = "../" * chapter.page.count("/")
    return (
        f'<a href="{home}index.html#run-it-yourself">start the course</a> with '
        f"<code>python run.py lab</code>, open <code>{html.escape(chapter.page)}.ipynb</code>"
    )


def _aside(kind: str, markup: str) -> NotebookNode:
    return new_markdown_cell(f'<p class="{kind}">{markup}</p>')
