"""What makes a problem set's tests fair. Each check returns the faults that it finds."""

import ast
import itertools
import re
import textwrap
from dataclasses import replace

from knotwork.check.verdict import Status
from knotwork.judge.report import Job
from knotwork.judge.schedule import schedule
from knotwork.problemset.attempts import read_attempts
from knotwork.problemset.model import Cell, ProblemSet
from knotwork.problemset.regions import blank_answer

# Appended to a right answer, with `_wrap(name)` for each of its names. The pool runs hidden
# tests after every cell, so a last cell can tell the answers that the visible ones are over.
_REPLAYING = """
def _wrap(answer):
    import builtins, copy, json
    from knotwork.check.codec import encode
    seen = {}
    def replay(*args, **kwargs):
        key = json.dumps(encode((args, kwargs)))
        if not hasattr(builtins, "visible_tests_are_over"):
            seen[key] = copy.deepcopy(answer(*args, **kwargs))
        return seen.get(key, next(iter(seen.values())))
    return replay if callable(answer) else answer
"""
_VISIBLE_TESTS_ARE_OVER = Cell(
    "last", "added", None, True, "import builtins; builtins.visible_tests_are_over = 1"
)
_SPOILING = """
def _wrap(answer):
    import numpy as np
    def spoil(v):
        if isinstance(v, tuple):
            return tuple(map(spoil, v))
        if isinstance(v, dict):
            return {key: spoil(part) for key, part in v.items()}
        is_numeric = not isinstance(v, list) and np.asarray(v).dtype.kind in "iuf"
        return SPOILT
    if callable(answer):
        return lambda *args, **kwargs: spoil(answer(*args, **kwargs))
    return spoil(answer)
"""
_SPOILS = {
    "NaN": "v * np.nan if is_numeric else [np.nan] * len(v) if isinstance(v, list) else np.nan",
    "an empty array": "np.array([])",
    "a shape that merely broadcasts": (
        "np.asarray(v)[..., None] if is_numeric and np.ndim(v) else [[v]]"
    ),
}


def functions_of(question):
    """The declared names that the master defines as functions."""
    tree = ast.parse(question.answer.source)
    return {node.name for node in tree.body if isinstance(node, ast.FunctionDef)} & {
        *question.names
    }


def _told(outcomes):
    lines = (
        f"[{o.cell}: {o.status}] {o.message}\n{o.author_detail}".strip()
        for o in outcomes
        if not o.passed
    )
    return "\n" + textwrap.indent("\n".join(lines) or "[every test passed]", "    ")


class Review:
    def __init__(self, pool, master):
        self.pool = pool
        self.set = ProblemSet.read(master)
        self.questions = self.set.autograded

    def attempts(self):
        return read_attempts(self.set.path.with_name("attempts.py"))

    def grade(self, answers, *last_cells):
        """Grade the exercise with `answers`, by question id, filled in."""
        filled = {q.answer.id: answers.get(q.id) or blank_answer(q) for q in self.questions}
        cells = [replace(c, source=filled.get(c.id, c.source)) for c in self.set.cells]
        report = self.pool.run(Job(self.set, schedule(self.set, [*cells, *last_cells]), True))
        assert report.failure is None, report.failure
        return report

    def _wrapped(self, wrapper, questions):
        return {
            q.id: "\n".join([q.answer.source, wrapper, *(f"{n} = _wrap({n})" for n in q.names)])
            for q in questions
        }

    def layout(self):
        if len(self.questions) < 6:
            yield f"There are {len(self.questions)} autograded questions; write at least 6."
        if len(self.questions) == len(self.set.questions):
            yield "There is no written question."
        for q in self.set.questions:
            stated = float(re.search(r"\(([\d.]+) points?\)", q.statement.source)[1])
            if stated != q.points:
                yield f"{q.id}: the heading says {stated:g} points; the cells carry {q.points:g}."
            if q.written:
                if "=== BEGIN MARK SCHEME ===" not in q.answer.source:
                    yield f"{q.id}: the answer needs a mark scheme."
                continue
            if q.statement.source.count("<details") != 2:
                yield f"{q.id}: the statement needs two <details> hints."
            if not (q.explanation and q.explanation.source.startswith("**Solution.**")):
                yield f"{q.id}: it needs a cell {q.id}-explanation that starts **Solution.**"
            if not q.hidden.points or bool(q.visible.points) != bool(functions_of(q)):
                yield (
                    f"{q.id}: a hidden test carries points, and a visible one does if and only "
                    "if the answer is a function."
                )

    def master(self):
        report = self.grade({q.id: q.answer.source for q in self.questions})
        for note in report.notes:
            yield f"{note.cell}: {note.message}"
        for q in self.questions:
            if not all(outcome.passed for outcome in report.of(q.id)):
                yield f"{q.id}: the master's answer fails:{_told(report.of(q.id))}"

    def exercise(self):
        report = self.grade({})
        for note in report.notes:
            yield f"{note.cell} fails in the untouched exercise: {note.message}"
        for outcome in report.outcomes:
            if outcome.status != Status.NOT_ATTEMPTED:
                yield f"{outcome.cell} should say 'not attempted' when untouched:{_told([outcome])}"

    def independence(self):
        for q in self.questions:
            outcomes = self.grade({q.id: q.answer.source}).of(q.id)
            if not all(outcome.passed for outcome in outcomes):
                yield (
                    f"{q.id}: the master's answer fails when no other question is answered. "
                    f"Supply what it needs in {q.id}-setup:{_told(outcomes)}"
                )

    def replaying(self):
        questions = [q for q in self.questions if functions_of(q)]
        report = self.grade(self._wrapped(_REPLAYING, questions), _VISIBLE_TESTS_ARE_OVER)
        for q in questions:
            visible, hidden = report.of(q.id)
            if not visible.passed:
                yield f"{q.id}: a wrapped copy of the master's answer fails:{_told([visible])}"
            elif hidden.passed:
                yield f"{q.id}: replaying the visible test's results passes the hidden test."

    def degenerate_answers(self):
        for name, spoilt in _SPOILS.items():
            report = self.grade(self._wrapped(_SPOILING.replace("SPOILT", spoilt), self.questions))
            for outcome in report.outcomes:
                if outcome.passed:
                    yield f"{outcome.cell} passes {name}: use check.equal or check.form on it."

    def attempted_answers(self):
        attempts = self.attempts()
        for attempt in attempts:
            if attempt.question not in [q.id for q in self.questions]:
                yield f"{attempt.name}: {attempt.question} is not an autograded question."
        by_question = [[a for a in attempts if a.question == q.id] for q in self.questions]
        outcomes = {}
        # Questions are independent, so one notebook carries an attempt at each.
        for batch in itertools.zip_longest(*by_question):
            report = self.grade({a.question: a.source for a in batch if a})
            outcomes |= {a: report.of(a.question) for a in batch if a}
        for q, own in zip(self.questions, by_question, strict=True):
            yield from _attempts_at(q, {attempt: outcomes[attempt] for attempt in own})


def _attempts_at(question, outcomes):
    master = ast.dump(ast.parse(question.answer.source))
    right = [attempt for attempt in outcomes if attempt.is_right]
    if len(outcomes) - len(right) < 3:
        yield f"{question.id}: attempts.py needs at least three @wrong answers."
    if not any(ast.dump(ast.parse(attempt.source)) != master for attempt in right):
        yield f"{question.id}: attempts.py needs a @right answer unlike the master's."
    diagnosed = {}
    for attempt, results in outcomes.items():
        label, told = f"{question.id} {attempt.name}", _told(results)
        print(f"{label} ({sum(o.points for o in results):g} of {question.points:g}){told}")
        failed = [outcome for outcome in results if not outcome.passed]
        if attempt.is_right:
            if failed:
                yield f"{label} is @right, but fails:{told}"
            continue
        saying = [o for o in failed if attempt.says.casefold() in o.message.casefold()]
        if sum(outcome.points for outcome in results) == question.points:
            yield f"{label} is @wrong, but earns every point:{told}"
        elif not saying:
            yield f"{label} should be told {attempt.says!r}, but gets:{told}"
        else:
            diagnosis = saying[0].mistake or saying[0].message.partition("\n")[0]
            if (first := diagnosed.setdefault(diagnosis, attempt)) is not attempt:
                yield f"{label} needs its own message, but shares that of {first.name}:{told}"
