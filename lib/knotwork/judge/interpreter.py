"""Starting a Python process that inherits nothing private, and talking to it."""

import json
import os
import site
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

import knotwork

# What Python needs to start, and matplotlib to find its font cache.
_INHERITED = (
    *("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "MPLCONFIGDIR"),
    *("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "TMPDIR", "TEMP", "TMP"),
    *(("PATH",) if sys.platform == "win32" else ()),  # where conda keeps its DLLs
)
_FIXED = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # so that `n_jobs=-1` works where no process may start
    "MALLOC_ARENA_MAX": "2",  # each arena counts against the memory limit
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "ignore",
}


def start(
    module: str, settings: dict[str, Any], log: IO[bytes] | None = None
) -> subprocess.Popen[bytes]:
    """Run `main(**settings)` of one of the judge's modules, with pipes to it."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED
    paths = [
        path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(path)
    ]
    library = str(Path(knotwork.__file__).parents[1])
    if library not in site.getsitepackages():
        paths.insert(0, library)
    environment |= {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUSERBASE": site.getuserbase()}
    program = f"import json, sys, {__package__}.{module} as m; m.main(**json.loads(sys.argv[1]))"
    # -P keeps the current folder, which may hold a student's numpy.py, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program, json.dumps(settings)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=environment,
        start_new_session=True,
    )


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In such a process, move the pipes out of the way of whatever reads or prints."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence(0, 1)
    return pipes


def silence(*descriptors: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(nothing, descriptor)
    os.close(nothing)
