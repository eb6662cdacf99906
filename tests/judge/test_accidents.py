"""Whatever a cell or an answer does, only that cell or question is lost."""

import sys

import pytest

from knotwork.course.rules import Limits
from knotwork.judge.pool import Pool
from support.tiny_course import RIGHT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this")
ACCIDENTS = [
    ("exit()", "SystemExit"),
    ("import os; os._exit(0)", "ended the Python process"),
    pytest.param(
        "import ctypes; ctypes.string_at(0)",
        "crashed",
        marks=pytest.mark.skipif(sys.platform == "win32", reason="there it raises OSError"),
    ),
    ("input('Name? ')", "EOFError"),
    ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ("f = lambda: f(); f()", "RecursionError"),
    ("while True: pass", "endless loop"),
    ("while True: print('x')", "endless loop"),
    ("import time; time.sleep(600)", "slept or waited"),
    ("while True: __import__('time').sleep(0.005)", "slept or waited"),
    ("import os; os.closerange(0, 64)", "ended the Python process"),
    pytest.param(
        "while True: globals().setdefault('hoard', []).append(np.empty(10**6))",
        "MB of memory",
        marks=linux_only,
    ),
    pytest.param(
        "for i in range(99): open(str(i), 'wb').write(bytes(2**20)); __import__('time').sleep(.01)",
        "wrote more than",
        marks=linux_only,
    ),
    # These two are over before the watchdog next looks.
    pytest.param("open('big', 'wb').write(bytes(2**25))", "wrote more than", marks=linux_only),
    (
        "import threading as t; t.stack_size(2**18); [t.Timer(9, int).start() for _ in range(70)]",
        "more than 64 threads",
    ),
]


@pytest.mark.parametrize(("code", "says"), ACCIDENTS)
def test_an_added_cell_loses_only_itself(grade, code, says):
    answer = "def spread(x):\n    return helper(x, ddof=1) ** 2"
    added = {"setup": "helper = lambda x, ddof: np.cov(x) ** 0.5", "q1-hidden": code}
    report = grade({"q2": answer}, added=added)
    assert report.points == 10
    assert {note.cell for note in report.notes} == {"added-2"}
    assert says in report.notes[0].message
    assert report.doubts == ()


@pytest.mark.parametrize(("code", "says"), ACCIDENTS)
def test_an_answer_loses_only_its_question(grade, code, says):
    report = grade({"q1": f"def centre(x):\n    {code}"})
    assert report.points == 7
    assert [outcome.status for outcome in report.of("q1")] == ["crashed", "crashed"]
    assert says in report.of("q1")[0].message
    is_own_fault = says in ("SystemExit", "KeyboardInterrupt", "RecursionError")
    assert [doubt.question for doubt in report.doubts] == ([] if is_own_fault else ["q1"])


def test_a_crash_on_a_hidden_case_spares_the_visible_points_and_later_questions(grade):
    answer = "def centre(x):\n    len(x) > 3 and __import__('os')._exit(1)\n    return x - x.mean()"
    assert grade({"q1": answer}).points == 8


def test_a_failed_answer_cell_is_a_crash_and_not_a_blank(grade):
    report = grade({"q3": "middle = np.median(heihgts)", "q4": "robust = ('b'"})
    assert {outcome.status for outcome in report.outcomes[4:]} == {"crashed"}
    assert "heihgts" in report.of("q3")[0].message
    assert "SyntaxError" in report.of("q4")[0].message


def test_definitions_above_an_error_stand_as_they_do_in_jupyter(grade):
    assert grade({"q1": RIGHT["q1"] + "\n1 / 0"}).points == 10


@pytest.mark.parametrize(
    "trial",
    [
        "np.ones((10**7, 10**7))",
        "while True: pass",
        "import os; os._exit(1)",
        "name = input()",
        "import a_package_that_is_not_here",
        "mine = np.loadtxt('my-own.csv')",
        "print(centre(heihgts))",
        "print(centre([1, 2]",
        "if True print(1)",
        "%a_magic_that_is_not_here",
        "files = !ls",
    ],
)
@pytest.mark.parametrize("magic", ["", "%%time\n"])
def test_a_statement_that_fails_costs_nothing_that_stands_beside_it(grade, magic, trial):
    report = grade({"q1": f"{magic}{RIGHT['q1']}\n{trial}", "q3": f"{magic}{trial}\nmiddle = 170"})
    assert (report.points, report.doubts) == (10, ())
    assert {note.cell for note in report.notes} == {"q1-answer", "q3-answer"}


def test_what_jupyter_never_reached_does_not_undo_a_right_answer(grade):
    assert grade({"q3": "middle = 170\nprint(midle)\nmiddle = 2 * middle"}).points == 10


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("import absent\nmiddle = absent.median(heights)", "package"),
        ("middle = np.median(np.loadtxt('mine.csv'))", "resource"),
        ("%run mine.py\nmiddle = typical(heights)", "resource"),
        ("middle = float(input())", "keyboard"),
        ("middle = 0\nfor _ in range(10**10): middle += 1e-9", "limit"),
        ("said = [0]\nsaid = !echo 170\nmiddle = float(said[0])", "resource"),
        ("import absent\nmiddle = np.mean(heights)", None),
        ("middle = heights[99]", None),
    ],
)
def test_a_loss_that_the_grader_may_have_caused_is_doubted(grade, answer, cause):
    report = grade({"q3": answer})
    assert report.points == 8
    assert [(each.question, each.cause) for each in report.doubts] == [("q3", cause)] * bool(cause)


@pytest.mark.parametrize("rebinding", ["np = 'no problem'", "del np", "list = [1]"])
def test_locked_set_up_never_fails_through_the_students_names(grade, rebinding):
    master = {"q3-setup": "heights = np.array(list([160.0, 165.0, 170.0, 175.0, 210.0]))"}
    report = grade(
        {"q3": "middle = sorted(heights)[2]"}, added={"q2-hidden": rebinding}, master=master
    )
    assert (report.points, report.notes) == (10, ())


def test_an_answer_may_rest_on_what_the_student_gave_the_set_up(grade):
    master = {"q3-setup": "heights = sample.copy()"}
    master["setup"] = "import numpy as np\nfrom knotwork import check\nsample = np.array([170.0])"
    added = {"q2-hidden": "sample = {'middle': 170}"}
    assert grade({"q3": "middle = heights['middle']"}, added=added, master=master).points == 10


def test_a_set_up_cell_that_fails_for_one_student_is_doubted(grade):
    report = grade(added={"q2-hidden": "np.array = None"})
    assert [(each.question, "q3-setup" in each.text) for each in report.doubts] == [("q3", True)]


def test_the_scientific_stack_works(grade, pool):
    code = """
import matplotlib.pyplot as plt, pandas as pd, statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
import knotwork as kw
cars = kw.load("auto")
cars.plot.scatter("weight", "mpg", title=r"$\\beta$")
plt.savefig("cars.png")
plt.show()
smf.ols("mpg ~ np.log(weight)", cars).fit().summary()
cross_val_score(LinearRegression(), cars[["weight"]], cars["mpg"], n_jobs=-1)
"""
    with Pool(confined=pool.confined) as roomy:
        report = grade(added={"setup": code}, pool=roomy)
    assert (report.points, report.notes) == (10, ())


def test_a_notebook_that_never_ends_has_no_mark(grade, pool):
    added = dict.fromkeys(["setup", "q1-hidden", "q2-hidden"], "while True: pass")
    with Pool(confined=pool.confined, limits=Limits(cpu=0.2, notebook_time=0.3)) as strict:
        report = grade(added=added, pool=strict)
    assert report.outcomes == ()
    assert "in all" in report.failure
