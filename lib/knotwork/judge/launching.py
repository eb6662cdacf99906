"""Starting and ending student processes: by a fork server, or afresh on macOS and Windows.

The fork server of `multiprocessing` won't do: it inherits the grader's environment, and runs the
grader's main module again in each child.
"""

import contextlib
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from dataclasses import dataclass
from typing import IO, Any, Protocol

from knotwork.course.rules import Limits
from knotwork.judge import interpreter, student, warming
from knotwork.judge.report import Data
from knotwork.judge.watchdog import kill_family


@dataclass(frozen=True)
class StudentProcess:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]


class Launcher(Protocol):
    """Keeps one student process at a time, with a new scratch folder and its edition's data."""

    def warm_up(self, sources: list[str]) -> None: ...

    def start(self, data: Data) -> StudentProcess: ...

    def end(self) -> None: ...


def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="knotwork-", ignore_cleanup_errors=True)


class Forker:
    """The judge's end of the line to its fork server."""

    def __init__(self, server: socket.socket) -> None:
        self._server = server

    def _order(self, *order: Any) -> None:
        self._server.sendall(json.dumps(order).encode() + b"\n")

    def warm_up(self, sources: list[str]) -> None:
        self._order("warm up", sources)

    def start(self, data: Data) -> StudentProcess:
        self._order("start", data)
        pid, (requests, replies), _, _ = socket.recv_fds(self._server, 32, 2)
        return StudentProcess(int(pid), os.fdopen(requests, "wb"), os.fdopen(replies, "rb"))

    def end(self) -> None:
        self._order("end")
        self._server.recv(1)


def serve_forks(judge: socket.socket, confined: bool, limits: Limits) -> None:
    """Obey the judge until it is gone, and then leave nothing behind."""
    with contextlib.ExitStack() as cleanup, contextlib.suppress(ConnectionError):
        for line in judge.makefile("rb"):
            match json.loads(line):
                case ["warm up", sources]:
                    warming.warm_up(sources)
                case ["start", data]:
                    scratch = _scratch()
                    cleanup.callback(_remove, scratch)
                    pid, pipes = _fork_student(judge, scratch.name, Data(*data), confined, limits)
                    cleanup.callback(_reap, pid)
                    socket.send_fds(judge, [str(pid).encode()], pipes)
                    for pipe in pipes:
                        os.close(pipe)
                case ["end"]:
                    cleanup.close()
                    judge.sendall(b".")


def _fork_student(
    judge: socket.socket, scratch: str, data: Data, confined: bool, limits: Limits
) -> tuple[int, list[int]]:
    requests_out, requests_in = os.pipe()
    replies_out, replies_in = os.pipe()
    if pid := os.fork():
        os.close(requests_out)
        os.close(replies_in)
        return pid, [requests_in, replies_out]
    try:
        os.setsid()
        for descriptor in (judge.detach(), requests_in, replies_out):
            os.close(descriptor)
        pipes = os.fdopen(requests_out, "rb"), os.fdopen(replies_in, "wb")
        student.serve(*pipes, scratch, data, confined, limits)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def _reap(pid: int) -> None:
    kill_family(pid)
    os.kill(pid, signal.SIGKILL)  # it may not lead its own group yet
    os.waitpid(pid, 0)


def _remove(scratch: tempfile.TemporaryDirectory[str]) -> None:
    with contextlib.suppress(OSError, RecursionError):
        scratch.cleanup()


class Spawner:
    """Starts a whole interpreter for each student process, unconfined."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._imports: list[str] = []
        self._cleanup = contextlib.ExitStack()

    def warm_up(self, sources: list[str]) -> None:
        """Nothing is inherited, so each process imports these before its clock starts."""
        self._imports = [line for source in sources for line in warming.imports(source)]

    def start(self, data: Data) -> StudentProcess:
        scratch = _scratch()
        self._cleanup.callback(_remove, scratch)
        settings = {"scratch": scratch.name, "data": data, "limits": vars(self._limits)}
        process = interpreter.start("student", settings)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(kill_family, process.pid)
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):  # the first request finds out if it has ended
            process.stdin.write(json.dumps(self._imports).encode() + b"\n")
        return StudentProcess(process.pid, process.stdin, process.stdout)

    def end(self) -> None:
        self._cleanup.close()
