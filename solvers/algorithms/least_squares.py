"""Ridge regression on labels of -1 and +1."""

import numpy as np

from solvers.contract import BatchSolver, Fit, Report, parameter
from solvers.matrix import Array
from solvers.models import LinearModel

LEAST_EIGENVALUE = 1e-13


class LeastSquares(BatchSolver):
    """Fits a straight boundary by regression on the labels, so even a far, correctly classified row pulls on it.
    Choose it as a quick baseline, or to see what outliers do to a method without a margin.

    Hoerl and Kennard (1970), "Ridge regression: biased estimation for nonorthogonal problems".

    >>> import solvers
    >>> rows = [[0], [1], [2], [3], [100]]
    >>> solvers.create("least-squares").fit(rows, [0, 0, 1, 1, 1]).predict(rows).tolist()  # dragged by the 100
    [0, 0, 0, 1, 1]
    """

    name = "least-squares"
    title = "Least squares"

    regularization: float = parameter(
        1.0, "How strongly the weights are drawn towards 0.", ge=0, le=1e12, search=[0.01, 0.1, 1, 10, 100, 1000]
    )

    def fit(self, X: Array, y: Array, sample_weight: Array, report: Report) -> Fit:
        report(0.0)
        centre = sample_weight @ X / sample_weight.sum()
        mean = sample_weight @ y / sample_weight.sum()
        root = np.sqrt(sample_weight)
        A = (X - centre) * root[:, None]
        A[:, np.ptp(X, axis=0) == 0] = 0
        target = (y - mean) * root
        rows, features = A.shape
        weights = self._solve(A.T @ A, A.T @ target) if features <= rows else A.T @ self._solve(A @ A.T, target)
        return Fit(LinearModel(weights, float(mean - centre @ weights)))

    def _solve(self, gram: Array, target: Array) -> Array:
        """Scaled to a unit diagonal, so that only copied columns look singular, and small ones do not."""
        gram.flat[:: len(gram) + 1] += self.regularization
        scale = np.sqrt(gram.diagonal())
        scale[scale == 0] = 1
        values, vectors = np.linalg.eigh(gram / np.outer(scale, scale))
        kept = values > LEAST_EIGENVALUE
        vectors = vectors[:, kept]
        return np.asarray(vectors @ (vectors.T @ (target / scale) / values[kept]) / scale)
