"""An extension for a student's server: it brings what is released into their home."""

import asyncio
from collections.abc import Collection
from logging import Logger
from pathlib import Path
from typing import Any

from tornado.ioloop import PeriodicCallback

from knotwork.errors import KnotworkError
from knotwork.workspace.deliver import deliver
from knotwork.workspace.jupyterlab import trust
from knotwork_hub.layout import RELEASED, STAMP

_EVERY_MS = 2000


class Courier:
    def __init__(self, log: Logger) -> None:
        self._log = log
        self._stamp = b""
        self._waiting: set[str] = set()

    def catch_up(self, running: Collection[str]) -> None:
        """A `running` notebook waits, or JupyterLab would ask which of two versions to keep."""
        try:
            stamp = STAMP.read_bytes() if STAMP.exists() else b""
            if stamp == self._stamp and self._waiting.issubset(running):
                return
            self._stamp, self._waiting = stamp, set(running)
            # Students fetch each set for themselves.
            delivery = deliver(
                Path.home(), RELEASED, lambda name: name in running or name.startswith("exercises/")
            )
            trust(delivery.notebooks)
        except (KnotworkError, OSError, ValueError) as error:
            # A student whose disk is full needs the server in order to clear it.
            self._log.warning("The lectures were not delivered. %s", error)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    courier = Courier(server.log)

    async def catch_up() -> None:
        sessions = await server.session_manager.list_sessions()
        await asyncio.to_thread(courier.catch_up, {session["path"] for session in sessions})

    courier.catch_up(())
    server.io_loop.add_callback(PeriodicCallback(catch_up, _EVERY_MS).start)
