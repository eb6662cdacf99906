"""Set Knotwork up in .venv, and run it.

    python run.py lab              open the course in JupyterLab
    python run.py test [--full]    run the tests, and every lecture against its stored outputs
    python run.py hub              serve a class on JupyterHub, as root on Linux
    python run.py ARGUMENTS        any other `knotwork` command; --help lists them

This file keeps to syntax that any Python 3 can read, so that an old one gets the message below.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Knotwork needs Python 3.11 to 3.15, and this is " + sys.version.split()[0] + ".")

import hashlib
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.json"
LOG = VENV / "install.log"
PROXY = "configurable-http-proxy@5.4.0"
OFFLINE = "NewConnectionError|ConnectTimeout|ReadTimeout|ProxyError|from versions: none"


def extras_for(arguments: list[str]) -> set[str]:
    if arguments[:1] == ["test"]:
        return {"test", "site", "packaging", "hub"} if "--full" in arguments else {"test"}
    if arguments[:1] in (["lab"], ["init"], ["check"]):
        return set()
    return {"site", "hub"}.intersection(arguments[:1]) or {"instructor"}


def in_course_conda_environment() -> bool:
    library = importlib.util.find_spec("knotwork")
    is_ours = library and library.origin and ROOT in Path(library.origin).resolve().parents
    return bool(is_ours) and Path(sys.prefix, "conda-meta").is_dir()


def install(extras: set[str]) -> None:
    """Bring .venv in line with the pins. The stamp exists only while .venv is whole."""
    pins = (ROOT / "constraints.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    digest = hashlib.sha256(pins).hexdigest()
    try:
        stamp = json.loads(STAMP.read_bytes())
    except (OSError, ValueError):
        stamp = {}
    if stamp.get("root") != str(ROOT) or not PYTHON.exists():
        stamp = {"root": str(ROOT), "pins": None, "extras": []}
        create_environment()
    if stamp["pins"] == digest and extras <= set(stamp["extras"]):
        return
    wanted = sorted(extras.union(stamp["extras"]))
    STAMP.write_text(json.dumps(stamp), encoding="utf-8")
    pip_install(".[" + ",".join(wanted) + "]" if wanted else ".")
    # A relative link, since Windows misreads an accent in this file on older Pythons.
    for pattern in ("lib/*/site-packages/*knotwork.pth", "Lib/site-packages/*knotwork.pth"):
        for link in VENV.glob(pattern):
            link.write_text(os.path.relpath(ROOT / "lib", link.parent), encoding="ascii")
    # Otherwise the first lecture would pause, and print a notice, to index the fonts.
    subprocess.run([PYTHON, "-c", "import matplotlib.font_manager"], capture_output=True)
    STAMP.write_text(json.dumps(dict(stamp, pins=digest, extras=wanted)), encoding="utf-8")


def create_environment() -> None:
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        sys.exit("This Python lacks its venv module: on Debian or Ubuntu, install python3-venv.")
    import venv

    STAMP.unlink(missing_ok=True)
    venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)


def pip_install(target: str) -> None:
    sys.stderr.write("Installing the course's libraries, which takes a few minutes ")
    sys.stderr.flush()
    command = [str(PYTHON), "-u", "-m", "pip", "install", "--no-input", "--retries", "2"]
    command += ["--compile", "--prefer-binary", "-c", "constraints.txt", "-e", target]
    pip = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with pip, LOG.open("wb") as log:
        for line in pip.stdout or ():
            log.write(line)
            # Until pip starts to change .venv, a failed download leaves it usable.
            if line.startswith(b"Installing collected"):
                STAMP.unlink(missing_ok=True)
            elif line.startswith(b"Collecting"):
                os.write(2, b".")
    sys.stderr.write("\n")
    if pip.returncode and re.search(OFFLINE.encode(), LOG.read_bytes()):
        sys.exit(
            "The libraries could not be downloaded: connect to the internet and run this again."
        )
    if pip.returncode:
        sys.exit("The libraries could not be installed; the cause is at the end of " + str(LOG))


def install_proxy() -> None:
    """JupyterHub's proxy is a Node.js program, which npm can put in .venv too."""
    if sys.platform != "linux" or shutil.which(PROXY.partition("@")[0]) or not shutil.which("npm"):
        return
    command = ["npm", "install", "--global", "--prefix", str(VENV), "--ignore-scripts", PROXY]
    subprocess.run(command + ["--loglevel=error"], check=True)


def hub_command(options: list[str]) -> list[str]:
    os.environ["PYTHONPATH"] = str(ROOT / "hub")
    return ["knotwork_hub"] + options


def test_command(options: list[str]) -> list[str]:
    os.chdir(ROOT)
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[library + "_NUM_THREADS"] = "1"
    # A notebook's cells share a kernel, so each file stays with one worker.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else "logical"
    parallel = ["-n", str(cores), "--maxprocesses", "8", "--dist", "loadfile"]
    lectures = ["--nbval", "--nbval-current-env", "-o", "testpaths=tests lectures"]
    return ["pytest"] + parallel + lectures + options


def main(arguments: list[str]) -> None:
    python = Path(sys.executable)
    if not in_course_conda_environment():
        extras = extras_for(arguments)
        install(extras)
        python = PYTHON
        os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent)] + os.get_exec_path())
        if "hub" in extras:
            install_proxy()
    own = {"test": test_command, "hub": hub_command}.get(arguments[0] if arguments else "")
    module = own(arguments[1:]) if own else ["knotwork"] + arguments
    command = [str(python), "-P", "-m"] + module
    if os.name != "nt":
        os.execv(python, command)
    # Windows has no true exec. Ctrl+C reaches the child too, which decides what it means.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nInterrupted: run the same command again to finish setting up.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit("Could not set up " + str(VENV) + ": " + str(error))
