import numpy as np
import pandas as pd
import pytest

NAMED = pd.Series({"a": 1.0, "b": 2.0})
TABLE = pd.DataFrame({"x": [1.0, 2.0], "y": ["p", "q"]}, index=["a", "b"])
MATRIX = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (np.float32(0.1), 0.1),
        (np.array(3), 3.0),
        (1e-12, 0),
        ((1, 2), np.array([1.0, 2.0])),
        (NAMED, [1, 2]),
        (np.array([1, 2], dtype=object), (1, 2)),
        (np.array([True, False]), [1, 0]),
        (pd.DataFrame(MATRIX), MATRIX),
        ([1.0, [2, 3]], (1, np.array([2, 3]))),
        (NAMED[::-1], NAMED),
        ({"B": 2, "a": 1}, NAMED),
        (NAMED, {"b": 2, "a": 1}),
        ([1, 2], pd.Series([1, 2], index=[7, 3])),
        (TABLE.iloc[::-1, ::-1], TABLE),
        (["b", "A"], {"a", "b"}),
        (np.array([2.0, 1.0]), {1, 2}),
        (pd.Index(["x", "y"]), ["x", "y"]),
        ([], []),
        (np.array([2.5]), 2.5),
        ([[2.5]], 2.5),
        (pd.Series([2.5], index=[7]), 2.5),
        (pd.DataFrame([[2.5]]), 2.5),
        ((np.array([1.0]), np.array([[2.0]]), np.array([True])), (1.0, 2.0, True)),
        ([np.array([1.0]), 2.0], np.array([1.0, 2.0])),
        ({"A": [1.0], "b": pd.Series([2.0])}, NAMED),
        (np.array([[1.0], [2.0]]), [1, 2]),
        (np.array([[1.0]]), [1.0]),
        (NAMED[::-1].to_frame(), NAMED),
        ((NAMED.to_frame(), [3.0]), (np.array([1.0, 2.0]), 3.0)),
        (" Ridge ", "ridge"),
        (np.bool_(False), False),
        (np.datetime64("2020-03"), pd.Timestamp("2020-03-01")),
    ],
)
def test_the_same_answer_in_another_form_passes(verdict, got, expected):
    result = verdict("answer = got", "check.equal(answer, expected)", got=got, expected=expected)
    assert result.status == "passed"


@pytest.mark.parametrize(
    ("got", "expected", "says"),
    [
        (1.001, 1.0, "is not right"),
        (np.nan, 1.0, "is NaN"),
        (np.nan, np.nan, "is NaN"),
        ([1, np.inf], [1, np.inf], "contains infinity"),
        ([], [1.0], "is empty"),
        (1.0, [1.0, 1.0], "is a single number, but should be a list"),
        ([1.0], [1.0, 1.0], "has 1 item, but should have 2"),
        (np.ones(2), 1.0, "should be a single real number"),
        (np.array([True]), 1.0, "is True or False"),
        (np.ones((2, 2)), np.ones(2), "has shape (2, 2)"),
        (np.ones((2, 1)), np.ones((2, 2)), "has shape (2, 1)"),
        (np.ones((1, 2)), np.ones(2), "one-dimensional"),
        (NAMED.set_axis(["b", "a"]).to_frame(), NAMED, "entry 'a'"),
        (MATRIX.T, MATRIX, "rows and columns are swapped"),
        (TABLE, np.array([1, 2]), "is a DataFrame of shape (2, 2)"),
        ("1.0", 1.0, "without quotes"),
        (["1", "2"], [1, 2], "is a string"),
        (True, 1, "is True or False"),
        (1, True, "should be True or False"),
        (1 + 1j, 1, "real number"),
        (-2.0, 2.0, "wrong sign"),
        ((2, 1), (1, 2), "opposite order"),
        (3.1, np.pi, "looks rounded"),
        (1230, 1234, "is not right"),
        ({1, 2}, [1, 2], "order matters"),
        ([1, 2], NAMED, "a label for each value"),
        (NAMED.set_axis(["b", "a"]), NAMED, "entry 'a' that is not right"),
        ((NAMED.set_axis(["b", "a"]), NAMED), (NAMED, NAMED), "entry 'a'"),
        ({"a": 1}, NAMED, "lacks the label 'b'"),
        ({"a": 1, "b": 2, "c": 3}, NAMED, "too many: 'c'"),
        (TABLE.assign(x=0), TABLE, "column 'x'"),
        (["a", "a"], {"a", "b"}, "right members"),
        ("ab", {"a", "b"}, "should be a set or a list"),
        (len, 1.0, "is a function"),
    ],
)
def test_a_wrong_answer_is_told_how(verdict, got, expected, says):
    result = verdict("answer = got", "check.equal(answer, expected)", got=got, expected=expected)
    assert result.status == "wrong"
    assert says in result.message


def test_tolerances_are_numpys(verdict):
    rng = np.random.default_rng(1)
    for _ in range(100):
        expected = rng.normal(size=3) * 10.0 ** rng.integers(-9, 9)
        got = expected * (1 + rng.normal(size=3) * 1e-5)
        result = verdict(
            "def answer(): return got", "check.equal(answer(), e)", got=got, e=expected
        )
        assert (result.status == "passed") == np.allclose(got, expected)


@pytest.mark.parametrize(
    ("got", "mistake"),
    [("[1, 2]", None), ("[2, 4]", "Doubled."), ("3", "Summed."), ("[-5, 1]", "Negative.")],
)
def test_mistakes_are_tried_in_order_and_only_on_wrong_answers(verdict, got, mistake):
    mistakes = {"Never.": [1, 2], "Negative.": lambda got: got[0] < 0}
    mistakes |= {"Doubled.": [2, 4], "Again.": [2, 4], "Summed.": 3}
    body = "check.equal(answer, [1, 2], mistakes=mistakes)"
    assert verdict(f"answer = {got}", body, mistakes=mistakes).mistake == mistake


def test_a_predicate_sees_the_expected_form(verdict):
    body = (
        "check.equal(answer, (1.0, [2.0, 3.0]), mistakes={'M.': lambda got: got[1] @ got[1] > 50})"
    )
    assert verdict("answer = [1.0], np.array([[6.0], [7.0]])", body).mistake == "M."


def test_what_and_otherwise_join_the_message(verdict):
    body = "check.equal(answer, 42.5, what='the slope', otherwise='Look again.')"
    assert verdict("answer = 1", body).message == "The slope is not right. Look again."
    body = "check.equal(answer, 42.5, what='with ties')"
    assert verdict("answer = 1", body).message == "With ties, `answer` is not right."


def test_form_judges_only_the_form_and_the_known_mistakes(verdict):
    body = "check.form(answer, (0.0, 0.0), mistakes={'Swapped.': (2.0, 1.0)})"
    assert "marked at grading" in verdict("answer = [7, 8]", body).message
    assert verdict("answer = 2.0001, 1", body).mistake == "Swapped."
    for wrong in ("7", "(7, np.nan)", "(7, 8, 9)", "(7, 'x')"):
        assert verdict(f"answer = {wrong}", body).status == "wrong"


@pytest.mark.parametrize("got", ["'b'", "' B '", "'(b)'", "'b.'", "['b']"])
def test_a_choice_is_normalized(verdict, got):
    body = "check.that(check.choice(answer, 'abc') == 'b', 'No.')"
    assert verdict(f"answer = {got}", body).status == "passed"


@pytest.mark.parametrize("got", ["'ca'", "'a, c'", "'A and C'", "('c', 'a')", "{'a', 'c'}"])
def test_several_choices_are_a_set(verdict, got):
    body = "check.that(check.choice(answer, 'abcd', many=True) == {'a', 'c'}, 'No.')"
    assert verdict(f"answer = {got}", body).status == "passed"


@pytest.mark.parametrize("got", ["'e'", "'ab'", "''", "1", "[]", "None", "[['a']]"])
def test_anything_else_is_no_choice(verdict, got):
    assert "one of 'a', 'b'" in verdict(f"answer = {got}", "check.choice(answer, 'ab')").message
