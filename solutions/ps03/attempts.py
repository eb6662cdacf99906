"""Right and wrong answers to ps03, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="no intercept")
def ones_left_out():
    def coefficients(predictors, y):
        return np.linalg.solve(predictors.T @ predictors, predictors.T @ y)


@wrong("q1", says="intercept first")
def ones_last():
    def coefficients(predictors, y):
        X = np.column_stack([predictors, np.ones(len(y))])
        return np.linalg.solve(X.T @ X, X.T @ y)


@wrong("q1", says="one at a time")
def separate_lines():
    def coefficients(predictors, y):
        centred = predictors - predictors.mean(axis=0)
        slopes = y @ centred / np.sum(centred**2, axis=0)
        return [y.mean() - predictors.mean(axis=0) @ slopes, *slopes]


@wrong("q1", says="without `GLS`")
def generalized_least_squares():
    import statsmodels.api as sm

    def coefficients(predictors, y):
        return sm.GLS(y, sm.add_constant(predictors)).fit().params


@wrong("q1", says="without `ridge_path`")
def ridge_without_a_penalty():
    def coefficients(predictors, y):
        path = kw.ridge_path(predictors, y, [0])
        return np.r_[path.intercepts[0], path.coefs.iloc[0]]


@right("q1")
def centred_first():
    def coefficients(predictors, y):
        slopes = np.linalg.pinv(predictors - predictors.mean(axis=0)) @ y
        return [y.mean() - predictors.mean(axis=0) @ slopes, *slopes]


@wrong("q2", says="one kilogram")
def per_kilogram():
    ash_alone, ash_adjusted = -0.05985, 0.05566


@wrong("q2", says="only cement")
def cement_alone_held():
    ash_alone, ash_adjusted = -5.985, -0.104


@wrong("q2", says="all seven")
def every_ingredient_held():
    ash_alone, ash_adjusted = -5.985, 10.598


@right("q2")
def to_two_places():
    ash_alone = -5.99
    ash_adjusted = 5.57


@wrong("q3", says="wrong way round")
def companion_slopes_reversed():
    def contributions(predictors, slopes, j):
        return slopes * [np.polyfit(column, predictors[:, j], 1)[0] for column in predictors.T]


@wrong("q3", says="correlation")
def correlations_for_slopes():
    def contributions(predictors, slopes, j):
        return slopes * np.corrcoef(predictors.T)[j]


@wrong("q3", says="needs an intercept")
def companions_through_the_origin():
    def contributions(predictors, slopes, j):
        return slopes * (predictors[:, j] @ predictors) / np.sum(predictors[:, j] ** 2)


@right("q3")
def from_covariances():
    def contributions(predictors, slopes, j):
        covariances = np.cov(predictors.T)[j]
        return list(slopes * covariances / covariances[j])


@wrong("q4", says="plain R²")
def not_adjusted():
    def adjusted_r_squared(y, fitted, p):
        return np.corrcoef(y, fitted)[0, 1] ** 2


@wrong("q4", says="intercept")
def intercept_not_counted():
    def adjusted_r_squared(y, fitted, p):
        return 1 - np.sum((y - fitted) ** 2) / (len(y) - p) / np.var(y, ddof=1)


@wrong("q4", says="TSS by n")
def tss_over_n():
    def adjusted_r_squared(y, fitted, p):
        return 1 - np.sum((y - fitted) ** 2) / (len(y) - p - 1) / np.var(y)


@right("q4")
def from_plain_r_squared():
    def adjusted_r_squared(y, fitted, p):
        r_squared = np.corrcoef(y, fitted)[0, 1] ** 2
        return r_squared - (1 - r_squared) * p / (len(y) - p - 1)


@wrong("q5", says="per added column")
def gain_not_shared():
    def f_test(X_small, X_big, y):
        small, big = (np.linalg.lstsq(X, y)[1][0] for X in (X_small, X_big))
        q, df = X_big.shape[1] - X_small.shape[1], len(y) - X_big.shape[1]
        f = (small - big) / (big / df)
        return f, stats.f.sf(f, q, df)


@wrong("q5", says="twice")
def intercept_counted_twice():
    def f_test(X_small, X_big, y):
        small, big = (np.linalg.lstsq(X, y)[1][0] for X in (X_small, X_big))
        q, df = X_big.shape[1] - X_small.shape[1], len(y) - X_big.shape[1] - 1
        f = (small - big) / q / (big / df)
        return f, stats.f.sf(f, q, df)


@wrong("q5", says="wrong tail")
def lower_tail():
    def f_test(X_small, X_big, y):
        small, big = (np.linalg.lstsq(X, y)[1][0] for X in (X_small, X_big))
        q, df = X_big.shape[1] - X_small.shape[1], len(y) - X_big.shape[1]
        f = (small - big) / q / (big / df)
        return f, stats.f.cdf(f, q, df)


@right("q5")
def by_pythagoras():
    def f_test(X_small, X_big, y):
        near, nearer = (X @ np.linalg.pinv(X) @ y for X in (X_small, X_big))
        q, df = X_big.shape[1] - X_small.shape[1], len(y) - X_big.shape[1]
        f = np.sum((nearer - near) ** 2) / q / (np.sum((y - nearer) ** 2) / df)
        return [f, 1 - stats.f.cdf(f, q, df)]


@wrong("q6", says="holds water fixed")
def declared_useless():
    conclusion = "a"


@wrong("q6", says="assuming")
def p_value_as_a_probability():
    conclusion = "c"


@wrong("q6", says="different questions")
def one_must_be_a_fluke():
    conclusion = "d"


@right("q6")
def in_capitals():
    conclusion = "B"


@wrong("q7", says="independent")
def errors_taken_as_independent():
    def swap(X, y, out, into, amount):
        inverse = np.linalg.inv(X.T @ X)
        beta = inverse @ X.T @ y
        variances = np.sum((y - X @ beta) ** 2) / (len(y) - X.shape[1]) * np.diag(inverse)
        return amount * (beta[into] - beta[out]), amount * np.sqrt(variances[[out, into]].sum())


@wrong("q7", says="don't add or subtract")
def errors_added():
    def swap(X, y, out, into, amount):
        inverse = np.linalg.inv(X.T @ X)
        beta = inverse @ X.T @ y
        variances = np.sum((y - X @ beta) ** 2) / (len(y) - X.shape[1]) * np.diag(inverse)
        return amount * (beta[into] - beta[out]), amount * np.sqrt(variances[[out, into]]).sum()


@wrong("q7", says="taken out")
def nothing_removed():
    def swap(X, y, out, into, amount):
        inverse = np.linalg.inv(X.T @ X)
        beta = inverse @ X.T @ y
        variances = np.sum((y - X @ beta) ** 2) / (len(y) - X.shape[1]) * np.diag(inverse)
        return amount * beta[into], amount * np.sqrt(variances[into])


@right("q7")
def holding_the_total_fixed():
    def swap(X, y, out, into, amount):
        X = X.copy()
        X[:, out] += X[:, into]
        inverse = np.linalg.inv(X.T @ X)
        beta = inverse @ X.T @ y
        variance = np.sum((y - X @ beta) ** 2) / (len(y) - X.shape[1])
        return amount * beta[into], amount * np.sqrt(variance * inverse[into, into])
