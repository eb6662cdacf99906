"""Whether an answer matches an expected value, whose structure says what form is wanted."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from knotwork.check.codec import is_pandas
from knotwork.check.forms import as_floats, folded, is_labelled, is_sequence, unwrapped
from knotwork.check.rounding import DIGITS, is_rounding, precision
from knotwork.check.wording import is_number, kind, listing, show

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


@dataclass(frozen=True)
class Mismatch:
    """Ends a sentence that starts with the answer's name. `discreet` tells no value or size."""

    plain: str
    discreet: str
    in_form: bool = True


def _form(text: str) -> Mismatch:
    return Mismatch(text, text)


def _value(text: str = "is not right") -> Mismatch:
    return Mismatch(text, text, in_form=False)


_REVERSED = _value("has the right numbers in the opposite order")


def _other_kind(got: Any, wanted: str, advice: str = "") -> Mismatch:
    plain, discreet = (kind(got, size=size) for size in (True, False))
    return Mismatch(
        f"is {plain}, but should be {wanted}{advice}",
        f"is {discreet}, but should be {wanted}{advice}",
    )


@dataclass(frozen=True)
class Comparison:
    """With `form_only`, any finite values will do. With `is_mistake`, NaN matches NaN.

    A number may be rounded, to at least `digits` significant digits or `places` decimal places.
    """

    rtol: float
    atol: float
    form_only: bool = False
    is_mistake: bool = False
    digits: float = DIGITS
    places: float = np.inf

    def mismatch(self, got: Any, expected: Any) -> Mismatch | None:
        got, expected = unwrapped(got), unwrapped(expected)
        if expected is None:
            return None if got is None else _other_kind(got, "None")
        if isinstance(expected, bool | np.bool_):
            if not isinstance(got, bool | np.bool_):
                return _other_kind(got, "True or False", ", without quotes" * isinstance(got, str))
            return self._same(got, expected)
        if isinstance(expected, str):
            if not isinstance(got, str):
                return _other_kind(got, "a string")
            return self._same(folded(got), folded(expected))
        if is_number(expected):
            return self._number(got, expected)
        if isinstance(expected, set | frozenset):
            return self._set(got, expected)
        if is_labelled(expected):
            return self._labelled(got, expected)
        if is_sequence(expected) or isinstance(expected, range):
            return self._sequence(got, expected)
        if is_sequence(got) or is_labelled(got):
            return _other_kind(got, kind(expected))
        if isinstance(expected, datetime.date | np.datetime64):
            return self._date(got, expected)
        return self._same(got, expected)

    def _same(self, got: Any, expected: Any) -> Mismatch | None:
        return None if self.form_only or got == expected else _value()

    def _date(self, got: Any, expected: Any) -> Mismatch | None:
        import pandas as pd

        if not isinstance(got, datetime.date | np.datetime64):
            return _other_kind(got, "a date")
        return self._same(pd.Timestamp(got), pd.Timestamp(expected))

    def _number(self, got: Any, expected: Any) -> Mismatch | None:
        if is_number(got) and (number := as_floats(got)) is not None:
            return self._values(number, expected)
        advice = ", without quotes or formatting" * isinstance(got, str)
        return _other_kind(got, "a single real number", advice)

    def _values(self, got: np.ndarray, expected: Any) -> Mismatch | None:
        # An integer is a count or a position, and the next round number is another one.
        is_exact, wanted = np.asarray(expected).dtype.kind in "biu", as_floats(expected)
        wanted = np.asarray(expected, float) if wanted is None else wanted

        @np.errstate(all="ignore")
        def close(got: Any, digits: float = self.digits, places: float = self.places) -> bool:
            near = np.isclose(got, wanted, self.rtol, self.atol, equal_nan=self.is_mistake)
            if is_exact or near.all():
                return bool(near.all())
            rounded = is_rounding(got, wanted, self.atol + self.rtol * abs(wanted), digits, places)
            # Without `atol`, the test is about values that only look like zero.
            return bool(np.all(near | rounded & ((got != 0) | (self.atol > 0))))

        if not self.is_mistake and not np.isfinite(got).all():
            thing = "NaN (not a number)" if np.isnan(got).any() else "infinity"
            return _form(
                f"{'contains' if got.ndim else 'is'} {thing}: look for missing values, a division "
                "by zero, or the log or root of a negative number"
            )
        if self.form_only or close(got):
            return None
        if self.is_mistake:
            return _value()
        if close(-got):
            return _value("has the wrong sign")
        if got.ndim == 1 and close(got[::-1]):
            return _REVERSED
        if got.any() and close(got, *precision(got)):
            return _value("is close, but looks rounded: keep all its digits")
        return _value()

    def _sequence(self, got: Any, expected: Any) -> Mismatch | None:
        labelled_parts = isinstance(expected, list | tuple) and any(map(is_labelled, expected))
        wanted = None if labelled_parts else as_floats(expected)
        if is_pandas(got, "DataFrame"):
            if wanted is None or wanted.ndim != 2 or isinstance(expected, tuple):
                return _other_kind(got, kind(expected, size=False))
        elif not is_sequence(got):
            advice = ", since the order matters" * isinstance(got, set)
            return _other_kind(got, kind(expected, size=False), advice)
        if len(got) == 0 and len(expected):
            return _form("is empty")
        if wanted is not None and (array := as_floats(got)) is not None:
            if array.shape == wanted.shape:
                whole = self._values(array, expected)
                if whole is _REVERSED or not isinstance(expected, tuple):
                    return whole
                return _items(map(self._values, array, expected), expected)
            if not isinstance(expected, tuple) or len(got) != len(expected):
                return _other_shape(array.shape, wanted.shape)
        if len(got) != len(expected):
            return _other_shape((len(got),), (len(expected),))
        items = got.to_numpy() if is_pandas(got, "DataFrame") else got
        return _items(map(self.mismatch, items, expected), expected)

    def _set(self, got: Any, expected: Any) -> Mismatch | None:
        if not (is_sequence(got) or isinstance(got, set)):
            return _other_kind(got, "a set or a list")
        if len(got) == 0 and expected:
            return _form("is empty")
        if self.form_only:
            like = next(iter(expected), None)
            return _each(("an item", "an item", self.mismatch(x, like)) for x in got if expected)
        if len(got) == len(expected) and all(
            any(self.mismatch(item, wanted) is None for item in got) for wanted in expected
        ):
            return None
        return _value("doesn't have the right members")

    def _labelled(self, got: Any, expected: Any) -> Mismatch | None:
        if is_pandas(expected, "DataFrame"):
            if not is_pandas(got, "DataFrame"):
                return _other_kind(got, "a DataFrame")
            return self._by_key(got, expected, "column")
        if not isinstance(expected, dict):
            named = any(isinstance(label, str) for label in expected.index[:1])
            if is_pandas(got, "Series") and got.index.equals(expected.index):
                return self._sequence(got, expected.to_numpy())
            # Row numbers and dates are not names that a list could be blamed for lacking.
            if not named and not isinstance(got, dict) and not is_pandas(got, "Series"):
                return self._sequence(got, expected.to_numpy())
        if not (isinstance(got, dict) or is_pandas(got, "Series")):
            wanted = "a dict" if isinstance(expected, dict) else "a Series"
            return _other_kind(got, f"{wanted}, with a label for each value")
        return self._by_key(got, expected, "key" if isinstance(expected, dict) else "label")

    def _by_key(self, got: Any, expected: Any, noun: str) -> Mismatch | None:
        labels = list(expected.keys())
        key = folded if len(set(map(folded, labels))) == len(labels) else lambda label: label
        parts = {key(label): part for label, part in got.items()}
        if missing := [label for label in labels if key(label) not in parts]:
            return Mismatch(
                f"lacks the {noun} {listing(missing)}; it has {listing(got.keys()) or 'none'}",
                f"lacks a {noun} that it should have",
            )
        if len(got.keys()) != len(labels):
            known = set(map(key, labels))
            extra = listing(label for label, _ in got.items() if key(label) not in known)
            return Mismatch(
                f"has a {noun} too many: {extra or 'one is repeated'}", f"has a {noun} too many"
            )
        entry = "a column" if noun == "column" else "an entry"
        return _each(
            (f"{entry} {show(label)}", entry, self.mismatch(parts[key(label)], wanted))
            for label, wanted in expected.items()
        )


def _items(mismatches: Iterable[Mismatch | None], expected: Any) -> Mismatch | None:
    """A tuple's places are in the question, but a list's may depend on a hidden input."""
    if isinstance(expected, tuple) and len(expected) <= len(_ORDINALS):
        names = [f"a {ordinal} item" for ordinal in _ORDINALS]
        return _each(zip(names, names, mismatches, strict=False))
    return _each((f"an item (at position {i})", "an item", m) for i, m in enumerate(mismatches))


def _each(parts: Iterable[tuple[str, str, Mismatch | None]]) -> Mismatch | None:
    """Names the first few wrong parts. Each comes with its plain name and its discreet one."""
    wrong = [(name, discreet, found) for name, discreet, found in parts if found][: len(_ORDINALS)]
    plain = dict.fromkeys(f"{name} that {found.plain}" for name, _, found in wrong)
    discreet = dict.fromkeys(f"{name} that {found.discreet}" for _, name, found in wrong)
    texts = ["has " + ", and ".join(clauses) for clauses in (plain, discreet)]
    return Mismatch(texts[0], texts[1], any(m.in_form for *_, m in wrong)) if wrong else None


def _other_shape(got: tuple[int, ...], wanted: tuple[int, ...]) -> Mismatch:
    if len(got) == len(wanted) == 1:
        return Mismatch(
            f"has {got[0]} item{'s' * (got[0] != 1)}, but should have {wanted[0]}",
            f"has too {'few' if got < wanted else 'many'} items",
        )
    advice = ""
    if len(wanted) == 1 and got == (1, *wanted):
        advice = ": make it one-dimensional, for instance with `np.ravel`"
    elif got == wanted[::-1]:
        advice = ": its rows and columns are swapped"
    return Mismatch(
        f"has shape {got}, but should have shape {wanted}{advice}", f"has the wrong shape{advice}"
    )
