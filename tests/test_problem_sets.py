"""Every problem set's tests are fair, as the real judge shows.

One set:                      pytest tests/test_problem_sets.py -k ps10
Every attempt's diagnosis:    pytest tests/test_problem_sets.py -k "ps10 and attempted" -s
Every rounding and form too:  pytest tests/test_problem_sets.py -k ps10 --full
"""

import nbformat
import pytest
from nbclient import NotebookClient

from knotwork.judge.pool import Pool
from knotwork.problemset.model import ProblemSet
from support.fairness import Review
from support.ours import COURSE, EXERCISES, SETS

MASTERS = COURSE.masters()
ASPECTS = (
    Review.layout,
    Review.master,
    Review.exercise,
    Review.independence,
    Review.attempted_answers,
    Review.constant_answers,
    Review.usual_forms,
    Review.usual_roundings,
    pytest.param(Review.degenerate_answers, marks=pytest.mark.full),
    pytest.param(Review.whole_numbers, marks=pytest.mark.full),
    pytest.param(Review.other_forms, marks=pytest.mark.full),
    pytest.param(Review.other_roundings, marks=pytest.mark.full),
    pytest.param(Review.attempts_in_other_forms, marks=pytest.mark.full),
)
NEED_POINTS = (Review.layout, Review.attempted_answers, Review.attempts_in_other_forms)
# The rest is our house style, which an instructor's own set needn't follow.
FOR_ANY_SET = (Review.master, Review.attempted_answers)


@pytest.fixture(scope="module")
def pool():
    with Pool.for_own_code() as pool:
        yield pool


@pytest.mark.parametrize("aspect", ASPECTS, ids=lambda aspect: aspect.__name__)
@pytest.mark.parametrize("name", MASTERS, scope="module")
def test_set_is_fair(pool, name, aspect):
    review = Review(pool, MASTERS[name])
    if name not in SETS and aspect not in FOR_ANY_SET:
        pytest.skip("the house style is for Knotwork's own sets")
    if not review.set.points and aspect in NEED_POINTS:
        pytest.skip("a rehearsal carries no points")
    if faults := list(aspect(review)):
        pytest.fail("\n".join(["", *faults]), pytrace=False)


@pytest.mark.parametrize(
    "exercise",
    [
        pytest.param(path, id=path.parent.name, marks=[pytest.mark.full] if position else [])
        for position, path in enumerate(EXERCISES)
    ],
)
def test_run_all_reaches_the_end_of_the_untouched_exercise(exercise, tmp_path):
    notebook = nbformat.read(exercise, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = {cell.id: cell.get("outputs") for cell in notebook.cells}
    for question in ProblemSet.read(exercise).autograded:
        shown = [output.data for output in outputs[question.visible.id] if "data" in output]
        assert shown, question.id
        for forms in shown:
            assert "Not attempted" in forms["text/html"], question.id
            assert "Not attempted" in forms["text/plain"], question.id
