"""Naming and listing files, and writing them without leaving half of one behind."""

import hashlib
import itertools
import json
import os
from pathlib import Path


def fingerprint(value: object) -> str:
    """A digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def visible_files(folder: Path) -> list[Path]:
    """The files under `folder`, without editors' and Python's by-products."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(
            part.startswith(".") or part == "__pycache__" for part in path.relative_to(folder).parts
        )
    ]


def unused_name(path: Path) -> Path:
    """`path`, or if that exists the first of NAME-2, NAME-3, ... that doesn't."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())


def write_whole(path: Path, content: bytes) -> bool:
    """Make `path` hold `content`, all at once; return whether that changed it."""
    if path.is_file() and path.read_bytes() == content:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return True
