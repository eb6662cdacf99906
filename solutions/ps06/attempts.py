"""Right and wrong answers to ps06, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="number of columns")
def columns_counted():
    rank = 11


@wrong("q1", says="column of ones")
def ratio_taken_as_redundant():
    rank = 8


@wrong("q1", says="more than one")
def one_sum_missed():
    rank = 10


@right("q1")
def by_the_computer():
    X = mixes[INGREDIENTS].assign(
        ones=1,
        binder=mixes["cement"] + mixes["blast_furnace_slag"] + mixes["fly_ash"],
        total=mixes[INGREDIENTS].sum(axis=1),
        ratio=mixes["water"] / mixes["cement"],
    )
    rank = np.linalg.matrix_rank(X)


@wrong("q2", says="no intercept")
def side_regressions_without_intercept():
    def vifs(X):
        fits = [sm.OLS(X[:, j], np.delete(X, j, axis=1)).fit() for j in range(X.shape[1])]
        return [1 / (1 - fit.rsquared) for fit in fits]


@wrong("q2", says="one other column")
def largest_pairwise_correlation():
    def vifs(X):
        r = np.corrcoef(X.T) - np.eye(X.shape[1])
        return 1 / (1 - (r**2).max(axis=1))


@wrong("q2", says="standard error")
def square_roots():
    def vifs(X):
        return np.diag(np.linalg.inv(np.corrcoef(X.T))) ** 0.5


@wrong("q2", says="squared it again")
def r_squared_squared():
    def vifs(X):
        others = [sm.add_constant(np.delete(X, j, axis=1)) for j in range(X.shape[1])]
        return [1 / (1 - sm.OLS(X[:, j], Z).fit().rsquared ** 2) for j, Z in enumerate(others)]


@wrong("q2", says="adjusted")
def adjusted_r_squared():
    def vifs(X):
        sides = [sm.OLS(x, sm.add_constant(np.delete(X, j, axis=1))) for j, x in enumerate(X.T)]
        return [1 / (1 - side.fit().rsquared_adj) for side in sides]


@right("q2")
def inverse_of_the_correlation_matrix():
    def vifs(X):
        return pd.Series(np.diag(np.linalg.inv(np.corrcoef(X.T))))


@wrong("q3", says="two at a time")
def pairwise_correlations_trusted():
    verdict = "a"


@wrong("q3", says="no relationship")
def large_p_as_no_relationship():
    verdict = "b"


@wrong("q3", says="doesn't bias")
def collinearity_as_bias():
    verdict = "c"


@right("q3")
def in_capitals():
    verdict = "D"


@wrong("q4", says="square of the RSE")
def rse_for_sigma():
    def scores(X, y):
        fit, k = sm.OLS(y, X).fit(), np.linalg.matrix_rank(X)
        loglik = stats.norm.logpdf(fit.resid, scale=fit.scale**0.5).sum()
        return loglik, -2 * loglik + 2 * k, -2 * loglik + k * np.log(len(y))


@wrong("q4", says="one parameter too few")
def intercept_not_counted():
    def scores(X, y):
        e, k = y - X @ np.linalg.lstsq(X, y)[0], np.linalg.matrix_rank(X) - 1
        loglik = stats.norm.logpdf(e, scale=e.std()).sum()
        return loglik, -2 * loglik + 2 * k, -2 * loglik + k * np.log(len(y))


@wrong("q4", says="repeats the others")
def columns_for_rank():
    def scores(X, y):
        n, k = X.shape
        loglik = -n / 2 * (np.log(2 * np.pi * np.mean((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)) + 1)
        return loglik, -2 * loglik + 2 * k, -2 * loglik + k * np.log(n)


@right("q4")
def under_the_librarys_names():
    def scores(X, y):
        from collections import namedtuple

        fit = sm.OLS(y, X).fit()
        n, k = len(y), np.linalg.matrix_rank(X)
        llf = stats.norm.logpdf(fit.resid, scale=np.sqrt(fit.ssr / n)).sum()
        result = namedtuple("Scores", "llf aic bic")
        return result(llf=llf, aic=2 * k - 2 * llf, bic=k * np.log(n) - 2 * llf)


@right("q4")
def by_adding_log_densities():
    def scores(X, y):
        e, k = y - X @ np.linalg.pinv(X, 1e-12) @ y, np.linalg.matrix_rank(X)
        loglik = stats.norm.logpdf(e, scale=np.sqrt(np.mean(e**2))).sum()
        aic, bic = 2 * (k - loglik), k * np.log(len(y)) - 2 * loglik
        return [loglik, aic, bic]


@wrong("q5", says="at once")
def all_dropped_in_one_go():
    def eliminate_by_bic(predictors, y):
        X = sm.add_constant(predictors)
        bics = pd.Series({name: sm.OLS(y, X.drop(columns=name)).fit().bic for name in predictors})
        return list(bics[bics < sm.OLS(y, X).fit().bic].sort_values().index)


@wrong("q5", says="AIC")
def aic_for_bic():
    def eliminate_by_bic(predictors, y):
        X, dropped = sm.add_constant(predictors), []
        while X.shape[1] > 1:
            aics = {name: sm.OLS(y, X.drop(columns=name)).fit().aic for name in X.columns[1:]}
            best = min(aics, key=aics.get)
            if aics[best] >= sm.OLS(y, X).fit().aic:
                break
            X, dropped = X.drop(columns=best), [*dropped, best]
        return dropped


@wrong("q5", says="never stop")
def no_stopping_rule():
    def eliminate_by_bic(predictors, y):
        X, dropped = sm.add_constant(predictors), []
        while X.shape[1] > 1:
            best = min(X.columns[1:], key=lambda name: sm.OLS(y, X.drop(columns=name)).fit().bic)
            X, dropped = X.drop(columns=best), [*dropped, best]
        return dropped


@wrong("q5", says="full model's BIC")
def score_to_beat_never_updated():
    def eliminate_by_bic(predictors, y):
        def bic(names):
            return sm.OLS(y, np.column_stack([np.ones(len(y)), predictors[names]])).fit().bic

        kept, dropped = list(predictors), []
        to_beat = bic(kept)
        while kept:
            score, name = min((bic([k for k in kept if k != name]), name) for name in kept)
            if score >= to_beat:
                break
            kept.remove(name)
            dropped.append(name)
        return dropped


@right("q5")
def weakest_t_first():
    def eliminate_by_bic(predictors, y):
        X, dropped = sm.add_constant(predictors), []
        while X.shape[1] > 1:
            fit = sm.OLS(y, X).fit()
            weakest = fit.tvalues.drop("const").abs().idxmin()
            X = X.drop(columns=weakest)
            if sm.OLS(y, X).fit().bic >= fit.bic:
                break
            dropped.append(weakest)
        return tuple(dropped)


@wrong("q6", says="helped to fit")
def fitted_to_every_row():
    def held_out_error(X, y, train):
        return np.mean(sm.OLS(y, X).fit().resid[~train] ** 2)


@wrong("q6", says="training error")
def scored_on_the_training_rows():
    def held_out_error(X, y, train):
        return np.mean(sm.OLS(y[train], X[train]).fit().resid ** 2)


@wrong("q6", says="square root")
def root_taken():
    def held_out_error(X, y, train):
        fit = sm.OLS(y[train], X[train]).fit()
        return np.sqrt(np.mean((y[~train] - fit.predict(X[~train])) ** 2))


@wrong("q6", says="fresh model")
def refitted_to_the_held_out_rows():
    def held_out_error(X, y, train):
        return np.mean(sm.OLS(y[~train], X[~train]).fit().resid ** 2)


@right("q6")
def by_weights():
    def held_out_error(X, y, train):
        e = y - X @ sm.WLS(y, X, weights=train.astype(float)).fit().params
        return np.average(e**2, weights=~train)


@wrong("q7", says="took part")
def chosen_on_every_row():
    def honest_error(candidates, y, train, count):
        r = np.array([np.corrcoef(column, y)[0, 1] for column in candidates.T])
        X = sm.add_constant(candidates[:, np.argsort(-np.abs(r))[:count]])
        return np.mean((y - sm.OLS(y[train], X[train]).fit().predict(X))[~train] ** 2)


@wrong("q7", says="negative correlation")
def signed_correlations():
    def honest_error(candidates, y, train, count):
        r = np.array([np.corrcoef(column, y[train])[0, 1] for column in candidates[train].T])
        X = sm.add_constant(candidates[:, np.argsort(-r)[:count]])
        return np.mean((y - sm.OLS(y[train], X[train]).fit().predict(X))[~train] ** 2)


@wrong("q7", says="weakest")
def sorted_the_wrong_way():
    def honest_error(candidates, y, train, count):
        r = np.array([np.corrcoef(column, y[train])[0, 1] for column in candidates[train].T])
        X = sm.add_constant(candidates[:, np.argsort(np.abs(r))[:count]])
        return np.mean((y - sm.OLS(y[train], X[train]).fit().predict(X))[~train] ** 2)


@wrong("q7", says="no intercept")
def intercept_left_out():
    def honest_error(candidates, y, train, count):
        r = np.array([np.corrcoef(column, y[train])[0, 1] for column in candidates[train].T])
        X = candidates[:, np.argsort(-np.abs(r))[:count]]
        return np.mean((y - sm.OLS(y[train], X[train]).fit().predict(X))[~train] ** 2)


@right("q7")
def with_pandas():
    def honest_error(candidates, y, train, count):
        table, y = pd.DataFrame(candidates), pd.Series(y)
        X = sm.add_constant(table[table[train].corrwith(y[train]).abs().nlargest(count).index])
        return ((y[~train] - sm.OLS(y[train], X[train]).fit().predict(X[~train])) ** 2).mean()
