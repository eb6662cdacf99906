"""The checks that a test makes. The first to fail ends it, unless it has several values."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from knotwork.check.compare import Comparison, Mismatch
from knotwork.check.forms import conformed, numbers_in
from knotwork.check.rounding import precision
from knotwork.check.running import current_trial
from knotwork.check.trial import Trial
from knotwork.check.verdict import Status
from knotwork.check.wording import listing, show

Mistakes = Mapping[str, Any]
_RTOL = 1e-5
_BY_COPYING = 5e-4  # as close as a value with three significant digits can be said to be


def equal(
    got: Any,
    expected: Any,
    *,
    mistakes: Mistakes | None = None,
    rtol: float = _RTOL,
    atol: float = 1e-8,
    what: str | None = None,
    otherwise: str | None = None,
) -> None:
    """Require `got` to match `expected`, in form and in value.

    A one-item array will do for a number, a column for a vector, and three significant digits for
    a float, unless one of the `mistakes` rounds to the same.

    Parameters
    ----------
    got
        The student's value, or the result of a call to their function.
    expected
        The right value. Students see it only in a visible test of a function.
    mistakes
        Maps a message to the value that the mistake gives, or to a predicate of `got`.
    rtol, atol
        As for `np.allclose`. Pass `atol=0` for tiny values, such as p-values.
    what
        Names the thing ("the slope") or the case ("with tied x") in messages.
    otherwise
        Advice to add if no mistake matches.
    """
    trial = current_trial()
    trial.checked_value = True
    comparison, exact = Comparison(rtol, atol), Comparison(rtol, atol, digits=np.inf)
    value, lenient = conformed(got, expected), comparison
    if not exact.mismatch(value, expected):
        return
    if trial.is_result(got) and trial.examiner.check_passed:
        # The visible check made no complaint about this function's rounding, so it is too late to.
        digits, places = precision(numbers_in(value))
        lenient = replace(comparison, digits=digits, places=places)
    elif not trial.is_result(got) and rtol == _RTOL and np.modf(numbers_in(expected))[0].any():
        # A value may have been worked out from rounded ones, copied from a printed table.
        lenient = replace(comparison, rtol=_BY_COPYING)
    if mismatch := lenient.mismatch(value, expected):
        if found := _mistakes_in(got, expected, mistakes, comparison):
            _name_mistake(trial, found[0], what)
        else:
            _complain(trial, got, mismatch, what, otherwise, expected)
        return
    # A mistake that fits the right value too was written for answers already known to be wrong.
    harmless = _mistakes_in(expected, expected, mistakes, exact)
    if found := [m for m in _mistakes_in(got, expected, mistakes, lenient) if m not in harmless]:
        text = "may only be rounded too far, but it looks like a mistake"
        _complain(trial, got, Mismatch(text, text), what, found[0], expected)


def form(
    got: Any,
    like: Any,
    *,
    mistakes: Mistakes | None = None,
    rtol: float = 1e-3,
    digits: int = 0,
    what: str | None = None,
) -> None:
    """Require `got` to have the form of `like` and to be none of the `mistakes`.

    Parameters
    ----------
    got
        The student's value, or the result of a call to their function.
    like
        Any value of the right form, so that the test doesn't give the answer away.
    mistakes, what
        As for `equal`.
    rtol
        How close to a mistake `got` must be to count as it.
    digits
        How many significant digits the right value shows when rounded to three: 3 for 4.27, and 2
        for 4.20. A value that shows fewer is refused here, before the hidden test can refuse it.
    """
    trial = current_trial()
    trial.checked_form = True
    comparison, value = Comparison(rtol, atol=1e-12), conformed(got, like)
    if found := _mistakes_in(got, like, mistakes, comparison):
        _name_mistake(trial, found[0], what)
    elif mismatch := replace(comparison, form_only=True).mismatch(value, like):
        _complain(trial, got, mismatch, what)
    elif digits and (not (shown := numbers_in(value)).any() or precision(shown)[0] < digits):
        text = "has too few significant digits to be right. If you rounded it, keep at least three"
        _complain(trial, got, Mismatch(text, text), what)


def choice(got: Any, options: Sequence[str], *, many: bool = False) -> Any:
    """Require one of `options`, in any letter case, and return it as `options` spells it.

    Parameters
    ----------
    got
        The student's choice.
    options
        What may be chosen, such as "abcd" or a list of names.
    many
        Allows one or more options, and returns the set of them.
    """
    trial = current_trial()
    trial.checked_form = True
    known = {option.strip().casefold(): option for option in options}
    picks = [got]
    if isinstance(got, list | tuple | set) or np.ndim(got) == 1:
        picks = list(got)
    elif isinstance(got, str) and _option(got, known) is None:
        if all(len(option) == 1 for option in known):
            picks = re.findall(r"\w", re.sub(r"\band\b", "", got))
        else:
            picks = got.split(",")
    chosen = {_option(pick, known) for pick in picks}
    if not chosen or None in chosen or (len(chosen) > 1 and not many):
        wanted = "a list of one or more of" if many else "exactly one of"
        subject = _capitalized(_subject(trial, got))
        trial.fail(Status.WRONG, f"{subject} should be {wanted} {listing(options)}.")
    return chosen if many else chosen.pop()


def that(condition: Any, message: str) -> None:
    """Require `condition`, or every element of it, to be true."""
    trial = current_trial()
    if not (np.size(condition) and np.all(condition)):
        trial.fail_if_nothing_returned(trial.calls[-1] if trial.calls else None)
        trial.fail(Status.WRONG, message, mistake=message)


def _option(pick: Any, known: dict[str, str]) -> str | None:
    if not isinstance(pick, str):
        return None
    text = pick.strip().casefold()
    return known.get(text) or known.get(text.strip("(). "))


def _mistakes_in(
    got: Any, like: Any, mistakes: Mistakes | None, comparison: Comparison
) -> list[str]:
    comparison, found = replace(comparison, is_mistake=True), []
    for message, sign in (mistakes or {}).items():
        # A predicate is written for answers of the right form, and may raise on any other.
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            value = conformed(got, like if callable(sign) else sign)
            if sign(value) if callable(sign) else not comparison.mismatch(value, sign):
                found.append(message)
    return found


def _name_mistake(trial: Trial, mistake: str, what: str | None) -> None:
    trial.wrong(f"{_capitalized(what)}: {mistake}" if what else mistake, mistake)


def _capitalized(text: str) -> str:
    """Only a Latin letter: σ and Σ are different things."""
    return text[0].upper() + text[1:] if text[0].isascii() else text


def _subject(trial: Trial, got: Any) -> str:
    names = [name for name, value in trial.values.items() if value is got]
    if len(names) == 1:
        return f"`{names[0]}`"
    call = trial.call_behind(got)
    if call and call.result is got:
        return f"the result of `{call.name}`"
    return f"the value that comes from `{call.name}`" if call else "your answer"


def _complain(
    trial: Trial,
    got: Any,
    mismatch: Mismatch,
    what: str | None,
    otherwise: str | None = None,
    expected: Any = None,
) -> None:
    call, hidden = trial.call_behind(got), trial.examiner.hidden
    if got is None:
        trial.fail_if_nothing_returned(call)
    subject = _subject(trial, got)
    if what:
        is_thing = what.lower().startswith(("the ", "your ", "`"))
        subject = what if is_thing else f"{what}, {subject}"
    message = f"{_capitalized(subject)} {mismatch.discreet if hidden else mismatch.plain}"
    message += " on a hidden case." if hidden and call and not (what or mismatch.in_form) else "."
    message += f" {otherwise}" if otherwise else ""
    # Without a call the expected value is the answer itself, which must not be given away.
    if trial.is_result(got) and not hidden:
        message += f"\n    call      {call}\n    got       {show(got)}"
        message += f"\n    expected  {show(expected)}" if expected is not None else ""
    trial.wrong(message)
