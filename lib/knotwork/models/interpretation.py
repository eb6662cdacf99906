"""Reading a fit: slopes by segment, and log changes as percentages."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knotwork.models.curves import CurveFit
from knotwork.models.posterior import Posterior
from knotwork.models.validation import numeric_array


def segment_slopes(fit: CurveFit | Posterior) -> pd.DataFrame:
    """The slope of a broken stick between each knot and the next.

    A hinge's coefficient is a *change* of slope, so each slope is β₁ plus all the changes so far.

    Parameters
    ----------
    fit
        The result of `fit_broken_stick` or `best_knots`, or a posterior of `AllKnots`.

    Returns
    -------
    DataFrame
        A row for each segment, from left to right, with its `start`, `end` and `slope`. The outer
        segments stop where the data do.
    """
    if isinstance(fit, Posterior):
        knots, low, high = fit.model.knots, float(fit.model.x.min()), float(fit.model.x.max())
    elif not isinstance(fit, CurveFit):
        raise ValueError(
            "fit must come from fit_broken_stick, best_knots or AllKnots, "
            f"but it is a {type(fit).__name__}"
        )
    elif fit.degree != 1:
        raise ValueError(f"fit is a polynomial of degree {fit.degree}, which has no segments")
    else:
        knots, (low, high) = fit.knots, fit.x_range
    order = np.argsort(knots)
    edges = np.concatenate(([knots.min(initial=low)], knots[order], [knots.max(initial=high)]))
    slopes = np.cumsum(np.append(fit.coef[1], fit.coef[2:][order]))
    table = pd.DataFrame({"start": edges[:-1], "end": edges[1:], "slope": slopes})
    return table.rename_axis("segment")


def percent_change(log_change: ArrayLike, exact: bool = True) -> Any:
    """The percentage change in y that a change in log y stands for.

    Parameters
    ----------
    log_change
        A change d in the natural log: a number, an array, or a Series or DataFrame, which keeps
        its labels.
    exact
        True gives 100(e^d − 1). False gives the usual reading 100d, which is close only for
        small d: at d = 0.5 it says 50% for 64.9%.
    """
    change = numeric_array("log_change", log_change)
    if isinstance(log_change, pd.Series | pd.DataFrame):
        change = log_change.astype(float)
    percent = 100 * (np.expm1(change) if exact else change)
    return percent if np.ndim(percent) else float(percent)
