"""`python run.py hub`: check the server, set it up, and become JupyterHub."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

from knotwork.errors import KnotworkError
from knotwork_hub import layout
from knotwork_hub.people import read_logins

_FIRST_OPEN_PORT = Path("/proc/sys/net/ipv4/ip_unprivileged_port_start")


def check_server() -> None:
    if sys.platform != "linux" or os.geteuid() != 0:
        raise KnotworkError("The hub gives each person a Linux account: run it as root, on Linux.")
    if layout.CLONE.stat().st_uid != 0:
        raise KnotworkError(
            f"Root runs the code in {layout.CLONE}, which another account owns. "
            "Clone the course as root, to /srv/knotwork."
        )
    if not shutil.which("configurable-http-proxy"):
        raise KnotworkError("The hub's proxy needs Node.js and npm. Install them, and try again.")
    if int(_FIRST_OPEN_PORT.read_text()) < 1024:
        raise KnotworkError(
            "Any account here may listen on the ports below 1024, so a student could stand in for "
            "the graders' server. Run `sysctl net.ipv4.ip_unprivileged_port_start=1024`."
        )
    if not _others_can_run_the_course():
        raise KnotworkError(
            f"Students could not read {layout.CLONE} or the Python in {sys.base_prefix}. "
            "Keep both outside home folders and readable by all, as /srv and /usr are."
        )


def _others_can_run_the_course() -> bool:
    command = [sys.executable, "-P", "-c", "import jupyterhub, knotwork, knotwork_hub"]
    try:
        trial = subprocess.run(
            command, user="nobody", group="users", extra_groups=[], capture_output=True
        )
    except PermissionError:
        return False
    return trial.returncode == 0


def set_up() -> None:
    check_server()
    from knotwork.judge.confinement import confinement_problem
    from knotwork_hub import accounts

    logins = read_logins(layout.STAFF) | read_logins(layout.STUDENTS)
    accounts.check(logins)
    # Every server inherits this, and the exchange relies on it.
    os.umask(0o022)
    accounts.add_grader()
    layout.set_permissions()
    if new := accounts.add_people(logins):
        print(f"New accounts: {len(new)}. Their passwords are in {accounts.PASSWORDS}", flush=True)
    # Nobody else may write there, so each kernel would otherwise compile the library anew.
    compileall.compile_dir(layout.CLONE / "lib", quiet=1)
    if problem := confinement_problem():
        print(f"Grading will refuse to run on this server: {problem}", flush=True)


def main(options: list[str]) -> None:
    command = [sys.executable, "-P", "-m", "knotwork_hub.app"]
    if not {"-h", "--help", "--help-all"} & set(options):
        set_up()
        command += ["--config", str(layout.HUB / "jupyterhub_config.py")]
    os.execv(sys.executable, command + options)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (KnotworkError, subprocess.CalledProcessError) as error:
        sys.exit(f"knotwork: {error}")
