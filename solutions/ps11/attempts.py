"""Right and wrong answers to ps11, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="variances add")
def sds_added():
    def bets(y, taus, sigma):
        return stats.norm.pdf(np.mean(y), 0, taus + sigma / np.sqrt(len(y)))


@wrong("q1", says="noise of a single reading")
def n_left_out():
    def bets(y, taus, sigma):
        return stats.norm.pdf(np.mean(y), 0, np.sqrt(taus**2 + sigma**2))


@wrong("q1", says="takes a standard deviation")
def variance_as_scale():
    def bets(y, taus, sigma):
        return stats.norm.pdf(np.mean(y), 0, taus**2 + sigma**2 / len(y))


@wrong("q1", says="prior's density")
def noise_left_out():
    def bets(y, taus, sigma):
        return stats.norm.pdf(np.mean(y), 0, taus)


@right("q1")
def density_written_out():
    def bets(y, taus, sigma):
        variances = [tau**2 + sigma**2 / len(y) for tau in taus]
        return [np.exp(-(y.mean() ** 2) / (2 * v)) / np.sqrt(2 * np.pi * v) for v in variances]


@wrong("q2", says="spreading its bet")
def determinant_left_out():
    def log_evidence(X, y, prior_sds, sigma):
        Sigma = X @ np.diag(prior_sds**2) @ X.T + sigma**2 * np.eye(len(y))
        return -(y @ np.linalg.solve(Sigma, y) + len(y) * np.log(2 * np.pi)) / 2


@wrong("q2", says="built from variances")
def sds_not_squared():
    def log_evidence(X, y, prior_sds, sigma):
        Sigma = X @ np.diag(prior_sds) @ X.T + sigma * np.eye(len(y))
        return stats.multivariate_normal.logpdf(y, cov=Sigma)


@wrong("q2", says="as independent")
def readings_scored_separately():
    def log_evidence(X, y, prior_sds, sigma):
        return stats.norm.logpdf(y, 0, np.sqrt(X**2 @ prior_sds**2 + sigma**2)).sum()


@wrong("q2", says="overflowed")
def log_of_the_determinant():
    def log_evidence(X, y, prior_sds, sigma):
        Sigma = X @ np.diag(prior_sds**2) @ X.T + sigma**2 * np.eye(len(y))
        log_volume = np.log(np.linalg.det(Sigma))
        return -(y @ np.linalg.inv(Sigma) @ y + log_volume + len(y) * np.log(2 * np.pi)) / 2


@right("q2")
def through_the_small_matrices():
    def log_evidence(X, y, prior_sds, sigma):
        Q1 = np.linalg.inv(X.T @ X / sigma**2 + np.diag(prior_sds**-2))
        m1 = Q1 @ X.T @ y / sigma**2
        joint = stats.norm.logpdf(y, X @ m1, sigma).sum()
        joint += stats.norm.logpdf(m1, 0, prior_sds).sum()
        return joint + np.linalg.slogdet(2 * np.pi * Q1)[1] / 2


@right("q2")
def with_scipys_density():
    def log_evidence(X, y, prior_sds, sigma):
        Sigma = (X * prior_sds**2) @ X.T + sigma**2 * np.eye(len(y))
        return stats.multivariate_normal(np.zeros(len(y)), Sigma).logpdf(y)


@wrong("q3", says="upside down")
def volumes_inverted():
    def occam_penalty(m1, Q1, prior_sds):
        volumes = np.linalg.slogdet(Q1)[1] - np.log(prior_sds**2).sum()
        return np.sum((m1 / prior_sds) ** 2) / 2, volumes / 2


@wrong("q3", says="only the diagonal")
def covariances_ignored():
    def occam_penalty(m1, Q1, prior_sds):
        return np.sum((m1 / prior_sds) ** 2) / 2, np.log(prior_sds**2 / np.diag(Q1)).sum() / 2


@wrong("q3", says="holds variances")
def sds_for_variances():
    def occam_penalty(m1, Q1, prior_sds):
        volumes = np.log(prior_sds).sum() - np.linalg.slogdet(Q1)[1]
        return np.sum(m1**2 / prior_sds) / 2, volumes / 2


@right("q3")
def in_units_of_the_prior():
    def occam_penalty(m1, Q1, prior_sds):
        z, narrowed = m1 / prior_sds, Q1 / np.outer(prior_sds, prior_sds)
        return [z @ z / 2, -np.log(np.linalg.eigvalsh(narrowed)).sum() / 2]


@wrong("q4", says="least evidence")
def minimized():
    def grid_search(x, y, knots, taus, sigmas):
        surface = kw.AllKnots(x, y, knots).log_evidence(taus[:, None], sigmas)
        i, j = np.unravel_index(surface.argmin(), surface.shape)
        return taus[i], sigmas[j], i in (0, len(taus) - 1) or j in (0, len(sigmas) - 1)


@wrong("q4", says="every pair")
def only_the_diagonal():
    def grid_search(x, y, knots, taus, sigmas):
        i = kw.AllKnots(x, y, knots).log_evidence(taus, sigmas).argmax()
        return taus[i], sigmas[i], i in (0, len(taus) - 1)


@wrong("q4", says="edge in σ")
def only_taus_edges():
    def grid_search(x, y, knots, taus, sigmas):
        surface = kw.AllKnots(x, y, knots).log_evidence(taus[:, None], sigmas)
        i, j = np.unravel_index(surface.argmax(), surface.shape)
        return taus[i], sigmas[j], i in (0, len(taus) - 1)


@wrong("q4", says="largest τ")
def last_index_off_by_one():
    def grid_search(x, y, knots, taus, sigmas):
        surface = kw.AllKnots(x, y, knots).log_evidence(taus[:, None], sigmas)
        i, j = np.unravel_index(surface.argmax(), surface.shape)
        return taus[i], sigmas[j], i in (0, len(taus)) or j in (0, len(sigmas))


@right("q4")
def pair_by_pair():
    def grid_search(x, y, knots, taus, sigmas):
        model = kw.AllKnots(x, y, knots)
        pairs = [(tau, sigma) for tau in taus for sigma in sigmas]
        tau, sigma = max(pairs, key=lambda pair: model.log_evidence(*pair))
        inside = (taus.min() < tau < taus.max()) & (sigmas.min() < sigma < sigmas.max())
        return [tau, sigma, ~inside]


@wrong("q5", says="per unit of y")
def units_compared():
    fair = ["a", "b", "e"]


@wrong("q5", says="fewer readings")
def data_sets_compared():
    fair = ["b", "c", "e"]


@wrong("q5", says="vague prior")
def vague_priors_compared():
    fair = ["b", "d", "e"]


@wrong("q5", says="averaged out")
def knot_counts_thought_unfair():
    fair = ["e"]


@right("q5")
def as_a_set():
    fair = {"E", "B"}


@wrong("q6", says="disagree")
def spread_of_the_means_left_out():
    def average_over_tau(log_evidences, means, sds):
        weights = np.exp(log_evidences - log_evidences.max())
        weights /= weights.sum()
        return weights @ means, np.sqrt(weights @ sds**2)


@wrong("q6", says="its logarithm")
def weighted_by_log_evidence():
    def average_over_tau(log_evidences, means, sds):
        weights = log_evidences / log_evidences.sum()
        mean = weights @ means
        return mean, np.sqrt(weights @ (sds**2 + (means - mean) ** 2))


@wrong("q6", says="plug-in")
def best_tau_plugged_in():
    def average_over_tau(log_evidences, means, sds):
        return means[log_evidences.argmax()], sds[log_evidences.argmax()]


@wrong("q6", says="rounds to zero")
def exponentiated_directly():
    def average_over_tau(log_evidences, means, sds):
        weights = np.exp(log_evidences) / np.exp(log_evidences).sum()
        mean = weights @ means
        return mean, np.sqrt(weights @ (sds**2 + (means - mean) ** 2))


@right("q6")
def through_the_second_moment():
    def average_over_tau(log_evidences, means, sds):
        weights = np.exp(log_evidences - np.logaddexp.reduce(log_evidences))
        mean, square = np.average([means, means**2 + sds**2], axis=1, weights=weights)
        return np.array([mean, np.sqrt(square - mean**2)])


@wrong("q7", says="learn nothing")
def prior_never_updated():
    def scores(X, y, prior_sds, noise_sds):
        return stats.norm.logpdf(y, 0, np.sqrt(X**2 @ prior_sds**2 + noise_sds**2))


@wrong("q7", says="already seen")
def reading_predicts_itself():
    def scores(X, y, prior_sds, noise_sds):
        result = []
        for i, a in enumerate(X):
            Z, z = (X / noise_sds[:, None])[: i + 1], (y / noise_sds)[: i + 1]
            Q = np.linalg.inv(Z.T @ Z + np.diag(prior_sds**-2))
            sd = np.sqrt(a @ Q @ a + noise_sds[i] ** 2)
            result.append(stats.norm.logpdf(y[i], a @ Q @ Z.T @ z, sd))
        return result


@wrong("q7", says="curve were known")
def curve_taken_as_known():
    def scores(X, y, prior_sds, noise_sds):
        result = []
        for i, a in enumerate(X):
            Z, z = (X / noise_sds[:, None])[:i], (y / noise_sds)[:i]
            Q = np.linalg.inv(Z.T @ Z + np.diag(prior_sds**-2))
            result.append(stats.norm.logpdf(y[i], a @ Q @ Z.T @ z, noise_sds[i]))
        return result


@wrong("q7", says="its own noise")
def noise_left_out_of_the_prediction():
    def scores(X, y, prior_sds, noise_sds):
        result = []
        for i, a in enumerate(X):
            Z, z = (X / noise_sds[:, None])[:i], (y / noise_sds)[:i]
            Q = np.linalg.inv(Z.T @ Z + np.diag(prior_sds**-2))
            result.append(stats.norm.logpdf(y[i], a @ Q @ Z.T @ z, np.sqrt(a @ Q @ a)))
        return result


@right("q7")
def differences_of_evidences():
    def scores(X, y, prior_sds, noise_sds):
        Sigma = (X * prior_sds**2) @ X.T + np.diag(noise_sds**2)
        so_far = [
            stats.multivariate_normal.logpdf(y[:i], cov=Sigma[:i, :i]) for i in range(1, len(y) + 1)
        ]
        return np.diff(so_far, prepend=0)
