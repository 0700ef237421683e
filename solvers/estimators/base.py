"""What the estimators of every task share."""

import warnings
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from solvers import fitting
from solvers.contract import AnySolver
from solvers.fitting import Examples, Fitted, Schedule
from solvers.matrix import Array
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer

DEFAULT_TIME_LIMIT = 600.0


class Estimator(BaseEstimator):  # type: ignore[misc]
    """Takes the solver's parameters, and `time_limit` in seconds."""

    declaration: ClassVar[type[AnySolver]]
    scorer_: Scorer
    time_limit: float

    def solver(self) -> AnySolver:
        """The solver under the present parameters. Raises a `ValueError` that names a bad one."""
        values = {name: getattr(self, name) for name in self.declaration.model_fields}
        plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in values.items()}
        return self.declaration(**plain)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "scorer_")

    def _forget(self) -> None:
        """Should the next fit be refused, compiled code must not meet its rows with this one's arrays."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _fit(self, reduction: Reduction, examples: Examples, schedule: Schedule | None = None) -> Fitted:
        fitted = fitting.fit(self.solver(), reduction, examples, time_limit=self.time_limit, schedule=schedule)
        self.scorer_ = fitted.scorer
        if fitted.stopped_early:
            warnings.warn(fitted.stopped_early, ConvergenceWarning, stacklevel=3)
        return fitted

    def _scores(self, X: Any) -> Array:
        rows = self._checked(X)
        return self.scorer_.scores(rows)

    def _checked(self, X: Any) -> Array:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))
