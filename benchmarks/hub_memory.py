"""Memory on a real hub, with a student in each of several lectures that they have run to the end.

    sudo .venv/bin/python benchmarks/hub_memory.py [WEEK ...]

It uses the throwaway server of the hub's tests, and so leaves nothing behind.
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import psutil
from rich.console import Console
from rich.table import Table

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.append(str(REPOSITORY / "tests"))

from support.browser import chromium  # noqa: E402
from support.hub import installed_hub, run_all  # noqa: E402
from support.server import obstacle  # noqa: E402

WEEKS = ("01", "03", "06", "10", "12", "14")


def copy_course(clone: Path) -> None:
    for name in ("lib", "data", "lectures", "exercises", "solutions"):
        shutil.copytree(REPOSITORY / name, clone / name)
    (clone / "course").mkdir()
    course = "course/nbgrader_config.py", "course/course.toml"
    for name in ("run.py", "pyproject.toml", "constraints.txt", *course):
        shutil.copy(REPOSITORY / name, clone / name)


def usage(processes: list[psutil.Process]) -> tuple[float, float, float]:
    """Megabytes with shared pages divided among their users, megabytes of their own, and CPU."""
    memory = [process.memory_full_info() for process in processes]
    seconds = sum(sum(process.cpu_times()[:2]) for process in processes)
    return sum(each.pss for each in memory) / 1e6, sum(each.uss for each in memory) / 1e6, seconds


def measure(scratch: Path, weeks: list[str]) -> dict[str, tuple[float, float, float]]:
    copy_course(scratch / "clone")
    students = {f"student{n}": week for n, week in enumerate(weeks)}
    with installed_hub(scratch / "clone", scratch / "hub.log") as hub, chromium() as first:
        hub.enrol(staff=["ida"], students=students)
        hub.start()
        for login, week in students.items():
            [lecture] = REPOSITORY.glob(f"lectures/{week}-*.ipynb")
            page = hub.log_in(first.context.browser, login)
            page.locator("#jp-main-statusbar").wait_for()
            page.goto(f"{hub.students}/user/{login}/lab/tree/lectures/{lecture.name}")
            run_all(page)
            if page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count():
                sys.exit(f"{lecture.name} did not run cleanly.")
        rows = {f"Week {week}": usage(hub.processes(login)) for login, week in students.items()}
        return rows | {
            "Hub and proxy": usage(hub.processes("root")),
            "Graders' server": usage(hub.processes("knotwork-grader")),
        }


def main(weeks: list[str]) -> None:
    if reason := obstacle():
        sys.exit(f"Can't measure here: {reason}.")
    with tempfile.TemporaryDirectory() as scratch:
        rows = measure(Path(scratch), weeks)
    table = Table("Processes", "PSS, MB", "Private, MB", "CPU, s", title="On the hub")
    for name, figures in rows.items():
        table.add_row(name, *(f"{figure:.0f}" for figure in figures))
    Console().print(table)
    student = statistics.mean(rows[f"Week {week}"][0] for week in weeks)
    fixed = rows["Hub and proxy"][0] + rows["Graders' server"][0]
    for size in (100, 1000):
        print(
            f"{size:,} at once, at {student:.0f} MB each: {(fixed + size * student) / 1e3:.0f} GB"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or list(WEEKS))
