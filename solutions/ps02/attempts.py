"""Right and wrong answers to ps02, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="degrees of freedom")
def divided_by_n():
    def slope_and_se(x, y):
        slope, intercept = np.polyfit(x, y, 1)
        return slope, np.std(y - intercept - slope * x) / np.sqrt(np.sum((x - x.mean()) ** 2))


@wrong("q1", says="a variance")
def root_left_out():
    def slope_and_se(x, y):
        slope, intercept = np.polyfit(x, y, 1)
        variance = np.sum((y - intercept - slope * x) ** 2) / (len(x) - 2)
        return slope, variance / np.sum((x - x.mean()) ** 2)


@wrong("q1", says="of a mean")
def standard_error_of_a_mean():
    def slope_and_se(x, y):
        slope, intercept = np.polyfit(x, y, 1)
        return slope, np.std(y - intercept - slope * x, ddof=2) / np.sqrt(len(x))


@wrong("q1", says="slope first")
def polyfit_read_backwards():
    def slope_and_se(x, y):
        intercept, slope = np.polyfit(x, y, 1)
        return slope, np.std(y - intercept - slope * x, ddof=2) / np.sqrt(len(x) * x.var())


@wrong("q1", says="without `cov=`")
def polyfits_own_covariance():
    def slope_and_se(x, y):
        line, covariance = np.polyfit(x, y, 1, cov=True)
        return line[0], covariance[0, 0] ** 0.5


@right("q1")
def from_the_correlation():
    def slope_and_se(x, y):
        r, ratio = np.corrcoef(x, y)[0, 1], y.std() / x.std()
        return [r * ratio, ratio * np.sqrt((1 - r**2) / (len(x) - 2))]


@wrong("q2", says="normal distribution")
def normal_multiplier():
    def interval(slope, se, n, level):
        return stats.norm.interval(level, slope, se)


@wrong("q2", says="two tails")
def one_tail():
    def interval(slope, se, n, level):
        reach = stats.t.ppf(level, n - 2) * se
        return slope - reach, slope + reach


@wrong("q2", says="degrees of freedom")
def one_coefficient_counted():
    def interval(slope, se, n, level):
        return stats.t.interval(level, n - 1, slope, se)


@wrong("q2", says="whatever `level` is")
def always_95():
    def interval(slope, se, n, level):
        return stats.t.interval(0.95, n - 2, slope, se)


@right("q2")
def by_scipy():
    def interval(slope, se, n, level):
        return np.array(stats.t.interval(level, n - 2, loc=slope, scale=se))


@wrong("q3", says="against zero")
def null_ignored():
    def t_test(slope, se, n, null):
        return slope / se, 2 * stats.t.sf(abs(slope / se), n - 2)


@wrong("q3", says="one tail")
def one_sided():
    def t_test(slope, se, n, null):
        t = (slope - null) / se
        return t, stats.t.sf(abs(t), n - 2)


@wrong("q3", says="more than 1")
def sign_forgotten():
    def t_test(slope, se, n, null):
        t = (slope - null) / se
        return t, 2 * stats.t.sf(t, n - 2)


@wrong("q3", says="normal")
def normal_tails():
    def t_test(slope, se, n, null):
        t = (slope - null) / se
        return t, 2 * stats.norm.sf(abs(t))


@right("q3")
def from_the_smaller_tail():
    def t_test(slope, se, n, null):
        t = (slope - null) / se
        below = stats.t(n - 2).cdf(t)
        return t, 2 * min(below, 1 - below)


@wrong("q4", says="assuming")
def p_value_as_a_probability():
    justified = ["a", "b", "e"]


@wrong("q4", says="failing to rule out")
def absence_of_evidence():
    justified = ["c", "e"]


@wrong("q4", says="centred on an estimate")
def interval_for_future_slopes():
    justified = ["b", "d", "e"]


@wrong("q4", says="left something out")
def only_the_definition():
    justified = ["b"]


@right("q4")
def as_a_set():
    justified = {"E", "B"}


@wrong("q5", says="line's height")
def confidence_band():
    def forecast(x, y, at, level):
        fit = smf.ols("y ~ x", pd.DataFrame({"x": x, "y": y})).fit()
        return fit.get_prediction(pd.DataFrame({"x": at})).conf_int(alpha=1 - level).T


@wrong("q5", says="`alpha`")
def level_as_alpha():
    def forecast(x, y, at, level):
        fit = smf.ols("y ~ x", pd.DataFrame({"x": x, "y": y})).fit()
        return fit.get_prediction(pd.DataFrame({"x": at})).conf_int(obs=True, alpha=level).T


@wrong("q5", says="only the new noise")
def line_taken_as_known():
    def forecast(x, y, at, level):
        line = np.polyfit(x, y, 1)
        sigma = np.std(y - np.polyval(line, x), ddof=2)
        return stats.t.interval(level, len(x) - 2, np.polyval(line, at), sigma)


@right("q5")
def by_the_formula():
    def forecast(x, y, at, level):
        line, n = np.polyfit(x, y, 1), len(x)
        sigma = np.std(y - np.polyval(line, x), ddof=2)
        spread = sigma * np.sqrt(1 + 1 / n + (at - x.mean()) ** 2 / (n * x.var()))
        return stats.t.interval(level, n - 2, np.polyval(line, at), spread)


@wrong("q6", says="keep its own")
def pairs_broken():
    def crossing_interval(x, y, target, resamples):
        lines = [np.polyfit(x, y[rows], 1) for rows in resamples]
        return np.percentile([(target - b0) / b1 for b1, b0 in lines], [2.5, 97.5])


@wrong("q6", says="middle 90%")
def five_in_each_tail():
    def crossing_interval(x, y, target, resamples):
        lines = [np.polyfit(x[rows], y[rows], 1) for rows in resamples]
        return np.percentile([(target - b0) / b1 for b1, b0 in lines], [5, 95])


@wrong("q6", says="original intercept")
def intercept_not_refitted():
    def crossing_interval(x, y, target, resamples):
        slopes = np.array([np.polyfit(x[rows], y[rows], 1)[0] for rows in resamples])
        return np.percentile((target - np.polyfit(x, y, 1)[1]) / slopes, [2.5, 97.5])


@wrong("q6", says="from 0 to 100")
def fractions_for_percentages():
    def crossing_interval(x, y, target, resamples):
        lines = [np.polyfit(x[rows], y[rows], 1) for rows in resamples]
        return np.percentile([(target - b0) / b1 for b1, b0 in lines], [0.025, 0.975])


@wrong("q6", says="slope first")
def coefficients_swapped():
    def crossing_interval(x, y, target, resamples):
        lines = [np.polyfit(x[rows], y[rows], 1) for rows in resamples]
        return np.percentile([(target - b0) / b1 for b0, b1 in lines], [2.5, 97.5])


@right("q6")
def all_at_once():
    def crossing_interval(x, y, target, resamples):
        xs, ys = x[resamples], y[resamples]
        dx = xs - xs.mean(axis=1, keepdims=True)
        slopes = (dx * ys).sum(axis=1) / (dx**2).sum(axis=1)
        return np.quantile(xs.mean(axis=1) + (target - ys.mean(axis=1)) / slopes, [0.025, 0.975])


@wrong("q7", says="1.96")
def normal_cutoff():
    def detection_rate(slope, sigma, n, seed):
        x = np.arange(n)
        y = slope * x[:, None] + np.random.default_rng(seed).normal(0, sigma, (n, 5000))
        (slopes, _), rss, *_ = np.polyfit(x, y, 1, full=True)
        return np.mean(np.abs(slopes) > 1.96 * np.sqrt(rss / (n - 2) / (n * x.var())))


@wrong("q7", says="true σ")
def sigma_taken_as_known():
    def detection_rate(slope, sigma, n, seed):
        x = np.arange(n)
        y = slope * x[:, None] + np.random.default_rng(seed).normal(0, sigma, (n, 5000))
        reach = stats.t.ppf(0.975, n - 2) * sigma / np.sqrt(n * x.var())
        return np.mean(np.abs(np.polyfit(x, y, 1)[0]) > reach)


@wrong("q7", says="against the true slope")
def tested_against_the_truth():
    def detection_rate(slope, sigma, n, seed):
        x = np.arange(n)
        y = slope * x[:, None] + np.random.default_rng(seed).normal(0, sigma, (n, 5000))
        (slopes, _), rss, *_ = np.polyfit(x, y, 1, full=True)
        ratios = (slopes - slope) / np.sqrt(rss / (n - 2) / (n * x.var()))
        return np.mean(np.abs(ratios) > stats.t.ppf(0.975, n - 2))


@right("q7")
def exactly():
    def detection_rate(slope, sigma, n, seed):
        shift = slope**2 * n * (n**2 - 1) / 12 / sigma**2
        return stats.ncf.sf(stats.f.ppf(0.95, 1, n - 2), 1, n - 2, shift + 1e-9)
