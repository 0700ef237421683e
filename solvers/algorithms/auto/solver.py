"""The default solver."""

from typing import Self

import numpy as np
from pydantic import PrivateAttr

from solvers.algorithms.auto import choice
from solvers.algorithms.svm.base import Definition
from solvers.contract import BatchSolver, Fit, Report, parameter
from solvers.dual import landmarks
from solvers.dual.optimisers import smo
from solvers.dual.solve import solve
from solvers.dual.state import Dual
from solvers.kernels.kernel import Kernel, centre
from solvers.kernels.points import prepare, row_cost
from solvers.matrix import Array
from solvers.models.mapped import ColumnMap
from solvers.study import Findings, Overview, StageReport

TOLERANCE = 0.01
TIGHTER = 1.4  # than ridge regression's C, since the hinge ignores rows that are past their margin
# Ridge regression wants scores that level off at 1, and so a narrow kernel. A wider Laplace kernel under a C as much
# higher is the same nearby, and ranks distant rows better.
WIDER = {"laplace": 3, "rbf": 1}
QUICK_ROWS = 50_000
QUICK_WORK = 1.5e11  # multiply-adds in the kernel matrices of all parts
LANDMARKS = 1500
FEWEST_LANDMARKS = 200
MOST_TOTAL_COST = 2e6  # C times the rows; beyond it, landmarks take many more steps for hardly any gain
SAMPLED_ROWS = 1000
SHAPES = {
    "laplace": "the Laplace kernel, whose boundary can turn corners",
    "rbf": "the RBF kernel, whose boundary is smooth",
}


class Auto(BatchSolver):
    """An SVM that learns which columns matter and how, and chooses its own kernel, bandwidth and C.
    Choose it first: it needs no scaling or tuning, and takes a table of any size.

    The distance is learned by descending a leave-one-out loss, as in Sundararajan and Keerthi (2001), "Predictive
    approaches for choosing hyperparameters in Gaussian processes". The SVM has the squared hinge loss.

    >>> import numpy as np, solvers
    >>> X = np.random.default_rng(0).normal(size=(300, 4)) * [1, 1000, 1, 1]
    >>> model = solvers.create("auto").fit(X, abs(X[:, 2]) > 0.7)
    >>> int(model.feature_importances_.argmax()), model.predict([[0, 0, 2, 0], [0, 0, 0, 0]]).tolist()
    (2, [True, False])
    """

    name = "auto"
    title = "SVM that tunes itself"
    gives_probabilities = True

    landmarks: int | None = parameter(
        None,
        "Build the boundary on so many rows, for a smaller, quicker model. By default, only if the table is large.",
        ge=10,
        le=4000,
    )
    _definition: Definition = PrivateAttr(Definition(Kernel("laplace"), 1.0, "squared-hinge", TOLERANCE))

    def study(self, overview: Overview, report: StageReport) -> tuple[Self, Findings]:
        chosen = choice.best_distance(overview, report)
        widening = WIDER[chosen.kernel]
        kernel = Kernel(chosen.kernel, 1 / widening)
        sample = chosen.column_map(overview.X[:: len(overview.X) // SAMPLED_ROWS + 1])
        cost = row_cost(prepare(kernel, sample, centre(sample)))
        settled = self.model_copy(update={"landmarks": self.landmarks or _usual_landmarks(overview.part_sizes, cost)})
        C = TIGHTER / (2 * chosen.noise)
        if settled.landmarks:
            C = min(C, MOST_TOTAL_COST / max(overview.part_sizes))
        settled._definition = Definition(kernel, C * widening, "squared-hinge", TOLERANCE)
        spread = np.abs(sample - sample.mean(axis=0)).mean(axis=0)
        importance = spread / spread.sum() if spread.any() else np.full(len(spread), 1 / len(spread))
        return settled, settled._findings(chosen.column_map, importance, max(overview.part_sizes))

    def fit(self, X: Array, y: Array, sample_weight: Array, report: Report) -> Fit:
        problem = self._definition.problem(X, y, sample_weight)
        if self.landmarks and self.landmarks < len(X):
            return landmarks.solve(problem, self.landmarks, TOLERANCE, report)
        return solve(Dual(problem, TOLERANCE, report), smo.optimise, TOLERANCE)

    def _findings(self, column_map: ColumnMap, importance: Array, largest_part: int) -> Findings:
        shape = SHAPES[self._definition.kernel.name]
        choices = [
            "It evened out skew and outliers in each column, and learned how much each should count.",
            f"It chose {shape}, and a cost C of {self._definition.C:.3g} for rows inside the margin.",
        ]
        scope = ""
        if self.landmarks and self.landmarks < largest_part:
            choices.append(f"To be quick, it learned from every row but built the boundary on {self.landmarks:,}.")
            scope = f"That optimum is among the models built on the same {self.landmarks:,} landmark rows."
        return Findings(column_map, importance, choices, scope)


def _usual_landmarks(part_sizes: list[int], cost: int) -> int | None:
    """None while the exact solution is quick. Each part factorises a matrix of its landmarks, so many get fewer."""
    count = max(FEWEST_LANDMARKS, round(LANDMARKS / len(part_sizes) ** (1 / 3), -2))
    work = cost * sum(size**2 for size in part_sizes)
    is_quick = max(part_sizes) <= QUICK_ROWS and work <= QUICK_WORK * len(part_sizes) ** 0.5
    return None if is_quick or max(part_sizes) <= landmarks.PILOT_ROWS * count else int(count)
