"""Commands for those who write the course."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from knotwork.cli.options import CourseOption, checked_term
from knotwork.course import Course
from knotwork.errors import KnotworkError

app = typer.Typer()


@app.command(rich_help_panel="Authors")
def build(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="Lectures (10) and sets (ps10). By default, all."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if exercises/ is stale.")
    ] = False,
    student: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a bundle for students to DIR.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES", help="Bundle these, such as 01-04,exam, and not the released weeks."
        ),
    ] = None,
    solutions: Annotated[
        tuple[str, Path] | None,
        typer.Option(metavar="SET DIR", help="Write a set's worked solutions to DIR, as HTML."),
    ] = None,
    course_folder: CourseOption = None,
) -> None:
    """Regenerate the exercises and the lectures' outputs, or write what a class receives."""
    from knotwork.course import selection

    if sum(map(bool, (check, student, solutions))) > 1:
        raise KnotworkError("Give only one of --check, --student and --solutions.")
    if only is not None and not student:
        raise KnotworkError("--only goes with --student. To build one notebook, name it: 10 ps10.")
    if names and (student or solutions):
        raise KnotworkError(
            f"Unexpected {names[0]!r}. A bundle's notebooks are chosen as in --only 01-04,07."
        )
    course = Course.find(course_folder)
    chosen = selection.by_name(course, names or [])

    if student:
        from knotwork.authoring.bundle import write_bundle

        term = checked_term(course)
        chosen = released = term.released()
        if only is not None:
            chosen = selection.by_list(course, only)
            chosen = replace(chosen, data=term.data_with(chosen))
        write_bundle(term, chosen, student)
        typer.echo(f"Wrote {student}, with {chosen}. Zip it and post it.")
        early = selection.Selection(
            [path for path in chosen.lectures if path not in released.lectures],
            [name for name in chosen.sets if name not in released.sets],
        )
        if str(early):
            typer.echo(f"--only has put in what course.toml keeps private so far: {early}.")
        if used := [name for name in ("workspace", ".venv") if (student / name).exists()]:
            typer.echo(f"Leave out {' and '.join(used)}, which came from running the bundle.")
    elif solutions:
        from knotwork.authoring.worked import write_solutions

        typer.echo(f"Wrote {write_solutions(course, *solutions)}")
    elif check:
        from knotwork.authoring.build import check_exercises

        checked_term(course)
        check_exercises(course, chosen)
        typer.echo("exercises/ is up to date.")
    else:
        from knotwork.authoring.build import rebuild, write_syllabus

        for line in rebuild(course, chosen):
            typer.echo(line)
        write_syllabus(checked_term(course))


@app.command(rich_help_panel="Authors")
def site(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier site to replace.")
    ],
    course_folder: CourseOption = None,
) -> None:
    """Build the static website from the released notebooks. It holds no solution."""
    from knotwork.authoring.site.build import build_site

    build_site(checked_term(Course.find(course_folder)), folder)
    typer.echo(f"Wrote the site. Open {folder / 'index.html'}")
