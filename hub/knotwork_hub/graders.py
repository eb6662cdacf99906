"""An extension for the graders' server: it releases the weeks, and guards the way in."""

import html
import re
import threading
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from tornado.httputil import HTTPServerRequest
from tornado.routing import PathMatches, Rule
from tornado.web import authenticated

from knotwork.course import Course
from knotwork_hub.detours import add_detour, put_first
from knotwork_hub.layout import CLONE
from knotwork_hub.release import Publisher

_ENTRANCES = "formgrader", "formgrader/manage_assignments", "lab"
_PLAIN = re.compile(r"([\w./-]|%20)*", re.ASCII)
_PROBLEM = """<!doctype html>
<title>Nothing new is being released</title>
<body style="font-family: sans-serif; max-width: 45em; margin: 3em auto">
<h1>Nothing new is being released</h1>
<p role="alert">{problem}</p>
<p>Students keep what they have. Releasing goes on as soon as this is mended.</p>
<p><a href="{base}lab">Open JupyterLab</a> or
<a href="{base}formgrader/manage_assignments">go on to formgrader</a>.</p>
"""


class FrontPage(JupyterHandler):
    """In place of formgrader's own, which would run the nbgrader_config.py in any `?path=`."""

    def initialize(self, publisher: Publisher) -> None:
        self._publisher = publisher

    @authenticated
    def get(self) -> None:
        if problem := self._publisher.problem:
            self.finish(_PROBLEM.format(problem=html.escape(problem), base=self.base_url))
        else:
            self.redirect(f"{self.base_url}formgrader/manage_assignments")


def may_enter(request: HTTPServerRequest, base_url: str) -> bool:
    """Other sites may only link to an entrance, since formgrader echoes addresses into scripts."""
    site = request.headers.get("Sec-Fetch-Site", "same-origin")  # programs don't send it
    address = (request.uri or "").removeprefix(base_url)
    return (
        site == "same-origin"
        or address in _ENTRANCES
        or request.path == f"{base_url}oauth_callback"
        or (site == "none" and bool(_PLAIN.fullmatch(address)))  # typed, pasted or bookmarked
    )


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    publisher, base = Publisher(Course(CLONE), server.log), server.base_url
    front = f"{base}formgrader"
    put_first(server.web_app, Rule(PathMatches(f"{front}/?"), FrontPage, {"publisher": publisher}))
    add_detour(server.web_app, lambda request: None if may_enter(request, base) else front)
    publisher.catch_up()
    threading.Thread(target=publisher.follow, daemon=True).start()
