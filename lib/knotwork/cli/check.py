"""`knotwork check`."""

from pathlib import Path
from typing import Annotated

import typer

from knotwork.cli.options import CourseOption

app = typer.Typer()


@app.command(rich_help_panel="Students")
def check(
    notebook: Annotated[
        Path,
        typer.Argument(
            metavar="NOTEBOOK", exists=True, dir_okay=False, help="Your saved problem set."
        ),
    ],
    hidden: Annotated[
        bool,
        typer.Option("--hidden", help="Run the hidden tests too. Needs the course's solutions."),
    ] = False,
    course: CourseOption = None,
) -> None:
    """Run a problem set from top to bottom in a fresh process, and show each question's result."""
    from rich.console import Console

    from knotwork.reports.self_check import show
    from knotwork.workflows.check import check_notebook

    console = Console(highlight=False)
    with console.status("Running the notebook"):
        problem_set, report = check_notebook(notebook, hidden=hidden, course=course)
    show(problem_set, report, hidden, console)
    if not all(outcome.passed for outcome in report.outcomes):
        raise typer.Exit(1)
