"""Repair, judged by running the repaired cells in order as Jupyter would."""

import contextlib
import copy
import random

import nbformat
import numpy as np
import pytest

from knotwork.judge.repair import repair
from knotwork.judge.repair.matching import THIS_SET, likeness
from knotwork.problemset.model import ProblemSet
from support import tiny_course
from support.classroom import add, cell, damage, delete, duplicate, edit, move, place, solved, strip
from support.tiny_course import BLANK, RIGHT, WRONG

MASTER = tiny_course.problem_set()
SAMPLE = np.array([3.0, 9.0, 1.0, 1.5])
IS_RIGHT = {
    "q1": lambda names: np.allclose(names["centre"](SAMPLE), SAMPLE - 3.625),
    "q2": lambda names: np.isclose(names["spread"](SAMPLE), SAMPLE.var(ddof=1)),
    "q3": lambda names: names["middle"] == 170,
    "q4": lambda names: names["robust"] == "b",
}
ALL_BUT_Q4 = {"q1", "q2", "q3"}
WITH_HELPER = "def centre(x):\n    return np.asarray(x) - average(x)"
HELPER = "def average(x):\n    return fsum(x) / len(x)"


def passed(repaired):
    names, right = {}, set()
    for each in repaired.cells:
        question, _, role = each.id.partition("-")
        with contextlib.suppress(Exception):
            if role == "visible":
                right |= {question} if IS_RIGHT[question](names) else set()
            elif each.is_code:
                exec(each.source, names)
    return right


def with_helpers(**answers):
    notebook = add(
        solved(q1=WITH_HELPER, **answers), "from math import fsum", before="q1-statement"
    )
    return add(notebook, HELPER, before="q1-answer")


def at_the_end(notebook, *sources):
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in sources]
    return notebook


def typed_into(cell_id, text, **answers):
    notebook = solved(**answers)
    cell(notebook, cell_id).source += f"\n{text}"
    return notebook


def split(notebook, cell_id, first, second):
    """As JupyterLab does it: both halves keep the labels."""
    return duplicate(edit(notebook, cell_id, source=first), cell_id, second)


def below_the_checks(notebook, *sources):
    for source in sources:
        add(notebook, source, before="q4-statement")
    return notebook


def with_scratch(**answers):
    return add(solved(**answers), "x = [0]", before="q1-statement")


CASES = {
    "data changed, and set up again by hand": add(
        add(solved(), "heights /= 100", before="q3-answer"),
        cell(solved(), "q3-setup").source,
        before="q3-answer",
    ),
    "answer cell split": split(with_scratch(), "q3-answer", "x = heights", "middle = np.median(x)"),
    "answer in steps below the checks": below_the_checks(
        with_scratch(q3=BLANK["q3"]), "x = heights", "middle = np.median(x)"
    ),
    "stub tried out, with the answer above": add(
        solved(q1='def centre(x):\n    """An older wording."""\n    pass\nprint(centre([1]))'),
        RIGHT["q1"],
        before="q1-answer",
    ),
    "first try above the second": duplicate(solved(q2=WRONG["q2"]), "q2-answer", RIGHT["q2"]),
    "another way tried in a copy below the check": duplicate(
        solved(), "q2-answer", WRONG["q2"], 99
    ),
    "data changed, and set up again in a pasted copy": duplicate(
        add(solved(), "heights /= 100", before="q3-answer"),
        "q3-setup",
        at=place(solved(), "q3-answer") + 1,
    ),
    "stub kept below for reference": duplicate(solved(), "q1-answer", BLANK["q1"]),
    "answer cell copied as scratch paper": duplicate(solved(), "q1-answer", "print(1)"),
    "answer cell copied in place of another": duplicate(
        delete(solved(), "q2-answer"), "q1-answer", RIGHT["q2"]
    ),
    "answer made Markdown": edit(solved(), "q1-answer", cell_type="markdown"),
    "answer in a new cell above the stub": add(
        solved(q1=BLANK["q1"]), RIGHT["q1"], before="q1-answer"
    ),
    "answer in a new cell at the end": at_the_end(solved(q3=BLANK["q3"]), RIGHT["q3"]),
    "answer typed into its test": typed_into("q2-visible", RIGHT["q2"], q2=BLANK["q2"]),
    "two answers in one cell": typed_into("q1-answer", RIGHT["q2"], q2=BLANK["q2"]),
    "answer moved above its data": move(solved(), "q3-answer", 0),
    "helpers in their place": with_helpers(),
    "helpers below their use": at_the_end(solved(q1=WITH_HELPER), "from math import fsum", HELPER),
    "import typed into the set-up": typed_into(
        "setup", "from math import fsum\n" + HELPER, q1=WITH_HELPER
    ),
    "every locked cell deleted": delete(
        solved(), *(each.id for each in solved().cells if not each.id.endswith("answer"))
    ),
    "a name reused later": at_the_end(solved(), "middle = 3"),
    "Windows line endings": edit(solved(), "q1-answer", source=RIGHT["q1"].replace("\n", "\r\n")),
}


@pytest.mark.parametrize("case", CASES)
def test_the_mark_survives(case):
    repaired = repair(MASTER, CASES[case])
    assert passed(repaired) == ALL_BUT_Q4
    assert not {doubt.question for doubt in repaired.doubts} - ALL_BUT_Q4


@pytest.mark.parametrize("answer", ["  x = heights\n  middle = 170", "%time middle = 170"])
def test_an_answer_that_only_jupyter_can_read_is_found_above_its_stub(answer):
    notebook = add(solved(q3=BLANK["q3"]), answer, before="q3-answer")
    assert repair(MASTER, notebook).answers["q3"] == answer


def test_the_last_definition_counts_even_if_it_is_worse():
    repaired = repair(MASTER, duplicate(solved(), "q2-answer", WRONG["q2"]))
    assert passed(repaired) == {"q1", "q3"}
    assert "last definition counts" in " ".join(repaired.repairs)


def test_an_undamaged_notebook_needs_no_repair_and_gains_nothing_of_the_masters():
    repaired = repair(MASTER, with_helpers())
    assert (repaired.repairs, repaired.doubts) == ((), ())
    text = repr(repair(MASTER, tiny_course.submission({})))
    assert not any(secret in text for secret in ("7351", "SOLUTION", "SCHEME", "Solution."))


@pytest.mark.parametrize(
    "template", [MASTER, ProblemSet.parse(tiny_course.submission({}), MASTER.path)]
)
def test_untouched_is_told_from_answered(template):
    assert repair(template, strip(tiny_course.submission({}))).answered == ()
    assert repair(template, tiny_course.submission({"q3": "middle = 1"})).answered == ("q3",)
    assert repair(template, tiny_course.submission({"q5": "No."})).answered == ("q5",)


def test_a_written_answer_is_found_in_any_cell_under_its_question():
    beside = solved()
    beside.cells.append(nbformat.v4.new_markdown_cell("The outlier."))
    as_code = edit(solved(q5="The outlier."), "q5-answer", cell_type="code")
    for notebook in (beside, strip(solved(q5="The outlier.")), as_code):
        assert repair(MASTER, notebook).answers["q5"] == "The outlier."


@pytest.mark.parametrize("stripped", [False, True])
def test_a_written_answer_may_quote_its_question(stripped):
    notebook = solved(q5="The median.")
    question = cell(notebook, "q5-statement").source
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"{question}\n\nIt ignores the outlier."))
    answer = repair(MASTER, strip(notebook) if stripped else notebook).answers["q5"]
    assert answer.startswith("The median.") and answer.endswith("It ignores the outlier.")


def test_a_variable_under_another_question_is_not_taken_for_a_skipped_function():
    notebook = solved(q1=BLANK["q1"], q3="middle = centre")
    repaired = repair(MASTER, add(notebook, "centre = np.median(heights)", before="q3-answer"))
    assert passed(repaired) == {"q2", "q3"}
    assert "q1" not in repaired.answered and not repaired.doubts


def test_a_function_under_another_question_serves_both():
    notebook = solved(q1=BLANK["q1"], q3="middle = level")
    source = "centre = lambda x: x - np.mean(x)\nlevel = np.median(heights)"
    assert passed(repair(MASTER, add(notebook, source, before="q3-answer"))) == ALL_BUT_Q4


@pytest.mark.parametrize(
    ("notebook", "question"),
    [
        (delete(solved(), "q2-answer"), "q2"),
        (at_the_end(solved(q2=WRONG["q2"]), RIGHT["q2"]), "q2"),
        (duplicate(solved(q2=WRONG["q2"]), "q2-answer", RIGHT["q2"], 99), "q2"),
        (add(solved(q3=BLANK["q3"]), RIGHT["q3"], before="q4-answer"), "q3"),
        (at_the_end(with_scratch(q3=BLANK["q3"]), "x = heights", "middle = np.median(x)"), "q3"),
        (edit(solved(), "q3-visible", source="@check.test\ndef _(typical): pass"), "q3"),
        (typed_into("q3-setup", "heights = heights[1:]"), "q3"),
        (typed_into("q5-statement", "Because of the outlier."), "q5"),
        (typed_into("q5-statement", "Because of the outlier.", q5="See above."), "q5"),
        (at_the_end(solved(), 'print("It is because of the outlier.")'), "q5"),
        (at_the_end(solved(), 'answer = """\nIt is because of the outlier.\n"""'), "q5"),
        (at_the_end(solved(), "heights.max()  # it is because of this one"), "q5"),
    ],
)
def test_a_guess_is_declared(notebook, question):
    assert [doubt.question for doubt in repair(MASTER, notebook).doubts] == [question]


def test_a_set_up_cell_that_the_instructor_changed_is_not_blamed_on_the_student():
    from nbgrader.utils import compute_checksum

    notebook = solved()
    released = cell(notebook, "q3-setup")
    released.metadata.nbgrader.checksum = compute_checksum(released)
    corrected = tiny_course.problem_set({"q3-setup": "heights = np.array([170.0])"})
    assert repair(corrected, notebook).doubts == ()
    renamed = tiny_course.problem_set({"q3-setup": "cm = np.array([170.0])"})
    assert "another release" in repair(renamed, notebook).doubts[0].text


def test_a_set_is_recognized_by_content_and_not_by_ids():
    other = solved()
    for each in other.cells:
        each.source = "## 1. Something else" if each.cell_type == "markdown" else "slope = 2"
    assert likeness(MASTER, other) == 0
    assert likeness(MASTER, strip(solved())) == 1
    answers_only = nbformat.v4.new_notebook()
    assert likeness(MASTER, at_the_end(answers_only, *RIGHT.values())) >= THIS_SET


@pytest.mark.parametrize("seed", range(4))
def test_random_damage_keeps_the_mark_or_names_a_cause(seed):
    rng, set_aside = random.Random(seed), 0
    original = with_helpers(q5=RIGHT["q5"])
    for _ in range(100):
        notebook = copy.deepcopy(original)
        for _ in range(rng.randint(1, 6)):
            damage(notebook, rng)
        strip(notebook, metadata=rng.random() < 0.5, ids=rng.random() < 0.5)
        repaired = repair(MASTER, notebook)
        lost = ALL_BUT_Q4 - passed(repaired)
        lost |= set() if RIGHT["q5"] in repaired.answers["q5"] else {"q5"}
        doubted = {doubt.question for doubt in repaired.doubts}
        story = [(each.get("id"), each.cell_type, each.source[:60]) for each in notebook.cells]
        assert lost <= doubted or None in doubted, story
        assert "q4" not in passed(repaired)
        set_aside += bool(lost)
    assert set_aside < 25
