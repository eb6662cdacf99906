"""Where a text speaks of a data file."""

import re
from pathlib import Path


def is_loaded(data_file: Path, text: str) -> bool:
    """Whether `text` loads the file. A bare name isn't enough: a column may be called the same."""
    name, file = re.escape(data_file.stem), re.escape(data_file.name)
    return data_file.stem in text and bool(
        re.search(rf"""\bload\(\s*(name\s*=\s*)?["']{name}["']|["'/]{file}\b""", text)
    )


def without_notes_on(readme: str, path: Path) -> str:
    """Less each section, row, item and paragraph that is about the file."""
    stem = re.escape(path.stem)
    name = rf"""(?:[`*"']{stem}[`*"']|\b{stem}\.csv)"""
    heading = rf"(?:.*{name}.*|{stem} *)"
    for block in (
        rf"^(#+) +{heading}$(?:\n(?!(?!\1#)#+ ).*)*\n?",  # up to a heading as high
        rf"^\|(?:[^|\n]*{name}| *{stem} *\|).*\n?",
        rf"^[-*] .*{name}.*\n?(?: +\S.*\n?)*",
        rf"(?<=\n\n)(?!\||[-*] )(?:.+\n)*?.*{name}.*\n?(?:.+\n?)*\n?",
    ):
        readme = re.sub(block, "", readme, flags=re.MULTILINE)
    return readme
