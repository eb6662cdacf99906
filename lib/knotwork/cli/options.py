"""What several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from knotwork.course import Course
from knotwork.course.term import Term

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="The course's folder. By default, found from the current folder upward.",
    ),
]


def checked_term(course: Course) -> Term:
    """The course's weeks, once any warnings about them are printed."""
    term = Term(course)
    for warning in term.warnings():
        typer.echo(f"Warning. {warning}", err=True)
    return term
