"""`knotwork grade`: take in what is new, grade what has changed, and write the results."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from rich.progress import Progress

from knotwork.course.settings import Settings
from knotwork.errors import KnotworkError
from knotwork.gradebook.deadlines import read_deadlines
from knotwork.gradebook.records import GradeStatus
from knotwork.gradebook.results import Result, Results
from knotwork.gradebook.store import changing, graded_sets, open_gradebook, sole_writer
from knotwork.judge.pool import Pool
from knotwork.reports.publish import publish
from knotwork.reports.summary import Change, Summary
from knotwork.workflows.intake import Intake
from knotwork.workflows.judging import Judging
from knotwork.workflows.masters import Masters


def grade(
    settings: Settings,
    assignment: str,
    path: Path | None = None,
    *,
    correct: Callable[[Intake], str | None] | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Summary:
    """Grade what nbgrader collected, and the folder or zip at `path`. `force` runs it all again.

    `correct` makes a correction first, and returns the account that it is for, if only one.
    """
    progress = progress or Progress(disable=True)
    read_deadlines(settings)  # so that a mistake there is met before the long part
    with changing(settings, f"grade-{assignment}") as gradebook, lazy_pool(settings) as pool:
        masters = Masters(settings.course, assignment)
        is_graded = assignment in graded_sets(gradebook)
        before = {
            work.account: _mark(each)
            for each in (Results(gradebook, settings, assignment) if is_graded else ())
            # Work that an interrupted run took in has no earlier mark.
            if (work := each.submission) and (work.grading or work.problem)
        }

        intake = Intake(gradebook, settings, masters)
        intake.take_collected()
        if path and path.resolve() != settings.submitted("", "").resolve():
            intake.take_download(path, progress)
        if correct and (account := correct(intake)):
            before.setdefault(account, (GradeStatus.MISSING, ""))
        if assignment not in graded_sets(gradebook):
            raise KnotworkError(
                f"Nothing has been handed in for {assignment}. Name its folder or zip, "
                f"or run `nbgrader collect {assignment}` in {settings.course.records} first."
            )

        judging = Judging(gradebook, settings, masters, pool)
        due = judging.prepare(force=force)
        judging.catch_up()
        if due:
            for _ in progress.track(judging.run(due), total=len(due), description="Grading"):
                pass

        changes = []

        def compare(result: Result) -> None:
            old = before.get(result.submission.account) if result.submission else None
            if old and old != (new := _mark(result)):
                changes.append(
                    Change(str(result.student), old[0], new[0], old[1] not in ("", new[1]))
                )

        results = Results(gradebook, settings, assignment)
        results.due_times.tell_nbgrader(gradebook, assignment)
        report = publish(results, afresh=force, each=compare)
        strays = list(map(str, results.roster.strays(assignment)))
        news, folder = intake.news + judging.news, settings.results(assignment)
        return Summary(report, len(due), news, intake.outdated, strays, changes, folder)


def rewrite_files(settings: Settings, assignment: str) -> None:
    """Make a set's files follow a gradebook that was restored, without grading anything."""
    with sole_writer(settings), open_gradebook(settings) as gradebook, lazy_pool(settings) as pool:
        Judging(gradebook, settings, Masters(settings.course, assignment), pool).catch_up()
        publish(Results(gradebook, settings, assignment))


@contextmanager
def lazy_pool(settings: Settings) -> Iterator[Callable[[], Pool]]:
    """A pool that is made on first use, since a run that grades nothing needs no confinement."""
    with ExitStack() as stack:
        confined = not settings.unconfined
        yield cache(lambda: stack.enter_context(Pool(confined=confined, limits=settings.limits)))


def _mark(result: Result) -> tuple[str, str]:
    """The mark in words, and which attempt it is for."""
    digest = result.submission.digest if result.submission else ""
    if result.score is not None:
        return f"{result.score:g}" + (f" less {result.penalty:g}" if result.penalty else ""), digest
    if result.marked and result.status != GradeStatus.EXCUSED:
        return (
            f"{sum(cell.points or 0 for cell in result.marked.score.cells.values()):g} so far",
            digest,
        )
    return result.status, digest
