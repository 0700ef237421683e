"""Margin classifiers behind one plugin contract.

>>> import solvers
>>> solvers.create("smo", kernel="linear").fit([[0], [1]], ["no", "yes"]).predict([[2]]).tolist()
['yes']
"""

from typing import TYPE_CHECKING, Any

from solvers.contract import BatchSolver, Fit, OnlineSolver, Problem, Report, Solver, State, parameter
from solvers.errors import Declined, NotSeparable
from solvers.models import Array, GaussianLinearModel, KernelExpansion, LinearModel, Model
from solvers.registry import names

if TYPE_CHECKING:
    from solvers.estimator import Estimator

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


def create(name: str, **parameters: Any) -> "Estimator":
    """The named solver as a scikit-learn classifier."""
    from solvers.estimator import estimator_class  # scikit-learn takes a second to import

    estimator = estimator_class(name)(**parameters)
    estimator.solver()
    return estimator
