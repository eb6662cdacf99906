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

# These are appended to an answer, with `_wrap(name)` for each of its names.
#
# This one is right wherever the visible check has been, and gives OTHERWISE elsewhere. The pool
# runs hidden tests after every cell, so a last cell can tell it that the visible ones are over.
_REPLAYING = """
def _wrap(answer):
    import builtins, copy, json
    from knotwork.check.codec import encode
    seen = {}
    def replay(*args, **kwargs):
        key = json.dumps(encode((args, kwargs)))
        if not hasattr(builtins, "visible_tests_are_over"):
            seen[key] = copy.deepcopy(answer(*args, **kwargs))
        return seen[key] if key in seen else OTHERWISE
    return replay
"""
_VISIBLE_TESTS_ARE_OVER = Cell(
    "last", "added", None, True, "import builtins; builtins.visible_tests_are_over = 1"
)
# This one turns each part `v` of a tuple or a dict into CHANGED.
_CHANGING = """
import numpy as np, pandas as pd
def _each(function, v):
    return np.vectorize(function, otypes=[float])(v)[()] if np.asarray(v).dtype.kind == "f" else v
def _changed(v):
    if isinstance(v, tuple | list) and (isinstance(v, tuple) or len(set(map(type, v))) > 1):
        return tuple(map(_changed, v))
    if isinstance(v, dict) or isinstance(v, pd.Series) and isinstance(v.index[0], str):
        return {key: _changed(part) for key, part in v.items()}
    is_numeric = np.asarray(v).dtype.kind in "iuf"
    is_number, is_vector = (is_numeric and np.ndim(v) == ndim for ndim in (0, 1))
    return CHANGED
def _wrap(answer):
    if callable(answer):
        return lambda *args, **kwargs: _changed(answer(*args, **kwargs))
    return _changed(answer)
"""
_ZEROS = "np.zeros(np.shape(v))[()] if is_numeric else [] if isinstance(v, list) else 0"
_SPOILS = {
    "NaN": "np.full(np.shape(v), np.nan) if np.size(v) else np.nan",
    "an empty array": "np.array([]) if np.size(v) else None",
    "a shape that merely broadcasts": "np.stack([v] * max(np.size(v), 2), axis=-1) if is_numeric "
    "else [[v]]",
}
_COLUMN = "a one-item array or a column"
_FORMS = {
    _COLUMN: "np.reshape(v, (-1, 1)) if is_vector else np.array([v]) if is_number else v",
    "a one-item Series or a DataFrame": "pd.DataFrame(np.reshape(v, (-1, 1))) if is_vector else "
    "pd.Series([v], index=[7]) if is_number else v",
}
_RARE_FORMS = {
    "a one-item DataFrame": "pd.DataFrame([[v]]) if is_number else v",
    "a one-item list": "[v] if is_number else v",
}
# Formatting is an oracle for rounding that shares no arithmetic with the library.
_ROUNDINGS = {f"{n} decimal places": f".{n}f" for n in range(9)}
_ROUNDINGS |= {f"{n} significant digits": f".{n - 1}e" for n in range(1, 7)}
_ENOUGH = [f"{n} significant digits" for n in range(3, 7)]
_USUAL = ["4 decimal places", "3 significant digits"]


def _changing(change):
    return _CHANGING.replace("CHANGED", change)


def _rounding(name):
    # A value that was worked out in whole numbers, such as a mass in grams, can be rounded too.
    v = "float(v) if isinstance(v, int) and not isinstance(v, bool) and v > 999 else v"
    return _changing(f"_each(lambda x: float(format(x, {_ROUNDINGS[name]!r})), {v})")


def _wrapped(question, wrapper, source=None):
    wraps = (f"{name} = _wrap({name})" for name in question.names)
    return "\n".join([source or question.answer.source, wrapper, *wraps])


def _points(outcomes):
    return sum(outcome.points for outcome in outcomes)


def _tests(cell):
    """The options of each `@check.test` in the cell."""
    functions = [n for n in ast.parse(cell.source).body if isinstance(n, ast.FunctionDef)]
    return [
        {each.arg: ast.literal_eval(each.value) for each in getattr(mark, "keywords", [])}
        for function in functions
        for mark in function.decorator_list
    ]


def _rule(options):
    return {key: options[key] for key in ("by_hand", "allow", "forbid", "given") if key in options}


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
        path = self.set.path.with_name("attempts.py")
        return read_attempts(path) if path.exists() else ()

    def grade(self, answers, *last_cells):
        """Grade the exercise with `answers`, by question id, filled in."""
        filled = {q.answer.id: answers.get(q.id) or blank_answer(q) for q in self.questions}
        cells = [replace(c, source=filled.get(c.id, c.source)) for c in self.set.cells]
        report = self.pool.run(Job(self.set, schedule(self.set, [*cells, *last_cells]), True))
        assert report.failure is None, report.failure
        return report

    def _grade_wrapped(self, wrapper, questions, *last_cells):
        """Each question with its outcomes, when the master's answer is wrapped."""
        report = self.grade({q.id: _wrapped(q, wrapper) for q in questions}, *last_cells)
        assert not report.notes, report.notes
        return [(q, report.of(q.id)) for q in questions]

    def _grade_attempts(self, wrapper=None):
        """Questions are independent, so one notebook carries an attempt at each."""
        attempts, outcomes = self.attempts(), {}
        by_question = [[a for a in attempts if a.question == q.id] for q in self.questions]
        for batch in itertools.zip_longest(*by_question):
            present = [(q, a) for q, a in zip(self.questions, batch, strict=True) if a]
            report = self.grade(
                {q.id: _wrapped(q, wrapper, a.source) if wrapper else a.source for q, a in present}
            )
            outcomes |= {a: report.of(q.id) for q, a in present}
        return outcomes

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
            if q.visible.points or not q.hidden.points:
                yield f"{q.id}: the hidden test carries all the points."
            yield from _cases_of(q)
            yield from _rule_of(q)
            yield from _enough_attempts(q, [a for a in self.attempts() if a.question == q.id])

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

    def constant_answers(self):
        questions = [q for q in self.questions if functions_of(q)]
        for name, otherwise in {
            "the visible test's results": "next(iter(seen.values()))",
            "the visible test's results, and else zeros,": "_changed(answer(*args, **kwargs))",
        }.items():
            wrapper = _changing(_ZEROS) + _REPLAYING.replace("OTHERWISE", otherwise)
            for q, outcomes in self._grade_wrapped(wrapper, questions, _VISIBLE_TESTS_ARE_OVER):
                if not outcomes[0].passed:
                    yield f"{q.id}: a wrapped copy of the master's answer fails:{_told(outcomes)}"
                elif any(outcome.passed for outcome in outcomes[1:]):
                    yield f"{q.id}: replaying {name} passes a hidden test."
        for q, outcomes in self._grade_wrapped(_changing(_ZEROS), self.questions):
            if _points(outcomes):
                yield f"{q.id}: zeros earn points."

    def degenerate_answers(self):
        for name, spoilt in _SPOILS.items():
            for _, outcomes in self._grade_wrapped(_changing(spoilt), self.questions):
                for outcome in outcomes:
                    if outcome.passed:
                        yield f"{outcome.cell} passes {name}: use check.equal or check.form on it."

    def usual_forms(self, forms=_FORMS):
        for name, change in forms.items():
            for q, outcomes in self._grade_wrapped(_changing(change), self.questions):
                if not all(outcome.passed for outcome in outcomes):
                    yield f"{q.id}: the master's answer fails as {name}:{_told(outcomes)}"

    def other_forms(self):
        return self.usual_forms(_RARE_FORMS)

    def usual_roundings(self, names=_USUAL):
        for name in names:
            for q, outcomes in self._grade_wrapped(_rounding(name), self.questions):
                must_pass = name in _ENOUGH or outcomes[0].passed
                if must_pass and not all(outcome.passed for outcome in outcomes):
                    yield f"{q.id}: the master's answer fails at {name}:{_told(outcomes)}"

    def whole_numbers(self):
        """A check whose results are all whole can't see rounding, which must then be forgiven."""
        only_whole = _changing("_each(lambda x: x if abs(x - round(x)) < 1e-9 else np.nan, v)")
        questions = [q for q in self.questions if functions_of(q)]
        for q, (check, *hidden) in self._grade_wrapped(only_whole, questions):
            if check.passed and not all(outcome.passed for outcome in hidden):
                yield f"{q.id}: the visible check needs a result that isn't a whole number."

    def other_roundings(self):
        return self.usual_roundings([name for name in _ROUNDINGS if name not in _USUAL])

    def attempts_in_other_forms(self):
        """Neither rounding nor another form moves a mark, or hides a diagnosis in a column."""
        plain = self._grade_attempts()
        for name in ("3 significant digits", "2 decimal places", _COLUMN):
            wrapper = _changing(_FORMS[name]) if name in _FORMS else _rounding(name)
            for attempt, outcomes in self._grade_attempts(wrapper).items():
                label, before = f"{attempt.question} {attempt.name}", plain[attempt]
                must_keep = attempt.is_right and (name != "2 decimal places" or outcomes[0].passed)
                gain = _points(outcomes) - _points(before)
                if gain > 0 or (gain < 0 and must_keep):
                    yield f"{label} moves by {gain:g} points as {name}:{_told(outcomes)}"
                elif name == _COLUMN and before[0].mistake != outcomes[0].mistake:
                    yield f"{label} loses its diagnosis as {name}:{_told(outcomes)}"

    def attempted_answers(self):
        for attempt in self.attempts():
            if attempt.question not in [q.id for q in self.questions]:
                yield f"{attempt.name}: {attempt.question} is not an autograded question."
        outcomes = self._grade_attempts()
        for q in self.questions:
            yield from _attempts_at(q, {a: o for a, o in outcomes.items() if a.question == q.id})


def _cases_of(question):
    cases = [options for options in _tests(question.hidden) if "case" in options]
    weights = [options.get("weight", 1) for options in cases]
    if functions_of(question) and not (len(cases) > 1 and cases[0].get("required")):
        yield f"{question.id}: a function needs a required ordinary case, and then another."
    if any(2 * question.points * weight % sum(weights) for weight in weights):
        yield f"{question.id}: each case must be worth whole or half points."


def _rule_of(question):
    rule, first, *others = map(_rule, _tests(question.visible)[:1] + _tests(question.hidden))
    if rule != first or any(others):
        yield f"{question.id}: the visible check and the first hidden test must refuse the same."
    words = ["check refuses"] * bool(rule) + ["ready-made fitter"] * rule.get("by_hand", False)
    words += [name.strip(".") for name in rule.get("forbid", []) + rule.get("allow", [])]
    for word in words:
        if word.replace("sklearn", "scikit-learn") not in question.statement.source:
            yield f"{question.id}: the statement must say what is refused, and lacks {word!r}."


def _enough_attempts(question, attempts):
    master = ast.dump(ast.parse(question.answer.source))
    right = [attempt for attempt in attempts if attempt.is_right]
    if len(attempts) - len(right) < 3:
        yield f"{question.id}: attempts.py needs at least three @wrong answers."
    if not any(ast.dump(ast.parse(attempt.source)) != master for attempt in right):
        yield f"{question.id}: attempts.py needs a @right answer unlike the master's."


def _attempts_at(question, outcomes):
    diagnosed = {}
    for attempt, results in outcomes.items():
        label, told = f"{question.id} {attempt.name}", _told(results)
        print(f"{label} ({_points(results):g} of {question.points:g}){told}")
        failed = [outcome for outcome in results if not outcome.passed]
        if attempt.is_right:
            if failed:
                yield f"{label} is @right, but fails:{told}"
            continue
        saying = [o for o in failed if attempt.says.casefold() in o.message.casefold()]
        if _points(results) == question.points:
            yield f"{label} is @wrong, but earns every point:{told}"
        elif not saying:
            yield f"{label} should be told {attempt.says!r}, but gets:{told}"
        else:
            diagnosis = saying[0].mistake or saying[0].message.partition("\n")[0]
            if (first := diagnosed.setdefault(diagnosis, attempt)) is not attempt:
                yield f"{label} needs its own message, but shares that of {first.name}:{told}"
