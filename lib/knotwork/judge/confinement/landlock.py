"""Landlock: the files that a process may open. See landlock(7)."""

import contextlib
import os
import stat
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

from knotwork.judge.confinement.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
_READ = _READ_FILE | _READ_DIR
_WRITE = _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_FOR_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE
# How many rights each version knows. Seccomp covers those that came after the first.
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15}


def version() -> int:
    """Landlock's ABI version, or 0 where there is none."""
    try:
        return call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(readable: Iterable[Path], writable: Iterable[Path], listable: Iterable[Path]) -> None:
    assert sys.platform == "linux"
    handled = (1 << _RIGHTS_KNOWN[min(version(), max(_RIGHTS_KNOWN))]) - 1
    ruleset = call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for paths, rights in ((readable, _READ), (writable, _READ | _WRITE), (listable, _READ_DIR)):
        for path in paths:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                target = os.open(path, os.O_PATH)
                possible = handled if stat.S_ISDIR(os.fstat(target).st_mode) else _FOR_FILES
                rule = struct.pack("=Qi", rights & possible & handled, target)
                call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
                os.close(target)
    call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
