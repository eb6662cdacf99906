"""The lists of who may log in."""

import re
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork.tables import read_table

_HEADINGS = ("login", "sis login id", "username")
_LOGIN = re.compile(r"[a-z][a-z0-9._-]{0,31}")


def read_logins(path: Path) -> set[str]:
    """The sheet's logins, in lower case as JupyterHub has them."""
    try:
        rows = [[cell.strip().lower() for cell in row] for row in read_table(path)]
    except FileNotFoundError:
        raise KnotworkError(
            f"Write {path} first: the heading `login`, then one login on each line."
        ) from None
    except ValueError as error:
        raise KnotworkError(str(error)) from None
    header, column = _find_heading(rows, path)
    logins = set()
    for number, row in enumerate(rows[header + 1 :], header + 2):
        login = row[column] if column < len(row) else ""
        is_canvas_filler = any(cell in ("points possible", "manual posting") for cell in row)
        if not any(row) or is_canvas_filler or login in _HEADINGS:
            continue
        if not _LOGIN.fullmatch(login):
            raise KnotworkError(
                f"{path}, row {number}: {login!r} can't be a login. It must start with a letter, "
                "and hold at most 32 letters, digits, dots, hyphens and underscores."
            )
        logins.add(login)
    return logins


def _find_heading(rows: list[list[str]], path: Path) -> tuple[int, int]:
    for index, row in enumerate(rows):
        for heading in _HEADINGS:
            if heading in row:
                return index, row.index(heading)
    raise KnotworkError(f"{path} has no column headed `login`, `SIS Login ID` or `username`.")
