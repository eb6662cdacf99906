"""Right and wrong answers to ps01, which the test suite grades."""

from knotwork.problemset.attempts import right, wrong


@wrong("q1", says="before you add")
def sum_squared():
    def rss(x, y, intercept, slope):
        return np.sum(y - intercept - slope * x) ** 2


@wrong("q1", says="brackets")
def brackets_missing():
    def rss(x, y, intercept, slope):
        return np.sum((y - intercept + slope * x) ** 2)


@wrong("q1", says="average")
def mean_for_sum():
    def rss(x, y, intercept, slope):
        return np.mean((y - intercept - slope * x) ** 2)


@right("q1")
def in_a_loop():
    def rss(x, y, intercept, slope):
        total = 0
        for length, mass in zip(x, y, strict=True):
            total += (intercept + slope * length - mass) ** 2
        return total


@wrong("q2", says="x on y")
def swapped_arguments():
    def fit_line(x, y):
        slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((y - y.mean()) ** 2)
        return x.mean() - slope * y.mean(), slope


@wrong("q2", says="from their means")
def not_centred():
    def fit_line(x, y):
        slope = np.sum(x * y) / np.sum(x**2)
        return y.mean() - slope * x.mean(), slope


@wrong("q2", says="intercept first")
def slope_first():
    def fit_line(x, y):
        slope = np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)
        return slope, y.mean() - slope * x.mean()


@wrong("q2", says="n − 1")
def mixed_divisors():
    def fit_line(x, y):
        slope = np.cov(x, y)[0, 1] / np.var(x)
        return y.mean() - slope * x.mean(), slope


@right("q2")
def through_the_correlation():
    def fit_line(x, y):
        slope = np.corrcoef(x, y)[0, 1] * np.std(y) / np.std(x)
        return [np.mean(y) - slope * np.mean(x), slope]


@wrong("q3", says="all three species")
def every_species():
    slope, intercept = np.polyfit(penguins["flipper_length_mm"], penguins["body_mass_g"], 1)
    gain, mass_at_220, typical_miss = 10 * slope, intercept + 220 * slope, 394


@wrong("q3", says="one millimetre")
def gain_per_millimetre():
    gain, mass_at_220, typical_miss = 54.6, 5230, 360


@wrong("q3", says="intercept")
def intercept_left_out():
    gain, mass_at_220, typical_miss = 546, 54.6225 * 220, 360


@wrong("q3", says="two coefficients")
def divided_by_n():
    x, y = gentoo["flipper_length_mm"], gentoo["body_mass_g"]
    slope, intercept = np.polyfit(x, y, 1)
    gain, mass_at_220 = 10 * slope, intercept + 220 * slope
    typical_miss = np.sqrt(np.mean((y - intercept - slope * x) ** 2))


@right("q3")
def left_in_arrays():
    from sklearn.linear_model import LinearRegression

    x, y = gentoo[["flipper_length_mm"]].to_numpy(), gentoo[["body_mass_g"]].to_numpy()
    model = LinearRegression().fit(x, y)
    gain, mass_at_220 = model.coef_ * 10, model.predict([[220]])
    typical_miss = np.std(y - model.predict(x), axis=0, ddof=2)


@right("q3")
def prediction_left_in_a_series():
    fit = smf.ols("body_mass_g ~ flipper_length_mm", data=gentoo).fit()
    gain = 10 * fit.params["flipper_length_mm"]
    mass_at_220 = fit.predict(pd.DataFrame({"flipper_length_mm": [220]}))
    typical_miss = np.sqrt(fit.scale)


@right("q3")
def to_the_nearest_gram():
    gain = 546
    mass_at_220 = 5230
    typical_miss = 360


@wrong("q4", says="no bird")
def calculation_blamed():
    verdict = "a"


@wrong("q4", says="worse")
def forced_through_the_origin():
    verdict = "b"


@wrong("q4", says="same slope")
def centring_changes_the_slope():
    verdict = "d"


@right("q4")
def in_capitals():
    verdict = "C"


@wrong("q5", says="squared correlation")
def squared_correlation():
    def r_squared(y, predicted):
        return np.corrcoef(y, predicted)[0, 1] ** 2


@wrong("q5", says="leave behind")
def share_left():
    def r_squared(y, predicted):
        return np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2)


@wrong("q5", says="from zero")
def tss_from_zero():
    def r_squared(y, predicted):
        return 1 - np.sum((y - predicted) ** 2) / np.sum(y**2)


@wrong("q5", says="worse than the mean")
def clipped_at_zero():
    def r_squared(y, predicted):
        return max(0, 1 - np.sum((y - predicted) ** 2) / np.sum((y - y.mean()) ** 2))


@wrong("q5", says="their own mean")
def variance_of_the_errors():
    def r_squared(y, predicted):
        return 1 - np.var(y - predicted) / np.var(y)


@right("q5")
def by_averages():
    def r_squared(y, predicted):
        return 1 - np.mean((predicted - y) ** 2) / np.var(y)


@wrong("q6", says="turned round")
def equation_rearranged():
    def reverse_line(intercept, slope, r, mean_x):
        return -intercept / slope, 1 / slope


@wrong("q6", says="multiply")
def r_not_squared():
    def reverse_line(intercept, slope, r, mean_x):
        return mean_x - r / slope * (intercept + slope * mean_x), r / slope


@wrong("q6", says="average penguin")
def old_intercept_rearranged():
    def reverse_line(intercept, slope, r, mean_x):
        return -intercept / slope, r**2 / slope


@right("q6")
def rounded_to_four_places():
    def reverse_line(intercept, slope, r, mean_x):
        back = r**2 / slope
        return round(mean_x - back * (intercept + slope * mean_x), 4), round(back, 4)


@right("q6")
def through_the_ratio_of_spreads():
    def reverse_line(intercept, slope, r, mean_x):
        sy_over_sx = slope / r
        back = r / sy_over_sx
        return np.array([mean_x - back * intercept - back * slope * mean_x, back])


@wrong("q7", says="swivel")
def ordinary_line_shifted():
    def pinned_line(x, y, x0, y0):
        slope = np.polyfit(x, y, 1)[0]
        return y0 - slope * x0, slope


@wrong("q7", says="joins the pin")
def through_the_mean_too():
    def pinned_line(x, y, x0, y0):
        slope = (y.mean() - y0) / (x.mean() - x0)
        return y0 - slope * x0, slope


@wrong("q7", says="one more observation")
def pin_as_an_observation():
    def pinned_line(x, y, x0, y0):
        slope, intercept = np.polyfit(np.append(x, x0), np.append(y, y0), 1)
        return intercept, slope


@wrong("q7", says="height at x = 0")
def pin_as_the_intercept():
    def pinned_line(x, y, x0, y0):
        return y0, np.sum((x - x0) * (y - y0)) / np.sum((x - x0) ** 2)


@right("q7")
def bottom_of_the_parabola():
    def pinned_line(x, y, x0, y0):
        left, middle, high = (np.sum((y - y0 - b * (x - x0)) ** 2) for b in (-1, 0, 1))
        slope = (left - high) / (2 * (left - 2 * middle + high))
        return y0 - slope * x0, slope
