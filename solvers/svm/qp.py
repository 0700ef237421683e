"""The SVM as a quadratic program."""

from solvers.contract import Problem
from solvers.errors import Declined, Unavailable
from solvers.svm import active_set
from solvers.svm.base import KernelMachine
from solvers.svm.dual import Dual

try:
    from solvers.svm import cone
except ImportError as error:
    raise Unavailable(
        f"It needs cvxopt, which could not be imported ({error}). Run `pip install cvxopt` in Marginlab's "
        "environment, and restart. Where cvxopt has no wheel, build it as cvxopt.org/install describes. "
        "smo reaches the same optimum."
    ) from error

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
        breadth = len(dual.y) if dual.linear else max(150, len(dual.y) // 13)
        active_set.finish(dual, cone.minimise, breadth, exact=True)
