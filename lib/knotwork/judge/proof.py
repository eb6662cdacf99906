"""A master proves itself, by passing its own tests, before anyone is marked by it."""

import textwrap

from knotwork.check.verdict import Cause
from knotwork.errors import KnotworkError
from knotwork.judge.pool import Pool
from knotwork.judge.report import Job
from knotwork.judge.schedule import schedule
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.regions import SOLUTION

_CONFINED = (
    "Confined code couldn't open a file that it needs. It may read only Python's libraries, and "
    "the data that this set loads by name or that course.toml has released. On WSL2's /mnt/c or a "
    "Docker Desktop mount it can read nothing: there, move the course to Linux's own disk."
)


def prove(master: ProblemSet, pool: Pool) -> None:
    """Raise unless the master's own answers earn full marks, run just as a student's would be."""
    if master in pool.proved:
        return
    report = pool.run(Job(master, schedule(master, master.cells), hidden=True))
    # An edition that was recovered from a gradebook may lack some of its solutions.
    unsolved = {q.id for q in master.autograded if not SOLUTION.texts(q.answer.source)}
    failed = [o for o in report.outcomes if not o.passed and o.question not in unsolved]
    faults = [f"{report.failure}\n{report.traceback}"] if report.failure else []
    faults += [f"{note.cell}: {note.message}" for note in report.notes]
    faults += [f"{each.cell}: {each.author_detail or each.message}" for each in failed]
    if not faults:
        pool.proved.add(master)
        return
    causes = {note.cause for note in report.notes} | {each.cause for each in failed}
    lines = [textwrap.indent(fault.strip(), "  ") for fault in faults]
    lines += [_CONFINED] if pool.confined and Cause.RESOURCE in causes else []
    heading = f"{master.path} fails its own tests, so nobody can be marked by it:"
    raise KnotworkError("\n".join([heading, *lines]))
