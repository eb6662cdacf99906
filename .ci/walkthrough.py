"""An instructor's and a student's first two weeks, through run.py, on a Python with no libraries.

All of it happens in a temporary home folder, whose name has a space and accents. It is kept
if a step fails.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

COURSE = Path(__file__).resolve().parents[1]
EXERCISE = "workspace/exercises/ps01/ps01-least-squares.ipynb"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Runs in the student's environment, and has the server's own kernel run a lecture.
RUN_LECTURE = """
import sys, nbformat
from jupyter_client import BlockingKernelClient
kernel = BlockingKernelClient(connection_file=sys.argv[1])
kernel.load_connection_file()
kernel.start_channels()
kernel.wait_for_ready(300)
cells = [c.source for c in nbformat.read(sys.argv[2], 4).cells if c.cell_type == "code"]
for code in [*cells, "assert 'week 2' in kw.__file__"]:
    reply = kernel.execute_interactive(code, timeout=300, output_hook=lambda _: None)["content"]
    assert reply["status"] == "ok", reply
"""


def run(folder: Path, *arguments: str, status: int = 0) -> str:
    print(f"{folder.name}> python run.py", *arguments, flush=True)
    command = [sys.executable, "run.py", *arguments]
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    said = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != status:
        logs = [*folder.glob(".venv/install.log"), *Path.home().glob(".knotwork/*/install.log")]
        sys.exit(said + "".join(log.read_text("utf-8", "replace")[-3000:] for log in logs))
    return said


def ask(address: str, path: str, body: bytes | None = None) -> dict[str, str]:
    with DIRECT.open(f"{address}api/{path}?token={os.environ['JUPYTER_TOKEN']}", body) as reply:
        return json.loads(reply.read() or "{}")


@contextmanager
def lab(folder: Path, runtime: Path) -> Iterator[str]:
    """JupyterLab's address, while it runs."""
    print(f"{folder.name}> python run.py lab", flush=True)
    command = [sys.executable, "run.py", "lab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--log-level=WARN"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL) as server:
        address = None
        while address is None:
            assert server.poll() is None, "JupyterLab did not start."
            time.sleep(0.5)
            for path in runtime.glob("jpserver-*.json"):
                with suppress(OSError, ValueError):
                    ask(url := json.loads(path.read_bytes())["url"], "status")
                    address = url
        try:
            yield address
        finally:
            ask(address, "shutdown", b"{}")


def teach(clone: Path) -> None:
    run(clone, "build", "--student", "../week 1", "--only", "01")
    run(clone, "build", "--student", "../week 2", "--only", "01-02")
    run(clone, "demo", "class", "--students", "4")


def study(home: Path) -> None:
    old, new, runtime = home / "week 1", home / "week 2", home / "jupyter" / "runtime"
    with lab(old, runtime):
        assert "not attempted" in run(old, "check", EXERCISE, status=1)
    shutil.copy(home / EXERCISE.replace("workspace/exercises", "course/solutions"), old / EXERCISE)
    old = old.rename(home / "last week")

    venv = home / ".knotwork" / "venv"
    scripts = venv / ("Scripts" if os.name == "nt" else "bin")
    installed = (venv / "install.log").stat().st_mtime_ns
    with lab(new, runtime) as address:
        shutil.rmtree(old)
        connection = runtime / f"kernel-{ask(address, 'kernels', b'{}')['id']}.json"
        lecture = new / "workspace" / "lectures" / "01-least-squares.ipynb"
        subprocess.run([scripts / "python", "-c", RUN_LECTURE, connection, lecture], check=True)
    assert "7 of 7" in run(new, "check", EXERCISE)
    subprocess.run([scripts / "knotwork", "init", home / "elsewhere"], check=True)
    assert list((home / "elsewhere" / "lectures").glob("02-*.ipynb"))
    assert (venv / "install.log").stat().st_mtime_ns == installed
    assert not list(scripts.glob("nbgrader*"))
    shutil.copy(new / EXERCISE, home / "José.ipynb")


def grade(clone: Path) -> None:
    grades = clone / "course" / "results" / "ps01" / "grades.csv"
    run(clone, "grade", "ps01", "class", "--unconfined")
    assert len(grades.read_text("utf-8-sig").splitlines()) > 4
    run(clone, "grade", "ps01", "../José.ipynb", "--student", "jose", "--unconfined")
    [row] = csv.DictReader(grades.read_text("utf-8-sig").splitlines())
    assert float(row["autograded"]) == 18


def main() -> None:
    home = Path(tempfile.mkdtemp(), "José Müller").resolve()
    clone = home / "course"
    for name in ("lib", "data", "lectures", "exercises", "solutions"):
        shutil.copytree(COURSE / name, clone / name)
    # Not a class's records, should this copy have any.
    (clone / "course").mkdir()
    for pattern in ("*.py", "*.toml", "*.txt", "*.yml", "course/*.toml", "course/*.md"):
        for path in COURSE.glob(pattern):
            shutil.copy(path, clone / path.relative_to(COURSE))
    shutil.copy(COURSE / "course" / "nbgrader_config.py", clone / "course")
    os.environ.update(HOME=str(home), USERPROFILE=str(home), JUPYTER_TOKEN=os.urandom(16).hex())
    os.environ.update(JUPYTER_DATA_DIR=str(home / "jupyter"))
    teach(clone)
    study(home)
    grade(clone)
    shutil.rmtree(home.parent, ignore_errors=True)
    print(f"All of it worked on {sys.platform}, with Python {sys.version.split()[0]}.")


if __name__ == "__main__":
    main()
