"""What a cell of code defines and uses, read without running it."""

import ast
import builtins
import re
import symtable
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_WRAPPING_MAGIC = re.compile(r"(^[ \t]*|= *)(?:%time +|%%(?:time|capture)\b.*)", re.MULTILINE)
_BLOCK_START = re.compile(r"(?<=\n)(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_MOST_BLOCKS = 200  # the search is quadratic, and no answer cell has so many statements
_LOOKS_BOUND = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=)( *lambda\b)?)", re.MULTILINE)
_MAY_BE_BLANK = re.compile(r"\.\.\.|\bpass\b|NotImplementedError")
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)

# A student's odd escapes and literals are not the instructor's concern.
warnings.filterwarnings("ignore", module="<cell>|<unknown>")


@dataclass(frozen=True)
class Statement:
    """One top-level statement. `shape` is the same however it is spaced or commented."""

    text: str
    shape: str
    is_test: bool


@dataclass(frozen=True)
class Code:
    """The global names that a cell binds and uses."""

    binds: frozenset[str]
    functions: frozenset[str]
    uses: frozenset[str]
    parses: bool

    @property
    def needs(self) -> frozenset[str]:
        """Those that must exist already."""
        return self.uses - self.binds


@lru_cache(maxsize=512)
def read(source: str) -> Code:
    table = _compiled(source, lambda text: symtable.symtable(text, "<cell>", "exec"))
    guesses = _LOOKS_BOUND.findall(textwrap.dedent(source))
    functions = frozenset(
        by_def or name for by_def, name, by_lambda in guesses if by_def or by_lambda
    )
    if table is None:
        names = frozenset(by_def or name for by_def, name, _ in guesses)
        return Code(names, functions, frozenset(), False)
    binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    uses = frozenset(_globals_used(table)).difference(vars(builtins).keys() - binds)
    return Code(frozenset(binds), functions & binds, uses, True)


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[Statement, ...]:
    """The top-level statements of `source`; none if it isn't Python."""
    tree = _compiled(source, ast.parse)
    lines = source.split("\n")
    found = []
    for node in tree.body if tree else []:
        decorators = getattr(node, "decorator_list", [])
        first = min(part.lineno for part in [node, *decorators])
        is_test = any(ast.unparse(part).startswith("check.test") for part in decorators)
        text = "\n".join(lines[first - 1 : node.end_lineno])
        found.append(Statement(text, ast.dump(node), is_test))
    return tuple(found)


@lru_cache(maxsize=512)
def placeholders(source: str) -> frozenset[str]:
    """The names that `source` binds only to dots, or to a function that is yet to be written."""
    tree = _compiled(source, ast.parse) if _MAY_BE_BLANK.search(source) else None
    blank, real = set[str](), set[str]()
    for node in tree.body if tree else []:
        match node:
            case ast.Assign(value=ast.Constant(value)) if value is ...:
                names = blank
            case ast.FunctionDef(body=body) if all(map(_does_nothing, body)):
                names = blank
            case _:
                names = real
        names |= read(ast.unparse(node)).binds
    return frozenset(blank - real)


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return ast.unparse(node).startswith("raise NotImplementedError")


def without_syntax_errors(source: str) -> str:
    """`source` without the top-level statements that can't be parsed."""
    blocks, kept = _BLOCK_START.split(textwrap.dedent(source))[:_MOST_BLOCKS], []
    start = 0
    while start < len(blocks):
        # A statement may go on over several blocks, as a string of many lines does.
        ends = range(start + 1, len(blocks) + 1)
        end = next((e for e in ends if _compiled("".join(blocks[start:e]), ast.parse)), None)
        kept += blocks[start:end] if end else []
        start = end or start + 1
    return "".join(kept)


def changed_by(statement: ast.stmt) -> frozenset[str]:
    """The names that a top-level statement sets, or whose values it may change."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return frozenset([name])
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return frozenset(each.asname or each.name.partition(".")[0] for each in aliases)
    names = set()
    for node in ast.walk(statement):
        match node:
            case (
                ast.Name(name, ast.Store())
                | ast.Subscript(ast.Name(name) | ast.Attribute(ast.Name(name)), ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
            ):
                names.add(name)
    return frozenset(names)


def names_behind(names: Iterable[str], sources: Sequence[str]) -> set[str]:
    """`names`, and every name that is used by a cell that sets one of them, and so on."""
    found, cells = set(names), [read(source) for source in sources]
    while more := {name for cell in cells if cell.binds & found for name in cell.uses} - found:
        found |= more
    return found


def _compiled(source: str, compiler: Callable[[str], T]) -> T | None:
    with suppress(*_NOT_PYTHON):
        return compiler(source)
    from IPython.core.inputtransformer2 import TransformerManager

    # These magics run the code that they wrap, so what it sets is set.
    with suppress(Exception):
        return compiler(TransformerManager().transform_cell(_WRAPPING_MAGIC.sub(r"\1", source)))
    return None


def _globals_used(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for child in table.get_children():
        yield from _globals_used(child)
