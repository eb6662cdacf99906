"""Printing text that students had a hand in."""

import re
from collections.abc import Iterable, Sequence

_BRIEF = 10


def printable(text: str) -> str:
    """Students choose their names and files' names, which must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", text)


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def listing(heading: str, lines: Sequence[str], *, brief: bool = False) -> None:
    """`brief` cuts a long list short, where a file or another command gives the rest."""
    shown = [*lines[:_BRIEF], "..."] if brief and len(lines) > 2 * _BRIEF else lines
    if lines:
        say([f"{heading} ({len(lines)}):", *(f"  {line}" for line in shown)])
