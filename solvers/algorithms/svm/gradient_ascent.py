"""The SVM by projected gradient ascent."""

from solvers.algorithms.svm.base import KernelMachine
from solvers.contract import Problem
from solvers.dual.optimisers import gradient_ascent
from solvers.dual.state import Dual
from solvers.errors import Declined

MOST_ROWS = 5000


class GradientAscent(KernelMachine):
    """Climbs the SVM's dual objective by projected gradient steps, the simplest method that is correct.
    Choose it to watch an optimiser converge on a small file; smo reaches the same answer sooner.

    The momentum is dropped as in O'Donoghue and Candès (2015), "Adaptive restart for accelerated gradient schemes".

    >>> import solvers
    >>> model = solvers.create("gradient-ascent", kernel="linear").fit([[-1], [1], [3]], [0, 1, 1])
    >>> model.dual_coef_.round(2).tolist()
    [[-0.5, 0.5]]
    """

    name = "gradient-ascent"
    title = "SVM by gradient ascent"
    comfortable_rows = 3000

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if problem.rows > MOST_ROWS:
            raise Declined(
                f"gradient-ascent takes up to {MOST_ROWS:,} rows, and this problem has {problem.rows:,}. "
                "Use smo, which reaches the same optimum."
            )

    def optimise(self, dual: Dual) -> None:
        gradient_ascent.optimise(dual)
