"""The SVM as a quadratic program."""

from solvers.algorithms.svm.base import KernelMachine
from solvers.contract import Problem
from solvers.dual.optimisers.costs import MOST_FACTORISED
from solvers.dual.state import Dual
from solvers.errors import Declined, Unavailable

try:
    from solvers.dual.optimisers import cone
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

    Cortes and Vapnik (1995), "Support-vector networks".

    >>> import solvers
    >>> model = solvers.create("qp", kernel="linear", margin="hard").fit([[0], [1], [4], [9]], [0, 0, 1, 1])
    >>> model.support_.tolist()
    [1, 2]
    >>> round(model.certificates_[0].margin_width, 6)
    3.0
    """

    name = "qp"
    title = "SVM by quadratic programming"
    comfortable_rows = 3000

    def check(self, problem: Problem) -> None:
        super().check(problem)
        narrow = self.kernel == "linear" and problem.features <= MOST_LINEAR_FEATURES
        most = MOST_LINEAR_ROWS if narrow else MOST_FACTORISED
        if problem.rows > most:
            raise Declined(
                f"qp takes up to {most:,} rows of this kind, and this problem has {problem.rows:,}. "
                "Use smo, which reaches the same optimum."
            )

    def optimise(self, dual: Dual) -> None:
        cone.optimise(dual)
