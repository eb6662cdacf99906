"""Answers that students might give. The tests grade them, and `knotwork demo` hands them in."""

# ruff: noqa: F821, F841
from knotwork.problemset.attempts import right, wrong


@right("q1")
def by_a_dot_product():
    def rmse(y, fitted):
        return np.sqrt((y - fitted) @ (y - fitted) / len(y))


@wrong("q1", says="squared units")
def root_forgotten():
    def rmse(y, fitted):
        return np.mean((y - fitted) ** 2)


@right("q2")
def by_the_median_method():
    typical_mpg = cars["mpg"].median()


@wrong("q2", says="the mean")
def mean_for_median():
    typical_mpg = cars["mpg"].mean()


@right("q3")
def in_capitals():
    sturdier = "B"


@wrong("q3", says="without limit")
def the_mean():
    sturdier = "a"
