"""The student process, which runs cells and answers the judge. Nothing in it is trusted."""

import itertools
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from json import dumps, loads
from pathlib import Path
from typing import IO, Any

from knotwork import content, instructor_extra
from knotwork.check.answering import Message, describe_error, respond
from knotwork.check.usage import Usage
from knotwork.course.rules import Limits
from knotwork.judge import code, confinement, interpreter, warming
from knotwork.judge.namespaces import Namespace, copied, restore
from knotwork.judge.report import Data
from knotwork.judge.shell import Shell, seed_global_generators, start_shell
from knotwork.judge.watchdog import cap_memory


def main(scratch: str, data: list[Any], limits: dict[str, Any]) -> None:
    pipes = interpreter.take_pipes()
    start_shell()
    # Once `serve` has hidden its cache, matplotlib would index the fonts, in the student's time.
    warming.warm_up(["import matplotlib.font_manager", *loads(pipes[0].readline())])
    serve(*pipes, scratch, Data(*data), confined=False, limits=Limits(**limits))


def serve(
    requests: IO[bytes],
    replies: IO[bytes],
    scratch: str,
    data: Data,
    confined: bool,
    limits: Limits,
) -> None:
    os.chdir(scratch)
    os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
    tempfile.tempdir = scratch
    sys.argv[:] = [""]
    sys.dont_write_bytecode = True
    sys.path.append(scratch)  # last, so that a file written there shadows no library
    # Students don't have these, so nothing that is graded may come to rely on them.
    sys.modules.update(dict.fromkeys(instructor_extra.MODULES))  # type: ignore[arg-type]
    content.edition_data = Path(data.edition) if data.edition else None
    cap_memory(limits.memory_mb)
    if confined:
        confinement.confine(Path(scratch), map(Path, data.readable), limits)
    interpreter.silence(0, 1, 2)
    seed_global_generators()

    def send(ticket: bytes, message: Message) -> None:
        # The first newline ends anything that the student's code wrote to this pipe.
        replies.write(b"\n%b %b\n" % (ticket, dumps(message).encode()))
        replies.flush()

    notebook = _Notebook(Shell.instance())
    for line in requests:
        ticket, _, request = line.partition(b" ")
        send(ticket, notebook.answer(loads(request), partial(send, ticket)))


class _Notebook:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._namespace = shell.user_ns
        self._given = dict(self._namespace)  # what the locked cells alone have made
        self._kept: dict[str, Namespace] = {}

    def answer(self, request: Message, tell: Callable[[Message], None]) -> Message:
        namespace = self._namespace
        try:
            match request["do"]:
                case "greet":
                    return {"is": "done", "pid": os.getpid()}
                case "look" | "call":
                    return respond(namespace, request)
                case "run" if request["locked"] and request["forgiving"]:
                    return self._run_shielded(request, tell)
                case "run":
                    return self._run(request, tell)
                case "keep":
                    usage = Usage(namespace, variables=set(request["names"]))
                    for name in request["names"]:
                        if callable(namespace.get(name)):
                            usage.follow(name)
                    self._kept[request["question"]] = copied(namespace, usage.variables)
                case "rewind":
                    restore(namespace, self._kept[request["question"]])
        except BaseException as error:
            return describe_error(error, namespace)
        return {"is": "done"}

    def _run(self, request: Message, tell: Callable[[Message], None]) -> Message:
        numbers = itertools.count()

        def starting(names: frozenset[str]) -> bool:
            """Tell the judge, so that if this process has to be ended it knows what to skip."""
            if (number := next(numbers)) in request["skip"]:
                return False
            tell({"is": "starting", "number": number, "names": sorted(names)})
            return True

        errors = self._shell.run_statements(request["source"], request["forgiving"], starting)
        described = [
            describe_error(error, self._namespace) | {"names": sorted(names)}
            for error, names in errors
        ]
        if errors and isinstance(errors[-1][0], MemoryError):
            return described[-1]
        return {"is": "done", "errors": described}

    def _run_shielded(self, request: Message, tell: Callable[[Message], None]) -> Message:
        """Run a locked cell without the student's names, such as their own `kw` or `len`."""
        namespace, own, before = self._namespace, dict(self._namespace), self._given
        restore(namespace, before)
        try:
            return self._run(request, tell)
        finally:
            self._given, bound = dict(namespace), code.read(request["source"]).binds
            made = {
                name: value
                for name, value in self._given.items()
                if name in bound or name not in before or before[name] is not value
            }
            restore(namespace, own | made)
