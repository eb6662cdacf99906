"""Set Knotwork up, and run it.

    python run.py lab              open the course in JupyterLab
    python run.py test [--full]    run the tests, and every lecture against its stored outputs
    python run.py hub              serve a class on JupyterHub, as root on Linux
    python run.py ARGUMENTS        any other `knotwork` command; --help lists them

A clone keeps its libraries in .venv. A student's bundles all share ~/.knotwork/venv.

This file keeps to syntax that any Python 3 can read, so that an old one gets the message below.
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Knotwork needs Python 3.11 to 3.15, and this is " + sys.version.split()[0] + ".")

import ast
import hashlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent
IS_BUNDLE = not (ROOT / "solutions").exists()
VENV = Path.home() / ".knotwork" / "venv" if IS_BUNDLE else ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.json"
LOG = VENV / "install.log"
PROXY = "configurable-http-proxy@5.4.0"
STUDENTS_COMMANDS = ("lab", "init", "check")
DEEPEST_FILE = 156  # characters, from VENV down
# What pip calls each setting, and what uv does. uv reads none of pip's.
UV_SETTINGS = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}


def extras_for(arguments: list[str]) -> set[str]:
    command = arguments[0] if arguments else "--help"
    if command == "test":
        return {"test", "site", "packaging", "hub"} if "--full" in arguments else {"test"}
    if command in ("site", "hub"):
        return {command}
    is_students = command in STUDENTS_COMMANDS or (IS_BUNDLE and command.startswith("-"))
    return set() if is_students else {"instructor"}


def in_course_conda_environment() -> bool:
    library = importlib.util.find_spec("knotwork")
    is_ours = library and library.origin and ROOT in Path(library.origin).resolve().parents
    return bool(is_ours) and Path(sys.prefix, "conda-meta").is_dir()


def install(extras: set[str]) -> None:
    """Bring the environment in line with the pins. The stamp exists only while it is whole."""
    pins = (ROOT / "constraints.txt").read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    digest = hashlib.sha256(pins).hexdigest()
    try:
        stamp = json.loads(STAMP.read_bytes())
    except (OSError, ValueError):
        stamp = {}
    has_moved = not IS_BUNDLE and stamp.get("root") != str(ROOT)
    # A first install that failed starts afresh too, since another Python may be the cure.
    if not stamp.get("pins") or has_moved or not python_starts():
        stamp = {"root": str(ROOT), "pins": None, "extras": []}
        create_environment()
    held = set(stamp["extras"])
    if held & {"test", "site", "hub"}:  # each of these includes it
        held.add("instructor")
    if stamp["pins"] != digest or not extras <= held:
        wanted = sorted(extras.union(stamp["extras"]))
        add_libraries(".[" + ",".join(wanted) + "]" if wanted else ".", stamp)
        link_library()
        warm_up()
        stamp.update(pins=digest, extras=wanted)
    elif stamp["root"] != str(ROOT):
        link_library()
    else:
        return
    STAMP.write_text(json.dumps(dict(stamp, root=str(ROOT))), encoding="utf-8")


def python_starts() -> bool:
    """It doesn't once the Python that it was made from has been removed."""
    return PYTHON.exists() and not subprocess.run([PYTHON, "-V"], capture_output=True).returncode


def create_environment() -> None:
    if not all(map(importlib.util.find_spec, ("venv", "ensurepip"))):
        sys.exit("This Python lacks its venv module: on Debian or Ubuntu, install python3-venv.")
    if (excess := len(str(VENV)) + DEEPEST_FILE - 259) > 0 and not allows_long_paths():
        sys.exit(
            "Windows can't hold the libraries in " + str(VENV) + ", whose path is " + str(excess)
            + " characters too long. Use a shorter one, or switch on Windows's long paths."
        )  # fmt: skip
    import venv

    STAMP.unlink(missing_ok=True)
    venv.create(VENV, clear=True, symlinks=os.name != "nt", with_pip=True)


def allows_long_paths() -> bool:
    if sys.platform != "win32":
        return True
    import winreg

    key = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, key) as settings:
            return bool(winreg.QueryValueEx(settings, "LongPathsEnabled")[0])
    except OSError:
        return False


def add_libraries(target: str, stamp: dict[str, object]) -> None:
    """Install with uv, which is quick. pip has the last word where uv can't run or log in."""
    print("Installing the course's libraries, which may take a minute or two.", file=sys.stderr)
    STAMP.unlink(missing_ok=True)
    LOG.write_bytes(b"")
    pip = ["pip", "install", "--no-input", "--retries", "2", "--no-compile", "--prefer-binary"]
    pip += ["-c", "constraints.txt"]
    before = installed()
    try:
        if succeeds(pip + ["uv"]):
            before = installed()
            options, settings = uv_as_pip()
            uv = ["uv", "pip", "install", "--python", str(PYTHON), "--only-binary", ":all:"]
            if succeeds(uv + options + ["-c", "constraints.txt", "-e", target], settings):
                return
        if installed() == before and succeeds(pip + ["-e", target]):
            return
        sys.exit(
            "The libraries could not be installed. If you are offline, connect to the internet "
            "and run this again. Otherwise the cause is at the end of " + str(LOG)
        )
    except BaseException:
        print(file=sys.stderr)
        # Both download everything first, so a lost connection leaves what was there usable.
        if installed() == before:
            STAMP.write_text(json.dumps(stamp), encoding="utf-8")
        raise


def succeeds(command: list[str], settings: "dict[str, str] | None" = None) -> bool:
    """Run a module in the environment, with a dot for each two seconds that it takes."""
    environment = dict(os.environ, **(settings or {}))
    command = [str(PYTHON), "-PB", "-m"] + command  # new bytecode would look like an install
    with LOG.open("ab") as log:
        process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
    with process:
        while True:
            try:
                return process.wait(2) == 0
            except subprocess.TimeoutExpired:
                os.write(2, b".")


def uv_as_pip() -> tuple[list[str], dict[str, str]]:
    """Options and variables that send uv where pip would go. Addresses may hold passwords."""
    command = [str(PYTHON), "-PB", "-X", "utf8", "-m", "pip", "config", "list"]
    lines = subprocess.run(command, capture_output=True, encoding="utf-8").stdout.splitlines()
    pip = {}
    for section in ("global.", "install.", ":env:."):  # the last one wins
        for name, _, value in (line.partition("=") for line in lines if line.startswith(section)):
            pip[name.removeprefix(section)] = ast.literal_eval(value)
    for name, separator in (("extra-index-url", " "), ("trusted-host", " "), ("find-links", ",")):
        pip[name] = separator.join(pip.get(name, "").split())
    options = ["--no-config", "--system-certs", "--index-strategy", "unsafe-best-match"]
    if pip.get("no-index", "").lower() in ("1", "true", "yes", "on", "y", "t"):
        options.append("--no-index")
    return options, {uv: pip[name] for name, uv in UV_SETTINGS.items() if pip.get(name)}


def site_packages() -> Path:
    return [*VENV.glob("lib/python*/site-packages"), VENV / "Lib" / "site-packages"][0]


def installed() -> dict[str, int]:
    """Something that changes when a library is added, removed or replaced."""
    return {path.name: path.stat().st_mtime_ns for path in site_packages().glob("[!_]*")}


def link_library() -> None:
    """Have the environment import this folder's lib/, whoever starts its Python."""
    line = str(ROOT / "lib")
    if not line.isascii():  # older Pythons misread an accent in this file
        line = "import sys; sys.path.append(" + ascii(line) + ")"
    for link in site_packages().glob("*knotwork.pth"):
        link.write_text(line + "\n", encoding="ascii")


def warm_up() -> None:
    """Compile the libraries and index the fonts, or else the first lecture would pause to."""
    # Their own tests are half of their code, and are never imported.
    tests = r"site-packages.*[\\/]tests[\\/]"
    succeeds(["compileall", "-qq", "-j", "0", "-x", tests, str(site_packages())])
    succeeds(["matplotlib.font_manager"])
    print(file=sys.stderr)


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
        if IS_BUNDLE:  # so that starting another bundle meanwhile changes nothing for this one
            paths = [str(ROOT / "lib"), os.environ.get("PYTHONPATH")]
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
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
