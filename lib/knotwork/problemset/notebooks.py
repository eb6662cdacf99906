"""Reading a handed-in notebook from a file's bytes, or saying what the file is instead."""

import json
import re
from typing import Any

from knotwork.errors import Unreadable
from knotwork.problemset.pictures import attach_pictures

KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
Notebook = dict[str, Any]

SHOWED_A_PASS = "knotwork_showed_a_pass"  # in a cell's metadata; it can raise a doubt, never a mark
_CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)
_OPENING = 4096
_OTHER_KINDS = {
    rb"%PDF": "a PDF",
    rb"(?i)\s*<(?:!doctype|html|head|body|meta|p\b|div)": "a web page",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf": "an office document or an archive",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
}


def other_kind(data: bytes) -> str:
    """What the file is, if it is a document that a student might hand in by mistake."""
    opening = data[:_OPENING]
    return next((kind for start, kind in _OTHER_KINDS.items() if re.match(start, opening)), "")


def may_be_notebook(name: str, data: bytes) -> bool:
    """Whether the file is named like a notebook, or opens like one."""
    opening = data[:_OPENING]
    return not other_kind(data) and (
        ".ipynb" in name.lower()
        or (b"{" in opening[:16] and (b'"cells"' in opening or b'"nbformat"' in opening))
    )


def read_notebook(data: bytes) -> Notebook:
    """The notebook without its outputs, which grading never trusts."""
    if not data.strip():
        raise Unreadable("is empty")
    if kind := other_kind(data):
        raise Unreadable(f"is {kind}, not a notebook")
    if b"<<<<<<< " in data and (conflict := _CONFLICT.search(data)):
        line = data.count(b"\n", 0, conflict.start()) + 1
        raise Unreadable(f"holds an unresolved git merge conflict, from line {line}")
    try:
        raw = json.loads(data, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"is cut short or damaged: its JSON breaks at line {error.lineno}"
            if error.doc.lstrip().startswith("{")
            else "is plain text, such as a script, and not a notebook's JSON"
        ) from error
    except UnicodeDecodeError as error:
        raise Unreadable("is cut short or damaged: it is not UTF-8 text") from error
    except (ValueError, RecursionError) as error:
        raise Unreadable("holds JSON that no notebook would") from error
    if not isinstance(raw, dict) or not isinstance(raw.get("cells"), list):
        raise Unreadable("is JSON, but not a Jupyter notebook of format 4")
    metadata = _metadata(raw)
    metadata.pop("widgets", None)
    cells = [_cell(cell, number) for number, cell in enumerate(raw["cells"], start=1)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}


def _metadata(node: dict[str, Any]) -> dict[str, Any]:
    return node["metadata"] if isinstance(node.get("metadata"), dict) else {}


def _cell(raw: Any, number: int) -> dict[str, Any]:
    try:
        kind, source = raw["cell_type"], "".join(raw["source"])
    except (KeyError, TypeError) as error:
        raise Unreadable(f"is damaged: cell {number} has lost its type or its text") from error
    if kind not in ("code", "markdown", "raw"):
        raise Unreadable(f"is damaged: cell {number} is neither code nor text")
    # JSON can spell half of a surrogate pair, which could never be written to a file.
    source = source.encode(errors="replace").decode()
    cell = {"cell_type": kind, "metadata": _metadata(raw), "source": source}
    if isinstance(raw.get("id"), str):
        cell["id"] = raw["id"]
    if kind == "code":
        cell |= {"outputs": [], "execution_count": None}
        if _shows_a_pass(raw.get("outputs")):
            cell["metadata"] = _metadata(raw) | {SHOWED_A_PASS: True}
    else:
        cell["source"], pictures = attach_pictures(source, raw.get("attachments"))
        cell |= {"attachments": pictures} if pictures else {}
    return cell


def _shows_a_pass(outputs: Any) -> bool:
    try:
        return bool(outputs[-1]["metadata"]["knotwork"]["passed"])
    except (LookupError, TypeError):
        return False


def stamp(notebook: Notebook) -> tuple[str, str] | None:
    """The set and the edition that the exercise said it was, unless an editor dropped that."""
    match notebook["metadata"].get("knotwork"):
        case {"set": str(name), "edition": str(edition)}:
            return name, edition
    return None
