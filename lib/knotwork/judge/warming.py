"""Paying for imports and first uses once, before the fork, in place of once a notebook."""

import ast
import contextlib
import functools
import gc
import io
import re
from collections.abc import Iterable, Sequence

import knotwork
from knotwork.problemset.model import Cell

_PANDAS = """
import io, numpy as np, pandas as pd
from knotwork.check import codec
df = pd.read_csv(io.StringIO("x,y,g\\n" + "1,2.5,a\\n2,3,b\\n4,1,a\\n7,9,b\\n3,,a\\n")).dropna()
codec.decode(codec.encode(df))
repr(df.describe()), df.groupby("g")["y"].mean(), pd.get_dummies(df), df.query("x > 1")
pd.to_datetime(["2020-01-01"]), pd.concat([df, df.assign(z=1)]).sort_values("x")
"""
_STATSMODELS = f"""{_PANDAS}
import statsmodels.api as sm, statsmodels.formula.api as smf
import statsmodels.stats.outliers_influence
fit = smf.ols("y ~ np.log(x) + C(g)", df).fit()
str(fit.summary()), fit.get_prediction(df).summary_frame(), fit.get_influence().cooks_distance
"""
_SKLEARN = """
import numpy as np, sklearn.metrics, sklearn.compose
from sklearn import linear_model, model_selection, pipeline, preprocessing
model = pipeline.make_pipeline(preprocessing.StandardScaler(), linear_model.Lasso())
model_selection.cross_val_score(model, np.eye(6), np.arange(6.0), cv=2)
"""
_MATPLOTLIB = """
import matplotlib.pyplot as plt
plt.plot([0, 1], label="a"), plt.scatter([0], [1]), plt.legend(), plt.tight_layout()
plt.close("all")
"""
# What in a notebook's text calls for each rehearsal. That text itself never reaches the server.
_REHEARSALS = {
    r"pandas|\bkw\.": _PANDAS,
    r"scipy": "import scipy.linalg, scipy.optimize, scipy.special, scipy.stats",
    r"statsmodels": _STATSMODELS,
    r"sklearn": _SKLEARN,
    r"matplotlib|seaborn|plots?\.|\.plot|\.hist\(": _MATPLOTLIB,
    r"lasso_path|cross_validate": "import knotwork as kw; kw.lasso_path([[0], [1]], [0, 1])",
    r"seaborn": "import seaborn",
    r"ipywidgets": "import ipywidgets",
}
_done: set[str] = set()


def wanted(cells: Sequence[Cell]) -> list[str]:
    """Code that warms up what a notebook uses, drawn from the public set-up and a fixed list."""
    setups = [cell.source for cell in cells if cell.role == "setup"]
    text = "\n".join(cell.source for cell in cells)
    names = set(re.findall(r"\b(?:kw|knotwork)\.(\w+)", text)).intersection(dir(knotwork))
    return [
        "import numpy.random, numpy.linalg, numpy.ma, numpy.polynomial",
        *(code for sign, code in _REHEARSALS.items() if re.search(sign, text, re.MULTILINE)),
        *(statement for source in setups for statement in imports(source)),
        *(f"from knotwork import {name}" for name in sorted(names)),
    ]


@functools.lru_cache(maxsize=256)
def imports(source: str) -> list[str]:
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return []
    return [ast.unparse(s) for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]


def warm_up(sources: Iterable[str]) -> None:
    new = [code for code in sources if code not in _done]
    if not new:
        return
    gc.disable()
    for code in new:
        _done.add(code)
        # Whatever fails here will fail again, with a message, in the cell that needs it.
        with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
            exec(code, {})
    # A collection in a child would otherwise touch, and so copy, every inherited page.
    gc.freeze()
    gc.enable()
