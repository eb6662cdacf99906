"""Rounded answers, against `decimal` as the oracle."""

from decimal import ROUND_DOWN, ROUND_HALF_EVEN, Context, Decimal

import numpy as np
import pytest

CALL = "check.equal(answer(), expected, mistakes=mistakes, **tolerance)"


def to_digits(value, digits, rounding=ROUND_HALF_EVEN):
    return float(Context(digits, rounding).create_decimal(value))


def to_places(value, places):
    return float(Decimal(value).quantize(Decimal(10) ** -places))


def samples(seed, count=150):
    rng = np.random.default_rng(seed)
    return (rng.normal(size=count) * 10.0 ** rng.integers(-6, 7, count)).tolist()


@pytest.fixture
def passes(verdict):
    def passes(got, expected, *, check_passed=False, mistakes=None, **tolerance):
        names = {"got": got, "expected": expected, "mistakes": mistakes, "tolerance": tolerance}
        cell = "def answer(): return got"
        result = verdict(cell, CALL, hidden=True, check_passed=check_passed, **names)
        return result.status == "passed"

    return passes


@pytest.mark.parametrize("digits", range(1, 8))
@pytest.mark.parametrize("rounding", [ROUND_HALF_EVEN, ROUND_DOWN])
def test_a_number_passes_if_and_only_if_it_is_a_rounding_to_three_digits(passes, digits, rounding):
    for value in [*samples(digits), 999.7, 0.099962, 1.0004]:
        got = to_digits(value, digits, rounding)
        is_right = got in {to_digits(value, enough) for enough in range(3, 17)}
        assert passes(got, value, rtol=1e-11, atol=0) == is_right, (got, value)


def test_each_entry_of_a_vector_may_have_its_own_rounding(passes):
    values = samples(1)
    rounded = [to_digits(value, 3 + index % 4) for index, value in enumerate(values)]
    assert passes(rounded, values)
    assert not passes([*rounded, 1.2], [*values, 1.23])


def test_a_wrong_value_gains_nothing_from_a_passed_check(passes):
    for value in samples(2):
        assert not passes(value * 1.0003, value, check_passed=True, atol=0)
        assert not passes(to_digits(value * 3, 3), value, check_passed=True, atol=0)


def test_after_a_passed_check_a_function_may_round_as_it_likes(passes):
    rng = np.random.default_rng(3)
    for values in (rng.normal(size=(25, 3)) * [10.0, 1, 0.01] + [50, 0, 0]).tolist():
        for rounded in (
            *(tuple(to_places(value, places) for value in values) for places in range(9)),
            *(tuple(to_digits(value, digits) for value in values) for digits in range(1, 7)),
        ):
            assert passes(rounded, tuple(values), check_passed=True), (rounded, values)
    assert not passes(1.2, 1.23)


def test_a_round_number_is_no_rounding_unless_the_rest_of_the_result_is_as_round(passes):
    assert passes((12.0, 1.0), (12.345, 0.6), check_passed=True)
    assert not passes((12.345, 1.0), (12.345, 0.6), check_passed=True)


def test_zero_is_a_rounding_only_of_a_value_that_is_negligible(passes):
    assert passes(0.0, 3e-5, check_passed=True)
    assert not passes(0.0, 3e-5)
    assert not passes(0.0, 3e-5, check_passed=True, atol=0)
    assert not passes([0.0, 0.0], [0.3, -0.02], check_passed=True)


def test_a_value_cannot_be_guessed_to_one_digit(verdict):
    result = verdict("answer = 400", "check.equal(answer, 447.2)", hidden=True, check_passed=True)
    assert result.status == "wrong"


def test_a_rounding_fails_if_a_listed_mistake_rounds_to_the_same(passes):
    for value in samples(4):
        mistake, got = value * 1.002, to_digits(value, 3)
        is_right = got != to_digits(mistake, 3) or np.isclose(got, value, 1e-11, 0)
        assert passes(got, value, mistakes={"M.": mistake}, rtol=1e-11, atol=0) == is_right
    assert passes(1.23, 1.2345, mistakes={"Same.": 1.2345, "Always.": lambda got: True})


def test_a_rounded_mistake_is_diagnosed(verdict):
    for body in ("check.equal(answer, 5.0, mistakes=m)", "check.form(answer, 0.0, mistakes=m)"):
        assert verdict("answer = 1.17", body, m={"M.": 7 / 6}).mistake == "M."


@pytest.mark.parametrize(
    ("got", "digits", "is_enough"),
    [("447.0", 3, True), ("450", 3, False), ("450", 2, True), ("0.0", 2, False), ("4", 0, True)],
)
def test_form_refuses_too_few_digits(verdict, got, digits, is_enough):
    result = verdict(f"answer = {got}", f"check.form(answer, 0.0, digits={digits})")
    assert (result.status == "passed") == is_enough


@pytest.mark.parametrize(
    ("answer", "test", "status"),
    [
        ("-6787.28 + 54.62 * 220", "5229.6699", "passed"),
        ("-6787 + 54.6 * 220", "5229.6699", "wrong"),
        ("5229.12", "5229.6699, rtol=1e-6", "wrong"),
        ("5229.12", "5229.6699, mistakes={'Divided by n.': 5229.1}", "wrong"),
        ("2002.0", "2003.0", "wrong"),
    ],
)
def test_a_value_may_come_from_a_printed_table(verdict, answer, test, status):
    assert verdict(f"answer = {answer}", f"check.equal(answer, {test})").status == status
