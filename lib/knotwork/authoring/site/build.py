"""Running Sphinx in a scratch folder, and putting the finished site in place."""

import html
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from knotwork.authoring.build import check_exercises
from knotwork.authoring.site.destination import Destination
from knotwork.authoring.site.sources import sources
from knotwork.course.term import Term
from knotwork.errors import KnotworkError
from knotwork.files import visible_files, write_whole

_TYPEFACE = "fontpkg_source_serif_4"
_NEEDED = ("sphinx", "myst_nb", "furo", "sphinx_copybutton", "mathjax", _TYPEFACE)
_MATHJAX = ("tex-chtml.js", "output/chtml/fonts/woff-v2/*", "input/tex/extensions/*.js")


def build_site(term: Term, folder: Path) -> None:
    """Write the site to a new folder, or over an earlier site. A failure changes nothing."""
    course, chosen = term.course, term.released()
    destination = Destination(course, folder)
    if not all(map(find_spec, _NEEDED)):
        raise KnotworkError(
            "The website needs more packages. In the course's folder, run "
            '`python run.py site DIR`, or install them with `pip install -e ".[site]"`.'
        )
    # An exercise that someone has answered in place would publish their answers.
    check_exercises(course, chosen)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        source, built = scratch / "source", scratch / "html"
        for page, content in sources(term, chosen):
            write_whole((built if page.startswith("_static/") else source) / page, content)
        _run_sphinx(term, source, built)
        files = {
            path.relative_to(built).as_posix(): path.read_bytes()
            for path in [*visible_files(built), built / ".nojekyll"]
        }
    destination.fill(files | dict(_borrowed()))


def _run_sphinx(term: Term, source: Path, built: Path) -> None:
    command = [
        *(sys.executable, "-m", "sphinx", "--quiet", "--no-color", "--fail-on-warning"),
        *("--conf-dir", Path(__file__).parent, "--doctree-dir", source.with_name("doctrees")),
        *("--define", f"html_title={html.escape(term.outline.title)}"),
        *("--define", f"course_root={term.course.root}", "--jobs", "auto", source, built),
    ]
    done = subprocess.run(
        list(map(str, command)),
        cwd=source,
        env=os.environ | {"PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        faults = done.stderr.replace(f"{source}{os.sep}", "").strip()
        # A notebook's line numbers are those of our rearranged copy.
        faults = re.sub(r"(?<=\.ipynb):\d+| WARNING:", "", faults)
        raise KnotworkError(f"The site was not written, because of these faults:\n{faults}")


def _borrowed() -> Iterator[tuple[str, bytes]]:
    """MathJax and the typeface, so that a reader's browser asks no other server for them."""
    mathjax = _package_folder("mathjax") / "static" / "mathjax"
    yield "_static/mathjax/LICENSE.txt", (mathjax / "LICENSE").read_bytes()
    for pattern in _MATHJAX:
        for path in (mathjax / "es5").glob(pattern):
            name = path.relative_to(mathjax / "es5").as_posix()
            yield f"_static/mathjax/{name}", path.read_bytes()
    typeface = _package_folder(_TYPEFACE)
    yield "_static/fonts/LICENSE.txt", (typeface / "LICENSE").read_bytes()
    for path in typeface.glob("files/*.ttf"):
        yield f"_static/fonts/{path.name.partition('[')[0]}.ttf", path.read_bytes()


def _package_folder(name: str) -> Path:
    return Path(str(resources.files(name)))
