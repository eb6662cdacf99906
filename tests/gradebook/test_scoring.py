"""Scoring against a plain model of it, through random histories of marks and corrections."""

import random
from fractions import Fraction

import pytest

from knotwork.check.verdict import Status
from knotwork.gradebook.records import Grading, Markings, Typed
from knotwork.gradebook.scoring import carry_over, score
from knotwork.judge.report import Doubt, Outcome, Report


def grading(answer="A", points=2, credited=False, passed=True, doubts=()):
    status = Status.PASSED if passed else Status.WRONG
    outcome = Outcome("q1-hidden", "q1", True, status, 3.0 * passed, 3, "")
    answers = {"q1": "x = 1", "q2": answer}
    report = Report((outcome,), answers=answers, answered=("q1", "q2"), doubts=doubts)
    cells = {"q1-hidden": 3, "q2-answer": points}
    return Grading(answer, "edition", "tests", "version", report, cells, ("q2",) * credited)


@pytest.mark.parametrize("seed", range(50))
def test_a_mark_is_always_the_share_that_was_given_to_that_answer(seed):
    rng, state, shares = random.Random(seed), {"answer": "A", "points": 2, "credited": False}, {}
    now, held = carry_over(None, Markings(), grading())
    for _ in range(40):
        if rng.random() < 0.3 and state["points"] and not state["credited"]:
            mark = rng.randint(0, 2 * state["points"]) / 2
            shares[state["answer"]] = Fraction(mark) / state["points"]
            held.cells["q2-answer"] = Typed(mark, None, needs_look=False)
        else:
            choices = {"answer": "ABC", "points": [0, 2, 3, 7], "credited": [False, False, True]}
            what = rng.choice(list(choices))
            state[what] = rng.choice(choices[what])
            now, held = carry_over(now, held, grading(**state))
        share = 1 if state["credited"] or not state["points"] else shares.get(state["answer"])
        expected = None if share is None else pytest.approx(3 + float(share * state["points"]))
        assert score(now, held, now.credited).total == expected


@pytest.mark.parametrize(
    ("passed", "typed", "status"),
    [
        (True, Typed(), "graded"),
        (False, Typed(), "needs-review"),
        (False, Typed(0, None, False), "graded"),
        (False, Typed(4, None, False), "needs-review"),
    ],
)
def test_a_doubt_matters_only_if_points_were_lost_and_until_a_person_has_looked(
    passed, typed, status
):
    doubted = grading(points=0, passed=passed, doubts=(Doubt(None, "Reworded at will."),))
    assert score(doubted, Markings({"q1-hidden": typed}), ()).status == status
