"""Where the knots of a broken stick should go."""

import math
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knotwork.models.basis import default_knots
from knotwork.models.calendar import Calendar
from knotwork.models.curves import CurveFit, log_likelihood, stick_at
from knotwork.models.observations import Groups, group_ties, read_knots, read_observations
from knotwork.models.partial_sticks import Indices, Side, both_sides, by_last_knot
from knotwork.models.validation import Floats, whole_number

_MOST_NANOSECONDS, _MOST_BYTES = 45 * 10**9, 500 * 10**6
_BLOCK = 50_000


def best_knots(
    x: ArrayLike, y: ArrayLike, count: int, candidates: ArrayLike | None = None
) -> CurveFit:
    """The broken stick whose `count` knots give the least RSS of any subset of the candidates.

    The search is exact, not greedy. A searched knot is a parameter, so `.aic` and `.bic` count it
    as well as its coefficient. A search that could take 45 s or 500 MB is refused at once,
    with its size.

    Parameters
    ----------
    x, y
        The data. Dates count in calendar steps from 1.
    count
        The number of knots. With 0 the result is the straight line.
    candidates
        Distinct places for a knot. The default is that of `AllKnots`: the interior points of the
        grid on which x lies, or else 200 evenly spaced points.
    """
    count = whole_number("count", count)
    xs, ys, calendar = read_observations(x, y, count + 2, f"count={count}")
    groups = group_ties(xs, ys)
    places = np.sort(_read_candidates(candidates, groups, calendar))
    if count > len(places):
        raise ValueError(f"count is {count}, but there are only {len(places)} candidates")
    if 0 < count < len(places):
        _refuse_if_too_large(len(places), count)
        left, right, _ = both_sides(groups, places)
        places = places[_best_subset(left, right, count)]
    fit = stick_at(groups, places[:count], calendar)
    return replace(fit, parameters=fit.rank + count)


def knot_profile(
    x: ArrayLike, y: ArrayLike, candidates: ArrayLike | None = None, fixed: ArrayLike = ()
) -> pd.DataFrame:
    """How well a broken stick fits with one knot at each candidate in turn.

    Parameters
    ----------
    x, y, candidates
        As for `best_knots`.
    fixed
        Knots that are in every fit, besides the one that moves.

    Returns
    -------
    DataFrame
        Columns `loglik` and `rss`, indexed by `knot` in the order given. So the best knot is
        `profile["loglik"].idxmax()`.
    """
    xs, ys, calendar = read_observations(x, y, 3, "a broken stick")
    groups = group_ties(xs, ys)
    places = _read_candidates(candidates, groups, calendar)
    if not len(places):
        raise ValueError("candidates is empty, or x has no value between its least and greatest")
    held = np.sort(read_knots("fixed", fixed, calendar))
    union = np.union1d(places, held)
    left, right, unavoidable = both_sides(groups, union)
    profile = _profile(left, right, np.searchsorted(union, held).astype(np.int32))
    rss = unavoidable + np.maximum(profile[np.searchsorted(union, places)], 0)
    columns = {"loglik": log_likelihood(rss, groups.n), "rss": rss}
    return pd.DataFrame(columns, index=pd.Index(places, name="knot"))


def _read_candidates(values: ArrayLike | None, groups: Groups, calendar: Calendar | None) -> Floats:
    return default_knots(groups) if values is None else read_knots("candidates", values, calendar)


def _refuse_if_too_large(size: int, count: int) -> None:
    """Judge by the worst case, in which no bound prunes anything, at a laptop's measured costs."""

    def halves(knots: int) -> int:
        return math.comb(size - count + knots, knots)

    subsets, stored = halves(count), (count + 1) // 2
    passes = (count - 1) * (size - count + 1)
    nanoseconds = 4 * subsets + 20 * halves(count // 2 + 1) + passes * (60_000 + 25 * size)
    if nanoseconds > _MOST_NANOSECONDS or 30 * (stored + 2) * halves(stored) > _MOST_BYTES:
        number = f"{subsets:,}" if subsets < 10**24 else f"{Decimal(subsets):.1e}"
        raise ValueError(
            f"count={count} among {size:,} candidates makes {number} sets of knots, too many to "
            "search. Lower count, pass fewer candidates, or use AllKnots"
        )


def _profile(left: Side, right: Side, fixed: Indices) -> Floats:
    from_right = right.through(right.size - 1 - fixed[::-1])
    return left.through(fixed).meeting(from_right.take(slice(None, None, -1)))


def _best_subset(left: Side, right: Side, count: int) -> Indices:
    """Meet in the middle: try each left half of the knots with each right half beyond it."""
    if count == 1:
        return np.array([_profile(left, right, np.empty(0, np.int32)).argmin()], np.int32)
    left_knots, left_parts = left.subsets(count // 2, spare=(count + 1) // 2)
    mirrored, right_parts = right.subsets((count + 1) // 2, spare=count // 2)
    right_knots = right.size - 1 - mirrored[:, ::-1]
    joints, depth = right_knots[:, 0].copy(), mirrored[:, -1].copy()
    least, best = math.inf, left_knots[0]
    for knot, rows in by_last_knot(left_knots):
        reached = left.extend(left_parts.take(rows), knot)
        beyond = np.searchsorted(depth, np.int32(right.size - 1 - knot))
        columns = joints[:beyond] - (knot + 1)
        # Making two halves meet can only add to their RSS, which rules out nearly all of them.
        bounds = reached.rss.min(axis=0)[columns] + right_parts.rss[:beyond]
        hopeful = np.flatnonzero(bounds < least)
        step = max(1, _BLOCK // len(reached.rss))
        for start in range(0, len(hopeful), step):
            block = hopeful[start : start + step]
            rss = reached.take((slice(None), columns[block])).meeting(right_parts.take(block))
            row, column = np.unravel_index(rss.argmin(), rss.shape)
            if rss[row, column] < least:
                least = rss[row, column]
                best = np.concatenate((left_knots[rows][row], right_knots[block[column]]))
    return best
