"""Commands that set up and open a student's workspace."""

from pathlib import Path
from typing import Annotated

import typer

from knotwork import content

app = typer.Typer()

PASS_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
WELCOME = "lectures/00-welcome.ipynb"


@app.command(
    context_settings=PASS_THROUGH, options_metavar="[DIR] [OPTIONS]", rich_help_panel="Students"
)
def lab(context: typer.Context) -> None:
    """Open the course in JupyterLab.

    Your work is kept in DIR, by default workspace/, which is set up or updated first.

    Other options, such as --port 8890 or --no-browser, go to JupyterLab.
    """
    from knotwork.workspace import carry, jupyterlab
    from knotwork.workspace.deliver import RECORD

    folder, options = jupyterlab.split_folder(context.args)
    if folder is None:
        here = Path.cwd()
        around = (each for each in (here, *here.parents) if (each / RECORD).is_file())
        folder = next(around, Path("workspace"))
        if carry.is_bundle(content.ROOT) and (news := carry.carry_forward(folder)):
            typer.echo(news)
    jupyterlab.trust(_update(folder))
    jupyterlab.launch(folder, options, page=WELCOME)


@app.command(rich_help_panel="Students")
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy the lectures and exercises to DIR, keeping every file that you changed."""
    _update(folder)


def _update(folder: Path) -> list[bytes]:
    """Returns the notebooks as they were released."""
    from knotwork.workspace.deliver import deliver

    delivery = deliver(folder)
    if count := len(delivery.added):
        typer.echo(f"Added {count} {'file' if count == 1 else 'files'}.")
    for name in delivery.refreshed:
        typer.echo(f"Updated {name}, which you had not changed.")
    for name, spare in delivery.beside.items():
        typer.echo(f"Kept your {name}. Its new version is beside it: {spare}")
    typer.echo(f"Your workspace is {folder.resolve()}")
    return delivery.notebooks
