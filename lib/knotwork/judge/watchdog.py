"""Holds the student process to its limits, from a thread of the judge.

Work is measured in CPU time, and waiting only while the process has nothing to run. Time spent
queuing for a core counts as neither, so a busy machine can't cause a timeout.
"""

import contextlib
import os
import sys
import threading
import time
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import psutil

from knotwork.course.rules import Limits
from knotwork.judge.confinement.kernel import lower_limit

_TICK = 0.05  # seconds between looks; a look costs well under 1% of that
_MB = 2**20
_RUNNABLE = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def cap_memory(megabytes: int) -> None:
    """Make allocations fail once this process has grown by that much. Only Linux enforces it."""
    if sys.platform == "linux":
        lower_limit("RLIMIT_AS", psutil.Process().memory_info().vms + megabytes * _MB)


def kill_family(pid: int) -> None:
    """Kill a student process, and whatever an unconfined one has started."""
    with contextlib.suppress(OSError, psutil.Error):
        if sys.platform == "win32":
            parent = psutil.Process(pid)
            for process in (*parent.children(recursive=True), parent):
                process.kill()
        else:
            os.killpg(pid, 9)


@dataclass
class Watch:
    """One student process. `ticket` is the request that the judge awaits a reply to."""

    pid: int
    ticket: bytes | None = None
    exceeded: str | None = None
    cpu: float = 0.0
    replied: int = 0  # bytes, which don't count as written
    working_pid: int | None = None  # on Windows a venv's python.exe only starts the real one

    @cached_property
    def process(self) -> psutil.Process:
        return psutil.Process(self.working_pid or self.pid)


class Watchdog:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._lock = threading.Lock()
        self._watch: Watch | None = None
        self._last_ticket: bytes | None = None
        self.start_step()
        self.start_notebook()
        threading.Thread(target=self._poll, daemon=True).start()

    def start_notebook(self) -> None:
        self.notebook_time = 0.0
        self._judge_deadline = time.process_time() + self.limits.notebook_time + self.limits.cpu

    def start_step(self) -> None:
        self._step_cpu = self._step_waiting = 0.0

    def watch(self, watch: Watch | None) -> None:
        with self._lock:
            self._watch = watch
            # Without fork, starting Python takes time that is not the first cell's.
            with contextlib.suppress(psutil.Error):
                if watch:
                    watch.cpu = sum(watch.process.cpu_times()[:2])

    def abandon(self) -> NoReturn:
        """End the judge, taking its student process with it."""
        with self._lock:
            if self._watch:
                kill_family(self._watch.pid)
            os._exit(0)

    def _poll(self) -> None:
        while True:
            time.sleep(_TICK)
            if time.process_time() > self._judge_deadline and self._watch:
                self.abandon()
            with self._lock, contextlib.suppress(psutil.Error):
                if (watch := self._watch) and not watch.exceeded:
                    watch.exceeded = self._inspect(watch)
                    if watch.exceeded:
                        kill_family(watch.pid)

    def _inspect(self, watch: Watch) -> str | None:
        process = watch.process
        limits, cpu = self.limits, sum(process.cpu_times()[:2])
        stalled = watch.ticket and watch.ticket == self._last_ticket and cpu == watch.cpu
        waited = _TICK if stalled and not _is_runnable(process) else 0.0
        worked, watch.cpu, self._last_ticket = cpu - watch.cpu, cpu, watch.ticket
        self._step_cpu += worked
        self._step_waiting += waited
        self.notebook_time += worked + waited
        if self._step_cpu > limits.cpu:
            return f"was still running after {limits.cpu:g} s, perhaps in an endless loop"
        if self._step_waiting > limits.waiting:
            return f"slept or waited for more than {limits.waiting:g} s"
        return self.excess(watch)

    def excess(self, watch: Watch) -> str | None:
        """What the process has too much of. Ask after each step, or the next gets the blame."""
        limits = self.limits
        with contextlib.suppress(psutil.Error):
            process = watch.process
            if _written(process) - watch.replied >= limits.written_mb * _MB:
                return f"wrote more than {limits.written_mb} MB"
            if process.num_threads() > limits.threads:
                return f"started more than {limits.threads} threads"
            if sys.platform != "linux" and process.memory_info().rss > limits.memory_mb * _MB:
                return out_of_memory(limits)
        return None


def out_of_memory(limits: Limits) -> str:
    return f"asked for more than {limits.memory_mb} MB of memory"


def _written(process: psutil.Process) -> int:
    """The bytes sent to files and pipes, where the system tells."""
    with contextlib.suppress(AttributeError, psutil.AccessDenied):
        counters = process.io_counters()
        return getattr(counters, "write_chars", counters.write_bytes)
    return 0


def _is_runnable(process: psutil.Process) -> bool:
    """Only Linux tells of each thread. Elsewhere, using no CPU for a whole tick is waiting."""
    return sys.platform == "linux" and any(
        psutil.Process(thread.id).status() in _RUNNABLE for thread in process.threads()
    )
