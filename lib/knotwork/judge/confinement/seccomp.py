"""A seccomp filter that refuses all but the listed system calls. See seccomp(2)."""

import ctypes
import errno
import os
import platform
import struct
from collections.abc import Iterable

from knotwork.judge.confinement.kernel import prctl
from knotwork.judge.confinement.syscalls import ALWAYS, GUARDED

# Each one's column in the table of numbers, and its AUDIT_ARCH value.
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CLONE_THREAD, _MAP_SHARED = 0x10000, 0x1
_SOCK_STREAM, _SOCK_TYPE = 0x1, 0xF
_O_ACCMODE, _O_TRUNC = 0o3, 0o1000
_FIRST_RECENT_CALL = 435  # clone3; on ENOSYS the C library falls back on older calls
_FCNTL_COMMANDS = (0, 1, 2, 3, 4, 1030)  # duplicate, and get or set flags: no owners or locks
_IOCTL_REQUESTS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal, and set flags


def _op(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


_ALLOW = _op(_RETURN, 0x7FFF0000)
_REFUSE = _op(_RETURN, 0x00050000 | errno.EPERM)
_UNKNOWN = _op(_RETURN, 0x00050000 | errno.ENOSYS)
_KILL = _op(_RETURN, 0x80000000)


def _when(value: int, then: list[bytes]) -> list[bytes]:
    return [_op(_IF_EQUAL, value, 0, len(then)), *then]


def _only_if(argument: int, values: Iterable[int], mask: int = 0xFFFFFFFF) -> list[bytes]:
    """Allow the call if the low word of that argument, under `mask`, is one of `values`."""
    tests = [op for value in values for op in _when(value, [_ALLOW])]
    return [_op(_LOAD, _ARGUMENTS + 8 * argument), _op(_AND, mask), *tests, _REFUSE]


def _program(machine: str, pid: int) -> bytes:
    column, architecture = ARCHITECTURES[machine]
    # Before Linux 6.2, Landlock lets a file be truncated by opening it without write access.
    modes = (os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_WRONLY | _O_TRUNC, os.O_RDWR | _O_TRUNC)
    guards = {
        "open": _only_if(1, modes, _O_ACCMODE | _O_TRUNC),
        "openat": _only_if(2, modes, _O_ACCMODE | _O_TRUNC),
        "mmap": _only_if(3, [0], _MAP_SHARED),  # writes through a map would go uncounted
        "clone": _only_if(0, [_CLONE_THREAD], _CLONE_THREAD),
        "kill": _only_if(0, [pid]),
        "tgkill": _only_if(0, [pid]),
        "prlimit64": _only_if(0, [0]),
        "fcntl": _only_if(1, _FCNTL_COMMANDS),
        # Two ends of a stream can reach only each other. A datagram could be sent elsewhere.
        "socketpair": _only_if(1, [_SOCK_STREAM], _SOCK_TYPE),
        "ioctl": _only_if(1, _IOCTL_REQUESTS),
    }
    program = [_op(_LOAD, _ARCHITECTURE), _op(_IF_EQUAL, architecture, 1), _KILL]
    program += [_op(_LOAD, _NUMBER), _op(_IF_AT_LEAST, _FIRST_RECENT_CALL, 0, 1), _UNKNOWN]
    for name, numbers in (ALWAYS | GUARDED).items():
        if (number := numbers[column]) is not None:
            program += _when(number, guards[name] if name in GUARDED else [_ALLOW])
    return b"".join([*program, _REFUSE])


def is_available() -> bool:
    """A kernel that has filters complains of a null one's address, not of the request."""
    try:
        prctl(_PR_SET_SECCOMP, _MODE_FILTER)
    except OSError as error:
        return error.errno == errno.EFAULT
    return False


def restrict() -> None:
    program = _program(platform.machine(), os.getpid())
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // len(_ALLOW), ctypes.addressof(buffer))
    prctl(_PR_SET_SECCOMP, _MODE_FILTER, header)
