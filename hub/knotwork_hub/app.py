"""JupyterHub, with its origins kept apart and its students' memory watched."""

import asyncio
import pwd
from typing import Any

from jupyterhub.app import JupyterHub, aliases
from jupyterhub.spawner import LocalProcessSpawner
from tornado.httputil import HTTPServerRequest
from tornado.ioloop import PeriodicCallback
from traitlets import Dict, Set

from knotwork.errors import KnotworkError
from knotwork_hub import memory, origins
from knotwork_hub.detours import add_detour


class ClassHub(JupyterHub):
    public_url: str
    aliases = Dict(aliases | {"public-url": "JupyterHub.public_url"})
    students = Set(help="The logins whose memory is capped.").tag(config=True)

    def load_config_file(self, *args: Any, **kwargs: Any) -> None:
        """Only now are both the file's settings and the command line's known."""
        super().load_config_file(*args, **kwargs)
        try:
            self.subdomain_host = origins.hub_origin(self.bind_url, self.public_url)
        except KnotworkError as error:
            self.exit(f"knotwork: {error}")
        self.public_url = self.subdomain_host + self.base_url

    def init_tornado_application(self) -> None:
        super().init_tornado_application()
        add_detour(self.tornado_application, self._own_name)

    def _own_name(self, request: HTTPServerRequest) -> str | None:
        """JupyterHub would offer its login form, and set its cookie, on the students' name too."""
        is_through_proxy = "X-Forwarded-Host" in request.headers
        if is_through_proxy and request.host_name != self.domain:
            return f"{self.subdomain_host}{request.uri}"
        return None

    async def start(self) -> None:
        await super().start()
        if self.subapp or self.generate_config or self.generate_certs:
            return
        if limit := LocalProcessSpawner(config=self.config).mem_limit:
            uids = {pwd.getpwnam(login).pw_uid for login in self.students}
            PeriodicCallback(
                lambda: asyncio.to_thread(memory.enforce, uids, limit, self.log), memory.EVERY_MS
            ).start()
        self.log.info("Log in at %s", self.public_url)


if __name__ == "__main__":
    ClassHub.launch_instance()
