"""The names that an answer uses, through the student's own helpers too.

This reads compiled code, so comments, strings and local variables never count, and a notebook
and the grader see the same thing.
"""

import ast
import contextlib
import dis
import functools
import itertools
from collections.abc import Container
from dataclasses import dataclass, field
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

# Where IPython keeps the text of the cells that have run.
HISTORY = "_ih"
_METHODS = (MethodType, staticmethod, classmethod)
_GLOBAL_READS = {"LOAD_GLOBAL", "LOAD_NAME"}
_ATTRIBUTE_READS = {"LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "IMPORT_NAME"}


@dataclass
class Usage:
    """`variables` holds the globals that are read. The helpers in `given` are not looked into.

    `reached` holds others' objects, each with its name here and the attributes then taken from it.
    """

    namespace: dict[str, Any]
    variables: set[str] = field(default_factory=set)
    given: Container[str] = ()
    reached: list[tuple[str, Any, list[str]]] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    _borrowed: set[str] = field(default_factory=set)
    _keywords: set[str] = field(default_factory=set)
    _parameters: set[str] = field(default_factory=set)
    _seen: set[int] = field(default_factory=set)

    def follow(self, name: str) -> None:
        """Add what the answer `name` uses, be it a function or a value."""
        self.variables.add(name)
        answer = self.namespace.get(name)
        if callable(answer):
            self._object(answer, name, [])
        else:
            self._code(_statements_behind(name, self.namespace.get(HISTORY, [])))

    def uses(self, name: str) -> bool:
        """Whether others' code is used under `name`. ".a" is only an attribute, "a=" a keyword."""
        if name.startswith("."):
            return name[1:] in self.attributes
        keywords = self._keywords - self._parameters  # less those that name a helper's parameter
        names = self._borrowed | self.attributes | keywords | {f"{each}=" for each in keywords}
        return names.issuperset(name.split("."))

    def _object(self, value: Any, name: str, path: list[str]) -> None:
        is_own = getattr(value, "__module__", None) == self.namespace.get("__name__")
        if not is_own:
            self.reached.append((name, value, path))
            # Its own name too, in case it was imported under another.
            self._borrowed |= {name, getattr(value, "__name__", "")} if callable(value) else set()
        if id(value) in self._seen:
            return
        self._seen.add(id(value))
        if isinstance(value, FunctionType) and value.__globals__ is self.namespace:
            self._code(value.__code__)
            parts = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            for cell in value.__closure__ or ():
                with contextlib.suppress(ValueError):
                    parts.append(cell.cell_contents)
        elif isinstance(value, functools.partial):
            parts = [value.func, *value.args, *value.keywords.values()]
        elif is_own:
            parts = list(value.__bases__) if isinstance(value, type) else []
            parts += getattr(value, "__dict__", {}).values()
            parts += [value.__func__ if isinstance(value, _METHODS) else type(value)]
        elif isinstance(value, list | tuple | dict):
            parts = list(filter(callable, value.values() if isinstance(value, dict) else value))
        else:
            parts = [value.pyfunc] if isinstance(value, np.vectorize) else []
        for part in parts:
            self._object(part, str(getattr(part, "__name__", "")), [])

    def _code(self, code: CodeType) -> None:
        path, keywords, own = list[str](), set[str](), set[str]()
        parameters = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for before, step in itertools.pairwise(steps):
            name = step.argval
            if step.opname in _ATTRIBUTE_READS:
                self.attributes.update(name.split("."))
                self.imports.update(name.split(".")[:1] if step.opname == "IMPORT_NAME" else ())
                path.append(name)
                continue
            path = []
            if step.opname in ("KW_NAMES", "CALL_KW"):  # the second is from Python 3.13 on
                names = before.argval if step.opname == "CALL_KW" else code.co_consts[step.arg or 0]
                keywords.update(names)
            elif step.opname == "STORE_NAME":  # a later try-out may have reused the name
                own.add(name)
            elif step.opname in _GLOBAL_READS and name not in self.namespace:
                self._borrowed.add(name)
            elif step.opname in _GLOBAL_READS:
                self.variables.add(name)
                if name not in own and name not in self.given:
                    self._object(self.namespace[name], name, path)
        self._keywords |= keywords
        self._parameters |= parameters - keywords  # unless it only passes them on
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._code(constant)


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
