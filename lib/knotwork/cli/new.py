"""Commands that make the course the instructor's own."""

from typing import Annotated

import typer

from knotwork.cli.options import CourseOption, checked_term
from knotwork.course import Course

app = typer.Typer()
new = typer.Typer(help="Start a problem set, a lecture or a course outline.", no_args_is_help=True)
app.add_typer(new, name="new", rich_help_panel="Authors")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A word or two, such as midterm.")]


@new.command("set")
def new_set(name: Name, course: CourseOption = None) -> None:
    """Write a short master with one question of each kind, and build its exercise."""
    from knotwork.authoring import exercises
    from knotwork.authoring.new import new_set

    master = new_set(found := Course.find(course), name)
    with exercises.proving_pool(found) as pool:
        exercises.build_exercise(found, name, pool)
    typer.echo(f"Wrote {master}. Edit it, and run `knotwork build {name}`.")
    typer.echo(f'It is private until a week in course/course.toml has "{name}" among its sets.')


@new.command("lecture")
def new_lecture(name: Name, course: CourseOption = None) -> None:
    """Write a short lecture, and store its outputs."""
    from knotwork.authoring.lectures import build_lecture
    from knotwork.authoring.new import new_lecture

    build_lecture(lecture := new_lecture(Course.find(course), name))
    typer.echo(f"Wrote {lecture}. Edit it, and run `knotwork build {name}`.")
    typer.echo(f'It is private until a week in course/course.toml has "{name}" among its lectures.')


@new.command("course")
def new_course(
    route: Annotated[
        str, typer.Argument(metavar="ROUTE", help="One of the syllabus's, such as ten-week.")
    ] = "fourteen-week",
    course: CourseOption = None,
) -> None:
    """Write a route's weeks in course/course.toml. Its title and other settings stay."""
    from knotwork.authoring.build import write_syllabus
    from knotwork.authoring.new import new_outline

    kept = new_outline(found := Course.find(course), route)
    write_syllabus(checked_term(found))
    typer.echo(f"Wrote {found.outline}. Put your title and dates in it.")
    if kept:
        typer.echo(f"The earlier one is now {kept}")


@app.command(rich_help_panel="Authors")
def rename(
    old: Annotated[str, typer.Argument(metavar="SET", help="The set's present name.")],
    name: Name,
    course: CourseOption = None,
) -> None:
    """Give a problem set another name, and keep its marks, deadlines and students' files."""
    from knotwork.authoring.new import check_name
    from knotwork.course.settings import Settings
    from knotwork.workflows.grade import rewrite_files
    from knotwork.workflows.rename import rename

    check_name(name)
    if rename(settings := Settings.load(Course.find(course)), old, name):
        rewrite_files(settings, name)
    typer.echo(f"{old} is now {name}. Run `knotwork build {name}`, and write new marking sheets.")


@app.command(rich_help_panel="Instructors")
def update(
    source: Annotated[
        list[str] | None,
        typer.Argument(metavar="REMOTE BRANCH", help="As for `git pull`, such as upstream main."),
    ] = None,
    course: CourseOption = None,
) -> None:
    """Pull corrections to the course, and keep your own changes and every mark."""
    from knotwork.authoring.update import update

    if not (changed := update(Course.find(course), source or [])):
        typer.echo("The course is up to date.")
        return
    for name in changed:
        if name.startswith(("lectures/", "solutions/", "data/", "course/")):
            typer.echo(f"Updated {name}")
    typer.echo("Now run `python run.py build`, and release the week as usual.")
