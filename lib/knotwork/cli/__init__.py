"""The `knotwork` command. Each command imports what it needs when it runs, so help is instant."""

import io
import sys

import typer

from knotwork import instructor_extra
from knotwork.cli import author, check, instructor, new, records, student, term
from knotwork.errors import KnotworkError

app = typer.Typer(
    help="Knotwork: a Jupyter course on regression.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (student, check, instructor, records, term, author, new):
    app.add_typer(group.app)


def main() -> None:
    # jsonschema can do without this module, which checks a format that notebooks never use and
    # takes longer to import than the whole of nbgrader.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Piped output on Windows has a narrow encoding, which a name, a tick or a σ must not crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="knotwork")
    except KnotworkError as error:
        sys.exit(f"knotwork: {error}")
    except ModuleNotFoundError as error:
        if (name := str(error.name).partition(".")[0]) not in instructor_extra.MODULES:
            raise
        sys.exit(
            f"knotwork: This command needs {name}. In the course's folder, run it once as "
            '`python run.py ...`, or install it with: pip install -e ".[instructor]"'
        )
    except OSError as error:
        file = error.filename2 or error.filename
        cause = f"{error.strerror or error}{f' ({file})' if file else ''}"
        # On Windows, a file that a spreadsheet has open can't be replaced.
        advice = " If another program has it open, close it." * isinstance(error, PermissionError)
        sys.exit(f"knotwork: {cause}.{advice} Put that right, and run the command again.")
