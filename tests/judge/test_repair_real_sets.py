"""Every problem set of the course can be told from the others, and repaired."""

import copy
import random
from functools import cache

import nbformat
import pytest

from knotwork.judge.repair import repair
from knotwork.judge.repair.matching import THIS_SET, likeness
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import ProblemSet, fill_answers
from support.classroom import add, damage, strip
from support.ours import COURSE, SETS

each_set = pytest.mark.parametrize("name", SETS)


@cache
def master(name):
    return ProblemSet.read(COURSE.master(name))


def exercise(name):
    return nbformat.read(COURSE.exercises / name / COURSE.master(name).name, as_version=4)


def right_answers(name):
    path = COURSE.master(name).with_name("attempts.py")
    attempts = read_attempts(path) if path.exists() else ()  # the rehearsal has none
    return {attempt.question: attempt.source for attempt in attempts if attempt.is_right}


@each_set
def test_an_exercise_is_untouched_with_or_without_its_labels(name):
    for notebook in (exercise(name), strip(exercise(name))):
        repaired = repair(master(name), notebook)
        assert (repaired.answered, repaired.doubts) == ((), ())
        assert [cell.id for cell in repaired.cells] == [c.id for c in exercise(name).cells]


@each_set
def test_a_solved_set_is_taken_for_no_other(name):
    notebook = fill_answers(exercise(name), right_answers(name))
    alike = [other for other in SETS if likeness(master(other), notebook) >= THIS_SET]
    assert alike == [name]


@each_set
def test_random_damage_keeps_each_answer_or_names_a_cause(name):
    rng, answers = random.Random(name), right_answers(name)
    original = fill_answers(exercise(name), answers)
    for _ in range(20):
        notebook = copy.deepcopy(original)
        for _ in range(rng.randint(1, 6)):
            damage(notebook, rng)
        strip(notebook, metadata=rng.random() < 0.5, ids=rng.random() < 0.5)
        repaired = repair(master(name), notebook)
        doubted = {doubt.question for doubt in repaired.doubts}
        for question, text in answers.items():
            kept = set(text.split("\n")) - {""} <= set(repaired.answers[question].split("\n"))
            assert kept or doubted & {question, None}, question


@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize("before", ["q3-answer", "q3-visible", "q4-statement"])
def test_an_answer_given_a_name_to_a_cell_stays_in_order_and_raises_no_doubt(before, labels):
    steps = ["b = 1", "gain = b", "b = 2", "mass_at_220 = b", "typical_miss = b"]
    notebook = exercise("ps01")
    for step in steps:
        add(notebook, step, before=before)
    repaired = repair(master("ps01"), notebook if labels else strip(notebook))
    cells = repaired.cells
    check = [cell.id for cell in cells].index("q3-visible")
    assert [cell.source for cell in cells[check - len(steps) : check]] == steps
    assert repaired.doubts == ()


@each_set
@pytest.mark.parametrize("labels", [True, False])
def test_a_written_answer_at_the_very_end_reaches_the_marker(name, labels):
    notebook = exercise(name)
    notebook.cells.append(nbformat.v4.new_markdown_cell("My answer is down here."))
    repaired = repair(master(name), notebook if labels else strip(notebook))
    (written,) = (question.id for question in master(name).questions if question.written)
    assert (repaired.answered, repaired.answers[written]) == ((written,), "My answer is down here.")


@pytest.mark.parametrize(
    ("at", "new"),
    [(0, nbformat.v4.new_markdown_cell), (99, nbformat.v4.new_code_cell)],
)
def test_prose_elsewhere_puts_a_blank_written_answer_in_doubt(at, new):
    notebook = exercise("ps01")
    notebook.cells.insert(at, new("# Question 8: take the scales."))
    assert [doubt.question for doubt in repair(master("ps01"), notebook).doubts] == ["q8"]
