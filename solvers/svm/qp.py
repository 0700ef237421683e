"""The SVM as a quadratic program."""

from solvers.contract import Problem
from solvers.errors import Declined
from solvers.svm import active_set
from solvers.svm.base import KernelMachine
from solvers.svm.dual import Dual

MOST_LINEAR_ROWS = 500_000
MOST_LINEAR_FEATURES = 1000


class QuadraticProgram(KernelMachine):
    """Solves the SVM with cvxopt's interior-point method, to many digits whatever C is.
    Choose it for an exact reference answer on up to a few thousand rows.
    """

    name = "qp"
    title = "SVM by quadratic programming"
    comfortable_rows = 3000

    def check(self, problem: Problem) -> None:
        super().check(problem)
        narrow = self.kernel == "linear" and problem.features <= MOST_LINEAR_FEATURES
        most = MOST_LINEAR_ROWS if narrow else active_set.MOST_ROWS
        if problem.rows > most:
            raise Declined(
                f"qp takes up to {most:,} rows of this kind, and this problem has {problem.rows:,}. "
                "Use smo, which reaches the same optimum."
            )

    def climb(self, dual: Dual) -> None:
        active_set.finish(dual, len(dual.y) if dual.linear else max(150, len(dual.y) // 13), exact=True)
