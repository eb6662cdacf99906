"""The IPython shell that runs a notebook's cells, with nobody to watch or to type."""

import ast
import builtins
import concurrent.futures
import contextlib
import io
import multiprocessing.pool
import random
import re
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from knotwork.judge import code


class Shell(InteractiveShell):
    """Collects errors in place of showing them, and can go on past a statement that fails."""

    errors: list[tuple[BaseException, frozenset[str]]]  # each with the names that it left unset
    _keep_going = False
    _names: frozenset[str] = frozenset()
    _starting: Callable[[frozenset[str]], bool] | None = None

    def run_statements(
        self,
        source: str,
        keep_going: bool = False,
        starting: Callable[[frozenset[str]], bool] | None = None,
    ) -> list[tuple[BaseException, frozenset[str]]]:
        """Run a cell, and return its errors. `starting` hears of each statement and may veto it."""
        self.errors, self._keep_going, self._starting = [], keep_going, starting
        self._names = code.read(source).binds
        self._run_what_parses(source, store_history=True)
        self._starting = None
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")  # as Jupyter does, once it has shown them
        return self.errors

    def _run_what_parses(self, source: str, store_history: bool = False) -> Any:
        done = self.run_cell(source, store_history)
        if done.error_before_exec and self._keep_going:
            done = self.run_cell(code.without_syntax_errors(source), store_history)
        return done.result

    async def run_ast_nodes(  # type: ignore[override]
        self, nodelist: list[ast.stmt], cell_name: str, interactivity: str, **options: Any
    ) -> bool:
        for node in nodelist:
            self._names = code.changed_by(node)
            if self._starting and not self._starting(self._names):
                continue
            shown = interactivity if node is nodelist[-1] else "none"
            failed = await super().run_ast_nodes([node], cell_name, shown, options["compiler"])
            # What filled the memory may still be held, and only a new process is rid of it.
            is_full = any(isinstance(error, MemoryError) for error, _ in self.errors)
            if is_full or (failed and not self._keep_going):
                return True
        return False

    def showtraceback(self, exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        error = exc_tuple[1] if exc_tuple else sys.exception()
        if isinstance(error, UsageError):  # most often a magic from a package that isn't here
            error.__cause__ = ImportError()
        self.errors.append((error or Exception(), self._names))

    showsyntaxerror = showindentationerror = showtraceback  # type: ignore[assignment]

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        line = _once(line) if magic_name == "timeit" else line
        # Depth 1 would be this method, where no local variable of the student's is to be found.
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name == "time":  # IPython's own would stop at the first error
            return self._run_what_parses(cell)
        line = _once(line) if magic_name == "timeit" else line
        return super().run_cell_magic(magic_name, line, cell)

    def system(self, command: str) -> None:
        """`!commands` and `%pip` do nothing: the course's packages are already installed."""

    def getoutput(self, cmd: str, *arguments: Any, **options: Any) -> NoReturn:
        raise PermissionError("the grader runs no shell command")

    def _tee(self, channel: str) -> Any:
        """IPython's own keeps all that is printed, until an endless loop has filled the memory."""
        return contextlib.nullcontext()

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        """No window can open, whatever `%matplotlib` asks for."""

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"


def _once(line: str) -> str:
    """`%timeit` repeats its code for seconds, to print a time that nobody will read."""
    return "-n1 -r1 " + re.sub(r"^(\s*(-[oq]+\s+)*)(-[nr] ?\d+\s*)+", r"\1", line)


class _Nowhere(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)


def start_shell() -> Shell:
    """Make this process's shell. That writes a profile, so it comes before confinement."""
    sys.stdout = sys.stderr = _Nowhere()
    config = Config(HistoryManager={"enabled": False, "hist_file": ":memory:"})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        shell = Shell.instance(config=config, ipython_dir=profile)
    shell.errors, shell.db = [], {}
    assert shell.extension_manager and shell.display_formatter
    shell.extension_manager.load_extension("storemagic")  # as a kernel does
    shell.display_formatter.active_types = ["text/plain"]
    # So that `%time` and its kin find the shell from inside a function that a test calls.
    vars(builtins)["get_ipython"] = shell.get_ipython
    # No process may start, and threads give the same results.
    vars(multiprocessing)["Pool"] = multiprocessing.pool.ThreadPool
    vars(concurrent.futures)["ProcessPoolExecutor"] = concurrent.futures.ThreadPoolExecutor
    multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore
    return shell


def seed_global_generators() -> None:
    """So that even code that forgot its seed gets the same mark each time, where possible."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
