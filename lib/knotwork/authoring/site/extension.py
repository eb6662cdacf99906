"""Teaching Sphinx to read pages and docstrings that were written for GitHub and Jupyter."""

import inspect
import posixpath
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.ext.napoleon import Config, GoogleDocstring, NumpyDocstring
from sphinx.util import logging

from knotwork.authoring.site.reference import result_class

_FOLDER_PAGES = {
    ".": "index",
    "lectures": "index",
    "exercises": "exercises/index",
    "data": "data/README",
}
_CODE_OR_BAR = re.compile(r"(`[^`]*`)|\|")
_DOCSTRINGS: Any = Config(napoleon_custom_sections=[("Attributes", "params_style")])


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("course_root", "", "env")
    app.connect("doctree-read", _settle_links, priority=100)
    app.connect("doctree-read", _drop_outside_pictures, priority=100)
    app.connect("autodoc-process-docstring", _adapt_docstring)
    app.connect("html-page-context", _rank_captions, priority=900)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _settle_links(app: Sphinx, doctree: nodes.document) -> None:
    """Point a folder's link at its page, and unlink the course's files that aren't published."""
    for link in list(doctree.findall(addnodes.pending_xref)):
        path = link["reftarget"].partition("#")[0]
        if link["reftype"] != "myst" or link["refdomain"] or not path:
            continue
        folder = posixpath.dirname(link["refdoc"])
        target = posixpath.normpath(posixpath.join(folder, path))
        if _FOLDER_PAGES.get(target) in app.env.found_docs:
            link.attributes.update(
                refdomain="doc", reftarget=_FOLDER_PAGES[target], reftargetid=None
            )
            continue
        if not Path(app.config.course_root, target).exists():
            logging.getLogger(__name__).warning("broken link to %s", path, location=link["refdoc"])
        link.replace_self(nodes.inline("", "", *link[0].children))


def _drop_outside_pictures(app: Sphinx, doctree: nodes.document) -> None:
    """A badge would tell another server who reads the page."""
    for image in list(doctree.findall(nodes.image)):
        if re.match(r"(https?:)?//", image["uri"]):
            image.replace_self(nodes.inline(text=image.get("alt", "")))
        elif not image["uri"].startswith("data:"):
            image["uri"] = unquote(
                image["uri"]
            )  # Sphinx would look for a file with %20 in its name


def _rank_captions(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Sphinx calls the sidebar's captions headings, but gives them no level."""
    tree = context["furo_navigation_tree"]
    context["furo_navigation_tree"] = tree.replace(
        'role="heading"', 'role="heading" aria-level="2"'
    )


def _adapt_docstring(
    app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    # In our docstrings |β| is an absolute value, never a substitution.
    escaped = [_CODE_OR_BAR.sub(lambda match: match[1] or r"\|", line) for line in lines]
    # Called directly, since as an extension it takes a property's words before a colon for a type.
    lines[:] = GoogleDocstring(NumpyDocstring(escaped, _DOCSTRINGS).lines(), _DOCSTRINGS).lines()
    result = result_class(value) if inspect.isfunction(value) else None
    if result and not any(line.startswith(":return") for line in lines):
        lines += ["", f":returns: :class:`.{result.__name__}`", ""]
