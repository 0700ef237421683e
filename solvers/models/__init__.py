"""What a solver learns: a function from a row to one score."""

from solvers.models.base import Model
from solvers.models.kernel import KernelExpansion
from solvers.models.linear import GaussianLinearModel, LinearModel

__all__ = ["GaussianLinearModel", "KernelExpansion", "LinearModel", "Model"]
