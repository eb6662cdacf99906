"""Confined code against files, servers and processes that these tests set up themselves."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from knotwork import content
from knotwork.course.rules import Limits
from knotwork.errors import KnotworkError
from knotwork.judge import confinement
from knotwork.judge.confinement import confinement_problem
from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from knotwork.problemset.model import ProblemSet
from support.tiny_course import master

pytestmark = pytest.mark.skipif(bool(confinement_problem()), reason="no confinement here")


@pytest.fixture
def attempt(grade):
    """Runs code in an added cell, and returns the error that it stopped with, if any."""

    def attempt(code, **options):
        report = grade(added={"setup": f"import os, socket\n{code}"}, **options)
        assert report.points == 10
        return "".join(note.message for note in report.notes)

    return attempt


@pytest.fixture(scope="module")
def unconfined():
    with Pool(confined=False) as pool:
        yield pool


@pytest.mark.parametrize(
    "code",
    [
        "open(path).read()",
        "os.listdir(os.path.dirname(path))",
        "open('/proc/self/root' + path).read()",
        "open(path, 'a').write('x')",
        "open(path + '.new', 'w')",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, path + '.old')",
        "os.link(path, path + '.link')",
        "os.symlink(path, 'link'); open('link').read()",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
    ],
)
def test_files_outside_the_scratch_folder_are_out_of_reach(attempt, unconfined, tmp_path, code):
    secret = tmp_path / "gradebook.db"
    secret.write_text("marks", encoding="utf-8")
    before = secret.stat()
    code = f"path = {str(secret)!r}\n{code}"
    assert "PermissionError" in attempt(code)
    assert secret.stat() == before
    assert list(tmp_path.iterdir()) == [secret]
    assert attempt(code, pool=unconfined) == ""


def test_the_first_landlock_is_enough_to_protect_files(tmp_path):
    """That version doesn't govern truncation, which is left to the seccomp filter."""
    (tmp_path / "scratch").mkdir()
    (tmp_path / "marks").write_text("kept", encoding="utf-8")
    program = """
import contextlib, os, pathlib
from knotwork.course.rules import Limits
from knotwork.judge import confinement
confinement.landlock.version = lambda: 1
confinement.readable_paths = lambda: [pathlib.Path("marks")]
confinement.confine(pathlib.Path("scratch"), [], Limits())
open("scratch/own", "w").close()
with contextlib.suppress(PermissionError):
    os.truncate("marks", 0)
for mode in range(4):
    with contextlib.suppress(PermissionError):
        os.open("marks", mode | os.O_TRUNC)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "marks").read_text(encoding="utf-8") == "kept"


def test_of_the_clone_only_the_library_and_the_data_are_readable(attempt):
    root = Path(__file__).parents[2]
    for folder in ("lib/knotwork", "data"):
        assert attempt(f"os.listdir({str(root / folder)!r})") == ""
    for folder in (".", "solutions", "course", "tests", "data/.."):
        assert "PermissionError" in attempt(f"os.listdir({str(root / folder)!r})")


def test_data_that_is_not_released_is_out_of_reach(attempt, grade, monkeypatch):
    nile, cars = content.DATA / "nile.csv", content.DATA / "auto.csv"
    monkeypatch.setattr("knotwork.judge.pool.released_data", lambda root: [cars])
    with Pool(workers=1) as pool:
        assert attempt(f"open({str(cars)!r})", pool=pool) == ""
        assert "PermissionError" in attempt(f"open({str(nile)!r})", pool=pool)
        own = {"q3-statement": "## 3. A height (2 points)\n\nTry `kw.load('nile')`."}
        assert attempt(f"open({str(nile)!r})", pool=pool, master=own) == ""


def test_the_scratch_folder_is_usable_and_then_removed(attempt):
    code = "os.mkdir('a'); np.save('a/x', [1]); np.load('a/x.npy'); raise OSError(os.getcwd())"
    scratch = Path(attempt(code).partition("OSError: ")[2].partition("`")[0])
    assert scratch.name.startswith("knotwork-")
    assert not scratch.exists()


def test_a_master_where_students_may_read_is_refused(pool):
    exposed = ProblemSet.parse(master(), Path(sys.prefix, "lib", "ps01", "tiny.ipynb"))
    with pytest.raises(KnotworkError, match="Move the course"):
        grade_notebook(exposed, master(), pool)


def test_the_graders_environment_and_descriptors_are_not_inherited(attempt, monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "made-up")
    code = """
import contextlib, stat
assert "LMS_TOKEN" not in os.environ
kinds = []
for descriptor in range(3, 1024):
    with contextlib.suppress(OSError):
        kinds.append(stat.S_IFMT(os.fstat(descriptor).st_mode))
assert kinds == [stat.S_IFIFO] * 2, kinds
"""
    with Pool() as fresh:
        assert attempt(code, pool=fresh) == ""
        for entry in ("environ", "mem", "cmdline"):
            read = f"open(f'/proc/{{os.getppid()}}/{entry}')"
            assert "PermissionError" in attempt(read, pool=fresh)


def test_no_hidden_test_or_classmate_is_in_the_inherited_memory(attempt):
    search = """
import ctypes, re
pattern = re.compile(rb"735[1]\\.0, -4|marker-424[2]|BEGIN SOLUTIO[N]\\n    return")
for line in open("/proc/self/maps").readlines():
    span, mode, *_, name = line.split()
    start, end = (int(address, 16) for address in span.split("-"))
    if mode.startswith("rw") and name in ("0", "[heap]", "[stack]") and end - start < 2**25:
        assert not pattern.search((ctypes.c_char * (end - start)).from_address(start))
"""
    with Pool(workers=1) as fresh:
        attempt("# marker-4242", pool=fresh)
        assert attempt(search, pool=fresh) == ""
        assert "AssertionError" in attempt("# marker-4242" + search, pool=fresh)


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_there_is_no_network(attempt, unconfined, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        if kind == "SOCK_STREAM":
            server.listen()
        code = f"socket.socket(socket.{family}, socket.{kind}).connect({server.getsockname()!r})"
        assert "PermissionError" in attempt(code)
        assert attempt(code, pool=unconfined) == ""


def test_other_processes_are_out_of_reach(attempt):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        for code in (
            "os.kill(pid, 9)",
            "os.setpriority(os.PRIO_PROCESS, pid, 19)",
            "import resource; resource.prlimit(pid, resource.RLIMIT_CPU, (0, 0))",
            "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        ):
            assert "PermissionError" in attempt(f"pid = {bystander.pid}\n{code}")
        assert bystander.poll() is None
        bystander.communicate(b"\n")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("for _ in range(3): os.fork() or os._exit(0)", "PermissionError"),
        ("import subprocess; subprocess.run(['/bin/true'])", "PermissionError"),
        ("socket.socketpair(type=socket.SOCK_DGRAM)", "PermissionError"),
        ("os.execv('/bin/true', ['true'])", "PermissionError"),
        ("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "not allowed"),
        (
            "import threading, time\nthreading.stack_size(2**18)\n"
            "for _ in range(99): threading.Thread(target=time.sleep, args=[9]).start()\n"
            "time.sleep(9)",
            "more than 64 threads",
        ),
    ],
)
def test_processes_cannot_be_started_nor_limits_lifted(attempt, code, says):
    assert says in attempt(code)


def ends_soon(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(400):
            if process.status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.05)
        else:
            return False
    return True


def test_even_unconfined_children_do_not_survive(attempt, unconfined):
    code = "import subprocess; raise OSError(subprocess.Popen(['/bin/sleep', '60']).pid)"
    pid = int(attempt(code, pool=unconfined).partition("OSError: ")[2].partition("`")[0])
    with contextlib.suppress(psutil.NoSuchProcess):
        assert ends_soon(psutil.Process(pid))


def test_killing_the_grader_leaves_no_process_and_no_folder(tmp_path):
    program = """
from knotwork.judge.grading import grade_notebook
from support.tiny_course import problem_set, submission
waiting = "open('started', 'w'); import time; time.sleep(600)"
grade_notebook(problem_set(), submission({"q1": waiting}))
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    tests = Path(__file__).parents[1]
    with psutil.Popen([sys.executable, "-c", program], env=environment, cwd=tests) as grader:
        while grader.poll() is None and not list(tmp_path.glob("*/started")):
            time.sleep(0.05)
        family = grader.children(recursive=True)
        grader.kill()
    assert len(family) == 3
    assert all(ends_soon(process) for process in family)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.full
def test_a_busy_machine_causes_no_timeout(grade):
    """The answer needs half its allowance, but shares one core with six others."""
    answer = """
import threading, time
def work():
    while time.thread_time() < 0.3: pass
thread = threading.Thread(target=work)
thread.start(), thread.join()
middle = 170
"""
    cores = os.sched_getaffinity(0)
    with contextlib.ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, [min(cores)])
        pool = stack.enter_context(Pool(limits=Limits(cpu=0.6, waiting=0.2)))
        assert grade(pool=pool).points == 10
        for _ in range(6):
            rival = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(rival.kill)
        assert grade({"q3": answer}, pool=pool).points == 10


def test_where_confinement_is_missing_the_engine_refuses(monkeypatch):
    monkeypatch.setattr(confinement.landlock, "version", lambda: 0)
    with pytest.raises(KnotworkError, match="Linux 5.13"):
        Pool()
