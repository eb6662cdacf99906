"""Right and wrong answers to ps12, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="increments")
def first_differences():
    def cost(y, f, tau, sigma):
        return np.sum((y - f) ** 2) + (sigma / tau) ** 2 * np.sum(np.diff(f) ** 2)


@wrong("q1", says="upside down")
def price_inverted():
    def cost(y, f, tau, sigma):
        return np.sum((y - f) ** 2) + (tau / sigma) ** 2 * np.sum(np.diff(f, 2) ** 2)


@wrong("q1", says="over two years")
def two_year_changes():
    def cost(y, f, tau, sigma):
        return np.sum((y - f) ** 2) + (sigma / tau) ** 2 * np.sum((f[2:] - f[:-2]) ** 2)


@wrong("q1", says="ratio of variances")
def price_not_squared():
    def cost(y, f, tau, sigma):
        return np.sum((y - f) ** 2) + sigma / tau * np.sum(np.diff(f, 2) ** 2)


@right("q1")
def term_by_term():
    def cost(y, f, tau, sigma):
        bends = [f[t - 1] - 2 * f[t] + f[t + 1] for t in range(1, len(f) - 1)]
        return (y - f) @ (y - f) + sum((sigma * bend / tau) ** 2 for bend in bends)


@wrong("q2", says="towards a constant")
def first_difference_matrix():
    def smooth(y, lam):
        D = np.diff(np.eye(len(y)), axis=0)
        H = np.linalg.inv(np.eye(len(y)) + lam * D.T @ D)
        return H @ y, np.trace(H)


@wrong("q2", says="wrong matrix")
def trace_before_inverting():
    def smooth(y, lam):
        D = np.diff(np.eye(len(y)), 2, axis=0)
        A = np.eye(len(y)) + lam * D.T @ D
        return np.linalg.solve(A, y), np.trace(A)


@wrong("q2", says="first and last")
def square_difference_matrix():
    def smooth(y, lam):
        n = len(y)
        D = np.eye(n, k=-1) - 2 * np.eye(n) + np.eye(n, k=1)
        H = np.linalg.inv(np.eye(n) + lam * D.T @ D)
        return H @ y, np.trace(H)


@right("q2")
def in_the_hinge_basis():
    def smooth(y, lam):
        n = len(y)
        X = kw.hinge_basis(np.arange(n), np.arange(1, n - 1)).to_numpy()
        H = X @ np.linalg.solve(X.T @ X + np.diag([0, 0] + [lam] * (n - 2)), X.T)
        return pd.Series(H @ y), H.diagonal().sum()


@wrong("q3", says="per year")
def rate_per_year():
    def warming_rate(years, y, start, end, seed):
        draws = kw.AllKnots(years, y).fit().sample([start, end], 10_000, seed)
        rates = (draws[:, 1] - draws[:, 0]) / (end - start)
        return rates.mean(), rates.std()


@wrong("q3", says="as independent")
def ends_taken_as_independent():
    def warming_rate(years, y, start, end, seed):
        fit, decades = kw.AllKnots(years, y).fit(), (end - start) / 10
        change = fit.predict(end) - fit.predict(start)
        return change / decades, np.hypot(fit.sd(start), fit.sd(end)) / decades


@wrong("q3", says="draws themselves")
def standard_error_of_the_draws():
    def warming_rate(years, y, start, end, seed):
        draws = kw.AllKnots(years, y).fit().sample([start, end], 10_000, seed)
        rates = 10 * (draws[:, 1] - draws[:, 0]) / (end - start)
        return rates.mean(), rates.std() / np.sqrt(len(rates))


@wrong("q3", says="whole change")
def change_for_rate():
    def warming_rate(years, y, start, end, seed):
        draws = kw.AllKnots(years, y).fit().sample([start, end], 10_000, seed)
        changes = draws[:, 1] - draws[:, 0]
        return changes.mean(), changes.std()


@right("q3")
def exactly_from_the_covariance():
    def warming_rate(years, y, start, end, seed):
        fit = kw.AllKnots(years, y).fit()
        first, last = kw.hinge_basis([start, end], fit.model.knots).to_numpy()
        a = 10 * (last - first) / (end - start)
        return a @ fit.coef, np.sqrt(a @ fit.cov @ a)


@wrong("q4", says="hindsight")
def later_years_used():
    def as_it_looked(years, y, tau, sigma, year):
        fit = kw.AllKnots(years, y).posterior(tau, sigma)
        return fit.predict(year), fit.sd(year)


@wrong("q4", says="forecast")
def year_itself_left_out():
    def as_it_looked(years, y, tau, sigma, year):
        fit = kw.AllKnots(years[years < year], y[years < year]).posterior(tau, sigma)
        return fit.predict(year), fit.sd(year)


@wrong("q4", says="chose τ and σ afresh")
def scales_refitted():
    def as_it_looked(years, y, tau, sigma, year):
        fit = kw.AllKnots(years[years <= year], y[years <= year]).fit()
        return fit.predict(year), fit.sd(year)


@right("q4")
def last_row_of_the_hat_matrix():
    def as_it_looked(years, y, tau, sigma, year):
        n = list(years).index(year) + 1
        D = np.diff(np.eye(n), 2, axis=0)
        weights = np.linalg.inv(np.eye(n) + (sigma / tau) ** 2 * D.T @ D)[-1]
        return [weights @ y[:n], sigma * weights[-1] ** 0.5]


@wrong("q5", says="measured as zero")
def gaps_filled_with_zeros():
    def bridge(y, lam):
        D = np.diff(np.eye(len(y)), 2, axis=0)
        return np.linalg.solve(np.eye(len(y)) + lam * D.T @ D, np.nan_to_num(y))


@wrong("q5", says="glued")
def gaps_closed():
    def bridge(y, lam):
        y = y[~np.isnan(y)]
        D = np.diff(np.eye(len(y)), 2, axis=0)
        return np.linalg.solve(np.eye(len(y)) + lam * D.T @ D, y)


@wrong("q5", says="inventions")
def gaps_interpolated_first():
    def bridge(y, lam):
        D = np.diff(np.eye(len(y)), 2, axis=0)
        return np.linalg.solve(np.eye(len(y)) + lam * D.T @ D, pd.Series(y).interpolate())


@wrong("q5", says="zero times NaN")
def missing_values_given_zero_weight():
    def bridge(y, lam):
        D, W = np.diff(np.eye(len(y)), 2, axis=0), np.diag(1.0 * ~np.isnan(y))
        return np.linalg.solve(W + lam * D.T @ D, W @ y)


@right("q5")
def as_one_least_squares_problem():
    def bridge(y, lam):
        seen, identity = np.isfinite(y), np.eye(len(y))
        rows = np.vstack([identity[seen], lam**0.5 * np.diff(identity, 2, axis=0)])
        return np.linalg.lstsq(rows, np.r_[y[seen], np.zeros(len(y) - 2)])[0]


@wrong("q6", says="whatever the noise")
def zero_taken_as_proof():
    verdict = "a"


@wrong("q6", says="price of a bend")
def direction_reversed():
    verdict = "b"


@wrong("q6", says="runs of warm years")
def evidence_thought_immune():
    verdict = "d"


@right("q6")
def in_capitals():
    verdict = "C"


@wrong("q7", says="no use of `rho`")
def memory_ignored():
    def smooth_with_memory(y, tau, sigma, rho):
        D = np.diff(np.eye(len(y)), 2, axis=0)
        Q = np.linalg.inv(np.eye(len(y)) / sigma**2 + D.T @ D / tau**2)
        return Q @ y / sigma**2, np.sqrt(np.diag(Q))


@wrong("q7", says="its precision belongs")
def correlation_not_inverted():
    def smooth_with_memory(y, tau, sigma, rho):
        t, D = np.arange(len(y)), np.diff(np.eye(len(y)), 2, axis=0)
        P = rho ** np.abs(t[:, None] - t) / sigma**2
        Q = np.linalg.inv(P + D.T @ D / tau**2)
        return Q @ P @ y, np.sqrt(np.diag(Q))


@wrong("q7", says="both places")
def data_not_reweighted():
    def smooth_with_memory(y, tau, sigma, rho):
        t, D = np.arange(len(y)), np.diff(np.eye(len(y)), 2, axis=0)
        Q = np.linalg.inv(
            np.linalg.inv(sigma**2 * rho ** np.abs(t[:, None] - t)) + D.T @ D / tau**2
        )
        return Q @ y / sigma**2, np.sqrt(np.diag(Q))


@right("q7")
def by_recovering_the_shocks():
    def smooth_with_memory(y, tau, sigma, rho):
        n = len(y)
        shocks = (np.eye(n) - rho * np.eye(n, k=-1)) / (sigma * np.sqrt(1 - rho**2))
        shocks[0, 0] = 1 / sigma
        inverse = np.linalg.pinv(np.vstack([shocks, np.diff(np.eye(n), 2, axis=0) / tau]))
        return np.array([inverse[:, :n] @ shocks @ y, np.linalg.norm(inverse, axis=1)])
