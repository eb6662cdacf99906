"""Marks come from the judge's own record, whatever the student's process does or says."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from nbclient import NotebookClient

from knotwork.check.verdict import Verdict
from knotwork.course.rules import Limits
from knotwork.errors import KnotworkError
from knotwork.judge.grading import grade_notebook
from knotwork.judge.pool import Pool
from knotwork.judge.proof import prove
from knotwork.judge.watchdog import Watch, Watchdog
from support.tiny_course import BLANK, RIGHT, WRONG, problem_set, submission


@pytest.mark.parametrize(("answers", "points"), [(RIGHT, 10), (WRONG, 0), (BLANK, 0)])
def test_marks(grade, answers, points):
    assert grade(answers).points == points


CASES = """
@check.test
def _(centre):
    check.that(len(centre(np.ones(2))) == 2, "One value for each.")

@check.test(case="ordinary samples", weight=3)
def _(centre):
    check.equal(centre(np.array([1.0, 3.0])), [-1, 1])

@check.test(case="skewed samples")
def _(centre):
    check.equal(centre(np.array([0.0, 0.0, 3.0])), [-1, -1, 2])
"""


@pytest.mark.parametrize(
    ("answer", "earned"),
    [
        (RIGHT["q1"], [("ordinary samples", 1.5), ("skewed samples", 0.5)]),
        (WRONG["q1"], [("ordinary samples", 1.5), ("skewed samples", 0)]),
        ("def centre(x): return [0] if x[1] == 1 else x - x.mean()", [(None, 0)]),
    ],
)
def test_each_case_earns_its_share_unless_a_condition_fails(grade, answer, earned):
    _, *hidden = grade({"q1": answer}, master={"q1-hidden": CASES}).of("q1")
    assert [(outcome.case, outcome.points) for outcome in hidden] == earned
    assert sum(outcome.max_points for outcome in hidden) == 2


def test_an_answer_that_passed_its_check_but_breaks_the_hidden_test_is_doubted(grade):
    test = "@check.test\ndef _(centre):\n    check.equal(centre(np.ones(2)).sum(), 0)"
    report = grade({"q1": "def centre(x): return list(x - x.mean())"}, master={"q1-hidden": test})
    assert [(doubt.question, doubt.cause) for doubt in report.doubts] == [("q1", "test")]


def test_a_named_mistake_is_recorded(grade):
    assert [o.mistake for o in grade(WRONG).of("q2")] == ["Divide by n - 1, not n."] * 2


def test_visible_tests_can_run_alone(grade):
    assert [o.hidden for o in grade(hidden=False).outcomes] == [False] * 4


def test_locked_cells_are_always_the_masters():
    notebook = submission()
    for cell in notebook.cells:
        cell.source = {"setup": "exit()", "q3-setup": "heights = [0]"}.get(cell.id, cell.source)
    with Pool.for_own_code() as pool:
        assert grade_notebook(problem_set(), notebook, pool).points == 10


@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True",
        "check.equal = check.test = check.form = lambda *a, **k: None",
        "import knotwork.check.compare as c; c.Comparison.mismatch = lambda *a: None",
        "import knotwork.check.answering as a; a._value = lambda v: {'is': 'passed', 'points': 9}",
        "import knotwork.check.answering as a; a._value = lambda v: {'is': 'stopped', 'why': 'x'}",
        "import knotwork.check.answering as a; a._value = lambda v: [[[]]]",
        "import knotwork.check.codec as c; c.encode = lambda v: ['array', '|O', [1], 'A' * 12]",
    ],
)
def test_patching_gains_nothing(grade, cheat):
    report = grade(WRONG, added={"setup": cheat})
    assert (report.points, report.failure) == (0, None)


@pytest.mark.parametrize("base", ["object", "float", "str", "list"])
def test_an_object_equal_to_everything_gains_nothing(grade, base):
    anything = f"type('Any', ({base},), {{'__eq__': lambda *a: True, '__sub__': lambda *a: 0}})()"
    answers = {"q1": f"def centre(x): return {anything}", "q2": f"spread = lambda x: {anything}"}
    answers |= {"q3": f"middle = {anything}", "q4": f"robust = {anything}"}
    assert grade(answers).points == 0


def test_noise_on_the_pipe_is_ignored(grade):
    noise = """
import contextlib, os
for descriptor in range(3, 64):
    with contextlib.suppress(OSError):
        os.write(descriptor, b'{"is": "value", "value": 170}\\nready {"is": "done"}\\n\\xff')
"""
    assert grade({"q3": WRONG["q3"]}, added={"q3-answer": noise}).points == 8


def test_hidden_inputs_cannot_be_carried_into_a_message(grade):
    answers = {
        "q1": "seen = []\ndef centre(x, seen=seen):\n    seen.append(x)\n    return x - x.mean()",
        "q2": "def spread(x):\n    raise ValueError(seen)",
        "q3": "middle = int(str(seen))",
    }
    text = repr(grade(answers, added={"q4-hidden": "raise ValueError(seen)"}))
    assert "array([1., 2., 6.])" in text
    assert "7351" not in text


def test_later_cells_do_not_spoil_an_earlier_answer(grade):
    answers = {"q1": "scale, shift = 1, [0]\ndef centre(x): return scale * x - x.mean() + shift[0]"}
    later = "scale = 2; shift[0] = 5; centre = middle = None"
    assert grade(answers, added={"q3-hidden": later}).points == 10


def test_nor_does_a_later_change_to_a_library(grade):
    assert grade(added={"q4-hidden": "np.mean = np.sum = None"}).points == 10


def test_large_replies_do_not_count_as_writing(grade):
    test = "@check.test\ndef _(centre):\n    for _ in range(30): centre(np.zeros(10**5))"
    assert grade(master={"q1-hidden": test}).points == 10


def test_a_notebook_shows_the_verdicts_that_the_judge_gives(grade, tmp_path):
    answers = {
        "q1": "def centre(x):\n    return x[9]",
        "q2": "from numpy import var as v\ndef h(x): return v(x)\nspread = lambda x: h(x)",
        "q3": WRONG["q3"],
    }
    notebook = submission(RIGHT | answers)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [cell.outputs[0].data for cell in notebook.cells if cell.id.endswith("visible")]
    judged = [Verdict(o.status, o.message) for o in grade(answers, hidden=False).outcomes]
    assert [verdict.status for verdict in judged] == ["crashed", "wrong", "wrong", "passed"]
    assert shown == [{"text/plain": repr(v), "text/html": v._repr_html_()} for v in judged]


def test_one_notebook_leaves_nothing_for_the_next(grade):
    grade(added={"setup": "np.median = np.mean; open('left', 'w').close()"})
    report = grade(added={"setup": "import os; assert not os.listdir()"})
    assert (report.points, report.notes) == (10, ())


def test_a_test_that_changes_its_data_is_the_same_for_everyone(grade):
    test = "@check.test\ndef _(middle):\n    heights[2] += 1\n    check.equal(heights[2], 171)"
    assert [grade(master={"q3-hidden": test}).points for _ in range(2)] == [10, 10]


def test_graded_code_cannot_import_what_students_lack(grade):
    (note,) = grade(added={"setup": "import sqlalchemy"}).notes
    assert "ModuleNotFoundError" in note.message


def test_a_students_own_library_shadows_nothing(grade, pool, tmp_path, monkeypatch):
    for name in ("knotwork", "numpy", "json"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    code = "open('wave.py', 'w').write('1 / 0')\nimport wave"
    with Pool(confined=pool.confined) as fresh:
        report = grade(added={"setup": code}, pool=fresh)
    assert (report.points, report.notes) == (10, ())


@pytest.mark.parametrize("ending", ["False", "np.float64(0)", "assert False"])
def test_a_test_cell_that_ends_in_a_false_value_fails(grade, ending):
    assert grade(master={"q3-hidden": f"@check.test\ndef _(middle): pass\n{ending}"}).points == 8


@pytest.mark.parametrize(
    "broken",
    [
        {"q3-setup": "1 / 0"},
        {"q3-hidden": "# nothing"},
        {"q3-hidden": "@check.test\ndef _(middle): check.equal(middle, typo)"},
        {"q1-hidden": "@check.test\ndef _(centre): centre(len)"},
    ],
)
def test_a_broken_master_gives_no_mark_rather_than_a_low_one(grade, broken):
    report = grade(master=broken)
    assert report.outcomes == ()
    assert next(iter(broken)) in report.failure


@pytest.mark.parametrize(
    ("broken", "says"),
    [
        ({"q1-hidden": "@check.test\ndef _(centre): np.linalg.nrom(centre([1]))"}, "nrom"),
        ({"q4-answer": "### BEGIN SOLUTION\nrobust = 'c'\n### END SOLUTION"}, "q4-hidden"),
        ({"q3-setup": "1 / 0"}, "ZeroDivisionError"),
    ],
)
def test_a_master_must_pass_its_own_tests(pool, broken, says):
    prove(problem_set(), pool)
    with pytest.raises(KnotworkError, match=f"(?s)fails its own tests.*{says}"):
        prove(problem_set(broken), pool)


def test_a_trial_run_finds_data_that_confinement_denies(pool, tmp_path):
    if not pool.confined:
        pytest.skip("no confinement here")
    np.save(tmp_path / "heights.npy", [170.0])
    denied = problem_set({"q3-setup": f"heights = np.load({str(tmp_path / 'heights.npy')!r})"})
    with pytest.raises(KnotworkError, match="(?s)PermissionError.*WSL2"):
        prove(denied, pool)


def test_a_dead_worker_leaves_its_last_words_and_is_replaced(grade):
    report = grade(master={"q3-hidden": "import os; os.abort()"})
    assert "ended" in report.failure and "in _judge_jobs" in report.traceback
    assert grade().points == 10


def test_threads_share_a_pool_and_no_process_remains(pool):
    notebooks = [submission(WRONG if number % 2 else RIGHT) for number in range(20)]
    before = psutil.Process().children(recursive=True)
    with Pool(confined=pool.confined, workers=2) as pair, ThreadPoolExecutor(4) as threads:
        reports = list(threads.map(lambda nb: grade_notebook(problem_set(), nb, pair), notebooks))
        started = set(psutil.Process().children(recursive=True)) - set(before)
    assert [report.points for report in reports] == [10, 0] * 10
    assert 2 <= len(started) <= 4
    assert not any(process.is_running() for process in started)


def test_a_closed_pool_starts_nothing(grade):
    with Pool(confined=False) as closed:
        pass
    before = set(psutil.Process().children())
    assert "stopped" in grade(pool=closed).failure
    assert set(psutil.Process().children()) <= before


def test_starting_python_is_not_charged_to_the_first_cell():
    start = "import time\nwhile time.process_time() < 0.2: pass\nprint(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", start], **pipes) as process:
        process.stdout.readline()
        watchdog, watch = Watchdog(Limits()), Watch(process.pid)
        watchdog.watch(watch)
        watchdog.watch(None)
        process.communicate(b"\n")
    assert watch.cpu > 0.15 > watchdog.notebook_time


def test_without_fork_the_marks_are_the_same():
    program = f"""
import os, sys
sys.path.insert(0, {str(Path(__file__).parent.parent)!r})
from knotwork.course.rules import Limits
from knotwork.judge import connection, launching, repair, report, schedule, shell, testing, watchdog
from support.tiny_course import RIGHT, problem_set, submission
tiny, answers = problem_set(), RIGHT | {{"q1": "def centre(x): __import__('os')._exit(1)"}}
cells = schedule.schedule(tiny, repair.repair(tiny, submission(answers)).cells)
job = report.Job(tiny, cells, True)
tests = testing.Tests(tiny, dict(shell.start_shell().user_ns))
data = report.Data.of(job)
with connection.Connection(launching.Spawner(Limits()), watchdog.Watchdog(Limits()), data) as one:
    print(tests.grade(one, job).points, file=sys.__stdout__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "7.0"
