"""Taking some requests away from a Tornado application's own handlers."""

from collections.abc import Callable
from typing import Any

from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import Application, RequestHandler

Detour = Callable[[HTTPServerRequest], str | None]
"""Gives the address to send a request to, or None to let it through."""


def add_detour(application: Application, detour: Detour) -> None:
    put_first(application, Rule(_Diverted(detour), _Redirect))


def put_first(application: Application, rule: Rule) -> None:
    # `add_handlers` would put it after those that were added earlier.
    application.default_router.rules.insert(0, rule)


class _Diverted(Matcher):
    def __init__(self, detour: Detour) -> None:
        self._detour = detour

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        address = self._detour(request)
        return {"path_args": [address]} if address else None


class _Redirect(RequestHandler):
    """Any other method than GET is refused."""

    def get(self, address: str) -> None:
        self.redirect(address)
