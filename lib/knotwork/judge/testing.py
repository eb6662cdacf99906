"""Running a master's tests, in the judge's own process, against a student process."""

import ast
import functools
from dataclasses import replace
from types import CodeType
from typing import Any

from knotwork import content
from knotwork.check.running import UNMET, examined_by, is_false
from knotwork.check.trial import Examiner
from knotwork.check.verdict import Status, Verdict
from knotwork.check.wording import clip
from knotwork.judge.connection import Connection, Unmarkable
from knotwork.judge.namespaces import Namespace, copied, restore
from knotwork.judge.report import Job, Outcome, Report
from knotwork.judge.shell import Shell, seed_global_generators
from knotwork.problemset.model import TEST_ROLES, Cell, ProblemSet, Question


class Tests:
    """Runs a master's set-up cells once, and gives each test its own copy of what they made."""

    def __init__(self, master: ProblemSet, empty: Namespace) -> None:
        self._master, self._namespace = master, Shell.instance().user_ns
        self._states: dict[str | None, Namespace] = {}
        content.edition_data = master.data
        restore(self._namespace, empty)
        seed_global_generators()
        for cell in master.cells:
            if cell.role == "setup":
                self._run(cell)
            elif cell.role == "visible":
                self._states[cell.question] = copied(self._namespace, self._namespace)

    def grade(self, student: Connection, job: Job) -> Report:
        """Hidden tests come last, on the state that was kept at each question.

        Nothing that has seen a hidden input can then speak through a visible test or a cell's
        error, whose messages quote what the student's code said.
        """
        content.edition_data = self._master.data
        lines = {clip(line.strip()) for cell in job.cells for line in cell.source.splitlines()}
        verdicts: dict[str, list[Verdict]] = {}
        stopped: set[str] = set()
        for cell in job.cells:
            if cell.role != "visible":
                run = {"do": "run", "source": cell.source, "skip": [], "forgiving": job.forgiving}
                student.perform(cell.id, run | {"locked": cell.role in ("setup", "figure")})
                continue
            question = self._master.question(str(cell.question))
            if job.hidden:
                keep = {"do": "keep", "question": question.id, "names": question.names}
                student.perform(cell.id, keep)
            stops = student.stops
            verdicts[cell.id] = self._test(question.tests[0], student, lines)
            if student.stops > stops:
                stopped.add(question.id)
        for question in reversed(self._master.autograded) if job.hidden else ():
            visible, hidden = question.tests
            if question.id in stopped:  # no need to sit through an endless loop twice
                verdicts[hidden.id] = [replace(_worst(verdicts[visible.id]), case=None)]
            else:
                passed = _passed(verdicts[visible.id])
                verdicts[hidden.id] = self._hidden_test(question, student, lines, passed)
        outcomes = (
            outcome
            for question in self._master.autograded
            for test in question.tests
            if test.id in verdicts
            for outcome in _outcomes(test, _blaming_cell(verdicts[test.id], question, student))
        )
        return Report(tuple(outcomes), tuple(student.notes))

    def _hidden_test(
        self, question: Question, student: Connection, lines: set[str], check_passed: bool
    ) -> list[Verdict]:
        visible, hidden = question.tests
        student.start_step()
        student.ask({"do": "rewind", "question": question.id})
        stops, verdicts = student.stops, self._test(hidden, student, lines, check_passed)
        if _passed(verdicts) or not check_passed:
            return verdicts
        # A later cell may have changed what no snapshot holds, such as a library's settings.
        # Then the visible test fails now too, and those cells have to be left out.
        if student.stops > stops or _passed(self._test(visible, student, lines)):
            return verdicts
        student.forget_after(visible.id)
        return self._test(hidden, student, lines, check_passed)

    def _test(
        self, test: Cell, student: Connection, lines: set[str], check_passed: bool = False
    ) -> list[Verdict]:
        student.start_step()
        state = self._states[test.question]
        restore(self._namespace, copied(state, state))
        seed_global_generators()
        verdicts: list[Verdict] = []
        is_hidden = test.role == "hidden"
        with examined_by(Examiner(student.ask, verdicts.append, is_hidden, lines, check_passed)):
            try:
                if is_false(self._run(test)):
                    verdicts.append(Verdict(Status.WRONG, UNMET))
            except AssertionError:
                verdicts.append(Verdict(Status.WRONG, UNMET))
        if not verdicts:
            raise Unmarkable(f"Cell {test.id} of {self._master.path.name} runs no @check.test.")
        return verdicts

    def _run(self, cell: Cell) -> Any:
        """The value of the expression that the cell ends in."""
        try:
            body, last = _compiled(cell.source)
            exec(body, self._namespace)
            return eval(last, self._namespace)
        except (Exception, SystemExit) as error:
            if isinstance(error, AssertionError) and cell.role in TEST_ROLES:
                raise
            raise Unmarkable(
                f"Cell {cell.id} of {self._master.path.name} is broken: "
                f"{type(error).__name__}: {error}"
            ) from error


@functools.lru_cache(maxsize=256)
def _compiled(source: str) -> tuple[CodeType, CodeType]:
    """Compiled once for the whole class, where the shell would do it for each student."""
    python = Shell.instance().transform_cell(source)
    name = Shell.instance().compile.cache(python)
    module = ast.parse(python, name)
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if module.body and isinstance(ending := module.body[-1], ast.Expr):
        module.body.pop()
        last = ending.value
    return compile(module, name, "exec"), compile(ast.Expression(last), name, "eval")


def _passed(verdicts: list[Verdict]) -> bool:
    return _worst(verdicts).status == Status.PASSED


def _worst(verdicts: list[Verdict]) -> Verdict:
    return next((each for each in verdicts if each.status != Status.PASSED), verdicts[-1])


def _blaming_cell(
    verdicts: list[Verdict], question: Question, student: Connection
) -> list[Verdict]:
    """An answer that is missing because its cell failed was attempted all the same."""
    note = next((each for each in student.notes if each.cell == question.answer.id), None)
    if note is None:
        return verdicts
    message = f"Your answer's cell didn't finish. {note.message}"
    return [
        replace(each, status=Status.CRASHED, message=message, cause=note.cause)
        if each.status == Status.NOT_ATTEMPTED
        else each
        for each in verdicts
    ]


def _outcomes(test: Cell, verdicts: list[Verdict]) -> list[Outcome]:
    """One outcome for each case, or for the whole cell if it has none or a condition fails."""
    conditions = [verdict for verdict in verdicts if verdict.case is None]
    cases = [verdict for verdict in verdicts if verdict.case is not None]
    if conditions and not (cases and _passed(conditions)):
        cases = [replace(_worst(conditions), weight=1)]
    outcomes = []
    for verdict in cases:
        fields = vars(verdict).copy()
        share = test.points * fields.pop("weight") / sum(each.weight for each in cases)
        points = share if verdict.status == Status.PASSED else 0.0
        is_hidden = test.role == "hidden"
        outcomes.append(
            Outcome(
                test.id, str(test.question), is_hidden, points=points, max_points=share, **fields
            )
        )
    return outcomes
