"""A pool of workers, each of which runs one notebook at a time."""

import contextlib
import os
import pickle
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Self

import psutil

from knotwork import content
from knotwork.course import Course
from knotwork.course.data import is_loaded
from knotwork.course.release import released_data
from knotwork.course.rules import Limits
from knotwork.errors import KnotworkError
from knotwork.judge import confinement, interpreter, warming
from knotwork.judge.report import Job, Report
from knotwork.problemset.model import Cell, ProblemSet

_MOST_WORKERS = 8  # one process writes the marks, and it can't keep up with more


class Pool:
    """Workers start when they are needed, and stay until the pool is closed."""

    def __init__(
        self, *, confined: bool = True, workers: int | None = None, limits: Limits | None = None
    ) -> None:
        if confined and (problem := confinement.confinement_problem()):
            raise KnotworkError(
                f"Students' code can't be confined here: {problem} It could read the solutions and "
                "your own files, and change marks. Grade on Linux, or accept that with "
                "`knotwork grade --unconfined` (for nbgrader and formgrader, set "
                "c.Judge.unconfined = True in course/nbgrader_config.py)."
            )
        self.confined = confined
        self.limits = limits or Limits()
        self.workers = workers or min(_cores(), _MOST_WORKERS)
        self._slots = threading.Semaphore(self.workers)
        self._idle: list[_Worker] = []
        self._started: list[_Worker] = []
        self.proved: set[ProblemSet] = set()
        self._readable, self._released = cache(self._readable_data), cache(released_data)
        self._closed = False
        self._lock = threading.Lock()

    @classmethod
    def for_own_code(cls, limits: Limits | None = None) -> Self:
        """One worker for the user's own notebook, confined where possible, as grading is."""
        return cls(confined=confinement.confinement_problem() is None, workers=1, limits=limits)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            workers, self._started, self._idle, self._closed = self._started, [], [], True
        for worker in workers:
            worker.close()
        for worker in workers:
            worker.process.wait()

    def prepare(self, cells: Sequence[Cell], count: int) -> None:
        """Start workers for `count` notebooks like this one now, so that they warm up together."""
        with self._lock:
            while len(self._idle) < count and len(self._started) < self.workers:
                self._idle.append(self._start(cells))

    def run(self, job: Job) -> Report:
        """The job's outcomes and notes, or its failure. Any thread may call this."""
        if self.confined and job.hidden:
            confinement.require_private(job.master.path)
        job = replace(job, readable=self._readable(job.master)) if self.confined else job
        with self._slots:
            with self._lock:
                # After Ctrl+C, jobs that were still queuing must start nothing.
                if self._closed:
                    return Report(failure="Grading was stopped.")
                worker = self._idle.pop() if self._idle else self._start(job.cells)
            try:
                report = worker.run(job)
            except (OSError, ValueError, EOFError, pickle.UnpicklingError):
                failure = "The process that ran the tests ended before they did."
                return Report(failure=failure, traceback=worker.close())
            self._idle.append(worker)
            return report

    def _readable_data(self, master: ProblemSet) -> tuple[str, ...]:
        """Only what students have been given, since a check's message can quote what they read."""
        text = "\n".join(cell.source for cell in master.cells if cell.role != "hidden")
        own = [path for path in Course(content.ROOT).data_files() if is_loaded(path, text)]
        return tuple(map(str, {*own, *self._released(content.ROOT)}))

    def _start(self, cells: Sequence[Cell]) -> "_Worker":
        self._started.append(_Worker(self, warming.wanted(cells)))
        return self._started[-1]


def _cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, pool: Pool, warm_up: list[str]) -> None:
        settings = {"confined": pool.confined, "limits": vars(pool.limits), "warm_up": warm_up}
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = interpreter.start("worker", settings, self._log)

    def run(self, job: Job) -> Report:
        assert self.process.stdin and self.process.stdout
        # Pickles pass only between the grader and its own judge, which runs no student's code.
        pickle.dump(job, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def close(self) -> str:
        """End the worker and its student process, by ending its input. Returns its last words."""
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                assert pipe
                pipe.close()
        with contextlib.suppress(ValueError), self._log:  # it may have been closed already
            self._log.seek(0)
            return self._log.read().decode(errors="replace")
        return ""
