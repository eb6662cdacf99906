"""The exact lasso path, followed from one bend to the next.

While the set of columns in use and their signs s stay the same, the coefficients are linear in
μ = λ/2, because ZᵀZβ = Zᵀy − μs on those columns. The path bends where a coefficient reaches zero
or where another column's inner product with the residual reaches ±μ. This is the LARS-lasso
homotopy (Osborne, Presnell and Turlach 2000; Efron, Hastie, Johnstone and Tibshirani 2004).
scikit-learn's version gives up on tied or dependent columns, which every all-knots design has.
"""

import bisect
import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import blas, lapack, qr_delete

from knotwork.models.penalty_path import PenaltyPath
from knotwork.models.penalty_problem import (
    DEPENDENT,
    PATH_LENGTH,
    Columns,
    Reduced,
    checked_problem,
    fit_path,
)
from knotwork.models.summary import summarize
from knotwork.models.threads import one_blas_thread
from knotwork.models.validation import Floats

_ROUNDING = 1e-14
_TIE = 1 - 1e-12
_LEAST_SLOPE = 1e-150
_LARGE = 100  # from here LAPACK solves for two vectors faster one at a time


@one_blas_thread()
def lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    lambdas: ArrayLike | None = None,
    standardize: bool = True,
    unpenalized: Columns = (),
) -> PenaltyPath:
    """Minimize RSS + λ Σ |βⱼ| for each λ. The intercept is never penalized.

    The `alpha` of scikit-learn's `Lasso`, like glmnet's `lambda`, is λ / (2n). The solutions are
    exact, not iterated to a tolerance, and unused predictors get exact zeros. Where several
    solutions tie, the one returned uses independent columns only: of duplicates, the first.

    Parameters
    ----------
    X
        The predictors, a column each. A constant column gets the coefficient 0.
    y
        The response, matched to the rows of X by position.
    lambdas
        Penalties of 0 or more, in any order. By default 100, falling evenly on a log scale from the
        smallest λ that uses no penalized predictor to 1/10,000 of it (1/100 with more predictors
        than rows).
    standardize
        Whether the penalty applies to the coefficients of z-scores (population sd). Either way, the
        result is in X's own units.
    unpenalized
        Names or positions of the columns to leave out of the penalty.
    """
    problem = checked_problem(X, y, lambdas, standardize, unpenalized)
    return fit_path("lasso", problem, summarize(problem.X, problem.y), solve_lasso)


def solve_lasso(reduced: Reduced, lambdas: Floats | None) -> tuple[Floats, Floats, Floats]:
    p = reduced.Z.shape[1]
    segment = _Segment(reduced.Z, reduced.y)
    mu = float(np.abs(segment.product).max(initial=0))
    if lambdas is None:
        decades = 2 if p > reduced.count else 4
        lambdas = 2 * (mu or 1.0) * 0.1 ** (np.arange(PATH_LENGTH) * decades / (PATH_LENGTH - 1))
    order = lambdas.argsort()
    mus = (lambdas[order] / 2).tolist()
    points = np.array([[1.0] * len(mus), mus]).T
    coefs = np.zeros((len(mus), p))
    waiting = bisect.bisect_left(mus, mu * _TIE)
    for _ in range(100 * (p + 10)):
        if not waiting:
            break
        mu, column = segment.next_bend(mu)
        if mus[waiting - 1] >= mu:
            first = bisect.bisect_left(mus, mu)
            segment.evaluate(points[first:waiting], coefs[first:waiting])
            waiting = first
        if waiting:
            segment.toggle(column)
    else:
        raise ValueError(f"X is too close to singular for a lasso path below λ = {2 * mu:g}")
    coefs = coefs[order.argsort()]
    return lambdas, coefs, (coefs != 0).sum(axis=1, dtype=float)


class _Segment:
    """One straight piece of the path, held as the QR factorization of the columns in use.

    Those columns are multiplied by their signs, so that their coefficients are |β|. The small
    products use `dot`, which has half the overhead of `@`.
    """

    def __init__(self, Z: Floats, y: Floats) -> None:
        rows, p = Z.shape
        most = min(rows, p)
        self.Z, self.y = Z, y
        self.norms = np.sqrt(np.einsum("ij,ij->j", Z, Z))
        # Rising with position, so that the first of two equal columns wins, whatever the rounding.
        rounding = _ROUNDING * (1 + np.arange(p) / max(2, p / 1000))
        self.noise = rounding * math.sqrt(y.dot(y)) * self.norms
        # A column enters only with a product above its floor, which is infinite while it is barred.
        self.floors = self.noise.copy()
        self.in_use: list[int] = []
        self.columns, self.signs = np.zeros(most, dtype=np.intp), np.zeros(most)
        self.Q = np.zeros((rows, most), order="F")
        self.R = np.zeros((most, most), order="F")
        # Three lines in μ, each as its value at 0 and its slope: R|β|, |β| and Zᵀ(y − Zβ).
        self.heights = np.zeros((most, 2), order="F")
        self.sizes = self.heights[:0]
        self.product, self.product_slope = y.dot(Z), np.zeros(p)

    def evaluate(self, points: Floats, coefs: Floats) -> None:
        """Fill in a row of `coefs` for each row (1, μ) of `points`."""
        k = len(self.in_use)
        # At a bend, rounding can leave a size a hair below zero. Adding 0 turns −0 into 0.
        sizes = np.maximum(points.dot(self.sizes.T), 0.0)
        coefs[:, self.columns[:k]] = sizes * self.signs[:k] + 0.0

    def next_bend(self, mu: float) -> tuple[float, int]:
        """The largest μ up to `mu` at which a column enters or leaves, and that column."""
        # Every optimality condition is a line in μ that must stay positive. One that would be
        # negative at μ = 0, by `excess`, crosses zero at excess / slope.
        excess = np.abs(self.product) - self.floors
        slope = 1.0 - np.sign(self.product) * self.product_slope
        columns = self.columns[: len(self.in_use)]
        excess[columns] = -self.sizes[:, 0]
        slope[columns] = self.sizes[:, 1]
        bends = excess / np.maximum(slope, _LEAST_SLOPE)
        column = int(bends.argmax())
        bend = bends.item(column)
        if bend < mu * _TIE:
            return max(bend, 0.0), column
        # Taking tied columns in a fixed order cannot cycle (Murty's least-index rule).
        return mu, int((bends >= mu * _TIE).argmax())

    def toggle(self, column: int) -> None:
        if self.floors[column] == math.inf:
            self._remove(self.in_use.index(column))
        else:
            self._add(column)
        k = len(self.in_use)
        R, heights = self.R[:, :k], self.heights[:k]
        if k > _LARGE:
            self.sizes = np.array([lapack.dtrtrs(R, side)[0] for side in heights.T]).T
        else:
            self.sizes = lapack.dtrtrs(R, heights)[0] if k else heights

    def _add(self, column: int) -> None:
        k = len(self.in_use)
        self.floors[column] = math.inf
        sign = math.copysign(1, self.product[column])
        Q, z = self.Q[:, :k], sign * self.Z[:, column]
        along = z.dot(Q)
        q = z - Q.dot(along)
        length = math.sqrt(q.dot(q))
        if length < 0.5 * self.norms[column]:
            # After so much has cancelled, Gram-Schmidt needs a second pass to stay orthogonal.
            q -= Q.dot(q.dot(Q))
            length = math.sqrt(q.dot(q))
        if length <= DEPENDENT * self.norms[column] or k == len(self.columns):
            return
        q /= length
        height, slope = q.dot(self.y), -(1 + along.dot(self.heights[:k, 1])) / length
        self.Q[:, k], self.R[:k, k], self.R[k, k] = q, along, length
        self.heights[k, 0], self.heights[k, 1] = height, slope
        self.columns[k], self.signs[k] = column, sign
        self.in_use.append(column)
        share = q.dot(self.Z)
        blas.daxpy(share, self.product, len(share), -height)
        blas.daxpy(share, self.product_slope, len(share), -slope)

    def _remove(self, position: int) -> None:
        del self.in_use[position]
        k = len(self.in_use)
        Q, R = qr_delete(
            self.Q[:, : k + 1], self.R[: k + 1, : k + 1], position, 1, "col", True, False
        )
        self.Q[:, :k], self.R[:k, :k] = Q[:, :k], R[:k]
        self.columns[position:k] = self.columns[position + 1 : k + 1]
        self.signs[position:k] = self.signs[position + 1 : k + 1]
        self.floors = self.noise.copy()
        self.floors[self.columns[:k]] = math.inf
        Q = self.Q[:, :k]
        heights = self.y.dot(Q)
        slopes = lapack.dtrtrs(self.R[:, :k], np.full(k, -1.0), trans=1)[0] if k else heights
        self.heights[:k, 0], self.heights[:k, 1] = heights, slopes
        self.product = (self.y - Q.dot(heights)).dot(self.Z)
        self.product_slope = (-Q.dot(slopes)).dot(self.Z)
