"""`knotwork grade` against stock `nbgrader autograde` and `generate_feedback`.

    python benchmarks/grading.py ps01 ps10             # a light and a heavy set, 100 students
    python benchmarks/grading.py ps01 --large 1000     # also time and memory for 1,000

Stock nbgrader is timed on the first `--sample` students. Its start-up is counted once, and the
rest is scaled to the class.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
from timing import Row, report

from knotwork.course import Course

REAL = Course(Path(__file__).resolve().parents[1])
# Stock nbgrader needs `alembic` on the path.
SEARCH_PATH = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(folder: Path, *words: object) -> Cost:
    """Run a Python module in `folder`. The memory is the peak over it and all its children."""
    command = [sys.executable, "-m", *map(str, words)]
    peak, start = 0.0, time.perf_counter()
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(
            command, cwd=folder, stdout=log, stderr=log, env=os.environ | {"PATH": SEARCH_PATH}
        )
        while process.poll() is None:
            peak = max(peak, megabytes(process))
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        seconds = time.perf_counter() - start
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(f"{command} failed:\n{log.read().decode()}")
    return Cost(seconds, peak)


def megabytes(process: psutil.Process) -> float:
    """Forked processes share most of their pages, so on Linux each page is counted once."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            memory = member.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def simulated_course(root: Path, assignment: str, students: int) -> Course:
    course = Course(root)
    shutil.copytree(REAL.solutions / assignment, course.solutions / assignment)
    shutil.copytree(REAL.exercises / assignment, course.exercises / assignment)
    course.records.mkdir()
    shutil.copy(REAL.records / "nbgrader_config.py", course.records)
    # No accidents: stock nbgrader would give up on those notebooks, or on the whole class.
    size = f"--students={students}"
    run(root, "knotwork", "demo", "class", "--set", assignment, size, "--no-accidents")
    return course


def stock_seconds(course: Course, assignment: str, students: int, sample: int) -> float:
    """nbgrader with no configuration at all, on the same master and notebooks."""
    root, master = course.root / "stock", course.master(assignment)
    (root / "source" / assignment).mkdir(parents=True)
    shutil.copy(master, root / "source" / assignment)
    notebooks = sorted((course.root / "class").rglob("*.ipynb"))[:sample]
    for number, notebook in enumerate(notebooks):
        folder = root / "submitted" / f"student-{number}" / assignment
        folder.mkdir(parents=True)
        shutil.copy(notebook, folder / master.name)
    run(root, "nbgrader", "generate_assignment", assignment)

    def both_steps() -> float:
        steps = "autograde", "generate_feedback"
        return sum(run(root, "nbgrader", step, assignment).seconds for step in steps)

    first, start_up = both_steps(), both_steps()  # the second time it skips every student
    return start_up + (first - start_up) * students / len(notebooks)


def measure(folder: Path, assignment: str, options: argparse.Namespace) -> list[Row]:
    students, sample = options.students, min(options.sample, options.students)
    grade = "knotwork", "grade", assignment, "class"
    course = simulated_course(folder / "small", assignment, students)
    first, again = run(course.root, *grade), run(course.root, *grade)
    stock = stock_seconds(course, assignment, students, sample)
    note = f"peak {first.megabytes:,.0f} MB; stock scaled from {sample} students"
    rows = [
        Row(f"{assignment}, {students} students", first.seconds, "stock nbgrader", stock, 25, note),
        Row(f"{assignment}, again with nothing new", again.seconds),
    ]
    if options.large:
        large = run(simulated_course(folder / "large", assignment, options.large).root, *grade)
        note = f"peak {large.megabytes:,.0f} MB"
        rows.append(Row(f"{assignment}, {options.large:,} students", large.seconds, note=note))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("sets", nargs="*", default=["ps10"], help="problem sets, such as ps01")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument(
        "--sample", type=int, default=10, help="students that stock nbgrader grades"
    )
    parser.add_argument("--large", type=int, metavar="STUDENTS", help="also grade this many")
    options = parser.parse_args()
    rows = []
    for assignment in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            rows += measure(Path(folder), assignment, options)
    report("Grading a class, confined and with feedback", rows)


if __name__ == "__main__":
    main()
