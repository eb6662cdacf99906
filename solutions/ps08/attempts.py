"""Right and wrong answers to ps08, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="before their knots")
def hinge_without_its_floor():
    def stick(at, coef, knots):
        return coef[0] + coef[1] * at + (at[:, None] - knots) @ coef[2:]


@wrong("q1", says="jumps")
def dummy_for_hinge():
    def stick(at, coef, knots):
        return coef[0] + coef[1] * at + (at[:, None] > knots) @ coef[2:]


@wrong("q1", says="open to the left")
def hinge_reversed():
    def stick(at, coef, knots):
        return coef[0] + coef[1] * at + np.maximum(knots - at[:, None], 0) @ coef[2:]


@wrong("q1", says="just past its knot")
def knot_not_subtracted():
    def stick(at, coef, knots):
        return coef[0] + coef[1] * at + (at[:, None] * (at[:, None] > knots)) @ coef[2:]


@right("q1")
def one_point_at_a_time():
    def stick(at, coef, knots):
        bends = list(zip(coef[2:], knots, strict=True))
        return [coef[0] + coef[1] * x + sum(b * (x - s) for b, s in bends if x > s) for x in at]


@wrong("q2", says="no intercept")
def no_constant():
    def fit_stick(x, y, knots):
        return np.linalg.lstsq(np.column_stack([x, np.maximum(x[:, None] - knots, 0)]), y)[0]


@wrong("q2", says="flat until the first knot")
def no_first_slope():
    def fit_stick(x, y, knots):
        X = np.column_stack([np.ones(len(x)), np.maximum(x[:, None] - knots, 0)])
        return np.linalg.lstsq(X, y)[0]


@wrong("q2", says="don't meet")
def x_switched_on_at_the_knot():
    def fit_stick(x, y, knots):
        X = np.column_stack([np.ones(len(x)), x, *(x * (x > s) for s in knots)])
        return np.linalg.lstsq(X, y)[0]


@wrong("q2", says="first item")
def all_that_lstsq_returns():
    def fit_stick(x, y, knots):
        X = np.column_stack([np.ones(len(x)), x, np.maximum(x[:, None] - knots, 0)])
        return np.linalg.lstsq(X, y)


@wrong("q2", says="without `best_knots`")
def a_search_with_no_choice():
    def fit_stick(x, y, knots):
        return kw.best_knots(x, y, len(knots), knots).coef


@right("q2")
def normal_equations():
    def fit_stick(x, y, knots):
        X = np.array([np.ones(len(x)), x, *(np.where(x > s, x - s, 0) for s in knots)]).T
        return pd.Series(np.linalg.inv(X.T @ X) @ X.T @ y)


@wrong("q3", says="change of slope")
def bends_as_slopes():
    def decade_rates(coef):
        return 10 * coef[1:]


@wrong("q3", says="earlier hinges")
def each_bend_added_to_the_first_slope():
    def decade_rates(coef):
        return 10 * np.r_[coef[1], coef[1] + coef[2:]]


@wrong("q3", says="per year")
def yearly_rates():
    def decade_rates(coef):
        return np.cumsum(coef[1:])


@wrong("q3", says="divided by ten")
def decades_the_wrong_way():
    def decade_rates(coef):
        return np.cumsum(coef[1:]) / 10


@right("q3")
def sums_of_slices():
    def decade_rates(coef):
        return [10 * sum(coef[1 : k + 1]) for k in range(1, len(coef))]


@wrong("q4", says="positions in `candidates`")
def positions_for_years():
    def knot_range(x, y, candidates, drop):
        loglik = kw.knot_profile(x, y, candidates)["loglik"].to_numpy()
        near = np.flatnonzero(loglik >= loglik.max() - drop)
        return loglik.argmax(), near[0], near[-1]


@wrong("q4", says="twice the log-likelihood")
def drop_on_the_scale_of_aic():
    def knot_range(x, y, candidates, drop):
        loglik = kw.knot_profile(x, y, candidates)["loglik"]
        near = loglik.index[2 * loglik >= 2 * loglik.max() - drop]
        return loglik.idxmax(), near.min(), near.max()


@wrong("q4", says="to the RSS")
def drop_in_rss():
    def knot_range(x, y, candidates, drop):
        rss = kw.knot_profile(x, y, candidates)["rss"]
        near = rss.index[rss <= rss.min() + drop]
        return rss.idxmin(), near.min(), near.max()


@wrong("q4", says="need not be neighbours")
def stops_at_the_foot_of_the_first_hill():
    def knot_range(x, y, candidates, drop):
        loglik = kw.knot_profile(x, y, candidates)["loglik"].to_numpy()
        near = loglik >= loglik.max() - drop
        low = high = best = loglik.argmax()
        while low > 0 and near[low - 1]:
            low -= 1
        while high < len(near) - 1 and near[high + 1]:
            high += 1
        return candidates[[best, low, high]]


@right("q4")
def a_fit_for_each_candidate():
    def knot_range(x, y, candidates, drop):
        loglik = {s: kw.fit_broken_stick(x, y, [s]).loglik for s in candidates}
        best = max(loglik, key=loglik.get)
        near = [s for s in candidates if loglik[best] - loglik[s] <= drop]
        return [best, min(near), max(near)]


@wrong("q5", says="AIC's price")
def charged_two_for_each():
    fair_bic = his_bic + 2 * np.arange(1, 5)


@wrong("q5", says="each knot")
def charged_once():
    fair_bic = his_bic + np.log(139)


@wrong("q5", says="already")
def bends_charged_twice():
    fair_bic = his_bic + 2 * np.arange(1, 5) * np.log(139)


@right("q5")
def read_from_the_library():
    fair_bic = [-178.1, -193.5, -212.4, -211.4]


@wrong("q6", says="last bend")
def bend_for_slope():
    def last_slope(x, y, knots):
        fit = sm.OLS(y, kw.hinge_basis(x, knots).to_numpy()).fit()
        return fit.params[-1], fit.bse[-1]


@wrong("q6", says="independent")
def covariances_ignored():
    def last_slope(x, y, knots):
        fit = sm.OLS(y, kw.hinge_basis(x, knots).to_numpy()).fit()
        return fit.params[1:].sum(), np.sqrt(np.sum(fit.bse[1:] ** 2))


@wrong("q6", says="added standard errors")
def standard_errors_added():
    def last_slope(x, y, knots):
        fit = sm.OLS(y, kw.hinge_basis(x, knots).to_numpy()).fit()
        return fit.params[1:].sum(), fit.bse[1:].sum()


@right("q6")
def hinges_that_open_leftwards():
    def last_slope(x, y, knots):
        X = np.column_stack([np.ones(len(x)), x, np.maximum(knots - x[:, None], 0)])
        fit = sm.OLS(y, X).fit()
        return fit.params[1], fit.bse[1]


@wrong("q7", says="free to tilt")
def ordinary_stick():
    def fit_pause(x, y, start, end):
        fit = kw.fit_broken_stick(x, y, [start, end])
        return fit.coef[1], fit.predict(start), fit.coef[1:].sum()


@wrong("q7", says="separately")
def three_separate_fits():
    def fit_pause(x, y, start, end):
        before, after = (np.polyfit(x[rows], y[rows], 1)[0] for rows in (x < start, x > end))
        return before, y[(x >= start) & (x <= end)].mean(), after


@wrong("q7", says="wrong sign")
def leftward_hinge_read_as_a_slope():
    def fit_pause(x, y, start, end):
        X = np.column_stack([np.maximum(start - x, 0), np.ones(len(x)), np.maximum(x - end, 0)])
        return np.linalg.lstsq(X, y)[0]


@wrong("q7", says="height at x = 0")
def intercept_for_height():
    def fit_pause(x, y, start, end):
        X = np.column_stack([np.minimum(x, start), np.ones(len(x)), np.maximum(x - end, 0)])
        return np.linalg.lstsq(X, y)[0]


@right("q7")
def first_bend_tied_to_the_slope():
    def fit_pause(x, y, start, end):
        X = np.column_stack([np.ones(len(x)), x - np.maximum(x - start, 0), np.maximum(x - end, 0)])
        b0, b1, b3 = np.linalg.solve(X.T @ X, X.T @ y)
        return b1, b0 + b1 * start, b3
