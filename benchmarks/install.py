"""From `python run.py lab` to a JupyterLab that answers, beside an earlier release.

    python benchmarks/install.py [REVISION] --python python3.14 [--rounds N]

Each first start has a new home folder and empty caches. Both sides end with compiled bytecode.
Release 0.1.0 has no wheels for Python 3.15, so name an older one.
"""

import argparse
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from timing import Row, report

ROOT = Path(__file__).resolve().parents[1]
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
TOKEN = os.urandom(16).hex()


def unpack(revision: str, folder: Path) -> Path:
    """That revision as a student's bundle, which is a copy without solutions."""
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", revision])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    shutil.rmtree(folder / "solutions")
    return folder


def start(python: str, bundle: Path, *, offline: bool = False) -> float:
    """Seconds until JupyterLab answers. The bundle's parent serves as the home folder."""
    home = bundle.parent
    places = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR", "JUPYTER_DATA_DIR")
    environment = os.environ | {name: str(home / name) for name in places}
    environment |= {"HOME": str(home), "USERPROFILE": str(home), "JUPYTER_TOKEN": TOKEN}
    environment |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"} if offline else {}
    command = [python, "run.py", "lab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--log-level=ERROR"]
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=bundle, env=environment, stdout=subprocess.DEVNULL) as lab:
        while lab.poll() is None:
            time.sleep(0.05)
            for path in home.glob("JUPYTER_DATA_DIR/runtime/jpserver-*.json"):
                with suppress(OSError, ValueError):
                    address = json.loads(path.read_bytes())["url"]
                    DIRECT.open(f"{address}api/status?token={TOKEN}").close()
                    seconds = time.perf_counter() - began
                    DIRECT.open(f"{address}api/shutdown?token={TOKEN}", b"").close()
                    return seconds
    sys.exit("JupyterLab did not start.")


def size(folder: Path) -> str:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return f"{sum(path.stat().st_size for path in files) / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", default="4fbd90f", help="by default, release 0.1.0")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rounds = []
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as theirs:
            before = start(options.python, unpack(options.revision, Path(theirs, "week 1")))
            first = start(options.python, unpack("HEAD", Path(ours, "week 1")))
            later = start(options.python, unpack("HEAD", Path(ours, "week 2")), offline=True)
            sizes = f"{size(Path(ours, '.knotwork'))}, against {size(Path(theirs, 'week 1/.venv'))}"
        print(f"Earlier {before:.1f} s, first {first:.1f} s, later {later:.1f} s", flush=True)
        rounds.append((before, first, later))
    before, first, later = map(statistics.median, zip(*rounds, strict=True))
    rows = [
        Row("The first start", first, options.revision, before, target=2, note=sizes),
        Row("A later bundle, with no index", later),
    ]
    report(f"Starting JupyterLab, the median of {options.rounds}", rows)


if __name__ == "__main__":
    main()
