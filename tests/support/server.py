"""A throwaway Linux server: this machine, seen through private mount and process namespaces.

Accounts, homes and /srv exist only in its memory. It ends, with all that runs in it, when its
first process reads the end of its input, so even a killed test leaves nothing behind.
"""

import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

_EMPTIED = ("/srv", "/home", "/tmp", "/var/log", "/var/mail")


def obstacle():
    """Why no such server can be made here, or None."""
    if sys.platform != "linux" or os.geteuid() != 0:
        return "the hub runs each person under their own user id, which needs root on Linux"
    trial = ["unshare", "--mount", "--pid", "--fork", "--mount-proc", "true"]
    if subprocess.run(trial, capture_output=True).returncode:
        return "root may not make mount and process namespaces here, as in most containers"
    if int(Path("/proc/sys/net/ipv4/ip_unprivileged_port_start").read_text()) < 1024:
        return "any account may use ports below 1024 here, as in Docker, so the hub won't start"
    return None


@dataclass(frozen=True)
class Server:
    pid: int

    def path(self, path):
        """Where a path on the server can be reached from outside it."""
        return Path(f"/proc/{self.pid}/root{path}")

    def account(self, login):
        """Its user and group ids."""
        rows = (row.split(":") for row in self.path("/etc/passwd").read_text().splitlines())
        return next((int(row[2]), int(row[3])) for row in rows if row[0] == login)

    def command(self, *words, user="root", cwd="/"):
        uid, gid = self.account(user)
        account = ["setpriv", f"--reuid={uid}", f"--regid={gid}", "--init-groups", "--reset-env"]
        enter = ["nsenter", f"--target={self.pid}", "--mount", "--pid"]
        return [*enter, *account, "env", f"--chdir={cwd}", *map(str, words)]

    def run(self, *words, **options):
        return subprocess.run(
            self.command(*words, **options),
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=300,
        )


@contextmanager
def throwaway_server(programs):
    """`programs` are folders that every account there can read, wherever they are."""
    programs = sorted({Path(folder).resolve() for folder in programs})
    closed = {
        str(parent)
        for folder in programs
        for parent in folder.parents
        if not parent.stat().st_mode & 0o001
    }
    emptied = sorted(folder for folder in {*_EMPTIED, *closed} if Path(folder).is_dir())
    kept = [folder for folder in programs if any(map(folder.is_relative_to, emptied))]
    script = Path(__file__).with_suffix(".sh").read_text("utf-8")
    namespaces = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with subprocess.Popen(
        [*namespaces, "bash", "-c", script, "server", *emptied, "--", *kept],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd="/",
    ) as process:
        try:
            assert process.stdout.readline() == b"ready\n", "The server could not be made."
            yield Server(psutil.Process(process.pid).children()[0].pid)
        finally:
            process.stdin.close()
