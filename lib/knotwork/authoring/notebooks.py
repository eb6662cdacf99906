"""Reading, running and storing an author's notebook."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from knotwork.course.term import refuse_conflicts
from knotwork.errors import KnotworkError
from knotwork.files import write_whole
from knotwork.problemset.notebooks import KERNEL

CELL_SECONDS = 600
LANGUAGE = {"name": "python", "pygments_lexer": "ipython3"}
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_EDITOR_STATE = {
    "collapsed",
    "editable",
    "execution",
    "jp-MarkdownHeadingCollapsed",
    "jupyter",
    "scrolled",
}


def read(path: Path) -> NotebookNode:
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        nbformat.validate(notebook)
    except (
        ValueError,
        TypeError,
        AttributeError,
        AssertionError,
        nbformat.ValidationError,
    ) as error:
        refuse_conflicts(path.read_text(encoding="utf-8", errors="replace"), path)
        cause = str(error).partition("\n")[0]
        raise KnotworkError(f"{path.name} is not a valid notebook: {cause}") from error
    for cell in notebook.cells:
        refuse_conflicts(cell.source, path)
    return notebook


def write(notebook: NotebookNode, path: Path) -> bool:
    """Store the notebook; return whether the file changed."""
    return write_whole(path, (nbformat.writes(notebook) + "\n").encode())


def tidy(notebook: NotebookNode) -> None:
    """Drop what an editor leaves behind: empty cells, folds, widgets and the author's kernel."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.kernelspec = KERNEL
    notebook.cells = [c for c in notebook.cells if c.source.strip() or "nbgrader" in c.metadata]
    for cell in notebook.cells:
        for key, value in list(cell.metadata.items()):
            if key in _EDITOR_STATE or value in ([], {"slide_type": ""}):
                del cell.metadata[key]


def execute(notebook: NotebookNode, path: Path) -> None:
    """Fill in the outputs of the notebook from `path`, without widgets or timings."""
    # With no folders to search, the only kernel is this interpreter's.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=CELL_SECONDS,
        record_timing=False,
        store_widget_state=False,
        force_raise_errors=True,
        shutdown_kernel="immediate",
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        try:
            client.execute(
                cwd=str(path.parent),
                env=_plain_environment(profile),
                stderr=subprocess.DEVNULL,
                cleanup_kc=True,
            )
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise KnotworkError(f"{path.name}: {_COLOUR.sub('', str(error)).strip()}") from error
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = _merge_streams(cell.outputs)
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET_VIEW, None)


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Join neighbours only: nbclient's own merging would move text from below a figure above it."""
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def _plain_environment(profile: str) -> dict[str, str]:
    """The author's environment, less the personal settings that would change the outputs."""
    return os.environ | {
        "IPYTHONDIR": profile,
        "MATPLOTLIBRC": os.devnull,
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
