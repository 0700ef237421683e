"""The linear SVM by dual coordinate descent."""

from solvers.algorithms.svm.base import C_HELP, LOSS_HELP, TOL_HELP, Definition, Loss, SupportVectorMachine
from solvers.contract import parameter
from solvers.dual.optimisers import coordinate_descent
from solvers.dual.state import Dual
from solvers.kernels.kernel import Kernel


class CoordinateDescent(SupportVectorMachine):
    """Trains a linear SVM one row at a time, in time that grows only with the size of the table.
    Choose it for a straight boundary on very many rows or columns.

    Hsieh, Chang, Lin, Keerthi and Sundararajan (2008), "A dual coordinate descent method for large-scale linear SVM".

    >>> import solvers
    >>> model = solvers.create("coordinate-descent").fit([[100], [102], [105]], [0, 1, 1])
    >>> round(float(-model.intercept_[0] / model.coef_[0, 0]), 2)  # the boundary
    101.0
    """

    name = "coordinate-descent"
    title = "Linear SVM by coordinate descent"

    C: float = parameter(1.0, C_HELP, ge=1e-9, le=1e9, search=[0.001, 0.01, 0.1, 1, 10, 100])
    loss: Loss = parameter("hinge", LOSS_HELP)
    tol: float = parameter(1e-3, TOL_HELP, ge=1e-10, le=0.5)

    def definition(self) -> Definition:
        return Definition(Kernel("linear"), self.C, self.loss, self.tol)

    def optimise(self, dual: Dual) -> None:
        coordinate_descent.optimise(dual)
