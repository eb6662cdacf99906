"""Right and wrong answers to ps05, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="original order")
def not_sorted():
    def qq_points(residuals):
        n = len(residuals)
        return stats.norm.ppf((np.arange(n) + 0.5) / n), residuals


@wrong("q1", says="fractions themselves")
def fractions_for_quantiles():
    def qq_points(residuals):
        n = len(residuals)
        return (np.arange(n) + 0.5) / n, np.sort(residuals)


@wrong("q1", says="fraction of 1")
def half_left_out():
    def qq_points(residuals):
        n = len(residuals)
        return stats.norm.ppf(np.arange(1, n + 1) / n), np.sort(residuals)


@wrong("q1", says="counts from 0")
def counted_from_zero():
    def qq_points(residuals):
        n = len(residuals)
        return stats.norm.ppf((np.arange(n) - 0.5) / n), np.sort(residuals)


@right("q1")
def midpoints_of_equal_slices():
    def qq_points(residuals):
        edges = np.linspace(0, 1, len(residuals) + 1)
        return [list(stats.norm.ppf((edges[1:] + edges[:-1]) / 2)), sorted(residuals)]


@wrong("q2", says="unbiased")
def fan_as_bias():
    reading = "a"


@wrong("q2", says="guarantees")
def no_tilt_as_evidence():
    reading = "c"


@wrong("q2", says="only the noise")
def predictors_must_be_normal():
    reading = "d"


@right("q2")
def in_capitals():
    reading = "B"


@wrong("q3", says="wrapper")
def square_without_its_wrapper():
    def remedied_residuals(players):
        return smf.ols("np.log(salary) ~ hits + years + years**2", players).fit().resid


@wrong("q3", says="base 10")
def common_logarithm():
    def remedied_residuals(players):
        return smf.ols("np.log10(salary) ~ hits + years + I(years**2)", players).fit().resid


@wrong("q3", says="replaced")
def square_replaces_years():
    def remedied_residuals(players):
        return smf.ols("np.log(salary) ~ hits + I(years**2)", players).fit().resid


@wrong("q3", says="still in thousands")
def logarithm_left_out():
    def remedied_residuals(players):
        return smf.ols("salary ~ hits + years + I(years**2)", players).fit().resid


@right("q3")
def by_least_squares():
    def remedied_residuals(players):
        X = np.column_stack([np.vander(players["years"], 3), players["hits"]])
        y = np.log(1000 * players["salary"].to_numpy())
        return y - X @ np.linalg.lstsq(X, y)[0]


@wrong("q4", says="usual standard error")
def one_variance_for_all():
    def robust_se(X, y, a):
        return np.sqrt(a @ sm.OLS(y, X).fit().cov_params() @ a)


@wrong("q4", says="is the variance")
def root_left_out():
    def robust_se(X, y, a):
        return (a @ np.linalg.pinv(X)) ** 2 @ sm.OLS(y, X).fit().resid ** 2


@wrong("q4", says="squared the responses")
def responses_for_residuals():
    def robust_se(X, y, a):
        return np.sqrt((a @ np.linalg.pinv(X)) ** 2 @ y**2)


@wrong("q4", says="independent")
def coefficients_as_independent():
    def robust_se(X, y, a):
        return np.sqrt(a**2 @ np.linalg.pinv(X) ** 2 @ sm.OLS(y, X).fit().resid ** 2)


@wrong("q4", says="Combine their weights, and")
def standard_errors_combined():
    def robust_se(X, y, a):
        return a @ np.sqrt(np.linalg.pinv(X) ** 2 @ sm.OLS(y, X).fit().resid ** 2)


@wrong("q4", says="cancel")
def squared_after_summing():
    def robust_se(X, y, a):
        return np.sqrt((a @ np.linalg.pinv(X) @ sm.OLS(y, X).fit().resid) ** 2)


@wrong("q4", says="without `cov_type`")
def robust_option_of_the_fit():
    def robust_se(X, y, a):
        return np.sqrt(a @ sm.OLS(y, X).fit(cov_type="HC0").cov_params() @ a)


@right("q4")
def as_a_sandwich():
    def robust_se(X, y, a):
        bread, e = np.linalg.inv(X.T @ X), sm.OLS(y, X).fit().resid
        return (a @ bread @ X.T @ np.diag(e**2) @ X @ bread @ a) ** 0.5


@wrong("q5", says="standardized")
def residual_not_standardized():
    def leverage_and_cook(X, y):
        H, k = X @ np.linalg.pinv(X), X.shape[1]
        h, e = np.diag(H), y - H @ y
        return h, e**2 / (e @ e / (len(y) - k)) / k * h / (1 - h)


@wrong("q5", says="divided the RSS by n")
def rss_over_n():
    def leverage_and_cook(X, y):
        H, k = X @ np.linalg.pinv(X), X.shape[1]
        h, e = np.diag(H), y - H @ y
        return h, e**2 / np.mean(e**2) / k * h / (1 - h) ** 2


@wrong("q5", says="intercept counts")
def intercept_not_counted():
    def leverage_and_cook(X, y):
        H, k = X @ np.linalg.pinv(X), X.shape[1]
        h, e = np.diag(H), y - H @ y
        return h, e**2 / (e @ e / (len(y) - k)) / (k - 1) * h / (1 - h) ** 2


@wrong("q5", says="one coefficient too many")
def columns_taken_for_p():
    def leverage_and_cook(X, y):
        n, p = X.shape
        H = X @ np.linalg.pinv(X)
        h, e = np.diag(H), y - H @ y
        return h, h * (e / (1 - h)) ** 2 / ((p + 1) * (e @ e) / (n - p - 1))


@right("q5")
def by_refitting():
    def leverage_and_cook(X, y):
        fit = sm.OLS(y, X).fit()
        refits = [np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0] for i in range(len(y))]
        moves = np.array([np.sum((X @ b - fit.fittedvalues) ** 2) for b in refits])
        return (np.linalg.qr(X)[0] ** 2).sum(axis=1), moves / X.shape[1] / fit.scale


@wrong("q6", says="largest residual")
def largest_residual():
    row = fit.resid.abs().idxmax()
    miss = fit.resid[row]


@wrong("q6", says="own residual")
def ordinary_residual():
    row = 188
    miss = fit.resid[row]


@wrong("q6", says="standard deviations")
def standardized_residual():
    row = 188
    miss = fit.get_influence().resid_studentized_internal[row]


@right("q6")
def by_leaving_him_out():
    row = np.argmax(fit.get_influence().cooks_distance[0])
    without = smf.ols("np.log(salary) ~ hits + years + I(years**2)", players.drop(row)).fit()
    miss = round(np.log(players["salary"][row]) - without.predict(players)[row], 2)


@wrong("q7", says="already pulled")
def residual_for_the_gap():
    def coefficient_shifts(X, y):
        W = np.linalg.pinv(X)
        return -(W * (y - X @ W @ y)).T


@wrong("q7", says="subtracted the other way")
def subtracted_backwards():
    def coefficient_shifts(X, y):
        W = np.linalg.pinv(X)
        return (W * (y - X @ W @ y) / (1 - np.diag(X @ W))).T


@wrong("q7", says="coefficients themselves")
def coefficients_for_shifts():
    def coefficient_shifts(X, y):
        return [np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0] for i in range(len(y))]


@right("q7")
def a_loop_of_refits():
    def coefficient_shifts(X, y):
        refits = [np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0] for i in range(len(y))]
        return pd.DataFrame(refits - np.linalg.lstsq(X, y)[0])
