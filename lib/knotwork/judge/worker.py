"""A worker's life: warm up, split into a fork server and a judge, and grade until input ends."""

import faulthandler
import functools
import os
import pickle
import queue
import socket
import sys
import threading
import traceback
from typing import IO, Any, NoReturn

from knotwork.course.rules import Limits
from knotwork.judge import interpreter, launching, warming
from knotwork.judge.connection import Connection, Unmarkable
from knotwork.judge.report import Data, Job, Report
from knotwork.judge.shell import Shell, start_shell
from knotwork.judge.testing import Tests
from knotwork.judge.watchdog import Watchdog, cap_memory


def main(confined: bool, limits: dict[str, Any], warm_up: list[str]) -> NoReturn:
    jobs, reports = interpreter.take_pipes()
    allowed = Limits(**limits)
    start_shell().run_statements("0")  # the first cell imports what the rest reuse
    # On macOS, a fork can crash once the scientific libraries are loaded.
    if sys.platform == "darwin" or not hasattr(os, "fork"):
        _judge_jobs(jobs, reports, launching.Spawner(allowed), allowed)
    warming.warm_up(warm_up)
    server_end, judge_end = socket.socketpair()
    # The split comes before any job is read, so no master is ever in the server's memory.
    if judge := os.fork():
        for unneeded in (jobs, reports, judge_end):
            unneeded.close()
        launching.serve_forks(server_end, confined, allowed)
        os.waitpid(judge, 0)
        os._exit(0)
    server_end.close()
    _judge_jobs(jobs, reports, launching.Forker(judge_end), allowed)


def _judge_jobs(
    jobs: IO[bytes], reports: IO[bytes], launcher: launching.Launcher, limits: Limits
) -> NoReturn:
    faulthandler.enable(2)
    cap_memory(2 * limits.memory_mb)
    watchdog = Watchdog(limits)
    inbox: queue.SimpleQueue[Job] = queue.SimpleQueue()

    def read_jobs() -> None:
        try:
            while True:
                inbox.put(pickle.load(jobs))
        finally:
            watchdog.abandon()

    threading.Thread(target=read_jobs, daemon=True).start()
    empty = dict(Shell.instance().user_ns)
    tests_of = functools.lru_cache(maxsize=2)(functools.partial(Tests, empty=empty))
    known_modules = set(sys.modules)
    while True:
        job = inbox.get()
        # What the tests imported on first use, the next student's answers probably will.
        imported = [f"import {name}" for name in list(sys.modules) if name not in known_modules]
        known_modules.update(sys.modules)
        launcher.warm_up(warming.wanted(job.cells) + imported)
        try:
            with Connection(launcher, watchdog, Data.of(job)) as student:
                report = tests_of(job.master).grade(student, job)
        except Unmarkable as error:
            report = Report(failure=str(error))
        except Exception:
            report = Report(failure="The judge crashed.", traceback=traceback.format_exc())
        try:
            pickle.dump(report, reports)
            reports.flush()
        except OSError:
            watchdog.abandon()
