"""Commands that mark a class."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from knotwork.cli.options import CourseOption
from knotwork.cli.student import PASS_THROUGH
from knotwork.cli.term import SetArgument, settings_of
from knotwork.errors import KnotworkError
from knotwork.reports.terminal import listing, say

app = typer.Typer()


@app.command(rich_help_panel="Instructors")
def grade(
    assignment: SetArgument,
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]",
            help="A folder or zip, such as your LMS's. By default, what was collected.",
        ),
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(metavar="ID", help="PATH is this one student's work, sent by hand."),
    ] = None,
    full_credit: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="Give everyone a question's points, from now on."),
    ] = None,
    undo: Annotated[
        bool,
        typer.Option("--undo", help="Withdraw --full-credit, or go back to --student's last work."),
    ] = False,
    handed_in: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When --student's work came in, for the late rule."),
    ] = None,
    unconfined: Annotated[
        bool, typer.Option("--unconfined", help="Run students' code with all of your own access.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Run the tests again even where nothing has changed.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Grade a class, and write its marks, feedback and report to course/results/SET/.

    Run it again at any time: it grades only what has changed.
    """
    if student and full_credit:
        raise KnotworkError("--full-credit is for everyone. Change one mark in formgrader.")
    if undo and not (student or full_credit):
        raise KnotworkError("--undo goes with --student ID or --full-credit QUESTION.")
    if handed_in and not student:
        raise KnotworkError("--handed-in goes with --student ID.")
    if student and undo == bool(path) and (undo or not handed_in):
        raise KnotworkError("--student needs either the student's file, --undo or --handed-in.")
    settings = settings_of(course, assignment)

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from knotwork.course.times import due_time
    from knotwork.reports.summary import print_summary
    from knotwork.workflows import corrections
    from knotwork.workflows.grade import grade

    correct: Callable[..., str | None] | None = None
    if student:
        try:
            time = due_time(handed_in) if handed_in else None
        except ValueError as cause:
            raise KnotworkError(f"{handed_in!r} {cause}.") from None
        correct = partial(
            corrections.correct_student, typed=student, path=path, undo=undo, handed_in=time
        )
        path = None
    elif full_credit:
        correct = partial(corrections.full_credit, questions=full_credit, undo=undo)
    settings = replace(settings, unconfined=unconfined or settings.unconfined)
    console = Console(highlight=False)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        try:
            done = grade(settings, assignment, path, correct=correct, force=force, progress=bar)
        except KeyboardInterrupt:
            say(["Stopped, with nothing lost. The results are out of date until you grade again."])
            raise
    print_summary(console, assignment, done)


@app.command(context_settings=PASS_THROUGH, rich_help_panel="Instructors")
def teach(context: typer.Context, course: CourseOption = None) -> None:
    """Open the course in JupyterLab, with nbgrader's formgrader for marking written answers.

    Other options, such as --port 8890 or --no-browser, go to JupyterLab.
    """
    settings = settings_of(course)
    found = settings.course

    from knotwork.problemset.model import ProblemSet
    from knotwork.workflows.live import following
    from knotwork.workflows.register import register
    from knotwork.workspace.jupyterlab import launch

    masters = []
    for path in found.masters().values():
        try:
            masters.append(ProblemSet.read(path))
        except KnotworkError as error:  # JupyterLab is where the master will be put right
            typer.echo(error)
    register(settings, masters)
    typer.echo(
        "To mark written answers, choose Nbgrader > Formgrader, then Manual Grading.\n"
        "Each mark reaches grades.csv and the feedback a few seconds after you type it."
    )
    with following(found):
        launch(found.root, context.args, instructor=True, cwd=found.records)


@app.command(rich_help_panel="Instructors")
def mark(
    assignment: SetArgument,
    sheets: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SHEET", exists=True, dir_okay=False, help="Marked sheets to read."),
    ] = None,
    markers: Annotated[
        str | None,
        typer.Option("--for", metavar="NAMES", help="Share the answers out, as in --for kim,lee."),
    ] = None,
    marked_too: Annotated[
        bool, typer.Option("--all", help="Write the answers that are already marked, too.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="In a conflict, prefer the sheet to the gradebook.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Write sheets of the written answers for assistants to mark, or read marked ones back."""
    if (sheets and (markers or marked_too)) or (overwrite and not sheets):
        raise KnotworkError("--for and --all write sheets; --overwrite goes with sheets to read.")
    settings = settings_of(course, assignment)

    from knotwork.gradebook.results import Results
    from knotwork.gradebook.store import changing, open_gradebook
    from knotwork.reports.publish import publish
    from knotwork.workflows.mark import read_sheets, write_sheets

    if not sheets:
        names = (markers or "").replace(",", " ").split() or ["answers"]
        with open_gradebook(settings) as gradebook:
            written = write_sheets(
                Results(gradebook, settings, assignment), names, marked_too=marked_too
            )
        say(f"{count:4d} to mark in {path}" for path, count in written.items())
        advice = f"Fill in mark and comment, save, and then: knotwork mark {assignment} SHEET..."
        say([advice if written else f"No written answer to {assignment} awaits a mark."])
        return
    with changing(settings, f"mark-{assignment}") as gradebook:
        results = Results(gradebook, settings, assignment)
        reading = read_sheets(results, sheets, overwrite=overwrite)
        gradebook.db.commit()
        listing("Replaced", reading.replaced)
        listing("Changed since the sheet was written; to undo that, use a new one", reading.behind)
        listing("Rows that can't be used", reading.refused)
        listing(
            "Conflicts, left as they were; --overwrite with one sheet takes it", reading.conflicts
        )
        say([f"Answers updated just now: {reading.stored}. Still to mark: {reading.waiting}."])
        publish(results)
    if reading.refused or reading.conflicts:
        raise typer.Exit(1)
