"""Right and wrong answers to ps04, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="dummy trap")
def a_column_for_every_level():
    def dummies(labels, levels):
        return np.array([[label == level for level in levels] for label in labels], dtype=float)


@wrong("q1", says="alphabetical")
def alphabetical_levels():
    def dummies(labels, levels):
        return pd.get_dummies(labels, drop_first=True, dtype=float).to_numpy()


@wrong("q1", says="last level")
def last_level_as_reference():
    def dummies(labels, levels):
        return np.array([[label == level for level in levels[:-1]] for label in labels], dtype=int)


@wrong("q1", says="equal steps")
def numbered_levels():
    def dummies(labels, levels):
        return [levels.index(label) for label in labels]


@wrong("q1", says="single False")
def list_compared_with_a_name():
    def dummies(labels, levels):
        return np.column_stack([labels == level for level in levels[1:]])


@right("q1")
def through_a_categorical():
    def dummies(labels, levels):
        return pd.get_dummies(pd.Categorical(labels, categories=levels), drop_first=True)


@wrong("q2", says="product")
def interaction_left_out():
    male_chinstrap, gentoo_gap = 3369 + 158 + 675, 675 + 130


@wrong("q2", says="reference species")
def main_effect_as_everyones_gap():
    male_chinstrap, gentoo_gap = 3369 + 158 + 675 - 263, 675


@wrong("q2", says="exceeds")
def interaction_as_the_gap():
    male_chinstrap, gentoo_gap = 3369 + 158 + 675 - 263, 130


@wrong("q2", says="main effects")
def main_effects_left_out():
    male_chinstrap, gentoo_gap = 3369 - 263, 675 + 130


@right("q2")
def from_the_group_means():
    means = birds.groupby(["species", "sex"])["body_mass_g"].mean()
    male_chinstrap = means["Chinstrap", "male"]
    gentoo_gap = means["Gentoo", "male"] - means["Gentoo", "female"]


@wrong("q3", says="intercept still")
def intercept_unchanged():
    def change_reference(intercept, gaps, reference):
        return intercept, {level: gap - gaps[reference] for level, gap in gaps.items()}


@wrong("q3", says="other levels")
def only_two_levels_swapped():
    def change_reference(intercept, gaps, reference):
        swapped = {level: gap or -gaps[reference] for level, gap in gaps.items()}
        return intercept + gaps[reference], swapped | {reference: 0.0}


@wrong("q3", says="wrong way round")
def differences_reversed():
    def change_reference(intercept, gaps, reference):
        return intercept + gaps[reference], {k: gaps[reference] - gap for k, gap in gaps.items()}


@right("q3")
def through_each_levels_height():
    def change_reference(intercept, gaps, reference):
        heights = intercept + pd.Series(gaps).sort_index()
        return [heights[reference], heights - heights[reference]]


@wrong("q4", says="reference level adds")
def levels_counted_as_columns():
    def factor_test(y, X, labels):
        large = sm.OLS(y, np.c_[X, pd.get_dummies(labels, drop_first=True, dtype=float)]).fit()
        q = len(set(labels))
        F = (sm.OLS(y, X).fit().ssr - large.ssr) / q / large.scale
        return F, stats.f.sf(F, q, large.df_resid)


@wrong("q4", says="overall")
def overall_f():
    def factor_test(y, X, labels):
        large = sm.OLS(y, np.c_[X, pd.get_dummies(labels, drop_first=True, dtype=float)]).fit()
        return large.fvalue, large.f_pvalue


@wrong("q4", says="one slope")
def levels_as_numbers():
    def factor_test(y, X, labels):
        large = sm.OLS(y, np.c_[X, pd.Categorical(labels).codes]).fit()
        return large.compare_f_test(sm.OLS(y, X).fit())[:2]


@wrong("q4", says="wrong tail")
def lower_tail():
    def factor_test(y, X, labels):
        large = sm.OLS(y, np.c_[X, pd.get_dummies(labels, drop_first=True, dtype=float)]).fit()
        F, p, _ = large.compare_f_test(sm.OLS(y, X).fit())
        return F, 1 - p


@wrong("q4", says="one too few")
def intercept_counted_twice():
    def factor_test(y, X, labels):
        larger = np.column_stack([X, pd.get_dummies(labels, drop_first=True, dtype=float)])
        small, big = sm.OLS(y, X).fit().ssr, sm.OLS(y, larger).fit().ssr
        q, df = len(set(labels)) - 1, len(y) - larger.shape[1] - 1
        F = (small - big) / q / (big / df)
        return F, stats.f.sf(F, q, df)


@right("q4")
def by_the_library():
    def factor_test(y, X, labels):
        large = sm.OLS(y, np.c_[X, pd.get_dummies(labels, drop_first=True, dtype=float)]).fit()
        return large.compare_f_test(sm.OLS(y, X).fit())[:2]


@wrong("q5", says="additive")
def one_slope_for_all():
    def slopes_by_species(birds):
        fit = smf.ols("body_mass_g ~ flipper_length_mm + species", birds).fit()
        return dict.fromkeys(birds["species"], fit.params["flipper_length_mm"])


@wrong("q5", says="differences from")
def differences_as_slopes():
    def slopes_by_species(birds):
        fit = smf.ols("body_mass_g ~ flipper_length_mm * species", birds).fit()
        slopes = fit.params.filter(like="flipper")
        return dict(zip(sorted(set(birds["species"])), slopes, strict=True))


@wrong("q5", says="one intercept")
def main_effect_left_out():
    def slopes_by_species(birds):
        fit = smf.ols("body_mass_g ~ flipper_length_mm:species", birds).fit()
        return dict(zip(sorted(set(birds["species"])), fit.params.iloc[1:], strict=True))


@wrong("q5", says="wrong names")
def names_in_order_of_appearance():
    def slopes_by_species(birds):
        b = smf.ols("body_mass_g ~ species + flipper_length_mm:species", birds).fit().params
        return dict(zip(birds["species"].unique(), b.filter(like=":"), strict=True))


@right("q5")
def separate_fits():
    def slopes_by_species(birds):
        return birds.groupby("species").apply(
            lambda group: np.polyfit(group["flipper_length_mm"], group["body_mass_g"], 1)[0]
        )


@wrong("q6", says="holding")
def main_effect_at_face_value():
    verdict = "a"


@wrong("q6", says="centred")
def main_effect_at_the_mean():
    verdict = "b"


@wrong("q6", says="add up")
def blames_the_dummy_trap():
    verdict = "d"


@right("q6")
def in_capitals():
    verdict = "(C)"


@wrong("q7", says="whatever `at`")
def main_effect_as_the_gap():
    def gap_at(y, x, d, at):
        fit = sm.OLS(y, np.c_[np.ones(len(y)), x, d, x * d]).fit()
        return fit.params[2], fit.bse[2]


@wrong("q7", says="independent")
def variances_added():
    def gap_at(y, x, d, at):
        fit = sm.OLS(y, np.c_[np.ones(len(y)), x, d, x * d]).fit()
        return fit.params[2] + at * fit.params[3], np.hypot(fit.bse[2], at * fit.bse[3])


@wrong("q7", says="at the mean")
def centred_at_the_mean():
    def gap_at(y, x, d, at):
        fit = sm.OLS(y, np.c_[np.ones(len(y)), x, d, (x - x.mean()) * d]).fit()
        return fit.params[2], fit.bse[2]


@wrong("q7", says="lines are parallel")
def additive_gap():
    def gap_at(y, x, d, at):
        fit = sm.OLS(y, np.c_[np.ones(len(y)), x - at, d]).fit()
        return fit.params[2], fit.bse[2]


@wrong("q7", says="separate fits")
def a_sigma_for_each_group():
    def gap_at(y, x, d, at):
        X = sm.add_constant(x - at)
        zero, one = (sm.OLS(y[d == k], X[d == k]).fit() for k in (0, 1))
        return one.params[0] - zero.params[0], np.hypot(zero.bse[0], one.bse[0])


@wrong("q7", says="minus")
def shifted_the_wrong_way():
    def gap_at(y, x, d, at):
        fit = smf.ols("y ~ x * d", pd.DataFrame({"y": y, "x": x + at, "d": d})).fit()
        return fit.params["d"], fit.bse["d"]


@right("q7")
def left_as_the_t_test_gives_them():
    def gap_at(y, x, d, at):
        test = sm.OLS(y, np.c_[np.ones(len(y)), x, d, x * d]).fit().t_test([0, 0, 1, at])
        return test.effect, test.sd


@right("q7")
def from_the_covariance_matrix():
    def gap_at(y, x, d, at):
        fit = smf.ols("y ~ x * d", {"y": y, "x": x, "d": d}).fit()
        a = np.array([0, 0, 1, at])
        return a @ fit.params, np.sqrt(a @ fit.cov_params() @ a)
