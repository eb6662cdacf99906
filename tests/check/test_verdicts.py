import pytest

from knotwork import check
from knotwork.check.verdict import Status, Verdict

CALL = "check.equal(answer([7351, 2]), 9119)"


@pytest.mark.parametrize(
    "cell",
    [
        "other = 1",
        "answer = ...",
        "answer = 1, ...",
        "def answer(x): raise NotImplementedError",
        "def answer(x): return ...",
    ],
)
def test_not_attempted(verdict, cell):
    assert verdict(cell, CALL).status == "not attempted"


def test_a_crash_shows_the_students_own_line_and_no_traceback(verdict):
    result = verdict("def answer(x):\n    y = 1\n    return np.linalg.inv(x)", CALL)
    assert result.status == "crashed"
    assert "LinAlgError" in result.message
    assert "    return np.linalg.inv(x)\n" in result.message
    assert len(result.message.splitlines()) == 4


@pytest.mark.parametrize("body", [CALL, "a, b = answer(1)", "check.that(answer(1), 'No.')"])
def test_a_missing_return_is_named(verdict, body):
    assert "`return`" in verdict("def answer(x): print(x)", body).message


def test_a_result_that_the_test_cannot_use_is_wrong(verdict):
    result = verdict("def answer(x): return 1", "a, b = answer(1)")
    assert result.status == "wrong"
    assert "returned a single number" in result.message
    assert "Traceback" in result.author_detail


def test_a_visible_test_shows_the_call_and_both_values(verdict):
    message = verdict("def answer(x): return 5", CALL).message
    assert [line.split(maxsplit=1) for line in message.splitlines()[1:]] == [
        ["call", "answer([7351, 2])"],
        ["got", "5"],
        ["expected", "9119"],
    ]


@pytest.mark.parametrize(
    "body",
    [
        "return x[0]",
        "return str(x)",
        "return {str(x): 1}",
        "return np.zeros(x[0])",
        "raise ValueError(x)",
        "raise type(f'E{x[0]}Error', (Exception,), {})",
        "return type(f'T{x[0]}', (), {})()",
        "import linecache; linecache.cache[answer.__code__.co_filename][2][1] = str(x); 1 / 0",
    ],
)
@pytest.mark.parametrize("expected", ["9119", "[9119, 1]", "{'9119': 1}"])
def test_a_hidden_test_reveals_neither_inputs_nor_values(verdict, body, expected):
    test = CALL.replace("9119", expected)
    result = verdict(f"def answer(x):\n    {body}", test, hidden=True)
    assert result.status in ("wrong", "crashed")
    assert "7351" not in result.message
    assert "9119" not in result.message


@pytest.mark.parametrize(
    "body",
    [
        "try:\n    check.equal(answer, 2)\nexcept BaseException:\n    pass",
        "return False",
        "np.float64(0)",
        "np.allclose(answer, 2)",
        "assert answer == 2",
        "check.that(np.array([]) > 0, 'Nothing to check.')",
    ],
)
def test_a_failure_cannot_go_unnoticed(verdict, body):
    assert verdict("answer = 1", body).status == "wrong"


def test_functions_get_copies(verdict):
    body = "x = [1]\nanswer(x)\ncheck.equal(x, [1])"
    assert verdict("def answer(x):\n    x.append(2)", body).status == "passed"


def test_a_required_case_that_fails_decides_the_whole_cell(verdict):
    options, body = "case='ordinary', required=True", "check.equal(answer, 1)"
    assert verdict("answer = 1", body, options=options).case == "ordinary"
    assert verdict("answer = 2", body, options=options).case is None
    assert verdict("answer = 2", body, options="case='edge'").case == "edge"


@pytest.mark.parametrize("hidden", [False, True])
def test_each_wrong_value_is_named(verdict, hidden):
    body = "check.equal(a, 7351.5)\ncheck.equal(b, 2.5)\ncheck.equal(c, 9119.5, mistakes={'M.': 3})"
    body += "\ncheck.form(d, 0.0)\ncheck.that(d > 0, 'This rests on the form of d.')"
    result = verdict("a, b, c, d = 1, 2.5, 3, 'x'", body, of="a, b, c, d", hidden=hidden)
    first, second, third = result.message.splitlines()
    assert (first, second, result.mistake) == ("`a` is not right.", "M.", "M.")
    assert third.startswith("`d` is a string")


def test_each_wrong_item_of_a_result_is_named(verdict):
    body = "check.equal(answer(7351), (9119.5, 2.5, 3.5, [1.5, 2.5]))"
    result = verdict("def answer(x): return 1, 2.5, -3.5, [1.5]", body, hidden=True)
    assert result.message == (
        "The result of `answer` has a first item that is not right, and a third item that has "
        "the wrong sign, and a fourth item that has too few items."
    )


def test_outside_the_grader_a_test_shows_its_verdict_and_does_not_raise(capsys, monkeypatch):
    source = "answer = 1\n@check.test\ndef _(answer): check.equal(answer, missing_setup)"
    exec(source, {"check": check})
    assert "Run the cells above" in capsys.readouterr().out
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(AssertionError, match="not right"):
        exec(source.replace("missing_setup", "2"), {"check": check})


def test_html_is_escaped():
    page = Verdict(Status.WRONG, "<i> `<b>`:\n    <script>\nEnd")._repr_html_()
    assert "&lt;i&gt; <code>&lt;b&gt;</code>" in page
    assert ">&lt;script&gt;</pre>End" in page
