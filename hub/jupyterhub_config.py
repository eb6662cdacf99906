"""JupyterHub for one class with several graders. `python run.py hub` starts it."""

import os
import pwd
import sys

from jupyterhub.handlers import BaseHandler
from jupyterhub.spawner import Spawner
from tornado.web import HTTPError

from knotwork_hub import layout, origins
from knotwork_hub.people import read_logins
from knotwork_hub.title import login_heading

c = get_config()  # type: ignore[name-defined]  # noqa: F821
staff = read_logins(layout.STAFF)
students = read_logins(layout.STUDENTS) - staff

# Passwords cross the network only once you give another address, and a certificate with it.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
c.JupyterHub.subdomain_hook = origins.host_name
c.JupyterHub.template_vars = {"announcement_login": login_heading}
c.JupyterHub.db_url = f"sqlite:///{layout.PRIVATE / 'jupyterhub.sqlite'}"
c.JupyterHub.cookie_secret_file = str(layout.PRIVATE / "cookie-secret")
c.JupyterHub.token_signing_keys_dir = str(layout.PRIVATE / "token-keys")
c.ConfigurableHTTPProxy.pid_file = str(layout.PRIVATE / "proxy.pid")

# Linux passwords, for the people on today's lists.
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allowed_users = staff | students
c.Authenticator.allow_existing_users = False


def refuse_all_but_students(spawner: Spawner) -> None:
    # Such a server would share the students' origin, and their pages could use it.
    if spawner.user.name in staff:
        raise HTTPError(403, "Staff have no server of their own. Use the graders' JupyterLab.")
    # A browser stays logged in after its owner has left the lists.
    if spawner.user.name not in students:
        raise HTTPError(403, "You are no longer in this class.")


def environment(role: str) -> dict[str, str]:
    folders = layout.SETTINGS / role, layout.SETTINGS
    return {
        "JUPYTER_CONFIG_PATH": os.pathsep.join(map(str, folders)),
        # With a thread for each core in every kernel, a class would fight over the cores.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


c.Spawner.pre_spawn_hook = refuse_all_but_students
c.Spawner.cmd = [sys.executable, "-P", "-m", "knotwork_hub.student"]
c.Spawner.environment = environment("student")
c.Spawner.default_url = "/lab"
c.Spawner.disable_user_config = True
# A whole class logs in at the start of a lab.
c.Spawner.http_timeout = 300
# For all of a student's processes together. A server and a lecture need about a quarter of it.
c.Spawner.mem_limit = "2G"
c.ClassHub.students = students

# Staff share one JupyterLab, with formgrader, which runs as the grader's account.
grader = pwd.getpwnam(layout.GRADER)
c.JupyterHub.services = [
    {
        "name": layout.COURSE_ID,
        "url": f"http://127.0.0.1:{origins.reserved_port()}",
        # In place of JupyterHub's "user", which would leave it no right to listen on that port.
        "command": [
            *("setpriv", f"--reuid={grader.pw_uid}", f"--regid={grader.pw_gid}", "--init-groups"),
            *("--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"),
            # nbgrader reads the course's settings from here. Root itself stays out.
            *("env", f"--chdir={layout.CLONE / 'course'}"),
            *(sys.executable, "-P", "-m", "jupyterhub.singleuser"),
        ],
        "environment": environment("grader")
        | {"USER": grader.pw_name, "HOME": grader.pw_dir, "SHELL": grader.pw_shell}
        | {"JUPYTERHUB_ROOT_DIR": str(layout.CLONE), "JUPYTERHUB_DEFAULT_URL": "/lab"},
        "oauth_no_confirm": True,
        "timeout": 120,
        "display": False,  # the menu's link would leave out the port
    }
]
# By name, since JupyterHub never takes a departed assistant out of a group.
c.JupyterHub.load_roles = [
    {
        "name": "grader",
        "users": sorted(staff),
        "scopes": [f"access:services!service={layout.COURSE_ID}"],
    }
]


def first_page(handler: BaseHandler) -> str:
    """Formgrader has a page to itself: if JupyterLab could frame it, so could students' pages."""
    if not handler.current_user:
        return f"{handler.base_url}hub/login"
    if handler.current_user.name in staff:
        graders = handler.services[layout.COURSE_ID]
        return f"{graders.host}{graders.prefix}formgrader"
    return f"{handler.base_url}hub/spawn"


c.JupyterHub.default_url = first_page
