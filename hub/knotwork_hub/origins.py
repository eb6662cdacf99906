"""Three host names keep the login pages, the students' servers and the graders' server apart.

A student can make their server send any page. Ports would not do, since cookies ignore them.
"""

import ipaddress
import random
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from knotwork.errors import KnotworkError

# Browsers take every name under .localhost to mean their own machine.
_LOCAL = "knotwork.localhost"
_NEEDED = (
    "To open the hub to a network, point three names at this server, such as stats.example.edu, "
    "students.stats.example.edu and staff.stats.example.edu. Get a certificate for all three, "
    "and add --public-url https://stats.example.edu. With fewer names, or without HTTPS, a "
    "student's page could act as a member of staff."
)


def host_name(name: str, domain: str, kind: str) -> str:
    """JupyterHub's `subdomain_hook`. Its own names each student, and so needs wildcard DNS."""
    return f"{'students' if kind == 'user' else 'staff'}.{domain}"


def hub_origin(bind_url: str, public_url: str) -> str:
    """Where people log in. Raises unless the other two origins can be kept apart from it."""
    bound = urlsplit(bind_url)
    address = _address(bound.hostname or "")
    is_local = bound.hostname == "localhost" or bool(address and address.is_loopback)
    if not public_url and is_local:
        return f"{bound.scheme}://{_LOCAL}" + (f":{bound.port}" if bound.port else "")
    public = urlsplit(public_url)
    name = public.hostname or ""
    # Over plain HTTP, browsers don't tell a server which site a request comes from.
    is_secure = public.scheme == "https" or (is_local and name.endswith(".localhost"))
    if not name or _address(name) or not is_secure:
        raise KnotworkError(_NEEDED)
    return f"{public.scheme}://{public.netloc.lower().removesuffix(':443')}"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def reserved_port() -> int:
    """A free port that no student can take while the graders' server starts or restarts."""
    ports = range(700, 1024)
    for port in random.sample(ports, len(ports)):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise KnotworkError("The graders' server needs a free port from 700 to 1023.")
