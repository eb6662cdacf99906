"""`grade_notebook`, through which every notebook is graded."""

from dataclasses import replace

from knotwork.check.verdict import Cause, Status
from knotwork.judge.doubts import grader_doubts
from knotwork.judge.pool import Pool
from knotwork.judge.repair import repair
from knotwork.judge.report import Doubt, Job, Report
from knotwork.judge.schedule import schedule
from knotwork.problemset.model import ProblemSet
from knotwork.problemset.notebooks import Notebook


def grade_notebook(
    master: ProblemSet,
    notebook: Notebook,
    pool: Pool | None = None,
    *,
    hidden: bool = True,
    reorder: bool = True,
) -> Report:
    """Repair `notebook`, run it, and put the master's tests to it. Any thread may call this.

    Many notebooks should share a `pool`. With `hidden` false, `master` may be an exercise. With
    `reorder` false, a helper that stands below its use is not run first.
    """
    if pool is None:
        with Pool(workers=1) as own:
            return grade_notebook(master, notebook, own, hidden=hidden, reorder=reorder)
    repaired = repair(master, notebook, reorder=reorder)
    job = Job(master, schedule(master, repaired.cells), hidden)
    ran = pool.run(job)
    if _may_do_better_as_in_jupyter(ran, repaired.answered):
        ran = _better(master, ran, pool.run(replace(job, forgiving=False)))
    noted = {note.cell for note in ran.notes}
    report = replace(
        repaired,
        outcomes=ran.outcomes,
        notes=ran.notes,
        failure=ran.failure,
        traceback=ran.traceback,
        added={c.id: c.source for c in repaired.cells if c.role == "added" and c.id in noted},
    )
    doubts = [Doubt(None, ran.failure)] if ran.failure else grader_doubts(master, report, notebook)
    return replace(report, doubts=(*repaired.doubts, *doubts))


def _may_do_better_as_in_jupyter(ran: Report, answered: tuple[str, ...]) -> bool:
    """Going on after an error, or shielding a set-up cell, could undo what worked in Jupyter."""
    failed = [each for each in ran.outcomes if not each.passed and each.question in answered]
    causes = {each.cause for each in failed} | {note.cause for note in ran.notes}
    had_an_error = bool(ran.notes) or any(each.status == Status.CRASHED for each in failed)
    return bool(failed) and had_an_error and Cause.LIMIT not in causes


def _better(master: ProblemSet, first: Report, second: Report) -> Report:
    """Each question's outcomes from the run in which it did better."""
    outcomes = (
        max(
            first.of(question.id),
            second.of(question.id),
            key=lambda found: (sum(o.points for o in found), sum(o.passed for o in found)),
        )
        for question in master.autograded
    )
    return replace(first, outcomes=sum(outcomes, ()))
