"""Right and wrong answers to ps10, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="a variance")
def variance_for_sd():
    def update_mean(y, m0, tau, sigma):
        v1 = 1 / (len(y) / sigma**2 + 1 / tau**2)
        return v1 * (np.sum(y) / sigma**2 + m0 / tau**2), v1


@wrong("q1", says="as one reading")
def n_left_out():
    def update_mean(y, m0, tau, sigma):
        v1 = 1 / (1 / sigma**2 + 1 / tau**2)
        return v1 * (np.mean(y) / sigma**2 + m0 / tau**2), np.sqrt(v1)


@wrong("q1", says="both are standard deviations")
def sds_not_squared():
    def update_mean(y, m0, tau, sigma):
        v1 = 1 / (len(y) / sigma + 1 / tau)
        return v1 * (np.sum(y) / sigma + m0 / tau), np.sqrt(v1)


@wrong("q1", says="towards zero")
def prior_mean_ignored():
    def update_mean(y, m0, tau, sigma):
        v1 = 1 / (len(y) / sigma**2 + 1 / tau**2)
        return v1 * np.sum(y) / sigma**2, np.sqrt(v1)


@right("q1")
def one_reading_at_a_time():
    def update_mean(y, m0, tau, sigma):
        mean, variance = m0, tau**2
        for reading in y:
            gain = variance / (variance + sigma**2)
            mean, variance = mean + gain * (reading - mean), (1 - gain) * variance
        return [mean, variance**0.5]


@wrong("q2", says="variances add")
def sds_added():
    def prior_sd(at, knots, tau):
        return tau * np.maximum(at[:, None] - knots, 0).sum(axis=1)


@wrong("q2", says="still to come")
def hinge_without_its_floor():
    def prior_sd(at, knots, tau):
        return tau * np.sqrt(((at[:, None] - knots) ** 2).sum(axis=1))


@wrong("q2", says="first two columns")
def line_included():
    def prior_sd(at, knots, tau):
        return tau * np.sqrt((kw.hinge_basis(at, knots) ** 2).sum(axis=1))


@right("q2")
def from_the_covariance_matrix():
    def prior_sd(at, knots, tau):
        A = kw.hinge_basis(at, knots).to_numpy()[:, 2:]
        return pd.Series(np.diag(A @ (tau**2 * np.eye(len(knots))) @ A.T) ** 0.5)


@wrong("q3", says="prior's precision")
def covariance_for_precision():
    def posterior(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X / sigma**2 + np.diag(prior_sds**2))
        return Q1 @ X.T @ y / sigma**2, Q1


@wrong("q3", says="as variances")
def prior_sds_not_squared():
    def posterior(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X / sigma**2 + np.diag(1 / prior_sds))
        return Q1 @ X.T @ y / sigma**2, Q1


@wrong("q3", says="every entry")
def vector_added_to_matrix():
    def posterior(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X / sigma**2 + 1 / prior_sds**2)
        return Q1 @ X.T @ y / sigma**2, Q1


@wrong("q3", says="σ² times too large")
def sigma_missing_from_mean():
    def posterior(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X / sigma**2 + np.diag(1 / prior_sds**2))
        return Q1 @ X.T @ y, Q1


@wrong("q3", says="covariance does not")
def ratio_form_without_sigma():
    def posterior(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X + np.diag(sigma**2 / prior_sds**2))
        return Q1 @ X.T @ y, Q1


@right("q3")
def prior_as_extra_observations():
    def posterior(X, y, prior_sds, sigma):
        inverse = np.linalg.pinv(np.vstack([X / sigma, np.diag(1 / prior_sds)]))
        return inverse[:, : len(y)] @ y / sigma, inverse @ inverse.T


@wrong("q4", says="one new reading")
def band_for_a_reading():
    def credible_band(x, y, knots, tau, sigma, at, level):
        fit = kw.AllKnots(x, y, knots).posterior(tau, sigma)
        reach = stats.norm.ppf((1 + level) / 2) * np.hypot(fit.sd(at), sigma)
        return fit.predict(at) - reach, fit.predict(at) + reach


@wrong("q4", says="whatever `level` is")
def always_95():
    def credible_band(x, y, knots, tau, sigma, at, level):
        return kw.AllKnots(x, y, knots).posterior(tau, sigma).band(at)


@wrong("q4", says="two tails")
def one_sided_quantile():
    def credible_band(x, y, knots, tau, sigma, at, level):
        fit = kw.AllKnots(x, y, knots).posterior(tau, sigma)
        reach = stats.norm.ppf(level) * fit.sd(at)
        return fit.predict(at) - reach, fit.predict(at) + reach


@wrong("q4", says="default knots")
def knots_not_passed():
    def credible_band(x, y, knots, tau, sigma, at, level):
        return kw.AllKnots(x, y).posterior(tau, sigma).band(at, level)


@wrong("q4", says="changed places")
def tau_and_sigma_swapped():
    def credible_band(x, y, knots, tau, sigma, at, level):
        return kw.AllKnots(x, y, knots).posterior(sigma, tau).band(at, level)


@right("q4")
def normal_interval():
    def credible_band(x, y, knots, tau, sigma, at, level):
        fit = kw.AllKnots(x, y, knots, flat_variance=1e6).posterior(tau, sigma)
        return np.array(stats.norm.interval(level, fit.predict(at), fit.sd(at)))


@wrong("q5", says="change of slope")
def time_unit_ignored():
    tau_si, sigma_si = 4 * 9.81, 23 * 9.81


@wrong("q5", says="wrong way")
def time_unit_inverted():
    tau_si, sigma_si = 4 * 9.81 / 1000, 23 * 9.81


@wrong("q5", says="ratio")
def ratio_kept():
    tau_si, sigma_si = 4 * 9810, 23 * 9810


@right("q5")
def rounded_by_calculator():
    tau_si = 39240
    sigma_si = 225.6


@wrong("q6", says="logarithm")
def log_tau_returned():
    def tau_for_edf(x, y, knots, sigma, edf):
        model = kw.AllKnots(x, y, knots)
        return optimize.brentq(lambda t: model.posterior(10**t, sigma).edf - edf, -8, 8)


@wrong("q6", says="two more")
def line_not_counted():
    def tau_for_edf(x, y, knots, sigma, edf):
        model = kw.AllKnots(x, y, knots)
        return optimize.brentq(lambda tau: model.posterior(tau, sigma).edf - 2 - edf, 1e-4, 1e4)


@wrong("q6", says="all five arguments")
def sigma_of_the_crash():
    def tau_for_edf(x, y, knots, sigma, edf):
        model = kw.AllKnots(x, y, knots)
        return optimize.brentq(lambda tau: model.posterior(tau, 23).edf - edf, 1e-4, 1e4)


@wrong("q6", says="not close enough")
def coarse_grid():
    def tau_for_edf(x, y, knots, sigma, edf):
        model = kw.AllKnots(x, y, knots)
        taus = np.geomspace(1e-4, 1e4, 50)
        return min(taus, key=lambda tau: abs(model.posterior(tau, sigma).edf - edf))


@right("q6")
def bisection():
    def tau_for_edf(x, y, knots, sigma, edf):
        model, low, high = kw.AllKnots(x, y, knots), 1e-4, 1e4
        while True:
            tau = (low * high) ** 0.5
            gap = model.posterior(tau, sigma).edf - edf
            if abs(gap) < 0.009:
                return tau
            low, high = (low, tau) if gap > 0 else (tau, high)


@wrong("q7", says="independent")
def covariances_ignored():
    def area(m1, Q1, knots, start, end):
        def up_to(t):
            return np.r_[t, t**2 / 2, np.maximum(t - knots, 0) ** 2 / 2]

        a = up_to(end) - up_to(start)
        return a @ m1, np.sqrt(a**2 @ np.diag(Q1))


@wrong("q7", says="before `start`")
def hinges_from_their_knots():
    def area(m1, Q1, knots, start, end):
        a = np.r_[end - start, (end**2 - start**2) / 2, np.maximum(end - knots, 0) ** 2 / 2]
        return a @ m1, np.sqrt(a @ Q1 @ a)


@wrong("q7", says="trapezium")
def one_trapezium():
    def area(m1, Q1, knots, start, end):
        a = (end - start) * kw.hinge_basis([start, end], knots).to_numpy().mean(axis=0)
        return a @ m1, np.sqrt(a @ Q1 @ a)


@right("q7")
def fine_trapezia():
    def area(m1, Q1, knots, start, end):
        t = np.linspace(start, end, 2001)
        a = np.trapezoid(kw.hinge_basis(t, knots).to_numpy(), t, axis=0)
        return float(a @ m1), float(a @ Q1 @ a) ** 0.5
