"""A test's result, and how it looks in a notebook."""

import html
import re
from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PASSED = "passed"
    WRONG = "wrong"
    CRASHED = "crashed"
    NOT_ATTEMPTED = "not attempted"


class Cause(StrEnum):
    """Why code failed."""

    ERROR = "error"  # an exception that is none of those below
    UNDEFINED = "undefined"  # a name that was never set
    SYNTAX = "syntax"
    PACKAGE = "package"  # an import or a magic that isn't installed
    RESOURCE = "resource"  # a file, the network or a process, which is absent or barred
    KEYBOARD = "keyboard"
    LIMIT = "limit"
    DIED = "died"  # the process ended
    TEST = "test"  # the test's own code couldn't use the answer


# The symbol and the words carry the meaning. The tint is translucent and the text inherits its
# colour, so that one style suits light and dark themes.
SYMBOLS = {Status.PASSED: "✓", Status.WRONG: "✗", Status.CRASHED: "!", Status.NOT_ATTEMPTED: "○"}
_LOOKS = {
    Status.PASSED: ("Passed", "46, 160, 67"),
    Status.WRONG: ("Not right yet", "219, 109, 40"),
    Status.CRASHED: ("Crashed", "229, 72, 77"),
    Status.NOT_ATTEMPTED: ("Not attempted", "128, 134, 145"),
}


@dataclass(frozen=True)
class Verdict:
    """One test's result.

    `message` is plain text, with code between backticks or on lines indented four spaces. Only
    `author_detail` must be kept from the student.
    """

    status: Status
    message: str
    mistake: str | None = None
    author_detail: str = ""
    cause: Cause | None = None
    case: str | None = None  # the part of its cell's points that the test decides
    weight: float = 1

    def __repr__(self) -> str:
        return f"{SYMBOLS[self.status]} {_LOOKS[self.status][0]}. {self.message}"

    def _repr_html_(self) -> str:
        symbol, (heading, colour) = SYMBOLS[self.status], _LOOKS[self.status]
        return (
            '<div role="status" class="tex2jax_ignore mathjax_ignore" style="max-width: 52em; '
            f"padding: 0.5em 0.9em; line-height: 1.5; border-left: 4px solid rgb({colour}); "
            f'background: rgba({colour}, 0.12)"><strong>{symbol} {heading}.</strong> '
            f"{message_html(self.message)}</div>"
        )


def message_html(message: str) -> str:
    """A verdict's message as escaped HTML."""
    parts = re.split(r"((?:\n {4}.*)+)\n?", html.escape(message))
    for index, part in enumerate(parts):
        if index % 2:
            code = part.replace("\n    ", "\n")[1:]
            style = "margin: 0.4em 1em; white-space: pre-wrap; background: none"
            parts[index] = f'<pre style="{style}">{code}</pre>'
        else:
            parts[index] = re.sub(r"`([^`\n]+)`", r"<code>\1</code>", part).replace("\n", "<br>")
    return "".join(parts)
