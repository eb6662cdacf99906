"""A simulated class, whose answers are drawn from a problem set's `attempts.py`."""

import json
import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from knotwork.course import Course
from knotwork.errors import KnotworkError
from knotwork.lms.names import SIMULATED_LMS_ID, SIMULATED_LOGIN
from knotwork.problemset.attempts import Attempt, read_attempts
from knotwork.problemset.model import ProblemSet, Question, fill_answers
from knotwork.problemset.notebooks import Notebook
from knotwork.problemset.regions import model_answer

Files = dict[str, bytes]


@dataclass(frozen=True)
class Simulated:
    """A simulated student, and the files that they hand in."""

    number: int
    files: Files

    @property
    def login(self) -> str:
        return SIMULATED_LOGIN.format(self.number)

    @property
    def name(self) -> str:
        return f"Student {self.number:03d}"

    @property
    def email(self) -> str:
        return f"{self.login}@example.org"

    @property
    def lms_id(self) -> str:
        return SIMULATED_LMS_ID.format(self.number)


def _saved(notebook: Notebook) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _renamed_copy(name: str, work: Notebook, blank: Notebook) -> Files:
    return {name: _saved(blank), name.replace(".ipynb", " (1).ipynb"): _saved(work)}


def _stripped(name: str, work: Notebook, blank: Notebook) -> Files:
    cells = [{**cell, "metadata": {}, "id": f"cell-{n}"} for n, cell in enumerate(work["cells"])]
    return {name: _saved({**work, "cells": cells})}


def _cut_short(name: str, work: Notebook, blank: Notebook) -> Files:
    data = _saved(work)
    return {name: data[: len(data) * 2 // 3]}


def _first(work: Notebook, role: str) -> int:
    return next(n for n, cell in enumerate(work["cells"]) if cell["id"].endswith(role))


def _duplicated(name: str, work: Notebook, blank: Notebook) -> Files:
    at = _first(work, "-answer")
    work["cells"].insert(at + 1, {**work["cells"][at], "id": "pasted-copy"})
    return {name: _saved(work)}


def _test_deleted(name: str, work: Notebook, blank: Notebook) -> Files:
    del work["cells"][_first(work, "-visible")]
    return {name: _saved(work)}


def _exits(name: str, work: Notebook, blank: Notebook) -> Files:
    stray = {"cell_type": "code", "id": "stray", "metadata": {}, "source": "exit()"}
    work["cells"].insert(_first(work, "-answer"), stray | {"outputs": [], "execution_count": None})
    return {name: _saved(work)}


# By the student's number, repeating, so that a small class meets them and a large one has few.
_ACCIDENT_CYCLE = 50
_ACCIDENTS: dict[int, Callable[[str, Notebook, Notebook], Files]] = {
    4: _renamed_copy,
    8: _stripped,
    12: _cut_short,
    17: _duplicated,
    22: _test_deleted,
    27: _exits,
}


def simulate(
    course: Course, assignment: str, count: int, seed: int = 0, accidents: bool = True
) -> Iterator[Simulated]:
    """Each student's files. A student's work doesn't depend on the size of the class."""
    master = ProblemSet.read(course.master(assignment))
    attempts = _attempts(master)
    name = master.path.name
    exercise = course.exercises / assignment / name
    if not exercise.is_file():
        raise KnotworkError(f"{exercise} is missing. Run `knotwork build` first.")
    blank = json.loads(exercise.read_bytes())

    def student(number: int) -> Simulated:
        work = fill_answers(blank, _answers(master, attempts, number, seed))
        if accidents and number % _ACCIDENT_CYCLE in _ACCIDENTS:
            return Simulated(number, _ACCIDENTS[number % _ACCIDENT_CYCLE](name, work, blank))
        return Simulated(number, {name: _saved(work)})

    return map(student, range(1, count + 1))


def _attempts(master: ProblemSet) -> tuple[Attempt, ...]:
    """A set without `attempts.py` has only its own solutions to draw on."""
    if (path := master.path.with_name("attempts.py")).exists():
        return read_attempts(path)
    return tuple(
        Attempt("solution", question.id, model_answer(question.answer), None)
        for question in master.questions
    )


def _answers(
    master: ProblemSet, attempts: tuple[Attempt, ...], number: int, seed: int
) -> dict[str, str]:
    """The chance of a right answer is logistic in the student's ability less the difficulty."""
    ability = random.Random(f"{seed} ability {number}").gauss(1.0, 1.0)
    rng = random.Random(f"{seed} {master.name} {number}")
    answers: dict[str, str] = {}
    for question in master.questions:
        difficulty = random.Random(f"{seed} {master.name} {question.id}").gauss(0, 0.6)
        difficulty += question.number / len(master.questions) - 0.5
        knows = rng.random() < 1 / (1 + math.exp(difficulty - ability))
        if answers and not knows and rng.random() < 0.25:
            continue
        if question.written:
            answers[question.id] = _prose(question, knows, rng)
            continue
        tried = [attempt for attempt in attempts if attempt.question == question.id]
        if pool := [attempt for attempt in tried if attempt.is_right == knows] or tried:
            # Some mistakes are much commoner than others.
            weights = [1 / rank for rank in range(1, len(pool) + 1)]
            answers[question.id] = f"# Student {number:03d}\n{rng.choices(pool, weights)[0].source}"
    return answers


def _prose(question: Question, knows: bool, rng: random.Random) -> str:
    """Most of the model answer, or a fragment of it."""
    model = " ".join(model_answer(question.answer).split())
    sentences = re.split(r"(?<=[.?!]) (?=[A-Z])", model)
    if knows:
        return " ".join(sentences[: len(sentences) - rng.randint(0, len(sentences) // 3)])
    doubt = rng.choice(["I am not sure why.", "That is as far as I got.", "The rest is a guess."])
    return f"{rng.choice(sentences)} {doubt}"
