"""Right and wrong answers to ps09, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="yearly increments")
def increments_for_bends():
    def through_every_point(heights):
        return np.r_[heights[0], np.diff(heights)]


@wrong("q1", says="first increment")
def first_increment_missing():
    def through_every_point(heights):
        return np.r_[heights[0], np.diff(heights, 2)]


@wrong("q1", says="wrong sign")
def bends_backwards():
    def through_every_point(heights):
        steps = np.diff(heights)
        return np.r_[heights[0], steps[0], steps[:-1] - steps[1:]]


@right("q1")
def by_solving():
    def through_every_point(heights):
        x = np.arange(len(heights))
        X = np.column_stack([np.ones(len(x)), np.maximum(x[:, None] - x[:-1], 0)])
        return np.linalg.solve(X, heights)


@wrong("q2", says="number of columns")
def columns_for_rank():
    def all_knots_rank(x, last):
        return last + 1


@wrong("q2", says="same year")
def rows_for_rank():
    def all_knots_rank(x, last):
        return min(len(x), last + 1)


@wrong("q2", says="gaps")
def only_zero_columns_dropped():
    def all_knots_rank(x, last):
        return x.max() + 1


@right("q2")
def numerical_rank():
    def all_knots_rank(x, last):
        return np.linalg.matrix_rank(kw.hinge_basis(x, np.arange(1, last)))


@wrong("q3", says="one answer of many")
def trusts_whatever_is_printed():
    determined = ["a", "b", "c", "d", "e", "f"]


@wrong("q3", says="three heights")
def bend_at_the_edge_of_the_gap():
    determined = ["a", "c", "d", "f"]


@wrong("q3", says="Not every coefficient")
def trusts_no_coefficient():
    determined = ["a", "f"]


@right("q3")
def as_a_set():
    determined = {"f", "c", "a"}


@wrong("q4", says="helped to fit")
def fitted_once():
    def cv_error(x, y, knots, fold):
        e = y - kw.fit_broken_stick(x, y, knots).predict(x)
        return np.mean([np.mean(e[fold == k] ** 2) for k in np.unique(fold)])


@wrong("q4", says="changed places")
def trained_on_the_fold():
    def cv_error(x, y, knots, fold):
        errors = []
        for k in np.unique(fold):
            fit = kw.fit_broken_stick(x[fold == k], y[fold == k], knots)
            errors.append(np.mean((y[fold != k] - fit.predict(x[fold != k])) ** 2))
        return np.mean(errors)


@wrong("q4", says="sum of squares")
def squares_summed():
    def cv_error(x, y, knots, fold):
        errors = []
        for k in np.unique(fold):
            fit = kw.fit_broken_stick(x[fold != k], y[fold != k], knots)
            errors.append(np.sum((y[fold == k] - fit.predict(x[fold == k])) ** 2))
        return np.mean(errors)


@wrong("q4", says="last fold")
def one_fold_short():
    def cv_error(x, y, knots, fold):
        errors = []
        for k in range(fold.max()):
            fit = kw.fit_broken_stick(x[fold != k], y[fold != k], knots)
            errors.append(np.mean((y[fold == k] - fit.predict(x[fold == k])) ** 2))
        return np.mean(errors)


@right("q4")
def pooled_predictions():
    def cv_error(x, y, knots, fold):
        X, predicted = kw.hinge_basis(x, knots).to_numpy(), np.empty(len(y))
        for k in set(fold):
            predicted[fold == k] = X[fold == k] @ np.linalg.lstsq(X[fold != k], y[fold != k])[0]
        return np.mean((y - predicted) ** 2)


@wrong("q5", says="winner was chosen")
def searched_outside_the_folds():
    def cv_with_search(x, y, count, candidates, fold):
        knots, errors = kw.best_knots(x, y, count, candidates).knots, []
        for k in np.unique(fold):
            fit = kw.fit_broken_stick(x[fold != k], y[fold != k], knots)
            errors.append(np.mean((y[fold == k] - fit.predict(x[fold == k])) ** 2))
        return np.mean(errors)


@wrong("q5", says="ignores `candidates`")
def candidates_not_passed():
    def cv_with_search(x, y, count, candidates, fold):
        errors = []
        for k in np.unique(fold):
            fit = kw.best_knots(x[fold != k], y[fold != k], count)
            errors.append(np.mean((y[fold == k] - fit.predict(x[fold == k])) ** 2))
        return np.mean(errors)


@wrong("q5", says="rows that it was fitted to")
def scored_on_the_training_rows():
    def cv_with_search(x, y, count, candidates, fold):
        fits = [kw.best_knots(x[fold != k], y[fold != k], count, candidates) for k in set(fold)]
        return np.mean([fit.rss / fit.n for fit in fits])


@right("q5")
def search_then_refit():
    def cv_with_search(x, y, count, candidates, fold):
        total = 0
        for k in range(fold.max() + 1):
            train = fold != k
            knots = kw.best_knots(x[train], y[train], count, candidates).knots
            fit = kw.fit_broken_stick(x[train], y[train], knots)
            total += np.sum((y[~train] - fit.predict(x[~train])) ** 2)
        return total / len(y)


@wrong("q6", says="cancel")
def bias_averaged_before_squaring():
    def bias_and_variance(fits, truth):
        return np.mean(fits.mean(axis=1) - truth) ** 2, fits.var(axis=1).mean()


@wrong("q6", says="whole error")
def total_error_for_bias():
    def bias_and_variance(fits, truth):
        return np.mean((fits - truth[:, None]) ** 2), fits.var(axis=1).mean()


@wrong("q6", says="along each curve")
def variance_along_the_curve():
    def bias_and_variance(fits, truth):
        return np.mean((fits.mean(axis=1) - truth) ** 2), fits.var(axis=0).mean()


@wrong("q6", says="pools all the years")
def variance_of_every_entry():
    def bias_and_variance(fits, truth):
        return np.mean((fits.mean(axis=1) - truth) ** 2), fits.var()


@right("q6")
def bias_as_the_remainder():
    def bias_and_variance(fits, truth):
        variance = np.mean([np.var(row) for row in fits])
        return [np.mean((fits.T - truth) ** 2) - variance, variance]


@wrong("q7", says="noise of its own")
def noise_left_out():
    def expected_error(x, truth, knots, sigma):
        fit = kw.fit_broken_stick(x, truth, knots)
        return (fit.rss + sigma**2 * fit.rank) / len(x)


@wrong("q7", says="every column")
def columns_charged():
    def expected_error(x, truth, knots, sigma):
        fit = kw.fit_broken_stick(x, truth, knots)
        return sigma**2 + (fit.rss + sigma**2 * (len(knots) + 2)) / len(x)


@wrong("q7", says="no bias")
def bias_left_out():
    def expected_error(x, truth, knots, sigma):
        return sigma**2 * (1 + kw.fit_broken_stick(x, truth, knots).rank / len(x))


@right("q7")
def through_the_hat_matrix():
    def expected_error(x, truth, knots, sigma):
        X = kw.hinge_basis(x, knots).to_numpy()
        H = X @ np.linalg.pinv(X, rcond=1e-10)
        return np.mean(sigma**2 + (H @ truth - truth) ** 2 + sigma**2 * np.diag(H))
