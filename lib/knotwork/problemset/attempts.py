"""Right and wrong answers to a problem set, as its `attempts.py` lists them.

That file is parsed, never run: the body of each function is the text of an answer cell.
"""

import ast
import tokenize
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knotwork.errors import KnotworkError


def right(question: str) -> Callable[[Any], Any]:
    """Mark an answer that must earn every point of `question`."""
    return lambda function: function


def wrong(question: str, *, says: str) -> Callable[[Any], Any]:
    """Mark an answer that must lose points, with a diagnosis that contains `says`."""
    return lambda function: function


@dataclass(frozen=True)
class Attempt:
    name: str
    question: str
    source: str
    says: str | None

    @property
    def is_right(self) -> bool:
        return self.says is None


def read_attempts(path: Path) -> tuple[Attempt, ...]:
    try:
        with tokenize.open(path) as file:
            text = file.read()
        tree = ast.parse(text)
    except (OSError, SyntaxError, ValueError) as error:
        raise KnotworkError(f"{path} can't be read: {error}") from error
    lines = text.split("\n")
    return tuple(
        _attempt(node, lines, path) for node in tree.body if isinstance(node, ast.FunctionDef)
    )


def _attempt(function: ast.FunctionDef, lines: list[str], path: Path) -> Attempt:
    match function.decorator_list:
        case [ast.Call(ast.Name("right"), [ast.Constant(str(question))], [])]:
            says = None
        case [
            ast.Call(
                ast.Name("wrong"),
                [ast.Constant(str(question))],
                [ast.keyword("says", ast.Constant(str(phrase)))],
            )
        ] if phrase:
            says = phrase
        case _:
            raise KnotworkError(
                f'{path}, line {function.lineno}: {function.name} needs @right("qK") or '
                '@wrong("qK", says="a phrase"), with literal strings.'
            )
    first = function.body[0]
    if first.lineno == function.lineno:
        raise KnotworkError(f"{path}, line {first.lineno}: start the answer on its own line.")
    start = function.lineno if ast.get_docstring(function) is None else first.end_lineno
    indent = lines[first.lineno - 1][: first.col_offset]
    body = (line.removeprefix(indent) for line in lines[start : function.end_lineno])
    return Attempt(function.name, question, "\n".join(body).strip("\n"), says)
