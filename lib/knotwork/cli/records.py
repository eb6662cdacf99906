"""Commands that move a class's records in and out: `export` and `demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from knotwork.cli.options import CourseOption
from knotwork.cli.term import settings_of
from knotwork.course import Course
from knotwork.errors import KnotworkError

app = typer.Typer()


@app.command(rich_help_panel="Instructors")
def export(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[SET]", help="The problem set, such as ps01.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SHEET]",
            exists=True,
            dir_okay=False,
            help="The gradebook or worksheet that your LMS exports.",
        ),
    ] = None,
    every_set: Annotated[
        bool,
        typer.Option("--all", help="In place of SET: every graded set, with each student's total."),
    ] = False,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Give 0 for work that was not handed in.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="Where to write the sheet. By default, under course/results.",
        ),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="TITLE", help="The column to fill, if its title is not the set's."),
    ] = None,
    scale: Annotated[
        bool | None,
        typer.Option(
            "--scale/--no-scale",
            help="Where the sheet has another maximum: convert the marks, or write them unchanged.",
        ),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Fill in a copy of the LMS's sheet, or with --all write one sheet for the whole term."""
    if every_set and (sheet or column or assignment in Course.find(course).sets()):
        raise KnotworkError("--all takes the place of the set, and finds each set's column itself.")
    if not every_set and assignment is None:
        raise KnotworkError("Name a problem set, or pass --all.")
    if not every_set and sheet is None and (output or column or missing_as_zero):
        raise KnotworkError(
            "Name the LMS's sheet after the set, or pass --all in place of the set."
        )
    settings = settings_of(course, None if every_set else assignment)

    from knotwork.workflows.export import Choices, export_set, export_term

    choices = Choices(output, column, scale, missing_as_zero)
    if every_set:
        export_term(settings, Path(assignment) if assignment else None, choices)
    else:
        export_set(settings, str(assignment), sheet, choices)


@app.command(rich_help_panel="Instructors")
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The size of the class.")] = 30,
    assignment: Annotated[
        str, typer.Option("--set", "--assignment", help="The problem set that they hand in.")
    ] = "ps01",
    seed: Annotated[int, typer.Option(help="Another seed gives another class.")] = 0,
    accidents: Annotated[
        bool, typer.Option(help="Include a few renamed, stripped and broken notebooks.")
    ] = True,
    lms: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Write the zip and gradebook of canvas, moodle, brightspace, blackboard or "
            "gradescope, in place of folders.",
        ),
    ] = None,
    canvas: Annotated[bool, typer.Option("--canvas", help="Short for --lms canvas.")] = False,
    course: CourseOption = None,
) -> None:
    """Write a simulated class's submissions, to try grading on."""
    from knotwork.workflows.demo import simulate
    from knotwork.workflows.demo_files import SHEET, write_class

    home, lms = Course.find(course), "canvas" if canvas else lms and lms.lower()
    write_class(
        home, assignment, simulate(home, assignment, students, seed, accidents), folder, lms
    )
    where = ["--course", str(course)] if course else []
    typer.echo(f"Wrote {students} simulated submissions to {assignment} in {folder}. Next:")
    typer.echo("  " + shlex.join(["knotwork", "grade", assignment, folder.as_posix(), *where]))
    if lms:
        gradebook = (folder / SHEET).as_posix()
        typer.echo("  " + shlex.join(["knotwork", "export", assignment, gradebook, *where]))
