"""`@check.test`, which runs a test at once and publishes its verdict."""

import ast
import contextlib
import functools
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from knotwork.check.answering import Message, respond
from knotwork.check.trial import BrokenTest, Examiner, Failed, Trial
from knotwork.check.verdict import Cause, Status, Verdict
from knotwork.check.wording import kind

UNMET = "Your answer doesn't meet one of this test's conditions."


@dataclass
class _Active:
    examiner: Examiner | None = None
    trial: Trial | None = None


_active = _Active()


@contextlib.contextmanager
def examined_by(examiner: Examiner) -> Iterator[None]:
    """Send the tests run meanwhile to `examiner`, in place of their own notebook."""
    before, _active.examiner = _active.examiner, examiner
    try:
        yield
    finally:
        _active.examiner = before


def current_trial() -> Trial:
    if _active.trial is None:
        raise BrokenTest("checks belong inside a function under @check.test")
    return _active.trial


def test(
    function: Any = None,
    *,
    by_hand: bool = False,
    allow: Sequence[str] = (),
    forbid: Sequence[str] = (),
    given: Sequence[str] = (),
    case: str | None = None,
    weight: float = 1,
    required: bool = False,
) -> Any:
    """Run `function` on the answers that its parameters name, and show the verdict.

    Parameters
    ----------
    function
        The test. Write `@check.test` or `@check.test(...)` above it.
    by_hand, allow
        Refuses ready-made fitters, apart from the classes, functions and packages in `allow`.
    forbid
        Names, such as "lstsq", that the answers and their helpers may not use.
    given
        Helpers from a set-up cell, which may use what the student may not.
    case
        Names a part of the question, such as "edge cases", that earns its own share of the cell's
        points. A test without one must pass for the cell to earn any.
    weight
        The case's share, relative to the cell's other cases.
    required
        If this case fails, the others earn nothing either.
    """
    lists = {"allow": allow, "forbid": forbid, "given": given}
    rules: Message = {key: [x] if isinstance(x, str) else list(x) for key, x in lists.items()}
    rules["by_hand"] = by_hand
    if function is None:
        return functools.partial(test, **rules, case=case, weight=weight, required=required)
    examiner = _active.examiner or Examiner(functools.partial(respond, function.__globals__), _show)
    code = function.__code__
    trial = Trial(examiner, code.co_varnames[: code.co_argcount])
    before, _active.trial = _active.trial, trial
    try:
        verdict = _run(trial, function, rules)
    finally:
        _active.trial = before
    is_fatal = required and verdict.status != Status.PASSED
    examiner.publish(replace(verdict, case=None if is_fatal else case, weight=weight))
    return None


def _show(verdict: Verdict) -> None:
    # `nbgrader validate` counts a test as failed only if it raises.
    if verdict.status != Status.PASSED and os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise AssertionError(repr(verdict))
    if "IPython" not in sys.modules:
        print(verdict)
        return
    from IPython.display import display

    display(verdict, metadata={"knotwork": {"passed": verdict.status == Status.PASSED}})


def _run(trial: Trial, function: FunctionType, rules: Message) -> Verdict:
    with contextlib.suppress(Failed):
        answers = [trial.answer(name, rules) for name in trial.names]
        try:
            if is_false(_returning_last_expression(function)(*answers)):
                trial.fail(Status.WRONG, UNMET)
        except (BrokenTest, NameError, ImportError) as error:
            if _active.examiner:
                raise
            advice = "Run the cells above it, in order, and then this one again."
            return Verdict(Status.CRASHED, f"The check itself can't run: {error}. {advice}")
        except Exception as error:
            with contextlib.suppress(Failed):
                _blame_form(trial, error)
            assert trial.failure
            return replace(trial.failure, author_detail=traceback.format_exc())
    if trial.failure:
        return trial.failure
    if trial.examiner.hidden:
        return Verdict(Status.PASSED, "The hidden tests pass.")
    if trial.checked_value or (trial.calls and not trial.checked_form):
        return Verdict(Status.PASSED, "Your answer is right on this test's cases.")
    return Verdict(
        Status.PASSED,
        "Your answer has the right form, but may still be wrong: its value is marked at grading.",
    )


def _blame_form(trial: Trial, error: Exception) -> None:
    """Explain an exception in the test's own code, which met an answer that it couldn't use."""
    call = trial.call_behind(None)
    trial.fail_if_nothing_returned(call)
    if isinstance(error, AssertionError):
        trial.fail(Status.WRONG, UNMET)
    size = not trial.examiner.hidden
    found = [f"`{name}` is {kind(value, size=size)}" for name, value in trial.values.items()]
    found += [f"`{call.name}` returned {kind(call.result, size=size)}"] if call else []
    trial.fail(
        Status.WRONG,
        f"{' and '.join(found) or 'Your answer is a function'}, which the check can't use. "
        "Compare that with the form that the question asks for.",
        cause=Cause.TEST,
    )


def is_false(ending: Any) -> bool:
    """Whether a test that ends in this value has failed. Ending in None is no verdict."""
    if isinstance(ending, str | list | tuple | set | dict):
        return not ending
    return ending is not None and not (np.size(ending) and np.all(ending))


def _returning_last_expression(function: FunctionType) -> Callable[..., Any]:
    """So that a last line such as `np.allclose(a, b)`, with no check around it, still counts."""
    return FunctionType(
        _code_returning_last(function.__code__), function.__globals__, closure=function.__closure__
    )


@functools.lru_cache(maxsize=512)
def _code_returning_last(code: CodeType) -> CodeType:
    try:
        module = ast.parse(inspect.getsource(code))
    except (OSError, SyntaxError):
        return code
    match module.body:
        case [ast.FunctionDef(body=[*_, ast.Expr() as last] as body)] if not code.co_freevars:
            body[-1] = ast.copy_location(ast.Return(last.value), last)
            ast.increment_lineno(module, code.co_firstlineno - 1)
            constants = compile(module, code.co_filename, "exec").co_consts
            return next(c for c in constants if getattr(c, "co_name", None) == code.co_name)
    return code
