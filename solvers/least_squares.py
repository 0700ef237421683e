"""Ridge regression on labels of -1 and +1."""

import numpy as np

from solvers.contract import BatchSolver, Fit, Report, parameter
from solvers.models import Array, LinearModel


class LeastSquares(BatchSolver):
    """Fits a straight boundary by regression on the labels, so even a far, correctly classified row pulls on it.
    Choose it as a quick baseline, or to see what outliers do to a method without a margin.
    """

    name = "least-squares"
    title = "Least squares"

    regularization: float = parameter(
        1.0, "How strongly the weights are drawn towards 0.", ge=0, le=1e12, search=[0.01, 0.1, 1, 10, 100, 1000]
    )

    def fit(self, X: Array, y: Array, weights: Array, report: Report) -> Fit:
        report(0.0)
        centre, mean, root = weights @ X / weights.sum(), weights @ y / weights.sum(), np.sqrt(weights)
        A, target = (X - centre) * root[:, None], (y - mean) * root
        A[:, np.ptp(X, axis=0) == 0] = 0
        if A.shape[1] <= len(A):
            coefficients = self._solve(A.T @ A, A.T @ target)
        else:
            coefficients = A.T @ self._solve(A @ A.T, target)
        return Fit(LinearModel(coefficients, float(mean - centre @ coefficients)))

    def _solve(self, gram: Array, target: Array) -> Array:
        """Scaled to a unit diagonal, so that only copied columns look singular, and small ones do not."""
        gram.flat[:: len(gram) + 1] += self.regularization
        scale = np.sqrt(gram.diagonal())
        scale[scale == 0] = 1
        values, vectors = np.linalg.eigh(gram / np.outer(scale, scale))
        vectors, values = vectors[:, values > 1e-13], values[values > 1e-13]
        return np.asarray(vectors @ (vectors.T @ (target / scale) / values) / scale)
