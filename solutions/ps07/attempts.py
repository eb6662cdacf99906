"""Right and wrong answers to ps07, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="shortcut")
def decimal_point_moved():
    def percent_gain(slope, days):
        return 100 * slope * days


@wrong("q1", says="compound")
def daily_gains_added():
    def percent_gain(slope, days):
        return days * 100 * (np.exp(slope) - 1)


@wrong("q1", says="of the old one")
def ratio_for_change():
    def percent_gain(slope, days):
        return 100 * np.exp(slope * days)


@right("q1")
def compound_interest():
    def percent_gain(slope, days):
        return 100 * (np.e**slope) ** days - 100


@wrong("q2", says="ordinary mean")
def arithmetic_mean():
    def typical_strength(age, strength, day):
        return strength[age == day].mean()


@wrong("q2", says="log scale")
def left_in_logs():
    def typical_strength(age, strength, day):
        return np.log(strength[age == day]).mean()


@wrong("q2", says="every age")
def day_ignored():
    def typical_strength(age, strength, day):
        return np.exp(np.log(strength).mean())


@wrong("q2", says="too large for a float")
def product_overflows():
    def typical_strength(age, strength, day):
        chosen = strength[age == day]
        return np.prod(chosen) ** (1 / len(chosen))


@right("q2")
def product_of_roots():
    def typical_strength(age, strength, day):
        chosen = [s for a, s in zip(age, strength, strict=True) if a == day]
        return np.prod([s ** (1 / len(chosen)) for s in chosen])


@wrong("q3", says="highest power first")
def highest_power_first():
    def fit_powers(x, y, degree):
        return np.linalg.lstsq(np.vander(x, degree + 1), y)[0]


@wrong("q3", says="no intercept")
def no_constant():
    def fit_powers(x, y, degree):
        return np.linalg.lstsq(x[:, None] ** np.arange(1, degree + 1), y)[0]


@wrong("q3", says="one power short")
def top_power_missing():
    def fit_powers(x, y, degree):
        return np.linalg.lstsq(x[:, None] ** np.arange(degree), y)[0]


@right("q3")
def normal_equations():
    def fit_powers(x, y, degree):
        X = np.column_stack([x**k for k in range(degree + 1)])
        return list(np.linalg.inv(X.T @ X) @ X.T @ y)


@wrong("q4", says="slope at the start")
def derivative_for_increment():
    def read_quadratic(coef, day):
        return coef[1] + 2 * coef[2] * day, -coef[1] / (2 * coef[2])


@wrong("q4", says="square changes too")
def square_held_fixed():
    def read_quadratic(coef, day):
        return coef[1], -coef[1] / (2 * coef[2])


@wrong("q4", says="back at its starting height")
def two_left_out():
    def read_quadratic(coef, day):
        return coef[1] + coef[2] * (2 * day + 1), -coef[1] / coef[2]


@right("q4")
def by_evaluating_the_curve():
    def read_quadratic(coef, day):
        curve = np.polynomial.Polynomial(coef)
        return [curve(day + 1) - curve(day), curve.deriv().roots()[0]]


@wrong("q5", says="by a factor of e")
def one_unit_of_log_age():
    def doubling_gain(age, strength):
        return 100 * (np.exp(np.polyfit(np.log(age), np.log(strength), 1)[0]) - 1)


@wrong("q5", says="too large for the shortcut")
def shortcut_for_a_doubling():
    def doubling_gain(age, strength):
        return 100 * np.log(2) * np.polyfit(np.log(age), np.log(strength), 1)[0]


@wrong("q5", says="a doubling is not small")
def slope_times_a_hundred():
    def doubling_gain(age, strength):
        return 100 * np.polyfit(np.log(age), np.log(strength), 1)[0]


@right("q5")
def age_in_doublings():
    def doubling_gain(age, strength):
        table = pd.DataFrame({"age": age, "strength": strength})
        fit = smf.ols("np.log(strength) ~ np.log2(age)", table).fit()
        return 100 * np.expm1(fit.params.iloc[1])


@wrong("q6", says="same rows")
def blames_overfitting():
    fault = "a"


@wrong("q6", says="weighted sum")
def blames_nonlinearity():
    fault = "b"


@wrong("q6", says="Count the coefficients")
def blames_too_few_ages():
    fault = "d"


@right("q6")
def in_capitals():
    fault = "C"


@wrong("q7", says="subtracting `mean`")
def only_rescaled():
    def in_days(coef_z, mean, sd):
        return coef_z / sd ** np.arange(len(coef_z))


@wrong("q7", says="never divide by `sd`")
def only_shifted():
    def in_days(coef_z, mean, sd):
        return np.polynomial.Polynomial(coef_z)(np.polynomial.Polynomial([-mean, 1])).coef


@wrong("q7", says="wrong direction")
def substitution_inverted():
    def in_days(coef_z, mean, sd):
        return np.polynomial.Polynomial(coef_z)(np.polynomial.Polynomial([mean, sd])).coef


@right("q7")
def through_enough_points():
    def in_days(coef_z, mean, sd):
        z = np.linspace(-1, 1, len(coef_z))
        heights = np.vander(z, increasing=True) @ coef_z
        return np.linalg.solve(np.vander(mean + sd * z, increasing=True), heights)
