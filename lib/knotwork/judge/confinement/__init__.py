"""Confining a student process on Linux, with no set-up and no privileges.

Landlock decides which files it may open. Seccomp refuses every system call that computing
doesn't need, which rules out the network, new processes, signals to others and changes of mode.
"""

import mimetypes
import os
import platform
import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import knotwork
from knotwork import content
from knotwork.course.rules import Limits
from knotwork.errors import KnotworkError
from knotwork.judge.confinement import kernel, landlock, seccomp

# Not all of /usr, /etc or the interpreter's prefix: a course may be kept in any of them.
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/etc/localtime", "/dev/urandom"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/self/maps", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu"),  # joblib counts the cores from these
    *map(str, mimetypes.knownfiles),  # openpyxl and others read these as they are imported
)
_OPEN_FILES = 64


def confinement_problem() -> str | None:
    """Why students' code can't be confined on this machine, or None if it can."""
    if sys.platform != "linux":
        return f"confinement needs Linux, and this is {platform.system()}."
    if platform.machine() not in seccomp.ARCHITECTURES or sys.maxsize < 2**32:
        return f"confinement needs 64-bit Python on x86-64 or ARM, not on {platform.machine()}."
    if not landlock.version():
        return (
            "this kernel offers no Landlock. It needs Linux 5.13 or later with Landlock switched "
            "on, and in a container a runtime that lets it through."
        )
    if not seccomp.is_available():
        return "this kernel offers no seccomp filters."
    return None


@cache
def readable_paths() -> tuple[Path, ...]:
    """The interpreter, its libraries and this package."""
    installed = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    paths: tuple[str | Path, ...] = (
        *_SYSTEM,
        *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
        *(Path(sys.prefix, folder) for folder in ("share/zoneinfo", "fonts")),  # conda's
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        *installed,
        Path(knotwork.__file__).parent,
    )
    return tuple(map(Path, dict.fromkeys(paths)))


@cache
def require_private(master: Path) -> None:
    """Refuse a master that lies where confined code may read."""
    resolved = master.resolve()
    for folder in readable_paths():
        if resolved.is_relative_to(folder.resolve()):
            raise KnotworkError(
                f"Students' code may read {folder}, which holds {master.name}. "
                "Move the course out of that folder."
            )


def confine(scratch: Path, data: Iterable[Path], limits: Limits) -> None:
    """Confine this process, which must have one thread, for good. Raises if any part fails."""
    kernel.lower_limit("RLIMIT_CORE", 0)
    kernel.lower_limit("RLIMIT_NOFILE", _OPEN_FILES)
    kernel.lower_limit("RLIMIT_FSIZE", limits.written_mb * 2**20)
    kernel.give_up_privileges()
    readable = *readable_paths(), *data, *filter(None, [content.edition_data])
    landlock.restrict(readable, writable=(scratch, Path(os.devnull)), listable=[content.DATA])
    seccomp.restrict()
