"""What `by_hand` and `forbid` refuse, and the honest answers that they must not."""

import pytest

SETUP = """
import statsmodels.api as sm, statsmodels.formula.api as smf, scipy, functools
import knotwork as kw
from scipy import stats, optimize
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler, PolynomialFeatures
"""


@pytest.mark.parametrize(
    ("cell", "is_allowed"),
    [
        ("def answer(): return np.std([1])", False),
        ("from numpy import std as sd\ndef answer(): return sd([1])", False),
        ("def answer():\n    from numpy import std as sd\n    return sd([1])", False),
        ("helper = lambda: [np.std(x) for x in [1]]\ndef answer(): return helper()", False),
        ("class A:\n    def f(self): return np.std([1])\ndef answer(): return A().f()", False),
        ("import functools\n@functools.cache\ndef answer(): return np.std([1])", False),
        ("answer = np.std", False),
        ("s = np.std([1])\nanswer = 2 * s", False),
        ("def answer():\n    'Unlike np.std'\n    std = 0  # np.std\n    return std", True),
        ("def std(): return 0\ndef answer(): return std()", True),
        ("def answer(): return 0\nprint(answer(), np.std([1]))", True),
        ("answer = 0\nprint(answer, np.std([1]))", True),
    ],
)
def test_forbidden_names_count_only_where_the_answer_uses_them(verdict, cell, is_allowed):
    result = verdict(cell, "pass", options="forbid=['std']")
    assert result.status == ("passed" if is_allowed else "wrong")


@pytest.mark.parametrize(
    ("forbid", "cell", "is_allowed"),
    [
        ("ddof", "def answer(x): return np.std(x, ddof=1)", False),
        ("ddof", "def answer(x, ddof=1): return np.std(x, ddof=ddof)", False),
        ("ddof", "def f(x, ddof): return x\ndef answer(x): return f(x, ddof=1)", True),
        ("ddof", "def answer(x): return ('ddof', 'x')", True),
        ("cov=", "def answer(x): return np.polyfit(x, x, 1, cov=True)", False),
        ("cov=", "def answer(x): return np.cov(x)", True),
        (".aic", "def answer(fit): return fit.aic", False),
        (".aic", "def answer(x): return dict(aic=x)", True),
    ],
)
def test_forbid_sees_keywords_and_can_tell_them_from_attributes(verdict, forbid, cell, is_allowed):
    result = verdict(cell, "pass", options=f"forbid={forbid!r}")
    assert result.status == ("passed" if is_allowed else "wrong")


@pytest.mark.parametrize(
    "cell",
    [
        *(
            f"def answer(x): return {fitter}(x)"
            for fitter in (
                "sm.GLS",
                "smf.ols",
                "sm.tsa.filters.hpfilter",
                "sm.OLS.from_formula",
                "LinearRegression",
                "kw.best_knots",
                "kw.ridge_path",
                "kw.cross_validate_path",
                "kw.AllKnots",
                "np.polyfit",
                "np.polynomial.Polynomial.fit",
                "np.polynomial.polynomial.polyfit",
                "stats.linregress",
                "scipy.optimize.curve_fit",
                "optimize.least_squares",
            )
        ),
        "from statsmodels.api import WLS as w\ndef answer(x): return w(x)",
        "def answer(x):\n    import statsmodels.api as s\n    return s.GLS(x)",
        "def answer(x):\n    from statsmodels import api\n    return api.GLS(x)",
        "def answer(x):\n    from sklearn.linear_model import Ridge as R\n    return R()",
        "def answer(x):\n    from statistics import linear_regression as f\n    return f(x, x)",
        "def answer(x):\n    library = np\n    return library.polyfit(x)",
        "def answer(x, *, fit=np.polyfit): return fit(x)",
        "def f(library): return library.GLS\ndef answer(x): return f(sm)(x)",
        "f = lambda xs: [kw.ridge_path(x) for x in xs]\ndef answer(x): return f(x)",
        "model = LinearRegression()\ndef answer(x): return model.fit(x)",
        "ways = {'a': np.polyfit}\ndef answer(x): return ways['a'](x)",
        "class Mine(LinearRegression): pass\ndef answer(x): return Mine().fit(x)",
        "class A:\n    @staticmethod\n    def f(): return sm.GLS\na = A()\ndef answer(): a.f()",
        "answer = functools.partial(np.polyfit, deg=1)",
        "line = np.polyfit([0, 1], [0, 1], 1)\nanswer = line[0]",
    ],
)
def test_by_hand_refuses_a_ready_made_fitter_however_it_is_reached(verdict, cell):
    for hidden in (False, True):
        result = verdict(SETUP + cell, "pass", options="by_hand=True", hidden=hidden)
        assert (result.status, "by hand" in result.message) == ("wrong", True)


@pytest.mark.parametrize(
    "cell",
    [
        "def answer(x): return np.linalg.lstsq(sm.add_constant(x), x), scipy.linalg.solve(x, x)",
        "def answer(x): return stats.t.ppf(x, 3), stats.norm(0, 1).logpdf(x), optimize.brentq(x)",
        "def answer(x): return StandardScaler().fit(x).transform(x), PolynomialFeatures(2)",
        "def answer(x): return kw.hinge_basis(x, [1]), kw.load('auto')",
        "def answer(x): return np.polynomial.Polynomial(x)(2), np.polyval(x, 2)",
        "def answer(x):\n    import statsmodels.api as sm\n    return sm.add_constant(x).T.sum()",
        "def answer(x):\n    from sklearn.model_selection import KFold\n    KFold().split(x)",
        "def answer(x):\n    ols = np.mean(x)  # not sm.OLS\n    return ols",
        "def polyfit(x): return x\ndef answer(x): return polyfit(np.mean(x))",
        "class A:\n    def polyfit(self): return np.pi\ndef answer(x): return A().polyfit()",
        "class A(dict): __getattr__ = dict.__getitem__\na = A(b=1)\ndef answer(x): return a.b",
        "def answer(x):\n    fit = x\n    return fit\nfit = sm.OLS([1, 2], [1, 3]).fit()",
        "fit = np.ones(2)\nanswer = fit[0]\nfit = LinearRegression()",
    ],
)
def test_by_hand_lets_an_honest_answer_through(verdict, cell):
    assert verdict(SETUP + cell, "pass", options="by_hand=True").status == "passed"


@pytest.mark.parametrize(
    ("options", "cell", "is_allowed"),
    [
        ("allow='OLS'", "f = smf.ols\ndef answer(x): return f(x).fit(), sm.OLS(x)", True),
        ("allow='OLS'", "def OLS(x): return sm.GLS(x)\ndef answer(x): return OLS(x)", False),
        ("allow='sklearn'", "def answer(x): return LinearRegression()", True),
        ("allow='sklearn'", "def answer(x): return kw.lasso_path(x)", False),
        ("given='line'", "def line(x): return np.polyfit(x)\ndef answer(x): return line(x)", True),
        ("forbid='lstsq'", "def answer(x): return scipy.linalg.lstsq(x)", False),
    ],
)
def test_a_question_may_allow_more_or_less(verdict, options, cell, is_allowed):
    result = verdict(SETUP + cell, "pass", options=f"by_hand=True, {options}")
    assert result.status == ("passed" if is_allowed else "wrong")


def test_only_a_visible_check_quotes_a_name_that_the_students_code_chose(verdict):
    cell = "n7351 = np.polyfit\ndef answer(x): return n7351(x)"
    assert "`n7351`" in verdict(cell, "pass", options="by_hand=True").message
    assert "7351" not in verdict(cell, "pass", options="by_hand=True", hidden=True).message
