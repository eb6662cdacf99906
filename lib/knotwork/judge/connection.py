"""The judge's connection to one notebook's student process, which it restarts and replays."""

import contextlib
import json
import secrets
from typing import Self

from knotwork.check.answering import Message
from knotwork.check.trial import Stop, error_cause, error_text
from knotwork.check.verdict import Cause
from knotwork.judge.launching import Launcher, StudentProcess
from knotwork.judge.report import Data, Note
from knotwork.judge.watchdog import Watch, Watchdog, out_of_memory

_LONGEST_REPLY = 48 * 2**20  # bytes: the codec's largest array, in base64
_MOST_SKIPPED = 3  # statements of one cell; each costs a restart, and perhaps a whole time limit


class Unmarkable(Exception):
    """No mark can be given. Its text says why."""


class Connection:
    """`notes` tells of each statement that failed, and `stops` counts the processes ended."""

    def __init__(self, launcher: Launcher, watchdog: Watchdog, data: Data) -> None:
        self.notes: dict[Note, None] = {}
        self.stops = 0
        self._launcher, self._watchdog, self._data = launcher, watchdog, data
        self._steps: list[tuple[str, Message]] = []
        self._running: tuple[StudentProcess, Watch] | None = None
        self._statement: Message = {}  # the last that the process said it was starting
        watchdog.start_notebook()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end()

    def perform(self, cell: str, request: Message) -> None:
        """Take a step that changes the process, and so must be replayed after a restart.

        A statement that ends the process is skipped, and the rest of its cell is run again.
        """
        self.start_step()
        self._statement = {}
        reply = self.ask(request)
        if isinstance(stop := reply.get("why"), Stop):
            self._note(cell, f"{stop.why}, so it was left out.", stop.cause, self._statement)
            if self._statement and len(skipped := request.get("skip", [])) < _MOST_SKIPPED:
                self.perform(cell, request | {"skip": [*skipped, self._statement.get("number")]})
            return
        self._steps.append((cell, request))
        for error in _listed(reply, "errors"):
            if isinstance(error, dict) and error.get("family") != "NotImplementedError":
                text = f"failed with {error_text(error, hidden=False)}"
                self._note(cell, text, error_cause(error), error)

    def _note(self, cell: str, text: str, cause: Cause, statement: Message) -> None:
        names = tuple(map(str, _listed(statement, "names")))
        self.notes[Note(cell, f"A statement {text}", cause, names)] = None

    def forget_after(self, cell: str) -> None:
        """Go on in a new process, which never takes the steps that followed this one."""
        cells = [taken for taken, _ in self._steps]
        if cell in cells:
            del self._steps[cells.index(cell) + 1 :]
        self._end()

    def start_step(self) -> None:
        """Have a live process that has taken every step so far, and a new allowance for it."""
        while not self._running:
            self._start()
            steps, self._steps = self._steps, []
            for step in steps:
                self.perform(*step)
        limit = self._watchdog.limits.notebook_time
        if self._watchdog.notebook_time > limit:
            raise Unmarkable(f"The notebook's code was still running after {limit:g} s in all.")
        self._watchdog.start_step()

    def ask(self, request: Message) -> Message:
        """The process's reply, or a "stopped" message if it ended or had to be ended."""
        if not self._running:
            return {"is": "stopped", "why": Stop("had already ended its process", Cause.DIED)}
        process, watch = self._running
        reply = self._exchange(process, watch, request)
        runs_code = reply is not None and request["do"] in ("run", "call")
        if exceeded := watch.exceeded or (self._watchdog.excess(watch) if runs_code else None):
            stop = Stop(exceeded, Cause.LIMIT)
        elif reply is None:
            stop = Stop("crashed or ended the Python process", Cause.DIED)
        elif reply.get("family") == "MemoryError":
            stop = Stop(out_of_memory(self._watchdog.limits), Cause.LIMIT)
        else:
            return reply
        self._end()
        self.stops += 1
        return {"is": "stopped", "why": stop}

    def _start(self) -> None:
        process = self._launcher.start(self._data)
        watch = Watch(process.pid)
        self._running = process, watch
        # No student code has run yet, so this reply shows that confinement is in place.
        if (reply := self._exchange(process, watch, {"do": "greet"})) is None:
            raise Unmarkable("The process for the student's code couldn't start.")
        watch.working_pid = reply["pid"]
        self._watchdog.watch(watch)

    def _end(self) -> None:
        if self._running:
            process, self._running = self._running[0], None
            self._watchdog.watch(None)
            self._launcher.end()
            for pipe in (process.requests, process.replies):
                with contextlib.suppress(OSError):
                    pipe.close()

    def _exchange(self, process: StudentProcess, watch: Watch, request: Message) -> Message | None:
        """The reply that bears the request's ticket; other lines are noise. None if none comes."""
        ticket = watch.ticket = secrets.token_hex(8).encode()
        with contextlib.suppress(OSError, ValueError, RecursionError):
            process.requests.write(b"%b %b\n" % (ticket, json.dumps(request).encode()))
            process.requests.flush()
            while line := process.replies.readline(_LONGEST_REPLY):
                if not line.startswith(ticket):
                    continue
                watch.replied += len(line)
                match json.loads(line[len(ticket) :]):
                    case {"is": "starting"} as statement:
                        self._statement = statement
                    case reply:
                        watch.ticket = None
                        return reply if isinstance(reply, dict) else None
        return None


def _listed(message: Message, key: str) -> list:
    """A list from the student's side, cut to a length that no honest cell reaches."""
    return found[:100] if isinstance(found := message.get(key), list) else []
