"""Right and wrong answers to ps14, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="lost the factor")
def two_forgotten():
    def lambda_max(X, y):
        return np.abs(StandardScaler().fit_transform(X).T @ y).max()


@wrong("q1", says="negatively correlated")
def sign_kept():
    def lambda_max(X, y):
        return 2 * (StandardScaler().fit_transform(X).T @ y).max()


@wrong("q1", says="haven't standardized")
def raw_columns():
    def lambda_max(X, y):
        return 2 * np.abs(X.T @ (y - y.mean())).max()


@wrong("q1", says="scikit-learn's alpha")
def alpha_returned():
    def lambda_max(X, y):
        return np.abs(StandardScaler().fit_transform(X).T @ y).max() / len(y)


@wrong("q1", says="n - 1")
def sample_sd():
    def lambda_max(X, y):
        return 2 * np.abs((y - y.mean()) @ X / X.std(axis=0, ddof=1)).max()


@right("q1")
def from_correlations():
    def lambda_max(X, y):
        return 2 * len(y) * y.std() * pd.DataFrame(X).corrwith(pd.Series(y)).abs().max()


@wrong("q2", says="for standardized columns")
def columns_taken_as_standardized():
    def sweep(X, y, beta, lam):
        for j, v in enumerate(X.T):
            b = v @ (y - X @ beta + v * beta[j]) / len(y)
            beta[j] = np.sign(b) * max(abs(b) - lam / (2 * len(y)), 0)
        return beta


@wrong("q2", says="twice as large")
def threshold_doubled():
    def sweep(X, y, beta, lam):
        for j, v in enumerate(X.T):
            b = beta[j] + v @ (y - X @ beta) / (v @ v)
            beta[j] = np.sign(b) * max(abs(b) - lam / (v @ v), 0)
        return beta


@wrong("q2", says="starting values")
def all_updated_at_once():
    def sweep(X, y, beta, lam):
        squares = (X**2).sum(axis=0)
        b = beta + X.T @ (y - X @ beta) / squares
        return np.sign(b) * np.maximum(np.abs(b) - lam / (2 * squares), 0)


@wrong("q2", says="full residual")
def full_residual():
    def sweep(X, y, beta, lam):
        for j, v in enumerate(X.T):
            pull = v @ (y - X @ beta)
            beta[j] = np.sign(pull) * max(abs(pull) - lam / 2, 0) / (v @ v)
        return beta


@wrong("q2", says="off the fee")
def hard_threshold():
    def sweep(X, y, beta, lam):
        for j, v in enumerate(X.T):
            pull = v @ (y - X @ beta + v * beta[j])
            beta[j] = pull / (v @ v) if abs(pull) > lam / 2 else 0
        return beta


@right("q2")
def running_residual_in_place():
    def sweep(X, y, beta, lam):
        residual = y - X @ beta
        for j, v in enumerate(X.T):
            residual += v * beta[j]
            beta[j] = (v @ residual - np.clip(v @ residual, -lam / 2, lam / 2)) / (v @ v)
            residual -= v * beta[j]
        return list(beta)


@wrong("q3", says="different scale")
def alpha_is_lambda():
    def sklearn_slopes(X, y, lam):
        return Lasso(alpha=lam).fit(X / X.std(axis=0), y).coef_ / X.std(axis=0)


@wrong("q3", says="twice as strong")
def alpha_is_lambda_over_n():
    def sklearn_slopes(X, y, lam):
        return Lasso(alpha=lam / len(y)).fit(X / X.std(axis=0), y).coef_ / X.std(axis=0)


@wrong("q3", says="doesn't standardize")
def columns_left_raw():
    def sklearn_slopes(X, y, lam):
        return Lasso(alpha=lam / (2 * len(y))).fit(X, y).coef_


@wrong("q3", says="per standard deviation")
def left_in_z_scores():
    def sklearn_slopes(X, y, lam):
        return Lasso(alpha=lam / (2 * len(y))).fit(StandardScaler().fit_transform(X), y).coef_


@wrong("q3", says="n - 1")
def pandas_sd():
    def sklearn_slopes(X, y, lam):
        sds = pd.DataFrame(X).std().to_numpy()
        return Lasso(alpha=lam / (2 * len(y))).fit(X / sds, y).coef_ / sds


@wrong("q3", says="wrong way")
def multiplied_by_the_sds():
    def sklearn_slopes(X, y, lam):
        Z = StandardScaler().fit_transform(X)
        return Lasso(alpha=lam / (2 * len(y))).fit(Z, y).coef_ * X.std(axis=0)


@right("q3")
def scaled_without_centring():
    def sklearn_slopes(X, y, lam):
        model = Lasso(alpha=0.5 * lam / len(X), selection="random", random_state=1)
        return pd.Series(model.fit(X / X.std(axis=0), y).coef_ / X.std(axis=0))


@wrong("q4", says="still shrunken")
def not_refitted():
    def refit(X, y, lam):
        return kw.lasso_path(X, y, [lam]).coefs.iloc[0]


@wrong("q4", says="no intercept")
def no_intercept():
    def refit(X, y, lam):
        chosen = kw.lasso_path(X, y, [lam]).coefs.to_numpy()[0] != 0
        return np.linalg.lstsq(X * chosen, y)[0]


@wrong("q4", says="erased")
def full_fit_masked():
    def refit(X, y, lam):
        chosen = kw.lasso_path(X, y, [lam]).coefs.to_numpy()[0] != 0
        return LinearRegression().fit(X, y).coef_ * chosen


@wrong("q4", says="is negative")
def positive_only():
    def refit(X, y, lam):
        chosen = kw.lasso_path(X, y, [lam]).coefs.to_numpy()[0] > 0
        return LinearRegression().fit(X * chosen, y).coef_


@wrong("q4", says="need their zeros")
def zeros_left_out():
    def refit(X, y, lam):
        chosen = kw.lasso_path(X, y, [lam]).coefs.to_numpy()[0] != 0
        return LinearRegression().fit(X[:, chosen], y).coef_


@wrong("q4", says="per standard deviation")
def refitted_on_z_scores():
    def refit(X, y, lam):
        chosen = kw.lasso_path(X, y, [lam]).coefs.to_numpy()[0] != 0
        slopes = np.zeros(X.shape[1])
        slopes[chosen] = np.linalg.lstsq(StandardScaler().fit_transform(X)[:, chosen], y)[0]
        return slopes


@right("q4")
def with_scikit_learn():
    def refit(X, y, lam):
        lasso = Lasso(alpha=lam / (2 * len(y))).fit(StandardScaler().fit_transform(X), y)
        slopes, chosen = lasso.coef_.copy(), np.flatnonzero(lasso.coef_)
        if len(chosen):
            slopes[chosen] = LinearRegression().fit(X[:, chosen], y).coef_
        return slopes


@wrong("q5", says="tunes λ")
def cross_validation_trusted():
    repair = "a"


@wrong("q5", says="already helped")
def split_after_choosing():
    repair = "b"


@wrong("q5", says="made the features look good")
def halves_rejoined():
    repair = "d"


@right("q5")
def in_capitals():
    repair = "C"


@wrong("q6", says="counts")
def counts_returned():
    def selection_shares(X, y, lam, subsets):
        return sum(kw.lasso_path(X[i], y[i], [lam]).coefs.iloc[0] != 0 for i in subsets)


@wrong("q6", says="coefficients themselves")
def coefficients_averaged():
    def selection_shares(X, y, lam, subsets):
        return pd.concat([kw.lasso_path(X[i], y[i], [lam]).coefs for i in subsets]).mean()


@wrong("q6", says="negative coefficient")
def negative_ones_missed():
    def selection_shares(X, y, lam, subsets):
        return pd.concat([kw.lasso_path(X[i], y[i], [lam]).coefs > 0 for i in subsets]).mean()


@wrong("q6", says="all the rows")
def subsets_ignored():
    def selection_shares(X, y, lam, subsets):
        return pd.concat([kw.lasso_path(X, y, [lam]).coefs != 0 for _ in subsets]).mean()


@right("q6")
def stacked_in_pandas():
    def selection_shares(X, y, lam, subsets):
        fits = pd.concat([kw.lasso_path(X[i], y[i], [lam]).coefs for i in subsets])
        return (fits.abs() > 1e-10).mean()


@wrong("q7", says="empty model")
def second_largest_correlation():
    def second_entry(Z, y):
        return np.sort(2 * np.abs(Z.T @ y))[-2]


@wrong("q7", says="least-squares residuals")
def first_fully_fitted():
    def second_entry(Z, y):
        z = Z[:, np.abs(Z.T @ y).argmax()]
        return 2 * np.abs(Z.T @ (y - z * (z @ y) / len(y))).max()


@wrong("q7", says="positive coefficient")
def one_sign_only():
    def second_entry(Z, y):
        c = 2 * Z.T @ y
        j = np.abs(c).argmax()
        r = Z.T @ Z[:, j] / len(y)
        others = [k for k in range(len(c)) if k != j]
        return max((c[k] - r[k] * c[j]) / (1 - r[k] * np.sign(c[j])) for k in others)


@wrong("q7", says="first predictor's coefficient is negative")
def first_taken_as_positive():
    def second_entry(Z, y):
        c = 2 * Z.T @ y
        j = np.abs(c).argmax()
        r = np.delete(Z.T @ Z[:, j] / len(y), j)
        level = np.delete(c, j) - r * c[j]
        return max((level / (1 - r)).max(), (-level / (1 + r)).max())


@right("q7")
def by_bisection():
    def second_entry(Z, y):
        j = np.abs(Z.T @ y).argmax()
        pull, others = Z[:, j] @ y, np.delete(Z, j, axis=1)
        low, high = 0, 2 * abs(pull)
        while high - low > 1e-4 * high:
            lam = (low + high) / 2
            e = y - Z[:, j] * (pull - np.sign(pull) * lam / 2) / len(y)
            low, high = (lam, high) if 2 * np.abs(others.T @ e).max() > lam else (low, lam)
        return high
