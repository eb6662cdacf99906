"""Right and wrong answers to ps13, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="their own means")
def scaled_by_themselves():
    def z_scores(X_train, X_new):
        return StandardScaler().fit_transform(X_new)


@wrong("q1", says="pooled")
def sets_pooled():
    def z_scores(X_train, X_new):
        return StandardScaler().fit(np.vstack([X_train, X_new])).transform(X_new)


@wrong("q1", says="n - 1")
def sample_sd():
    def z_scores(X_train, X_new):
        return (X_new - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)


@wrong("q1", says="whole matrix")
def axis_forgotten():
    def z_scores(X_train, X_new):
        return (X_new - X_train.mean()) / X_train.std()


@right("q1")
def with_pandas():
    def z_scores(X_train, X_new):
        train = pd.DataFrame(X_train)
        return (pd.DataFrame(X_new) - train.mean()) / train.std(ddof=0)


@wrong("q2", says="per standard deviation")
def left_in_z_scores():
    def ridge_formula(X, y, lam):
        Z = StandardScaler().fit_transform(X)
        return y.mean(), np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ y)


@wrong("q2", says="where they are all zero")
def intercept_not_converted():
    def ridge_formula(X, y, lam):
        Z = StandardScaler().fit_transform(X)
        return y.mean(), np.linalg.inv(Z.T @ Z + lam * np.eye(Z.shape[1])) @ Z.T @ y / X.std(0)


@wrong("q2", says="penalized the intercept")
def intercept_penalized():
    def ridge_formula(X, y, lam):
        D = np.column_stack([np.ones(len(y)), StandardScaler().fit_transform(X)])
        beta = np.linalg.solve(D.T @ D + lam * np.eye(D.shape[1]), D.T @ y)
        slopes = beta[1:] / X.std(axis=0)
        return beta[0] - X.mean(axis=0) @ slopes, slopes


@wrong("q2", says="raw slopes")
def not_standardized():
    def ridge_formula(X, y, lam):
        centred = X - X.mean(axis=0)
        slopes = np.linalg.solve(centred.T @ centred + lam * np.eye(X.shape[1]), centred.T @ y)
        return y.mean() - X.mean(axis=0) @ slopes, slopes


@wrong("q2", says="n - 1")
def pandas_sd():
    def ridge_formula(X, y, lam):
        X = pd.DataFrame(X)
        Z = ((X - X.mean()) / X.std()).to_numpy()
        slopes = np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T @ y) / X.std()
        return y.mean() - X.mean() @ slopes, slopes


@wrong("q2", says="every entry")
def identity_forgotten():
    def ridge_formula(X, y, lam):
        Z = (X - X.mean(axis=0)) / X.std(axis=0)
        slopes = np.linalg.solve(Z.T @ Z + lam, Z.T @ y) / X.std(axis=0)
        return y.mean() - X.mean(axis=0) @ slopes, slopes


@wrong("q2", says="without `cross_validate_path`")
def the_refit_of_a_cross_validation():
    def ridge_formula(X, y, lam):
        cv = kw.cross_validate_path(X, y, "ridge", [lam], folds=2)
        heights = cv.predict(np.vstack([np.zeros(X.shape[1]), np.eye(X.shape[1])]))
        return heights[0], heights[1:] - heights[0]


@right("q2")
def penalty_as_extra_rows():
    def ridge_formula(X, y, lam):
        n, p = X.shape
        rows = np.block([[np.ones((n, 1)), X], [np.zeros((p, 1)), lam**0.5 * np.diag(X.std(0))]])
        coef = np.linalg.lstsq(rows, np.r_[y, np.zeros(p)])[0]
        return [coef[0], list(coef[1:])]


@wrong("q3", says="colleague's numbers")
def scaled_outside_the_fold():
    def fold_errors(X, y, lam, fold):
        Z, errors = (X - X.mean(axis=0)) / X.std(axis=0), []
        for k in np.unique(fold):
            model = Ridge(alpha=lam).fit(Z[fold != k], y[fold != k])
            errors.append(np.mean((y[fold == k] - model.predict(Z[fold == k])) ** 2))
        return errors


@wrong("q3", says="their own statistics")
def held_out_scaled_alone():
    def fold_errors(X, y, lam, fold):
        scale, errors = StandardScaler().fit_transform, []
        for k in np.unique(fold):
            model = Ridge(alpha=lam).fit(scale(X[fold != k]), y[fold != k])
            errors.append(np.mean((y[fold == k] - model.predict(scale(X[fold == k]))) ** 2))
        return errors


@wrong("q3", says="so has the standardizing")
def scaling_removed():
    def fold_errors(X, y, lam, fold):
        fits = [Ridge(alpha=lam).fit(X[fold != k], y[fold != k]) for k in np.unique(fold)]
        return [np.mean((y - fit.predict(X))[fold == k] ** 2) for k, fit in enumerate(fits)]


@wrong("q3", says="mean of all")
def mean_of_all_y():
    def fold_errors(X, y, lam, fold):
        centred, errors = y - y.mean(), []
        for k in np.unique(fold):
            Z = StandardScaler().fit(X[fold != k]).transform(X)
            beta = Ridge(alpha=lam).fit(Z[fold != k], centred[fold != k]).coef_
            errors.append(np.mean((centred - Z @ beta)[fold == k] ** 2))
        return errors


@right("q3")
def library_scales_inside():
    def fold_errors(X, y, lam, fold):
        predicted = np.empty(len(y))
        for k in set(fold):
            path = kw.ridge_path(X[fold != k], y[fold != k], [lam])
            predicted[fold == k] = path.predict(X[fold == k], lam)
        return pd.Series((y - predicted) ** 2).groupby(fold).mean()


@wrong("q4", says="least shrinkage")
def smallest_under_the_ceiling():
    def one_se_lambda(lambdas, errors):
        table = pd.DataFrame(errors, columns=lambdas)
        best = table.mean().idxmin()
        return lambdas[table.mean() <= table[best].mean() + table[best].sem()].min()


@wrong("q4", says="divide by K - 1")
def population_sd():
    def one_se_lambda(lambdas, errors):
        mean, se = errors.mean(axis=0), errors.std(axis=0) / len(errors) ** 0.5
        return lambdas[mean <= (mean + se)[mean.argmin()]].max()


@wrong("q4", says="too high")
def sd_for_standard_error():
    def one_se_lambda(lambdas, errors):
        mean, sd = errors.mean(axis=0), errors.std(axis=0, ddof=1)
        return lambdas[mean <= (mean + sd)[mean.argmin()]].max()


@wrong("q4", says="its own standard error")
def each_with_its_own_error():
    def one_se_lambda(lambdas, errors):
        table = pd.DataFrame(errors)
        return lambdas[table.mean() - table.sem() <= table.mean().min()].max()


@wrong("q4", says="last in the list")
def order_assumed():
    def one_se_lambda(lambdas, errors):
        average, se = errors.mean(axis=0), errors.std(axis=0, ddof=1) / np.sqrt(len(errors))
        return lambdas[average <= average.min() + se[average.argmin()]][-1]


@right("q4")
def walking_down_from_the_largest():
    def one_se_lambda(lambdas, errors):
        table = pd.DataFrame(errors, columns=lambdas)
        best = table[table.mean().idxmin()]
        ceiling = best.mean() + best.sem()
        return next(lam for lam in sorted(lambdas)[::-1] if table[lam].mean() <= ceiling)


@wrong("q5", says="square root")
def root_forgotten():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        cv = kw.cross_validate_path(X, y, "ridge", lambdas, folds=5)
        return np.mean((y_new - cv.predict(X_new)) ** 2)


@wrong("q5", says="new samples choose")
def tuned_on_the_new_samples():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        misses = y_new[:, None] - kw.ridge_path(X, y, lambdas).predict(X_new)
        return np.sqrt((misses**2).mean(axis=0).min())


@wrong("q5", says="of the training samples")
def cross_validated_error():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        return kw.cross_validate_path(X, y, "ridge", lambdas, folds=5).errors.min() ** 0.5


@wrong("q5", says="one-standard-error")
def one_se_rule_used():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        cv = kw.cross_validate_path(X, y, "ridge", lambdas, folds=5)
        return np.sqrt(np.mean((y_new - cv.predict(X_new, "one_se")) ** 2))


@wrong("q5", says="ten folds")
def default_folds():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        cv = kw.cross_validate_path(X, y, "ridge", lambdas)
        return np.sqrt(np.mean((y_new - cv.predict(X_new)) ** 2))


@right("q5")
def refitted_in_a_pipeline():
    def new_sample_rmse(X, y, X_new, y_new, lambdas):
        lam = kw.cross_validate_path(X, y, lambdas=lambdas, folds=5).best_lambda
        model = make_pipeline(StandardScaler(), Ridge(alpha=lam)).fit(X, y)
        return np.linalg.norm(y_new - model.predict(X_new)) / len(y_new) ** 0.5


@wrong("q6", says="very narrow")
def ratio_inverted():
    tau = 2 * 0.00002**0.5


@wrong("q6", says="prior's variance")
def variance_given():
    tau = 2**2 / 0.00002


@wrong("q6", says="ratio of standard deviations")
def nothing_squared():
    tau = 2 / 0.00002


@right("q6")
def three_figures():
    tau = 447


@wrong("q7", says="intercept as known")
def intercept_taken_as_known():
    def bias_and_variance(Z, beta, sigma, lam, z):
        w = z @ np.linalg.inv(Z.T @ Z + lam * np.eye(len(z))) @ Z.T
        return (w @ Z - z) @ beta, sigma**2 * w @ w


@wrong("q7", says="posterior variance")
def posterior_variance():
    def bias_and_variance(Z, beta, sigma, lam, z):
        a = np.linalg.solve(Z.T @ Z + lam * np.eye(len(z)), z)
        return -lam * a @ beta, sigma**2 * (1 / len(Z) + a @ z)


@wrong("q7", says="belongs to least squares")
def least_squares_variance():
    def bias_and_variance(Z, beta, sigma, lam, z):
        bias = z @ (np.linalg.solve(Z.T @ Z + lam * np.eye(len(z)), Z.T @ Z @ beta) - beta)
        return bias, sigma**2 * (1 / len(Z) + z @ np.linalg.pinv(Z.T @ Z) @ z)


@wrong("q7", says="squared the bias")
def bias_squared():
    def bias_and_variance(Z, beta, sigma, lam, z):
        w = 1 / len(Z) + Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(len(z)), z)
        return ((w @ Z - z) @ beta) ** 2, sigma**2 * w @ w


@wrong("q7", says="`sigma` is a standard deviation")
def sigma_not_squared():
    def bias_and_variance(Z, beta, sigma, lam, z):
        weights = 1 / len(Z) + Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(len(z)), z)
        return weights @ Z @ beta - z @ beta, sigma * weights @ weights


@right("q7")
def through_the_svd():
    def bias_and_variance(Z, beta, sigma, lam, z):
        _, d, Vt = np.linalg.svd(Z, full_matrices=False)
        gain = (Vt @ z) * d / (d**2 + lam)
        return [gain @ (d * (Vt @ beta)) - z @ beta, sigma**2 * (1 / len(Z) + gain @ gain)]
