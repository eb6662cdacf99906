"""The shipped hub, started by its one command on a throwaway server, and a browser's way in."""

import csv
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from support.browser import PATIENCE
from support.clone import REPOSITORY
from support.server import throwaway_server

CLONE = "/srv/knotwork"
PYTHON = f"{CLONE}/.venv/bin/python"
_PROGRAMS = ("configurable-http-proxy", "node")


class Hub:
    def __init__(self, server, log):
        self.server, self.log, self.process = server, log, None
        self.ports = _free_ports(3)
        self.address = f"http://127.0.0.1:{self.ports[0]}"
        self.url, self.students, self.staff = (
            f"http://{name}knotwork.localhost:{self.ports[0]}"
            for name in ("", "students.", "staff.")
        )
        self.graders = f"{self.staff}/services/knotwork/"

    def enrol(self, **lists):
        for name, logins in lists.items():
            self.server.path(f"{CLONE}/hub/{name}.csv").write_text("\n".join(["login", *logins]))

    def command(self, *options):
        folders = [Path(shutil.which(program)).parent for program in _PROGRAMS]
        search = os.pathsep.join([*map(str, folders), "/usr/sbin", "/usr/bin"])
        return [f"PATH={search}", "LANG=C.UTF-8", PYTHON, f"{CLONE}/run.py", "hub", *options]

    def start(self, *options):
        _, hub, proxy = self.ports
        command = self.command(
            f"--url={self.address}",
            f"--JupyterHub.hub_port={hub}",
            f"--ConfigurableHTTPProxy.api_url=http://127.0.0.1:{proxy}",
            *options,
        )
        with self.log.open("wb") as log:
            self.process = psutil.Popen(
                self.server.command(*command), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + PATIENCE
        while b"JupyterHub is now running" not in self.log.read_bytes():
            is_starting = self.process.poll() is None and time.monotonic() < deadline
            assert is_starting, self.log.read_text("utf-8", "replace")
            time.sleep(0.1)

    def stop(self):
        self.process.children()[0].send_signal(signal.SIGTERM)
        self.process.wait(PATIENCE)

    def processes(self, login):
        """What that account is running."""
        uid, _ = self.server.account(login)
        everything = psutil.Process(self.server.pid).children(recursive=True)
        everything += self.process.children(recursive=True) if self.process.poll() is None else []
        found = []
        for process in everything:
            with suppress(psutil.NoSuchProcess):
                if process.uids().real == uid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def password(self, login):
        with self.server.path(f"{CLONE}/hub/private/passwords.csv").open() as sheet:
            return dict(csv.reader(sheet))[login]

    def log_in(self, browser, login, password=None):
        """A page in a browser profile of its own, after the login form."""
        page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        # Formgrader would fetch MathJax from the web.
        page.route("https://**", lambda route: route.abort())
        page.goto(self.address)
        page.get_by_label("Username").fill(login)
        page.get_by_label("Password").fill(password or self.password(login))
        page.get_by_role("button", name="Sign in").click()
        return page


@contextmanager
def installed_hub(clone, log):
    """A server with `clone` in /srv, as it is after run.py's first installation."""
    missing = [program for program in _PROGRAMS if not shutil.which(program)]
    assert not missing, f"The hub needs {missing}: install npm, and use `run.py test --full`."
    prefixes = [Path(shutil.which(program)).parents[1] for program in _PROGRAMS]
    with throwaway_server([sys.prefix, sys.base_prefix, *prefixes]) as server:
        root = server.path(CLONE)
        shutil.copytree(clone, root)
        private = shutil.ignore_patterns("__pycache__", "*.csv", "exchange", "private", "released")
        shutil.copytree(REPOSITORY / "hub", root / "hub", ignore=private)
        _borrow_environment(server, root)
        yield Hub(server, log)


def _borrow_environment(server, root):
    """A .venv with this one's libraries, which spares a download of them all."""
    base = Path(sys.executable).resolve()
    made = server.run(base, "-m", "venv", "--without-pip", f"{CLONE}/.venv")
    assert made.returncode == 0, made.stdout
    for name in ("share", "etc"):
        (root / ".venv" / name).symlink_to(Path(sys.prefix, name))
    [packages] = root.glob(".venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(f"{CLONE}/lib\n{sysconfig.get_path('purelib')}\n")
    for name in ("knotwork", "nbgrader", "alembic"):
        script = root / ".venv/bin" / name
        script.write_text(f'#!/bin/sh\nexec {PYTHON} -P -m {name} "$@"\n')
        script.chmod(0o755)
    pins = b"".join((root / name).read_bytes() for name in ("constraints.txt", "pyproject.toml"))
    stamp = {"root": CLONE, "pins": hashlib.sha256(pins).hexdigest(), "extras": ["hub"]}
    (root / ".venv/installed.json").write_text(json.dumps(stamp))


def _free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def choose(page, menu, item):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def run_all(page):
    """Run the open notebook's cells, and wait for the last."""
    idle = page.locator("#jp-main-statusbar").get_by_text("(ipykernel) | Idle")
    idle.wait_for()
    choose(page, "Run", "Run All Cells")
    calm = 0
    while calm < 4:
        page.wait_for_timeout(200)
        waiting = page.locator(".jp-InputPrompt", has_text="*").count()
        calm = calm + 1 if idle.count() and not waiting else 0
