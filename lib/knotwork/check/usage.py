"""The names that an answer uses, through the student's own helpers too.

This reads compiled code, so comments, strings and local variables never count, and a notebook
and the grader see the same thing.
"""

import ast
import contextlib
import dis
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, MethodType
from typing import Any

# Where IPython keeps the text of the cells that have run.
HISTORY = "_ih"
_GLOBAL_READS = {"LOAD_GLOBAL", "LOAD_NAME"}
_ATTRIBUTE_READS = {"LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "IMPORT_NAME"}


@dataclass
class Usage:
    """`borrowed` holds the names of others' code, and `variables` the globals that are read."""

    namespace: dict[str, Any]
    borrowed: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    _seen: set[int] = field(default_factory=set)

    def follow(self, name: str) -> None:
        """Add what the answer `name` uses, be it a function or a value."""
        self.variables.add(name)
        answer = self.namespace.get(name)
        if callable(answer):
            self._object(answer)
        else:
            self._code(_statements_behind(name, self.namespace.get(HISTORY, [])))

    def _is_own(self, value: Any) -> bool:
        return getattr(value, "__module__", None) == self.namespace.get("__name__")

    def _object(self, value: Any) -> None:
        if id(value) in self._seen or not callable(value):
            return
        self._seen.add(id(value))
        if isinstance(value, FunctionType) and value.__globals__ is self.namespace:
            self._code(value.__code__)
            parts = list(value.__defaults__ or ())
            for cell in value.__closure__ or ():
                with contextlib.suppress(ValueError):
                    parts.append(cell.cell_contents)
        elif isinstance(value, functools.partial):
            parts = [value.func]
        elif self._is_own(value):
            parts = list(vars(value).values()) if hasattr(value, "__dict__") else []
            parts += [value.__func__] if isinstance(value, MethodType) else []
        else:
            # Its own name, in case it was imported under another.
            self.borrowed.add(str(getattr(value, "__name__", "")))
            parts = [getattr(value, "pyfunc", None)]  # what np.vectorize wraps
        for part in parts:
            self._object(part)

    def _code(self, code: CodeType) -> None:
        for operation, name in _reads(code):
            if operation in _ATTRIBUTE_READS:
                self.borrowed.update(name.split("."))
            elif name not in self.namespace:
                self.borrowed.add(name)
            else:
                self.variables.add(name)
                value = self.namespace[name]
                if callable(value) and not self._is_own(value):
                    self.borrowed.add(name)
                self._object(value)


def _reads(code: CodeType) -> Iterator[tuple[str, str]]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in _GLOBAL_READS or instruction.opname in _ATTRIBUTE_READS:
            yield instruction.opname, instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _reads(constant)


def _statements_behind(name: str, history: list[str]) -> CodeType:
    """In the last cell that set `name`, the statements that its value comes from."""
    needed, kept = {name}, list[ast.stmt]()
    for source in reversed(history):
        with contextlib.suppress(SyntaxError, ValueError):
            for statement in reversed(ast.parse(source).body if name in source else []):
                if not isinstance(statement, ast.FunctionDef) and needed & _changed(statement):
                    kept.insert(0, statement)
                    needed |= {n.id for n in ast.walk(statement) if isinstance(n, ast.Name)}
        if kept:
            break
    return compile(ast.Module(kept, []), "<answer>", "exec")


def _changed(statement: ast.stmt) -> set[str]:
    changed = set()
    for node in ast.walk(statement):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.Subscript(ast.Name(name), ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend")))
            ):
                changed.add(name)
    return changed
