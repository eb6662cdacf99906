"""Calls into the Linux kernel."""

import ctypes
import os
import struct
from functools import cache

_PR_SET_PDEATHSIG, _PR_SET_NO_NEW_PRIVS = 1, 38
_SIGKILL = 9
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: object) -> int:
    """Call a function of the C library, and raise `OSError` if it fails."""
    words = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    result = getattr(_libc(), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, first: int, second: object = 0) -> int:
    return call("prctl", option, first, second, 0, 0)


def lower_limit(name: str, limit: int) -> None:
    """Set a resource limit for good, unless it is lower already."""
    import resource

    _, ceiling = resource.getrlimit(getattr(resource, name))
    limit = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
    resource.setrlimit(getattr(resource, name), (limit, limit))


def give_up_privileges() -> None:
    """Drop root's powers, gain none ever, and die with the parent.

    Root keeps only its right to read whatever Landlock allows, since the interpreter may
    belong to another user.
    """
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    held = (ctypes.c_uint32 * 6)()
    call("capget", header, held)
    kept = held[0] & _CAP_DAC_READ_SEARCH
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    prctl(_PR_SET_PDEATHSIG, _SIGKILL)
