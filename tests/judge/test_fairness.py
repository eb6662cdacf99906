"""The review of problem sets finds the faults that it is there to find."""

import nbformat
import pytest

from support import tiny_course
from support.fairness import Review

SAME_AS_VISIBLE = "@check.test\ndef _(centre):\n    check.equal(centre([1.0, 2, 6]), [-2, -1, 3])"
ONLY_VISIBLE = {"q1-visible": SAME_AS_VISIBLE, "q1-hidden": SAME_AS_VISIBLE}
LAX = (
    "@check.test\ndef _(middle):\n    check.that(not np.any(abs(np.array(middle) - 170) > 1), 'No')"
)


# The tiny set puts points on its visible checks, as an instructor's own master may.
INDEXING = "@check.test\ndef _(centre):\n    check.that(np.ndim(centre([1.0, 5])) == 1, 'No')"
FUSSY = "@check.test\ndef _(spread):\n    check.that(abs(spread([0, 1, 1.0]) - 1 / 3) < 1e-9, 'No')"
UNEVEN = "".join(f"@check.test(case='{n}')\ndef _(middle): pass\n" for n in "abc")
BY_HAND = "@check.test(by_hand=True)\ndef _(centre): pass"


def review(pool, folder, changes):
    master = tiny_course.write_course(folder).master("ps01")
    notebook = tiny_course.master()
    for cell in notebook.cells:
        cell.source = changes.get(cell.id, cell.source)
    nbformat.write(notebook, master)
    return Review(pool, master)


@pytest.mark.parametrize(
    "aspect",
    ["master", "exercise", "independence", "degenerate_answers", "constant_answers", "usual_forms"],
)
def test_a_sound_set_has_no_faults(pool, tmp_path, aspect):
    assert list(getattr(review(pool, tmp_path, {}), aspect)()) == []


@pytest.mark.parametrize(
    ("aspect", "changes", "fault"),
    [
        ("layout", {"q1-statement": "## 1. Centre (4 points)"}, "the cells carry 3"),
        ("master", {"q4-answer": "robust = 'c'"}, "q4: the master's answer fails"),
        ("exercise", {"q4-answer": "robust = 'b'"}, "q4-hidden should say 'not attempted'"),
        ("independence", {"q3-answer": "middle = centre([0, 340])[1]"}, "Supply what it needs"),
        ("layout", {}, "q1: the hidden test carries all the points"),
        ("layout", {}, "q1: a function needs a required ordinary case"),
        ("layout", {"q3-hidden": UNEVEN}, "q3: each case must be worth whole or half points"),
        ("layout", {"q1-hidden": BY_HAND}, "q1: the visible check and the first hidden test"),
        ("layout", {}, "q2: the statement must say what is refused, and lacks 'std'"),
        ("constant_answers", ONLY_VISIBLE, "q1: replaying"),
        ("constant_answers", {"q3-hidden": "@check.test\ndef _(middle): pass"}, "q3: zeros earn"),
        ("usual_forms", {"q1-hidden": INDEXING}, "q1: the master's answer fails as a one-item"),
        ("usual_roundings", {"q2-hidden": FUSSY}, "q2: the master's answer fails at 3 significant"),
        ("whole_numbers", {"q1-visible": SAME_AS_VISIBLE}, "q1: the visible check needs a result"),
        ("other_roundings", {}, "q3: the master's answer fails at 1 significant"),
        ("degenerate_answers", {"q3-hidden": LAX}, "q3-hidden passes NaN"),
        ("degenerate_answers", {"q3-hidden": LAX}, "q3-hidden passes an empty array"),
        ("degenerate_answers", {"q3-hidden": LAX}, "q3-hidden passes a shape"),
        ("attempted_answers", ONLY_VISIBLE, "mistaken_q1 should be told 'the median'"),
        ("layout", {}, "at least three @wrong"),
    ],
)
def test_a_fault_is_named(pool, tmp_path, aspect, changes, fault):
    assert fault in "\n".join(getattr(review(pool, tmp_path, changes), aspect)())
