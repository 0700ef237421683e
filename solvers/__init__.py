"""Margin classifiers behind one plugin contract.

>>> import solvers
>>> solvers.create("smo", kernel="linear").fit([[0], [1]], ["no", "yes"]).predict([[2]]).tolist()
['yes']
"""

from typing import TYPE_CHECKING, Any

from solvers.contract import BatchSolver, Fit, OnlineSolver, Problem, Report, Solver, State, parameter
from solvers.errors import Declined, NotSeparable
from solvers.matrix import Array
from solvers.models import GaussianLinearModel, KernelExpansion, LinearModel, Model
from solvers.registry import names

if TYPE_CHECKING:
    from solvers.estimators.classifiers import Classifier

__all__ = [
    "Array",
    "BatchSolver",
    "Declined",
    "Fit",
    "GaussianLinearModel",
    "KernelExpansion",
    "LinearModel",
    "Model",
    "NotSeparable",
    "OnlineSolver",
    "Problem",
    "Report",
    "Solver",
    "State",
    "create",
    "names",
    "parameter",
]


def create(name: str, **parameters: Any) -> "Classifier":
    """The named solver as a scikit-learn classifier.

    It takes the solver's parameters, `class_weight`, and `time_limit` in seconds.
    """
    from solvers.estimators.factory import estimator_class  # scikit-learn takes a second to import

    estimator = estimator_class(name)(**parameters)
    estimator.solver()  # so that a bad parameter is refused now, not at `fit`
    return estimator
