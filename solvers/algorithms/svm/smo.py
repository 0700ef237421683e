"""The SVM by sequential minimal optimisation."""

from solvers.algorithms.svm.base import KernelMachine
from solvers.dual.optimisers import smo
from solvers.dual.state import Dual


class Smo(KernelMachine):
    """The fast, general SVM: straight or curved boundaries, on up to hundreds of thousands of rows.
    Choose it to set the kernel and C yourself, or for the quickest kernel model.

    Fan, Chen and Lin (2005), "Working set selection using second order information for training support vector
    machines", on blocks of rows as in Wen, Shi, Li, He and Chen (2018), "ThunderSVM".

    >>> import solvers
    >>> corners = [[0, 0], [1, 1], [0, 1], [1, 0]]
    >>> model = solvers.create("smo", C=10).fit(corners, ["same", "same", "differ", "differ"])
    >>> model.predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']
    """

    name = "smo"
    title = "SVM by sequential minimal optimisation"

    def optimise(self, dual: Dual) -> None:
        smo.optimise(dual)
